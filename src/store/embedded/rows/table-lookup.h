/* table-lookup.h: finds the CQL rows of a table's scan through its indexes, and slices them.
 * Ownership: it borrows its arguments. Threads: the transaction's. */
#pragma once

#include "store/embedded/rows/slicer.h"

/* The records in which a scan finds its rows: row headers, or the index entries for one value. */
typedef struct {
    ClnBytes prefix;            /* of their keys, in which a row id follows it */
    const ClnColumnDef *column; /* the indexed column; NULL for row headers */
    guint64 expired;            /* how many expired ones the scan has stepped over */
} ClnScanSource;

/* Passes to @slicer each CQL row that all @sources name, in the partitions with @ids. It also
 * passes some rows that only one of them names. @sources is of ClnScanSource, and all are indexes.
 * Returns whether the sink wants more. */
gboolean cln_table_lookup(const ClnScan *scan, GArray *sources, ClnInterval ids, ClnSlicer *slicer);
