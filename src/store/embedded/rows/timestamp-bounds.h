/* timestamp-bounds.h: upper bounds on the timestamps in rows. A write that is newer than its row's
 * bound wins against every cell and tombstone there, so it can be blind.
 *
 * For writes since the store was opened, each row lock has a bound in memory. For earlier writes,
 * each family has a stored bound, which is raised before any write that would exceed it.
 * Threads: any that holds @lock. */
#pragma once

#include "store/embedded/rows/txn.h"

typedef struct ClnTimestampBounds ClnTimestampBounds;

ClnTimestampBounds *cln_timestamp_bounds_load(ClnTxn *txn);
void cln_timestamp_bounds_free(ClnTimestampBounds *bounds);

/* Nothing in the rows of @family that share @lock has a higher timestamp than this. */
gint64 cln_timestamp_bound(const ClnTimestampBounds *bounds, const ClnFamily *family, guint lock);

/* Starts to load that bound into the processor's cache. The caller need not hold @lock. */
void cln_timestamp_bound_prefetch(const ClnTimestampBounds *bounds, guint lock);

/* Call this before @txn commits a cell or a delete with @timestamp. It may fail @txn. */
void cln_timestamp_bounds_raise(ClnTimestampBounds *bounds, ClnTxn *txn, const ClnFamily *family,
                                guint lock, gint64 timestamp);
