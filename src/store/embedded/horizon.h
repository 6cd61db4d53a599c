/* horizon.h: bounds on the timestamps that rows hold. A write above its row's bound wins against
 * every cell and delete there, so it need not read them.
 *
 * Rows that share a lock share a bound, which covers the writes since the store was opened. For
 * those before, each family has a ceiling that is stored ahead of any write that would pass it.
 * Threads: any that holds the lock in question. */
#pragma once

#include "store/embedded/txn.h"

typedef struct ClnHorizon ClnHorizon;

ClnHorizon *cln_horizon_load(ClnTxn *txn);
void cln_horizon_free(ClnHorizon *horizon);

/* Whether all that the rows of @family under @lock hold is older than @timestamp. */
gboolean cln_horizon_is_below(const ClnHorizon *horizon, const ClnFamily *family, guint lock,
                              gint64 timestamp);

/* Must come before @txn commits a cell or a delete with @timestamp. May fail @txn. */
void cln_horizon_raise(ClnHorizon *horizon, ClnTxn *txn, const ClnFamily *family, guint lock,
                       gint64 timestamp);
