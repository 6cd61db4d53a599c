/* tombstones.h: point and range tombstones, which suppress older writes that arrive after a delete.
 * A delete also removes its cells, so reads never look at tombstones. A write does so only if it is
 * not newer than its row's newest delete. These are ordinary records in CLN_CF_TOMBSTONES, not
 * RocksDB's own tombstones. Threads: the transaction's. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

/* The tombstones of one row, for adding several. All zeros is ready to be opened, and it can open
 * many rows in turn. The members are private. */
typedef struct {
    ClnTxn *txn;
    ClnRow row;
    ClnBuffer key, value;
    ClnBuffer found_end, found_value; /* of the range that was last found */
    gsize prefix_len; /* of the prefix that all their keys share; 0 until @key has that */
    ClnInterval gap;  /* known to have no range tombstone, unless its start is absent */
} ClnRowTombstones;

/* Until the next call, nothing else may add tombstones to @row. */
void cln_tombstones_open(ClnRowTombstones *stored, ClnTxn *txn, ClnRow row);
void cln_tombstones_clear(ClnRowTombstones *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRowTombstones, cln_tombstones_clear)

/* Updates the summary of deletes in @header for a delete that arrives now. */
void cln_tombstones_summarize(ClnRowHeader *header, gint64 timestamp, gint64 now);

/* Stores a tombstone for a delete of @paths that is in that summary. It replaces at most
 * @max_ranges older range tombstones. Returns the end of the paths that it has covered. @paths
 * are borrowed for as long as the row is open. */
ClnBytes cln_tombstones_add(ClnRowTombstones *stored, ClnRowHeader *header, ClnInterval paths,
                            gint64 timestamp, guint max_ranges);

/* Whether a tombstone suppresses a write to @path at @timestamp. */
gboolean cln_tombstones_suppress(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                 ClnBytes path, gint64 timestamp);

/* The highest timestamp of the tombstones that cover @path, or G_MININT64. */
gint64 cln_tombstones_highest(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                              ClnBytes path);

/* Whether a tombstone may suppress writes to some path from @low to @high, both included. */
gboolean cln_tombstones_exist_between(ClnTxn *txn, const ClnRow *row, const ClnRowHeader *header,
                                      ClnBytes low, ClnBytes high);

/* For the scrub: finds range tombstones that overlap, which they must not, and repairs them. */
guint cln_tombstones_count_overlaps(ClnTxn *txn, const ClnRow *row);
void cln_tombstones_rewrite_ranges(ClnTxn *txn, const ClnRow *row);

/* When the delete of the stored tombstone @value arrived, in Unix seconds. */
gint64 cln_tombstone_deleted_at(ClnBytes value);
