#include "store/embedded/catalog/drops.h"

#include "base/packed.h"
#include "store/embedded/catalog/json.h"

void cln_drop_clear(ClnDrop *drop)
{
    g_clear_pointer(&drop->schema, cln_schema_unref);
}

static ClnBytes key_of_family(ClnBuffer *key, const ClnDrop *drop, const ClnFamily *family)
{
    cln_key_of_task(key, CLN_META_DROP, drop->number);
    cln_buffer_append_be(key, family->id, CLN_ID_SIZE);
    return cln_buffer_bytes(key);
}

/* Storing */

void cln_drop_store(ClnTxn *txn, const ClnDrop *drop, const GPtrArray *families)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    g_autofree char *root = cln_catalog_encode_root(drop->schema, 0);
    g_autofree char *keyspace = cln_catalog_encode_keyspace(drop->keyspace);
    cln_buffer_append_be(&value, (guint64)drop->time, 8);
    cln_buffer_append_byte(&value, drop->cause);
    cln_pack_string(&value, cln_bytes_of(root));
    cln_buffer_append(&value, cln_bytes_of(keyspace));
    cln_txn_put(txn, cln_key_of_task(&key, CLN_META_DROP, drop->number), cln_buffer_bytes(&value));
    for (guint i = 0; i < families->len; i++) {
        g_autofree char *text = cln_catalog_encode_family(families->pdata[i], FALSE);
        cln_txn_put(txn, key_of_family(&key, drop, families->pdata[i]), cln_bytes_of(text));
    }
}

/* Loading */

static gboolean seek_drop(ClnTxn *txn, guint32 from_number, ClnRecord *found)
{
    g_auto(ClnBuffer) key = {0};
    cln_key_of_task(&key, CLN_META_DROP, from_number);
    return cln_txn_seek(txn, CLN_AT_OR_AFTER, cln_buffer_bytes(&key), key.len - CLN_ID_SIZE, found);
}

gint64 cln_drop_oldest_time(ClnTxn *txn)
{
    ClnRecord found;
    return seek_drop(txn, 0, &found) ? (gint64)cln_unpack_be(&(ClnUnpacker){found.value}, 8)
                                     : G_MAXINT64;
}

static gboolean decode(ClnRecord record, const char *const *plugin_dirs, ClnDrop *drop,
                       GError **error)
{
    ClnUnpacker in = {record.value};
    drop->number = cln_task_key_id(record.key);
    drop->time = (gint64)cln_unpack_be(&in, 8);
    drop->cause = (ClnDropCause)cln_unpack_be(&in, 1);
    drop->schema = cln_catalog_decode_root(cln_unpack_string(&in), NULL, &(guint32){0}, error);
    return drop->schema && cln_catalog_decode_keyspace(in.rest, plugin_dirs, drop->schema, error);
}

gboolean cln_drop_next(ClnTxn *txn, const char *const *plugin_dirs, ClnDrop *drop)
{
    ClnRecord found;
    cln_drop_clear(drop);
    if (!seek_drop(txn, drop->number + 1, &found) || !decode(found, plugin_dirs, drop, &txn->error))
        return FALSE;
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_of_task(&key, CLN_META_DROP, drop->number).len;
    while (cln_txn_next(txn, &key, prefix_len, &found))
        cln_catalog_decode_family(found.value, plugin_dirs, drop->schema, &txn->error);
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(drop->schema);
    drop->keyspace = keyspaces->pdata[0];
    return !txn->error;
}

char *cln_drop_describe(const ClnDrop *drop, const ClnFamily *family)
{
    if (drop->cause == CLN_DROP_KEYSPACE && !family)
        return g_strdup_printf("the dropped keyspace \"%s\"", drop->keyspace->name);
    g_autoptr(GPtrArray) families = cln_keyspace_families(drop->keyspace);
    const ClnFamily *named = family ? family : families->pdata[0];
    return g_strdup_printf("the %s family \"%s\".\"%s\"",
                           drop->cause == CLN_DROP_TRUNCATE  ? "truncated"
                           : drop->cause == CLN_DROP_REPLACE ? "replaced"
                                                             : "dropped",
                           named->keyspace, named->name);
}

/* Removing */

void cln_drop_remove(ClnTxn *txn, const ClnDrop *drop, const ClnFamily *family)
{
    g_auto(ClnBuffer) key = {0};
    g_autoptr(GPtrArray) families = cln_keyspace_families(drop->keyspace);
    for (guint i = 0; i < families->len; i++) {
        if (!family || families->pdata[i] == family)
            cln_txn_delete(txn, key_of_family(&key, drop, families->pdata[i]));
    }
    if (!family || families->len == 1)
        cln_txn_delete(txn, cln_key_of_task(&key, CLN_META_DROP, drop->number));
}

void cln_drop_reclaim_id(ClnTxn *txn, guint32 id)
{
    g_auto(ClnBuffer) key = {0};
    if (id)
        cln_txn_put(txn, cln_key_of_task(&key, CLN_META_RECLAIM, id), CLN_EMPTY);
}

void cln_drop_discard(ClnTxn *txn, const ClnDrop *drop, const ClnFamily *family)
{
    g_autoptr(GPtrArray) families = cln_keyspace_families(drop->keyspace);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *each = families->pdata[i];
        if (family && each != family)
            continue;
        cln_drop_reclaim_id(txn, each->id);
        for (guint c = 0; c < each->columns->len; c++)
            cln_drop_reclaim_id(txn, ((const ClnColumnDef *)each->columns->pdata[c])->index_id);
    }
    cln_drop_remove(txn, drop, family);
}
