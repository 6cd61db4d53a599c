#include "store/embedded/core/state.h"

#include "base/error.h"

const ClnFamily *cln_embedded_find_family(const ClnSchema *schema, guint32 id)
{
    g_autoptr(GPtrArray) families = cln_schema_stored_families(schema);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        if (family->id == id)
            return family;
    }
    return NULL;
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

gboolean cln_embedded_set_scrubbed(ClnEmbedded *store, GError **error)
{
    g_auto(ClnTxn) txn = {0};
    g_auto(ClnBuffer) key = {0};
    cln_embedded_begin(store, &txn, CLN_BLOCKING);
    cln_txn_put_int64(&txn, cln_key_of_meta(&key, CLN_META_SCRUBBED), store->epoch);
    return cln_txn_commit(&txn, error) && cln_db_sync(store->db, error);
}
