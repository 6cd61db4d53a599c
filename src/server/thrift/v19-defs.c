#include "server/thrift/v19-defs.h"

#include "base/error.h"
#include "model/replication.h"
#include "model/schema-fields.h"
#include "protocol/thrift/message.h"

enum {
    KEYS = 0, /* of enum IndexType */
};

/* Decoding */

gboolean cln_v19_check_text(ClnBytes text, GError **error)
{
    return g_utf8_validate_len((const char *)text.data, text.len, NULL) ||
           cln_fail(error, CLN_ERROR_MALFORMED, "the string %s is not UTF-8 without NUL",
                    CLN_QUOTE(text));
}

static gboolean check_struct(ClnValue *value, const ClnDefField *fields, GError **error);

static gboolean check_field(ClnValue value, const ClnDefField *field, GError **error)
{
    ClnItems items;
    if (field->type == CLN_T_STRING)
        return field->is_binary || cln_v19_check_text(cln_value_bytes(value), error);
    if (field->type == CLN_T_MAP) {
        if (!cln_value_map(value, CLN_T_STRING, field->name, &items, error))
            return FALSE;
        for (guint left = 2 * items.left; left; left--) {
            if (!cln_v19_check_text(cln_items_take_bytes(&items), error))
                return FALSE;
        }
    } else if (field->type == CLN_T_LIST) {
        if (!cln_value_list(value, CLN_T_STRUCT, field->name, &items, error))
            return FALSE;
        while (items.left--) {
            if (!check_struct(&items.at, field->items, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* Moves *@value past the struct. */
static gboolean check_struct(ClnValue *value, const ClnDefField *fields, GError **error)
{
    ClnValue at = *value;
    for (; *at != CLN_T_STOP; at = cln_value_skip(at + 3, *at)) {
        for (const ClnDefField *field = fields; field->id; field++) {
            if (cln_load_be(at, 3) == CLN_FIELD_HEADER(field->type, field->id) &&
                !check_field(at + 3, field, error))
                return FALSE;
        }
    }
    *value = at + 1;
    return TRUE;
}

json_t *cln_v19_read_def(ClnValue value, const ClnDefField *fields, GError **error)
{
    if (!check_struct(&(ClnValue){value}, fields, error))
        return NULL;
    json_auto_t *def = cln_def_read(&value, fields, CLN_DEF_ALL);
    /* The tools do not require a strategy, but the IDL does. */
    if (fields == cln_ks_def_fields && !json_object_get(def, "strategy_class")) {
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_MALFORMED,
                            "a definition lacks its \"strategy_class\"");
        return NULL;
    }
    /* Encoding it finds any other required field that is missing. */
    g_auto(ClnBuffer) scratch = {0};
    return cln_def_write(def, fields, CLN_DEF_ALL, &scratch, error) ? json_incref(def) : NULL;
}

/* Returns the CfDef that is stored with @family, or an empty one if there is none or it is damaged.
 * Its bytes are put in a message, so that the scanner can check them before they are read. */
static json_t *stored_def(const ClnFamily *family)
{
    const guint no_limit_mb = G_MAXINT32 >> 20;
    g_auto(ClnBuffer) bytes = {0};
    ClnMessage message = {0};
    cln_message_begin(&bytes, FALSE, CLN_MESSAGE_CALL, CLN_EMPTY, 0);
    if (family->options)
        cln_buffer_append(&bytes, cln_bytes(g_bytes_get_data(family->options, NULL),
                                            g_bytes_get_size(family->options)));
    json_t *def = NULL;
    if (cln_message_scan(&message, cln_buffer_bytes(&bytes), no_limit_mb, NULL))
        def = cln_v19_read_def(bytes.data + message.body_at, cln_cf_def_fields, NULL);
    return def ? def : json_object();
}

/* Fields */

static void set_text(json_t *def, const char *name, const char *text)
{
    json_object_set_new_nocheck(def, name, json_string_nocheck(text));
}

/* Copies the fields of @def into @owner, which is @family or one of its columns. One that is
 * missing or empty leaves its field as it is. */
static gboolean read_fields(json_t *def, const ClnSchemaField *fields, gpointer owner,
                            const ClnFamily *family, const char *const *plugin_dirs, GError **error)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        /* A type that is NULL is the subcomparator of a standard family, which ignores one. */
        if (!field->thrift_name ||
            (field->kind == CLN_SCHEMA_TYPE && !CLN_SCHEMA_VALUE(const ClnType *, owner, field)))
            continue;
        json_t *node = json_object_get(def, field->thrift_name);
        g_autoptr(GError) cause = NULL;
        if (json_is_integer(node))
            CLN_SCHEMA_VALUE(gint32, owner, field) = (gint32)json_integer_value(node);
        if (json_string_length(node) &&
            !cln_schema_field_parse(field, owner, json_string_value(node), plugin_dirs, &cause))
            return cln_family_refuse(family, error, "%s: %s", field->thrift_name, cause->message);
    }
    return TRUE;
}

static void describe_fields(json_t *def, const ClnSchemaField *fields, gconstpointer owner)
{
    for (const ClnSchemaField *field = fields; field->name; field++) {
        if (field->thrift_name && cln_schema_field_is_pointer(field)) {
            g_autofree char *text = cln_schema_field_format(field, owner);
            set_text(def, field->thrift_name, text ? text : "");
        } else if (field->thrift_name) {
            gint32 number = CLN_SCHEMA_VALUE(gint32, owner, field);
            json_object_set_new(def, field->thrift_name,
                                field->kind == CLN_SCHEMA_BOOLEAN ? json_boolean(number)
                                                                  : json_integer(number));
        }
    }
}

/* Families */

static ClnBytes name_of_column(json_t *def, ClnArena *arena)
{
    ClnBytes name = CLN_EMPTY;
    cln_json_to_bytes(json_object_get(def, "name"), "name", arena, &name, NULL);
    return name;
}

static gboolean read_column(json_t *def, ClnFamily *family, const char *const *plugin_dirs,
                            GError **error)
{
    g_auto(ClnArena) arena = {0};
    ClnBytes name = name_of_column(def, &arena);
    ClnColumnDef *column = cln_family_add_column(family, name, cln_type_bytes(), error);
    if (!column || !read_fields(def, cln_column_fields, column, family, plugin_dirs, error))
        return FALSE;
    json_t *index_type = json_object_get(def, "index_type");
    if (!index_type)
        return !column->index_name ||
               cln_family_refuse(family, error, "column %s has an index_name but no index_type",
                                 CLN_QUOTE(name));
    if (json_integer_value(index_type) != KEYS)
        return cln_family_refuse(family, error, "column %s has index_type %d; use KEYS",
                                 CLN_QUOTE(name), (int)json_integer_value(index_type));
    cln_family_index_column(family, column, cln_json_get_string(def, "index_name"));
    return TRUE;
}

static gboolean read_family(json_t *def, ClnFamily *family, const char *const *plugin_dirs,
                            GError **error)
{
    const char *type = cln_json_get_string(def, "column_type");
    if (type && !g_ascii_strcasecmp(type, "Super"))
        family->subcomparator = cln_type_bytes();
    else if (type && g_ascii_strcasecmp(type, "Standard") != 0)
        return cln_family_refuse(family, error, "column_type is %s; use Standard or Super",
                                 CLN_QUOTE_TEXT(type));
    if (!read_fields(def, cln_family_fields, family, family, plugin_dirs, error))
        return FALSE;
    if (cln_json_count(def, "triggers"))
        return cln_family_refuse(family, error, "triggers are Java classes, which cannot run here");
    for (guint i = 0; i < cln_json_count(def, "column_metadata"); i++) {
        if (!read_column(cln_json_at(def, "column_metadata", i), family, plugin_dirs, error))
            return FALSE;
    }
    ClnBuffer options = {0};
    cln_def_write(def, cln_cf_def_fields, CLN_DEF_ALL, &options, NULL);
    family->options = g_bytes_new_take(options.data, options.len);
    return TRUE;
}

ClnFamily *cln_v19_read_family(json_t *def, const char *const *plugin_dirs, GError **error)
{
    g_autoptr(ClnFamily) family =
        cln_family_new(cln_json_get_string(def, "keyspace"), cln_json_get_string(def, "name"));
    return read_family(def, family, plugin_dirs, error) ? g_steal_pointer(&family) : NULL;
}

/* Returns a ColumnDef for each column of @family. Where @stored has one for the column, that is
 * reused, so that the client gets its index options back. */
static json_t *describe_columns(const ClnFamily *family, json_t *stored)
{
    g_auto(ClnArena) arena = {0};
    g_autoptr(GHashTable) stored_by_column = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < json_array_size(stored); i++) {
        json_t *def = json_array_get(stored, i);
        g_hash_table_insert(stored_by_column,
                            cln_family_column(family, name_of_column(def, &arena)), def);
    }
    json_t *defs = json_array();
    for (guint i = 0; i < family->columns->len; i++) {
        const ClnColumnDef *column = family->columns->pdata[i];
        json_t *def = json_incref(g_hash_table_lookup(stored_by_column, column));
        if (!def)
            def = json_pack("{s:o}", "name", cln_json_from_bytes(cln_buffer_bytes(&column->name)));
        describe_fields(def, cln_column_fields, column);
        json_object_set_new(def, "index_type", json_integer(KEYS));
        if (!column->index_name) {
            json_object_del(def, "index_type");
            json_object_del(def, "index_name");
        }
        json_array_append_new(defs, def);
    }
    return defs;
}

static json_t *describe_family(const ClnFamily *family)
{
    json_t *def = stored_def(family);
    set_text(def, "keyspace", family->keyspace);
    set_text(def, "name", family->name);
    set_text(def, "column_type", cln_family_type_name(family));
    describe_fields(def, cln_family_fields, family);
    if (!cln_family_is_super(family))
        json_object_del(def, "subcomparator_type");
    json_object_set_new(def, "column_metadata",
                        describe_columns(family, json_object_get(def, "column_metadata")));
    /* Cassandra always sends these maps, and its clients use them without checking. */
    json_object_update_missing_new(
        def, json_pack("{s:{}, s:{}}", "compression_options", "compaction_strategy_options"));
    return def;
}

/* Keyspaces */

/* Clients of Cassandra 0.7 send the replication factor as a field, and not as an option. */
gboolean cln_v19_read_keyspace(json_t *def, ClnKeyspaceDef *keyspace, GError **error)
{
    const char *strategy = cln_json_get_string(def, "strategy_class"), *option;
    int factor = (int)json_integer_value(json_object_get(def, "replication_factor"));
    g_autoptr(GTree) replication = cln_properties_new();
    g_autofree char *digits = g_strdup_printf("%d", factor);
    if (factor > 0 && !cln_replication_is_by_data_center(strategy))
        cln_properties_set(replication, CLN_FACTOR_KEY, digits);
    json_t *options = json_object_get(def, "strategy_options"), *text;
    json_object_foreach (options, option, text)
        cln_properties_set(replication, option, json_string_value(text));
    cln_properties_set(replication, CLN_STRATEGY_KEY, strategy);
    *keyspace =
        (ClnKeyspaceDef){cln_json_get_string(def, "name"),
                         .durable_writes = !json_is_false(json_object_get(def, "durable_writes"))};
    if (!cln_replication_check(keyspace->name, replication, &keyspace->replication_factor, error))
        return FALSE;
    keyspace->replication = g_steal_pointer(&replication);
    return TRUE;
}

void cln_v19_write_keyspace(const ClnKeyspace *keyspace, ClnBuffer *out)
{
    g_autoptr(GTree) replication = cln_replication_of(keyspace);
    json_t *options = json_object(), *families = json_array();
    json_auto_t *def = json_pack("{s:o, s:o}", "strategy_options", options, "cf_defs", families);
    set_text(def, "name", keyspace->name);
    set_text(def, "strategy_class", cln_properties_get(replication, CLN_STRATEGY_KEY));
    cln_properties_set(replication, CLN_STRATEGY_KEY, NULL);
    for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at))
        set_text(options, g_tree_node_key(at), g_tree_node_value(at));
    describe_fields(def, cln_keyspace_fields, keyspace);
    for (guint i = 0; i < keyspace->families->len; i++)
        json_array_append_new(families, describe_family(keyspace->families->pdata[i]));
    cln_def_write(def, cln_ks_def_fields, CLN_DEF_ALL, out, NULL);
}
