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

static void set_properties(JsonObject *object, const char *member, GTree *properties)
{
    if (!properties)
        return;
    JsonObject *map = json_object_new();
    for (GTreeNode *at = g_tree_node_first(properties); at; at = g_tree_node_next(at))
        set_text(map, g_tree_node_key(at), g_tree_node_value(at));
    json_object_set_object_member(object, member, map);
}

static void set_names(JsonObject *object, const char *member, GStrv names)
{
    if (!names)
        return;
    JsonArray *array = json_array_new();
    for (; *names; names++)
        json_array_add_string_element(array, *names);
    json_object_set_array_member(object, member, array);
}

static JsonObject *encode_type(gconstpointer item)
{
    const ClnType *type = item;
    JsonObject *names = json_object_new();
    set_text(names, "name", type->name);
    set_text(names, "class", type->class_name);
    return names;
}

static void set_type(JsonObject *object, const char *member, const ClnType *type)
{
    if (type)
        json_object_set_object_member(object, member, encode_type(type));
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
    json_object_set_int_member(object, "kind", column->kind);
    json_object_set_int_member(object, "position", column->position);
    json_object_set_boolean_member(object, "multi_cell", column->is_multi_cell);
    json_object_set_boolean_member(object, "indexes_keys", column->indexes_keys);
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
    set_properties(object, "properties", family->properties);
    set_names(object, "key_aliases", family->aliases.key);
    set_names(object, "name_aliases", family->aliases.name);
    set_text(object, "value_alias", family->aliases.value);
    set_names(object, "dropped", family->dropped);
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
    set_properties(object, "replication", keyspace->replication);
    json_object_set_boolean_member(object, "durable_writes", keyspace->durable_writes);
    set_list(object, "types", keyspace->types, encode_type);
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

static GTree *get_properties(JsonObject *object, const char *member)
{
    if (!json_object_has_member(object, member))
        return NULL;
    GTree *properties = cln_properties_new();
    JsonObjectIter iter;
    const char *key = NULL;
    json_object_iter_init_ordered(&iter, json_object_get_object_member(object, member));
    for (JsonNode *value; json_object_iter_next_ordered(&iter, &key, &value);)
        cln_properties_set(properties, key, json_node_get_string(value));
    return properties;
}

static GStrv get_names(JsonObject *object, const char *member)
{
    if (!json_object_has_member(object, member))
        return NULL;
    JsonArray *array = json_object_get_array_member(object, member);
    GStrv names = g_new0(char *, json_array_get_length(array) + 1);
    for (guint i = 0; i < json_array_get_length(array); i++)
        names[i] = g_strdup(json_array_get_string_element(array, i));
    return names;
}

static const ClnType *decode_type(JsonObject *names, const char *const *plugin_dirs)
{
    const char *name = get_text(names, "name"), *class_name = get_text(names, "class");
    const ClnType *type = cln_type_find(class_name, plugin_dirs, NULL);
    return type && g_str_equal(type->name, name) ? type : cln_type_missing(name, class_name);
}

static const ClnType *get_type(JsonObject *object, const char *member,
                               const char *const *plugin_dirs)
{
    return json_object_has_member(object, member)
               ? decode_type(json_object_get_object_member(object, member), plugin_dirs)
               : NULL;
}

/* Returns the object at @index in the list @member, or NULL past its end. */
static JsonObject *get_item(JsonObject *object, const char *member, guint index)
{
    if (!json_object_has_member(object, member))
        return NULL;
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
    column->kind = (ClnColumnKind)json_object_get_int_member_with_default(object, "kind", 0);
    column->position = (guint)json_object_get_int_member_with_default(object, "position", 0);
    column->is_multi_cell =
        json_object_get_boolean_member_with_default(object, "multi_cell", FALSE);
    column->indexes_keys =
        json_object_get_boolean_member_with_default(object, "indexes_keys", FALSE);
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
    family->properties = get_properties(object, "properties");
    family->aliases =
        (ClnAliases){get_names(object, "key_aliases"), get_names(object, "name_aliases"),
                     g_strdup(get_text(object, "value_alias"))};
    family->dropped = get_names(object, "dropped");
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
    keyspace->replication = get_properties(object, "replication");
    keyspace->durable_writes =
        json_object_get_boolean_member_with_default(object, "durable_writes", TRUE);
    JsonObject *item = NULL;
    for (guint i = 0; (item = get_item(object, "types", i)); i++)
        g_ptr_array_add(keyspace->types, (gpointer)decode_type(item, plugin_dirs));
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
