#include "store/embedded/catalog.h"

#include <json-glib/json-glib.h>

/* Writing. What is NULL is left out. */

static void set_text(JsonObject *object, const char *member, const char *text)
{
    if (text)
        json_object_set_string_member(object, member, text);
}

static void set_bytes(JsonObject *object, const char *member, ClnBytes bytes)
{
    g_autofree char *text = g_base64_encode(bytes.data, bytes.len);
    set_text(object, member, text);
}

static void set_options(JsonObject *object, GBytes *options)
{
    if (options)
        set_bytes(object, "options",
                  cln_bytes(g_bytes_get_data(options, NULL), g_bytes_get_size(options)));
}

static void set_type(JsonObject *object, const char *member, const ClnType *type)
{
    if (!type)
        return;
    JsonObject *names = json_object_new();
    set_text(names, "name", type->name);
    set_text(names, "class", type->class_name);
    json_object_set_object_member(object, member, names);
}

static void set_list(JsonObject *object, const char *member, const GPtrArray *items,
                     JsonObject *(*encode)(gconstpointer item))
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < items->len; i++)
        json_array_add_object_element(array, encode(items->pdata[i]));
    json_object_set_array_member(object, member, array);
}

static JsonObject *encode_column(gconstpointer item)
{
    const ClnColumnDef *column = item;
    JsonObject *object = json_object_new();
    set_bytes(object, "name", cln_buffer_bytes(&column->name));
    set_type(object, "type", column->type);
    set_text(object, "index_name", column->index_name);
    json_object_set_int_member(object, "index_id", column->index_id);
    return object;
}

static JsonObject *encode_family(gconstpointer item)
{
    const ClnFamily *family = item;
    JsonObject *object = json_object_new();
    set_text(object, "keyspace", family->keyspace);
    set_text(object, "name", family->name);
    json_object_set_int_member(object, "id", family->id);
    set_type(object, "comparator", family->comparator);
    set_type(object, "subcomparator", family->subcomparator);
    set_type(object, "key_type", family->key_type);
    set_type(object, "value_type", family->value_type);
    set_list(object, "columns", family->columns, encode_column);
    set_text(object, "comment", family->comment);
    json_object_set_int_member(object, "gc_grace", family->gc_grace);
    json_object_set_int_member(object, "default_ttl", family->default_ttl);
    set_options(object, family->options);
    if (family->declared)
        json_object_set_object_member(object, "declared", encode_family(family->declared));
    return object;
}

static JsonObject *encode_keyspace(gconstpointer item)
{
    const ClnKeyspace *keyspace = item;
    JsonObject *object = json_object_new();
    set_text(object, "name", keyspace->name);
    json_object_set_int_member(object, "replication_factor", keyspace->replication_factor);
    json_object_set_boolean_member(object, "declared", keyspace->declared);
    set_options(object, keyspace->options);
    set_list(object, "families", keyspace->families, encode_family);
    return object;
}

char *cln_catalog_encode(const ClnSchema *schema, guint32 next_id)
{
    g_autoptr(JsonObject) object = json_object_new();
    json_object_set_int_member(object, "next_id", next_id);
    set_text(object, "version", schema->version);
    set_text(object, "partitioner", schema->partitioner->name);
    set_list(object, "keyspaces", schema->keyspaces, encode_keyspace);
    set_list(object, "retired", schema->retired, encode_family);
    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
    return json_to_string(root, FALSE);
}

/* Reading. Checksums guard the text, so it is trusted. */

static const char *get_text(JsonObject *object, const char *member)
{
    return json_object_get_string_member_with_default(object, member, NULL);
}

static GBytes *get_bytes(JsonObject *object, const char *member)
{
    const char *text = get_text(object, member);
    gsize size = 0;
    guint8 *data = text ? g_base64_decode(text, &size) : NULL;
    return data ? g_bytes_new_take(data, size) : NULL;
}

