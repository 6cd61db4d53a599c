/* fence.h: keeps the writers of a family out while a schema change replaces its definition. Those
 * of other families go on, even if they were planned under an older schema.
 *
 * The schema change fences the family, and then waits for the row locks that are held at that
 * moment. A writer takes its row locks, and then looks for a fence. So either the schema change
 * waits for the writer, or the writer sees the fence. A replaced definition stays fenced for ever.
 * Threads: any. */
#pragma once

#include "store/embedded/core/state.h"

/* For the schema change, which holds @altering. */

/* Fences @families, and returns once no write to them is in progress. */
void cln_fence_raise(ClnEmbedded *store, const GPtrArray *families);

/* Commits @txn, publishes @schema, and wakes the writers that wait. If @schema is NULL or the
 * commit fails, it lifts the fences of @families instead, and returns FALSE. */
gboolean cln_fence_commit(ClnEmbedded *store, const GPtrArray *families, ClnTxn *txn,
                          ClnSchema *schema, GError **error);

/* For writers, which may change a row if its family is not fenced once they hold its lock. */

/* Sets the error for a write that has found @family fenced, and has released its row locks. That is
 * CLN_ERROR_STALE once the schema change has ended. A blocking call waits for that, and any other
 * gets CLN_ERROR_WOULD_BLOCK until then. Returns FALSE. */
gboolean cln_fence_refuse(ClnEmbedded *store, const ClnFamily *family, ClnWaitMode mode,
                          GError **error);

/* Blocking. Takes @locks, so that @txn may change those rows of @family, which is in @schema. If
 * the family is fenced, it returns FALSE without them after the schema change, and the caller must
 * plan again with the current schema. */
gboolean cln_fence_lock_rows(ClnEmbedded *store, const ClnSchema *schema, const ClnFamily *family,
                             ClnTxn *txn, ClnLockSet *locks);

/* For readers, which never wait. */

/* Fails with CLN_ERROR_STALE unless the current schema has this very definition of @family. */
gboolean cln_fence_check_current(ClnEmbedded *store, const ClnFamily *family, GError **error);

/* Whether the id of @family has left the schema, because it was dropped or truncated. */
gboolean cln_fence_is_dropped(ClnEmbedded *store, const ClnFamily *family);
