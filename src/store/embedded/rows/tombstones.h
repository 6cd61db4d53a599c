/* tombstones.h: what deletes leave behind, to suppress older writes that arrive later. Only writes
 * look at marks, and only those that are not newer than their row's newest delete. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

/* Records a delete of @paths in @row, and notes it in the row's @header. */
void cln_tombstones_add(ClnTxn *txn, const ClnRow *row, ClnRowHeader *header, ClnInterval paths,
                        gint64 timestamp);

/* Whether a delete suppresses a write to @path at @timestamp. */
gboolean cln_tombstones_suppress(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                 ClnBytes path, gint64 timestamp);

/* The highest timestamp at which a delete suppresses a write to @path, or G_MININT64. */
gint64 cln_tombstones_highest(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                              ClnBytes path);

/* Whether a tombstone may suppress writes to some path from @low to @high, both included. */
gboolean cln_tombstones_exist_between(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                      ClnBytes low, ClnBytes high);

/* For a scrub. The row's range tombstones must not overlap. The second makes that so. */
guint cln_tombstones_count_overlaps(ClnTxn *txn, const ClnRow *row);
void cln_tombstones_rewrite_ranges(ClnTxn *txn, const ClnRow *row);

/* When the delete that left the stored mark @value arrived. */
gint64 cln_tombstone_deleted_at(ClnBytes value);
