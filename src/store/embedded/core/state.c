#include "store/embedded/core/state.h"

#include "base/error.h"

const ClnFamily *cln_embedded_find_family(const ClnSchema *schema, guint32 id)
{
    g_autoptr(GHashTable) families = cln_embedded_families_by_id(schema);
    return g_hash_table_lookup(families, GUINT_TO_POINTER(id));
}

gboolean cln_embedded_check_schema(ClnEmbedded *store, const ClnSchema *schema, GError **error)
{
    return schema == store->base.schema ||
           cln_fail(error, CLN_ERROR_STALE, "the schema has changed");
}

gboolean cln_embedded_lock(ClnEmbedded *store, ClnTxn *txn, ClnLockSet *locks)
{
    if (!cln_lock_set_take(locks, store->locks, txn->reader.mode))
        return FALSE;
    txn->reader.version_check = cln_version_check_under_lock();
    txn->partitioner = store->base.schema->partitioner;
    return TRUE;
}

GHashTable *cln_embedded_families_by_id(const ClnSchema *schema)
{
    GHashTable *by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) families = cln_schema_stored_families(schema);
    for (guint i = 0; i < families->len; i++) {
        ClnFamily *family = families->pdata[i];
        g_hash_table_insert(by_id, GUINT_TO_POINTER(family->id), family);
    }
    return by_id;
}
