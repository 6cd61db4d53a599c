#include "model/schema-fields.h"

#include <glib-object.h>

#include "model/schema.h"

/* The tables. A name or a metadata_name is part of a stored format, and must never change. */

#define COLUMN(kind, member) CLN_SCHEMA_##kind, offsetof(ClnColumnDef, member)
#define FAMILY(kind, member) CLN_SCHEMA_##kind, offsetof(ClnFamily, member)
#define KEYSPACE(kind, member) CLN_SCHEMA_##kind, offsetof(ClnKeyspace, member)

const ClnSchemaField cln_column_fields[] = {
    {"type", COLUMN(TYPE, type), .metadata_name = "column", .thrift_name = "validation_class"},
    {"index_name", COLUMN(TEXT, index_name), .metadata_name = "index", .thrift_name = "index_name"},
    {"index_id", COLUMN(UINT, index_id), .is_hidden = TRUE},
    {"kind", COLUMN(UINT, kind)},
    {"position", COLUMN(UINT, position)},
    {"multi_cell", COLUMN(BOOLEAN, is_multi_cell)},
    {"indexes_keys", COLUMN(BOOLEAN, indexes_keys)},
    {NULL},
};

const ClnSchemaField cln_family_fields[] = {
    {"id", FAMILY(UINT, id), .is_hidden = TRUE},
    {"comparator", FAMILY(TYPE, comparator), .metadata_name = "comparator",
     .thrift_name = "comparator_type", .check_name = "comparator"},
    {"subcomparator", FAMILY(TYPE, subcomparator), .metadata_name = "subcomparator",
     .thrift_name = "subcomparator_type", .check_name = "subcomparator"},
    {"key_type", FAMILY(TYPE, key_type), .metadata_name = "key",
     .thrift_name = "key_validation_class", .check_name = "key_type"},
    {"value_type", FAMILY(TYPE, value_type), .metadata_name = "value",
     .thrift_name = "default_validation_class", .check_name = "value_type"},
    {"options", FAMILY(BLOB, options), .metadata_name = "options", .is_hidden = TRUE},
    {"comment", FAMILY(TEXT, comment), .metadata_name = "comment", .thrift_name = "comment",
     .is_overridable = TRUE, .is_table_option = TRUE},
    {"gc_grace", FAMILY(INT, gc_grace), .metadata_name = "gc_grace",
     .thrift_name = "gc_grace_seconds", .check_name = "gc_grace_seconds", .is_overridable = TRUE,
     .is_table_option = TRUE},
    {"default_ttl", FAMILY(INT, default_ttl), .metadata_name = "default_ttl",
     .thrift_name = "default_time_to_live", .check_name = "default_ttl_seconds",
     .is_overridable = TRUE, .is_table_option = TRUE},
    {"properties", FAMILY(MAP, properties)},
    {"key_aliases", FAMILY(LIST, aliases.key)},
    {"name_aliases", FAMILY(LIST, aliases.name)},
    {"value_alias", FAMILY(TEXT, aliases.value)},
    {"dropped", FAMILY(LIST, dropped), .is_hidden = TRUE},
    {NULL},
};

const ClnSchemaField cln_keyspace_fields[] = {
    {"replication_factor", KEYSPACE(INT, replication_factor), .thrift_name = "replication_factor"},
    {"declared", KEYSPACE(BOOLEAN, declared), .is_hidden = TRUE},
    {"replication", KEYSPACE(MAP, replication)},
    {"durable_writes", KEYSPACE(BOOLEAN, durable_writes), .thrift_name = "durable_writes"},
    {NULL},
};

/* Copying, comparing and freeing */

#define NUMBER(owner, field) CLN_SCHEMA_VALUE(gint32, owner, field)
#define POINTER(owner, field) CLN_SCHEMA_VALUE(gpointer, owner, field)