static const ClnType *get_type(JsonObject *object, const char *member,
                               const char *const *plugin_dirs)
{
    if (!json_object_has_member(object, member))
        return NULL;
    JsonObject *names = json_object_get_object_member(object, member);
    const char *name = get_text(names, "name"), *class_name = get_text(names, "class");
    const ClnType *type = cln_type_find(class_name, plugin_dirs, NULL);
    return type && g_str_equal(type->name, name) ? type : cln_type_missing(name, class_name);
}

/* Returns the object at @index in the list @member, or NULL past its end. */
static JsonObject *get_item(JsonObject *object, const char *member, guint index)
{
    JsonArray *array = json_object_get_array_member(object, member);
    return index < json_array_get_length(array) ? json_array_get_object_element(array, index)
                                                : NULL;
}

static void decode_column(JsonObject *object, const char *const *plugin_dirs, ClnFamily *family)
{
    g_autoptr(GBytes) name = get_bytes(object, "name");
    ClnColumnDef *column = cln_family_add_column(
        family, cln_bytes(g_bytes_get_data(name, NULL), g_bytes_get_size(name)),
        get_type(object, "type", plugin_dirs), NULL);
    g_return_if_fail(column);
    column->index_name = g_strdup(get_text(object, "index_name"));
    column->index_id = (guint32)json_object_get_int_member(object, "index_id");
}

static ClnFamily *decode_family(JsonObject *object, const char *const *plugin_dirs)
{
    ClnFamily *family = cln_family_new(get_text(object, "keyspace"), get_text(object, "name"));
    family->id = (guint32)json_object_get_int_member(object, "id");
    family->comparator = get_type(object, "comparator", plugin_dirs);
    family->subcomparator = get_type(object, "subcomparator", plugin_dirs);
    family->key_type = get_type(object, "key_type", plugin_dirs);
    family->value_type = get_type(object, "value_type", plugin_dirs);
    JsonObject *item = NULL;
    for (guint i = 0; (item = get_item(object, "columns", i)); i++)
        decode_column(item, plugin_dirs, family);
    family->comment = g_strdup(get_text(object, "comment"));
    family->gc_grace = (gint32)json_object_get_int_member(object, "gc_grace");
    family->default_ttl = (gint32)json_object_get_int_member(object, "default_ttl");
    family->options = get_bytes(object, "options");
    if (json_object_has_member(object, "declared"))
        family->declared =
            decode_family(json_object_get_object_member(object, "declared"), plugin_dirs);
    return family;
}

static gboolean decode_keyspace(JsonObject *object, const char *const *plugin_dirs,
                                ClnSchema *schema, GError **error)
{
    ClnKeyspace *keyspace = cln_schema_add_keyspace(schema, get_text(object, "name"), error);
    if (!keyspace)
        return FALSE;
    keyspace->replication_factor = (gint32)json_object_get_int_member(object, "replication_factor");
    keyspace->declared = json_object_get_boolean_member(object, "declared");
    keyspace->options = get_bytes(object, "options");
    JsonObject *item = NULL;
    for (guint i = 0; (item = get_item(object, "families", i)); i++)
        cln_keyspace_put_family(keyspace, decode_family(item, plugin_dirs));
    return TRUE;
}

ClnSchema *cln_catalog_decode(ClnBytes text, const char *const *plugin_dirs, guint32 *next_id,
                              GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    if (!json_parser_load_from_data(parser, (const char *)text.data, (gssize)text.len, error))
        return NULL;
    JsonObject *object = json_node_get_object(json_parser_get_root(parser)), *item = NULL;
    g_autoptr(ClnSchema) schema = cln_schema_new();
    *next_id = (guint32)json_object_get_int_member(object, "next_id");
    g_strlcpy(schema->version, get_text(object, "version"), sizeof schema->version);
    schema->partitioner = cln_partitioner_find(get_text(object, "partitioner"), error);
    if (!schema->partitioner)
        return NULL;
    for (guint i = 0; (item = get_item(object, "keyspaces", i)); i++) {
        if (!decode_keyspace(item, plugin_dirs, schema, error))
            return NULL;
    }
    for (guint i = 0; (item = get_item(object, "retired", i)); i++)
        g_ptr_array_add(schema->retired, decode_family(item, plugin_dirs));
    return g_steal_pointer(&schema);
}
