/* tombstones.h: point and range tombstones, which suppress older writes that arrive after a delete.
 * A delete also removes its cells, so reads never look at tombstones. A write does so only if it is
 * not newer than its row's newest delete. These are ordinary records in CLN_CF_TOMBSTONES, not
 * RocksDB's own tombstones. Threads: the transaction's. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

/* Updates the summary of deletes in @header for a delete that arrives now. */
void cln_tombstones_summarize(ClnRowHeader *header, gint64 timestamp, gint64 now);

/* Stores a tombstone for a delete of @paths that is in that summary. It replaces at most
 * @max_ranges older range tombstones. Returns the end of the paths that it has covered. */
ClnBytes cln_tombstones_add(ClnTxn *txn, const ClnRow *row, ClnRowHeader *header, ClnInterval paths,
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
