#include "store/embedded/catalog/json.h"

#include "base/error.h"
#include "base/json.h"
#include "model/schema-fields.h"
#include "model/schema-json.h"

/* Encoding */

static json_t *encode_type(gconstpointer item)
{
    const ClnType *type = item;
    return type ? json_pack("{s:s, s:s}", "name", type->name, "class", type->class_name) : NULL;
}

/* Returns NULL for a field that is not set. */
static json_t *encode_field(const ClnSchemaField *field, gconstpointer owner)
{
    switch (field->kind) {
    case CLN_SCHEMA_INT:
        return json_integer(CLN_SCHEMA_VALUE(gint32, owner, field));
    case CLN_SCHEMA_UINT:
        return json_integer(CLN_SCHEMA_VALUE(guint32, owner, field));
    case CLN_SCHEMA_BOOLEAN:
        return json_boolean(CLN_SCHEMA_VALUE(gboolean, owner, field));
    case CLN_SCHEMA_TYPE:
        return encode_type(CLN_SCHEMA_VALUE(const ClnType *, owner, field));
    case CLN_SCHEMA_LIST:
        return cln_schema_json_list(CLN_SCHEMA_VALUE(GStrv, owner, field));
    case CLN_SCHEMA_MAP:
        return cln_schema_json_map(CLN_SCHEMA_VALUE(GTree *, owner, field));
    default:
        break;
    }
    g_autofree char *text = cln_schema_field_format(field, owner);
    return json_string(text);
}

static json_t *encode_object(const char *name, const ClnSchemaField *fields, gconstpointer owner)
{
    json_t *object = json_pack("{s:s}", "name", name);
    for (const ClnSchemaField *field = fields; field->name; field++)
        json_object_set_new(object, field->name, encode_field(field, owner));
    return object;
}

static json_t *encode_each(const GPtrArray *items, json_t *(*encode)(gconstpointer item))
{
    json_t *array = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(array, encode(items->pdata[i]));
    return array;
}

static json_t *encode_column(gconstpointer item)
{
    const ClnColumnDef *column = item;
    g_autofree char *name = g_base64_encode(column->name.data, column->name.len);
    return encode_object(name, cln_column_fields, column);
}

static json_t *encode_family(const ClnFamily *family)
{
    json_t *object = encode_object(family->name, cln_family_fields, family);
    json_object_set_new(object, "keyspace", json_string(family->keyspace));
    json_object_set_new(object, "columns", encode_each(family->columns, encode_column));
    if (family->declared)
        json_object_set_new(object, "declared", encode_family(family->declared));
    return object;
}

char *cln_catalog_encode_family(const ClnFamily *family, gboolean is_retired)
{
    json_auto_t *object = encode_family(family);
    if (is_retired)
        json_object_set_new(object, "retired", json_true());
    else
        json_object_set_new(object, "position", json_integer(family->position));
    return json_dumps(object, JSON_COMPACT);
}

char *cln_catalog_encode_keyspace(const ClnKeyspace *keyspace)
{
    json_auto_t *object = encode_object(keyspace->name, cln_keyspace_fields, keyspace);
    json_object_set_new(object, "types", encode_each(keyspace->types, encode_type));
    json_object_set_new(object, "position", json_integer(keyspace->position));
    return json_dumps(object, JSON_COMPACT);
}

char *cln_catalog_encode_root(const ClnSchema *schema, guint32 next_id)
{
    json_auto_t *root = json_object();
    json_object_set_new(root, "next_id", json_integer(next_id));
    json_object_set_new(root, "version", json_string(schema->version));
    json_object_set_new(root, "partitioner", json_string(schema->partitioner->name));
    return json_dumps(root, JSON_COMPACT);
}

/* Decoding. RocksDB's checksums protect the catalog, so its structure is not validated. */

static const ClnType *decode_type(json_t *object, const char *const *plugin_dirs)
{
    const char *name = cln_json_get_string(object, "name"),
               *class_name = cln_json_get_string(object, "class");
    const ClnType *type = cln_type_find(class_name, plugin_dirs, NULL);
    return type && g_str_equal(type->name, name) ? type : cln_type_missing(name, class_name);
}

static GStrv decode_list(json_t *array)
{
    GStrv list = g_new0(char *, json_array_size(array) + 1);
    for (gsize i = 0; i < json_array_size(array); i++)
        list[i] = g_strdup(json_string_value(json_array_get(array, i)));
    return list;
}

static GTree *decode_map(json_t *object)
{
    GTree *properties = cln_properties_new();
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        cln_properties_set(properties, key, json_string_value(value));
    return properties;
}

