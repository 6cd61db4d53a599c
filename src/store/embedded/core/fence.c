#include "store/embedded/core/fence.h"

#include "base/error.h"

/* The schema change */

static void set_fences(const GPtrArray *families, gboolean is_fenced)
{
    for (guint i = 0; i < families->len; i++)
        ((ClnFamily *)families->pdata[i])->is_fenced = is_fenced;
}

void cln_fence_raise(ClnEmbedded *store, const GPtrArray *families)
{
    set_fences(families, TRUE);
    if (families->len)
        cln_locks_drain(store->locks);
}

gboolean cln_fence_commit(ClnEmbedded *store, const GPtrArray *families, ClnTxn *txn,
                          ClnSchema *schema, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->committing_schema);
    gboolean is_committed = schema && cln_txn_commit(txn, error);
    if (is_committed)
        cln_store_publish_schema(&store->base, cln_schema_ref(schema));
    else
        set_fences(families, FALSE);
    g_cond_broadcast(&store->schema_change_ended);
    return is_committed;
}

/* Readers */

/* Returns the current definition of the id of @family, or NULL. It may only be compared. */
static gconstpointer current_definition(ClnEmbedded *store, const ClnFamily *family)
{
    if (!family->is_fenced)
        return family;
    g_autoptr(ClnSchema) current = NULL;
    cln_store_refresh_schema(&store->base, &current);
    return cln_schema_find_by_id(current, family->id);
}

static gboolean fail_as_stale(GError **error)
{
    return cln_fail(error, CLN_ERROR_STALE, "the schema has changed");
}

gboolean cln_fence_check_current(ClnEmbedded *store, const ClnFamily *family, GError **error)
{
    return current_definition(store, family) == family || fail_as_stale(error);
}

gboolean cln_fence_is_dropped(ClnEmbedded *store, const ClnFamily *family)
{
    return !current_definition(store, family);
}

/* Writers */

gboolean cln_fence_refuse(ClnEmbedded *store, const ClnFamily *family, ClnWaitMode mode,
                          GError **error)
{
    if (mode == CLN_NONBLOCKING)
        return cln_fence_check_current(store, family, error) &&
               cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the family is being changed");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->committing_schema);
    while (family->is_fenced && current_definition(store, family) == family)
        g_cond_wait(&store->schema_change_ended, &store->committing_schema);
    return fail_as_stale(error);
}

gboolean cln_fence_lock_rows(ClnEmbedded *store, const ClnSchema *schema, const ClnFamily *family,
                             ClnTxn *txn, ClnLockSet *locks)
{
    cln_embedded_lock(store, txn, locks);
    txn->partitioner = schema->partitioner;
    if (!family->is_fenced)
        return TRUE;
    cln_lock_set_release(locks);
    return cln_fence_refuse(store, family, CLN_BLOCKING, NULL);
}
