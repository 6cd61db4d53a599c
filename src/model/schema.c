#include "model/schema.h"

#include "base/error.h"
#include "model/schema-fields.h"

/* Lookup by name */

static gpointer find_by_name(GHashTable *by_name, ClnBytes name)
{
    char text[CLN_MAX_SCHEMA_NAME_SIZE + 1];
    if (!name.len || name.len > CLN_MAX_SCHEMA_NAME_SIZE || memchr(name.data, '\0', name.len))
        return NULL;
    memcpy(text, name.data, name.len);
    text[name.len] = '\0';
    return g_hash_table_lookup(by_name, text);
}

const char *cln_find_ignoring_case(GHashTable *by_name, ClnBytes name)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, by_name);
    for (gpointer known; g_hash_table_iter_next(&iter, &known, NULL);) {
        if (strlen(known) == name.len &&
            !g_ascii_strncasecmp(known, (const char *)name.data, name.len))
            return known;
    }
    return NULL;
}

/* Returns a hint for an error message if a name differs from @name only in case, or else "". */
static char *case_hint(GHashTable *by_name, ClnBytes name)
{
    const char *known = cln_find_ignoring_case(by_name, name);
    return known ? g_strdup_printf(" (letter case matters: there is \"%s\")", known) : g_strdup("");
}