/* The methods of each kind of pointer. Types are static, so they are neither copied nor freed. */
static const struct {
    GEqualFunc equal;
    GBoxedCopyFunc copy;
    GDestroyNotify free;
} methods[] = {
    [CLN_SCHEMA_TEXT] = {g_str_equal, (GBoxedCopyFunc)g_strdup, g_free},
    [CLN_SCHEMA_TYPE] = {g_direct_equal},
    [CLN_SCHEMA_BLOB] = {g_bytes_equal, (GBoxedCopyFunc)g_bytes_ref, (GDestroyNotify)g_bytes_unref},
    [CLN_SCHEMA_LIST] = {(GEqualFunc)g_strv_equal, (GBoxedCopyFunc)g_strdupv,
                         (GDestroyNotify)g_strfreev},
    [CLN_SCHEMA_MAP] = {(GEqualFunc)cln_properties_equal, (GBoxedCopyFunc)g_tree_ref,
                        (GDestroyNotify)g_tree_unref},
};

static void free_value(const ClnSchemaField *field, gpointer owner)
{
    if (methods[field->kind].free && POINTER(owner, field))
        methods[field->kind].free(POINTER(owner, field));
}

void cln_schema_field_copy(const ClnSchemaField *field, gpointer to, gconstpointer from)
{
    free_value(field, to);
    if (!cln_schema_field_is_pointer(field))
        NUMBER(to, field) = NUMBER(from, field);
    else if (methods[field->kind].copy && POINTER(from, field))
        POINTER(to, field) = methods[field->kind].copy(POINTER(from, field));
    else
        POINTER(to, field) = POINTER(from, field);
}

gboolean cln_schema_field_equal(const ClnSchemaField *field, gconstpointer a, gconstpointer b)
{
    if (!cln_schema_field_is_pointer(field))
        return NUMBER(a, field) == NUMBER(b, field);
    gpointer x = POINTER(a, field), y = POINTER(b, field);
    /* A map that is not set equals an empty one. */
    return (x && y) || field->kind == CLN_SCHEMA_MAP ? methods[field->kind].equal(x, y) : x == y;
}

void cln_schema_fields_copy(const ClnSchemaField *fields, gpointer to, gconstpointer from)
{
    for (const ClnSchemaField *field = fields; field->name; field++)
        cln_schema_field_copy(field, to, from);
}

gboolean cln_schema_fields_equal(const ClnSchemaField *fields, gconstpointer a, gconstpointer b)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        if (!field->is_hidden && !cln_schema_field_equal(field, a, b))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_schema_fields_identical(const ClnSchemaField *fields, gconstpointer a, gconstpointer b)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        if (!cln_schema_field_equal(field, a, b))
            return FALSE;
    }
    return TRUE;
}

void cln_schema_fields_free(const ClnSchemaField *fields, gpointer owner)
{
    for (const ClnSchemaField *field = fields; field->name; field++)
        free_value(field, owner);
}

/* The text form */

char *cln_schema_field_format(const ClnSchemaField *field, gconstpointer owner)
{
    if (field->kind == CLN_SCHEMA_UINT)
        return g_strdup_printf("%u", (guint32)NUMBER(owner, field));
    if (!cln_schema_field_is_pointer(field))
        return g_strdup_printf("%d", NUMBER(owner, field));
    gpointer value = POINTER(owner, field);
    if (!value || field->kind == CLN_SCHEMA_TEXT)
        return g_strdup(value);
    if (field->kind == CLN_SCHEMA_TYPE)
        return g_strdup(((const ClnType *)value)->class_name);
    g_assert(field->kind == CLN_SCHEMA_BLOB);
    return g_base64_encode(g_bytes_get_data(value, NULL), g_bytes_get_size(value));
}

gboolean cln_schema_field_parse(const ClnSchemaField *field, gpointer owner, const char *text,
                                const char *const *plugin_dirs, GError **error)
{
    free_value(field, owner);
    if (!cln_schema_field_is_pointer(field)) {
        NUMBER(owner, field) = (gint32)g_ascii_strtoll(text, NULL, 10);
    } else if (field->kind == CLN_SCHEMA_TEXT) {
        POINTER(owner, field) = g_strdup(text);
    } else if (field->kind == CLN_SCHEMA_TYPE) {
        POINTER(owner, field) = (gpointer)cln_type_find(text, plugin_dirs, error);
        return POINTER(owner, field) != NULL;
    } else {
        g_assert(field->kind == CLN_SCHEMA_BLOB);
        gsize size = 0;
        guint8 *data = g_base64_decode(text, &size);
        POINTER(owner, field) = g_bytes_new_take(data, size);
    }
    return TRUE;
}