static void decode_fields(json_t *object, const ClnSchemaField *fields, gpointer owner,
                          const char *const *plugin_dirs)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        json_t *value = json_object_get(object, field->name);
        if (!value)
            continue;
        switch (field->kind) {
        case CLN_SCHEMA_INT:
        case CLN_SCHEMA_UINT:
            CLN_SCHEMA_VALUE(guint32, owner, field) = (guint32)json_integer_value(value);
            break;
        case CLN_SCHEMA_BOOLEAN:
            CLN_SCHEMA_VALUE(gboolean, owner, field) = json_is_true(value);
            break;
        case CLN_SCHEMA_TYPE:
            CLN_SCHEMA_VALUE(const ClnType *, owner, field) = decode_type(value, plugin_dirs);
            break;
        case CLN_SCHEMA_LIST:
            CLN_SCHEMA_VALUE(GStrv, owner, field) = decode_list(value);
            break;
        case CLN_SCHEMA_MAP:
            CLN_SCHEMA_VALUE(GTree *, owner, field) = decode_map(value);
            break;
        default:
            cln_schema_field_parse(field, owner, json_string_value(value), NULL, NULL);
        }
    }
}

static void decode_column(json_t *object, const char *const *plugin_dirs, ClnFamily *family)
{
    gsize size = 0;
    g_autofree guint8 *name = g_base64_decode(cln_json_get_string(object, "name"), &size);
    ClnColumnDef *column = cln_family_add_column(family, cln_bytes(name, size), NULL, NULL);
    g_return_if_fail(column);
    decode_fields(object, cln_column_fields, column, plugin_dirs);
}

/* Returns 0 for a nested object, which is ordered by its place in its array. */
static guint32 decode_position(json_t *object)
{
    return (guint32)json_integer_value(json_object_get(object, "position"));
}

static ClnFamily *decode_family(json_t *object, const char *const *plugin_dirs)
{
    ClnFamily *family = cln_family_new(cln_json_get_string(object, "keyspace"),
                                       cln_json_get_string(object, "name"));
    decode_fields(object, cln_family_fields, family, plugin_dirs);
    family->position = decode_position(object);
    gsize i;
    json_t *column, *declared = json_object_get(object, "declared");
    json_array_foreach (json_object_get(object, "columns"), i, column)
        decode_column(column, plugin_dirs, family);
    if (declared)
        family->declared = decode_family(declared, plugin_dirs);
    return family;
}

static gboolean decode_keyspace(json_t *object, const char *const *plugin_dirs, ClnSchema *schema,
                                GError **error)
{
    ClnKeyspace *keyspace =
        cln_schema_add_keyspace(schema, cln_json_get_string(object, "name"), error);
    if (!keyspace)
        return FALSE;
    decode_fields(object, cln_keyspace_fields, keyspace, plugin_dirs);
    if (decode_position(object))
        cln_schema_restore_position(schema, keyspace, decode_position(object));
    gsize i;
    json_t *item;
    json_array_foreach (json_object_get(object, "types"), i, item)
        g_ptr_array_add(keyspace->types, (gpointer)decode_type(item, plugin_dirs));
    json_array_foreach (json_object_get(object, "families"), i, item)
        cln_schema_put_family(schema, decode_family(item, plugin_dirs));
    return TRUE;
}

gboolean cln_catalog_decode_keyspace(ClnBytes text, const char *const *plugin_dirs,
                                     ClnSchema *draft, GError **error)
{
    json_auto_t *object = cln_schema_json_parse(text, error);
    return object && decode_keyspace(object, plugin_dirs, draft, error);
}

gboolean cln_catalog_decode_family(ClnBytes text, const char *const *plugin_dirs, ClnSchema *draft,
                                   GError **error)
{
    json_auto_t *object = cln_schema_json_parse(text, error);
    if (!object)
        return FALSE;
    g_autoptr(ClnFamily) family = decode_family(object, plugin_dirs);
    if (json_is_true(json_object_get(object, "retired")))
        cln_schema_put_retired(draft, g_steal_pointer(&family));
    else if (cln_schema_find(draft, cln_bytes_of(family->keyspace), NULL))
        cln_schema_put_family(draft, g_steal_pointer(&family));
    else
        return cln_family_refuse(family, error, "the stored schema lacks its keyspace");
    return TRUE;
}

gint32 cln_catalog_decode_grace(ClnBytes text)
{
    json_auto_t *object = cln_schema_json_parse(text, NULL);
    gint64 grace = CLN_DEFAULT_GC_GRACE;
    cln_json_to_integer(json_object_get(object, "gc_grace"), &grace);
    return (gint32)grace;
}

ClnSchema *cln_catalog_decode_root(ClnBytes text, const char *const *plugin_dirs, guint32 *next_id,
                                   GError **error)
{
    json_auto_t *root = cln_schema_json_parse(text, error);
    if (!root)
        return NULL;
    g_autoptr(ClnSchema) schema = cln_schema_new();
    *next_id = (guint32)json_integer_value(json_object_get(root, "next_id"));
    g_strlcpy(schema->version, cln_json_get_string(root, "version"), sizeof schema->version);
    schema->partitioner = cln_partitioner_find(cln_json_get_string(root, "partitioner"), error);
    if (!schema->partitioner)
        return NULL;
    gsize i;
    json_t *item;
    json_array_foreach (json_object_get(root, "keyspaces"), i, item) {
        if (!decode_keyspace(item, plugin_dirs, schema, error))
            return NULL;
    }
    json_array_foreach (json_object_get(root, "retired"), i, item)
        cln_schema_put_retired(schema, decode_family(item, plugin_dirs));
    return g_steal_pointer(&schema);
}