static gboolean is_printable(const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return FALSE;
    for (; *name; name = g_utf8_next_char(name)) {
        if (g_unichar_iscntrl(g_utf8_get_char(name)))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_new_name(GHashTable *by_name, const char *kind, const char *name,
                               GError **error)
{
    if (!*name || strlen(name) > CLN_MAX_SCHEMA_NAME_SIZE || !is_printable(name))
        return cln_invalid(error, "%s cannot name a %s; use 1 to %d bytes of printable text",
                           CLN_QUOTE_TEXT(name), kind, CLN_MAX_SCHEMA_NAME_SIZE);
    if (g_hash_table_contains(by_name, name))
        return cln_invalid(error, "there is already a %s \"%s\"; give each its own name", kind,
                           name);
    return TRUE;
}

/* Families */

void cln_keyspace_put_family(ClnKeyspace *keyspace, ClnFamily *family)
{
    ClnFamily *old = g_hash_table_lookup(keyspace->by_name, family->name);
    guint index = keyspace->families->len;
    if (old) {
        g_ptr_array_find(keyspace->families, old, &index);
        cln_keyspace_remove_family(keyspace, old);
    }
    g_ptr_array_insert(keyspace->families, (gint)index, family);
    g_hash_table_insert(keyspace->by_name, family->name, family);
}

ClnFamily *cln_keyspace_add_family(ClnKeyspace *keyspace, const char *name, GError **error)
{
    if (!check_new_name(keyspace->by_name, "column family", name, error))
        return NULL;
    ClnFamily *family = cln_family_new(keyspace->name, name);
    cln_keyspace_put_family(keyspace, family);
    return family;
}

void cln_keyspace_remove_family(ClnKeyspace *keyspace, ClnFamily *family)
{
    g_hash_table_remove(keyspace->by_name, family->name);
    g_ptr_array_remove(keyspace->families, family);
}

ClnFamily *cln_keyspace_find(const ClnKeyspace *keyspace, ClnBytes name, GError **error)
{
    ClnFamily *family = find_by_name(keyspace->by_name, name);
    if (family || !error)
        return family;
    g_autofree char *text = g_strndup((const char *)name.data, name.len);
    g_autofree char *hint = case_hint(keyspace->by_name, name);
    const char *why = text ? cln_properties_get(keyspace->unserved, text) : NULL;
    if (why)
        return cln_invalid_null(
            error, "keyspace \"%s\": the cluster's table %s is not served as a column family: %s",
            keyspace->name, CLN_QUOTE(name), why);
    return cln_invalid_null(error, "keyspace \"%s\" has no column family %s%s", keyspace->name,
                            CLN_QUOTE(name), hint);
}

/* Keyspaces */

const ClnType *cln_keyspace_find_type(const ClnKeyspace *keyspace, const char *name)
{
    for (guint i = 0; i < keyspace->types->len; i++) {
        const ClnType *type = keyspace->types->pdata[i];
        if (g_str_equal(type->user_name, name))
            return type;
    }
    return NULL;
}

static void keyspace_free(gpointer data)
{
    ClnKeyspace *keyspace = data;
    g_hash_table_unref(keyspace->by_name);
    g_ptr_array_unref(keyspace->families);
    g_ptr_array_unref(keyspace->types);
    cln_schema_fields_free(cln_keyspace_fields, keyspace);
    g_clear_pointer(&keyspace->unserved, g_tree_unref);
    g_free(keyspace->name);
    g_free(keyspace);
}

static ClnKeyspace *add_keyspace(ClnSchema *schema, const char *name)
{
    ClnKeyspace *keyspace = g_new0(ClnKeyspace, 1);
    keyspace->name = g_strdup(name);
    keyspace->replication_factor = 1;
    keyspace->durable_writes = TRUE;
    keyspace->types = g_ptr_array_new();
    keyspace->families = g_ptr_array_new_with_free_func((GDestroyNotify)cln_family_free);
    keyspace->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(schema->keyspaces, keyspace);
    g_hash_table_insert(schema->by_name, keyspace->name, keyspace);
    return keyspace;
}

ClnKeyspace *cln_schema_add_keyspace(ClnSchema *schema, const char *name, GError **error)
{
    return check_new_name(schema->by_name, "keyspace", name, error) ? add_keyspace(schema, name)
                                                                    : NULL;
}

void cln_schema_remove_keyspace(ClnSchema *schema, ClnKeyspace *keyspace)
{
    g_hash_table_remove(schema->by_name, keyspace->name);
    g_ptr_array_remove(schema->keyspaces, keyspace);
}

ClnKeyspace *cln_schema_find(const ClnSchema *schema, ClnBytes name, GError **error)
{
    ClnKeyspace *keyspace = find_by_name(schema->by_name, name);
    if (keyspace || !error)
        return keyspace;
    g_autofree char *hint = case_hint(schema->by_name, name);
    return cln_invalid_null(error, "there is no keyspace %s%s", CLN_QUOTE(name), hint);
}

ClnFamily *cln_schema_find_family(const ClnSchema *schema, const char *keyspace, const char *name)
{
    const ClnKeyspace *found = cln_schema_find(schema, cln_bytes_of(keyspace), NULL);
    return found ? cln_keyspace_find(found, cln_bytes_of(name), NULL) : NULL;
}

const ClnFamily *cln_schema_find_by_id(const ClnSchema *schema, guint32 id)
{
    g_autoptr(GPtrArray) families = cln_schema_stored_families(schema);
    for (guint f = 0; id && f < families->len; f++) {
        const ClnFamily *family = families->pdata[f];
        if (family->id == id)
            return family;
        for (guint c = 0; c < family->columns->len; c++) {
            if (((const ClnColumnDef *)family->columns->pdata[c])->index_id == id)
                return family;
        }
    }
    return NULL;
}

gboolean cln_schema_serves(const ClnSchema *schema, const ClnFamily *family)
{
    return cln_schema_find_family(schema, family->keyspace, family->name) == family;
}

/* Schemas */

ClnSchema *cln_schema_new(void)
{
    ClnSchema *schema = g_atomic_rc_box_new0(ClnSchema);
    schema->partitioner = cln_partitioner_default();
    schema->keyspaces = g_ptr_array_new_with_free_func(keyspace_free);
    schema->retired = g_ptr_array_new_with_free_func((GDestroyNotify)cln_family_free);
    schema->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return schema;
}

ClnSchema *cln_schema_copy(const ClnSchema *schema)
{
    ClnSchema *copy = cln_schema_new();
    copy->partitioner = schema->partitioner;
    for (guint k = 0; k < schema->keyspaces->len; k++) {
        const ClnKeyspace *original = schema->keyspaces->pdata[k];
        ClnKeyspace *keyspace = add_keyspace(copy, original->name);
        cln_schema_fields_copy(cln_keyspace_fields, keyspace, original);
        keyspace->unserved = original->unserved ? g_tree_ref(original->unserved) : NULL;
        g_ptr_array_extend(keyspace->types, original->types, NULL, NULL);
        for (guint f = 0; f < original->families->len; f++)
            cln_keyspace_put_family(keyspace, cln_family_copy(original->families->pdata[f]));
    }
    for (guint f = 0; f < schema->retired->len; f++)
        g_ptr_array_add(copy->retired, cln_family_copy(schema->retired->pdata[f]));
    return copy;
}

ClnSchema *cln_schema_ref(ClnSchema *schema)
{
    return g_atomic_rc_box_acquire(schema);
}

static void schema_clear(gpointer data)
{
    ClnSchema *schema = data;
    if (schema->store_data)
        schema->free_store_data(schema->store_data);
    g_hash_table_unref(schema->by_name);
    g_ptr_array_unref(schema->keyspaces);
    g_ptr_array_unref(schema->retired);
}

void cln_schema_unref(ClnSchema *schema)
{
    g_atomic_rc_box_release_full(schema, schema_clear);
}

GPtrArray *cln_schema_families(const ClnSchema *schema)
{
    GPtrArray *all = g_ptr_array_new();
    for (guint k = 0; k < schema->keyspaces->len; k++) {
        const ClnKeyspace *keyspace = schema->keyspaces->pdata[k];
        g_ptr_array_extend(all, keyspace->families, NULL, NULL);
    }
    return all;
}

GPtrArray *cln_schema_stored_families(const ClnSchema *schema)
{
    GPtrArray *all = cln_schema_families(schema);
    g_ptr_array_extend(all, schema->retired, NULL, NULL);
    return all;
}
