/* timestamp-bounds.h: bounds on the timestamps that rows hold. A write above its row's bound wins
 * against every cell and delete there, so it need not read them.
 *
 * Rows that share a lock share a bound, which covers the writes since the store was opened. For
 * those before, each family has a ceiling that is stored ahead of any write that would pass it.
 * Threads: any that holds the lock in question. */
#pragma once

#include "store/embedded/rows/txn.h"

typedef struct ClnTimestampBounds ClnTimestampBounds;

ClnTimestampBounds *cln_timestamp_bounds_load(ClnTxn *txn);
void cln_timestamp_bounds_free(ClnTimestampBounds *bounds);

/* Whether all that the rows of @family under @lock hold is older than @timestamp. */
gboolean cln_timestamp_bounds_are_below(const ClnTimestampBounds *bounds, const ClnFamily *family,
                                        guint lock, gint64 timestamp);

/* Must come before @txn commits a cell or a delete with @timestamp. May fail @txn. */
void cln_timestamp_bounds_raise(ClnTimestampBounds *bounds, ClnTxn *txn, const ClnFamily *family,
                                guint lock, gint64 timestamp);
