#include "store/embedded/catalog/catalog.h"

#include "store/embedded/catalog/json.h"

/* Loading */

typedef gboolean (*CatalogDecoder)(ClnBytes text, const char *const *plugin_dirs, ClnSchema *draft,
                                   GError **error);

static gboolean load_each(ClnTxn *txn, ClnMeta kind, CatalogDecoder decode,
                          const char *const *plugin_dirs, ClnSchema *draft, GError **error)
{
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_of_meta(&key, kind).len;
    for (ClnRecord found; cln_txn_next(txn, &key, prefix_len, &found);) {
        if (!decode(found.value, plugin_dirs, draft, error))
            return FALSE;
    }
    return cln_txn_check(txn, error);
}

static ClnSchema *load_root(ClnTxn *txn, const char *const *plugin_dirs, guint32 *next_id,
                            GError **error)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    *next_id = 1;
    if (!cln_txn_get(txn, cln_key_of_meta(&key, CLN_META_CATALOG), &value))
        return cln_schema_new();
    return cln_catalog_decode_root(cln_buffer_bytes(&value), plugin_dirs, next_id, error);
}

ClnSchema *cln_catalog_load(ClnTxn *txn, const char *const *plugin_dirs, guint32 *next_id,
                            GError **error)
{
    g_autoptr(ClnSchema) schema = load_root(txn, plugin_dirs, next_id, error);
    if (!schema ||
        !load_each(txn, CLN_META_KEYSPACE, cln_catalog_decode_keyspace, plugin_dirs, schema,
                   error) ||
        !load_each(txn, CLN_META_FAMILY, cln_catalog_decode_family, plugin_dirs, schema, error))
        return NULL;
    return g_steal_pointer(&schema);
}

/* Storing */

/* Changes a record from the text @was to @is, where NULL means no record, and frees both. Returns
 * whether they differ. */
static gboolean update(ClnTxn *txn, ClnBytes key, char *was, char *is)
{
    gboolean differs = g_strcmp0(was, is) != 0;
    if (differs)
        cln_txn_put(txn, key, is ? cln_bytes_of(is) : CLN_ABSENT);
    g_free(was);
    g_free(is);
    return differs;
}

static char *keyspace_text(const ClnSchema *schema, ClnBytes name)
{
    const ClnKeyspace *keyspace = cln_schema_find(schema, name, NULL);
    return keyspace ? cln_catalog_encode_keyspace(keyspace) : NULL;
}

static char *family_text(const ClnSchema *schema, guint32 id)
{
    const ClnFamily *family = cln_schema_find_by_id(schema, id);
    return family ? cln_catalog_encode_family(family, !cln_schema_serves(schema, family)) : NULL;
}

static gboolean store_keyspaces(ClnTxn *txn, const ClnSchema *before, const ClnSchema *after)
{
    g_autoptr(GPtrArray) keyspaces = cln_schema_changed_keyspaces(after, before);
    g_autoptr(GPtrArray) old = cln_schema_changed_keyspaces(before, after);
    for (guint i = 0; i < old->len; i++) {
        if (!cln_schema_find(after, cln_bytes_of(((ClnKeyspace *)old->pdata[i])->name), NULL))
            g_ptr_array_add(keyspaces, old->pdata[i]);
    }
    g_auto(ClnBuffer) key = {0};
    gboolean differs = FALSE;
    for (guint i = 0; i < keyspaces->len; i++) {
        ClnBytes name = cln_bytes_of(((ClnKeyspace *)keyspaces->pdata[i])->name);
        cln_key_of_meta(&key, CLN_META_KEYSPACE);
        cln_buffer_append(&key, name);
        differs |= update(txn, cln_buffer_bytes(&key), keyspace_text(before, name),
                          keyspace_text(after, name));
    }
    return differs;
}

static gboolean store_families(ClnTxn *txn, const ClnSchema *before, const ClnSchema *after)
{
    g_autoptr(GPtrArray) families = cln_schema_changed_families(after, before);
    g_autoptr(GPtrArray) old = cln_schema_changed_families(before, after);
    for (guint i = 0; i < old->len; i++) {
        if (!cln_schema_find_by_id(after, ((ClnFamily *)old->pdata[i])->id))
            g_ptr_array_add(families, old->pdata[i]);
    }
    g_auto(ClnBuffer) key = {0};
    gboolean differs = FALSE;
    for (guint i = 0; i < families->len; i++) {
        guint32 id = ((ClnFamily *)families->pdata[i])->id;
        cln_key_of_meta(&key, CLN_META_FAMILY);
        cln_buffer_append_be(&key, id, CLN_ID_SIZE);
        differs |=
            update(txn, cln_buffer_bytes(&key), family_text(before, id), family_text(after, id));
    }
    return differs;
}

gboolean cln_catalog_store_changes(ClnTxn *txn, const ClnSchema *before, const ClnSchema *after)
{
    gboolean keyspaces_differ = store_keyspaces(txn, before, after);
    return store_families(txn, before, after) || keyspaces_differ;
}

void cln_catalog_store_root(ClnTxn *txn, const ClnSchema *schema, guint32 next_id)
{
    g_auto(ClnBuffer) key = {0};
    g_autofree char *text = cln_catalog_encode_root(schema, next_id);
    cln_txn_put(txn, cln_key_of_meta(&key, CLN_META_CATALOG), cln_bytes_of(text));
}

void cln_catalog_store_all(ClnTxn *txn, const ClnSchema *schema, guint32 next_id)
{
    g_autoptr(ClnSchema) empty = cln_schema_new();
    cln_catalog_store_changes(txn, empty, schema);
    cln_catalog_store_root(txn, schema, next_id);
}
