/* The statements create, update and drop. Thrift's update methods replace a whole definition. So an
 * update fetches the current one, changes it as JSON, and sends it back. */

#include "model/replication.h"
#include "tools/shell/catalog.h"
#include "tools/shell/error.h"
#include "tools/shell/statements.h"

#define REPLICATION_ADVICE "give placement_strategy and strategy_options"

/* An attribute is a field of the IDL's struct, under its own name or under cassandra-cli's. */
static const struct {
    const char *attribute;
    const char *field; /* NULL for a field that no attribute may set */
} synonyms[] = {
    {"comparator", "comparator_type"},
    {"subcomparator", "subcomparator_type"},
    {"gc_grace", "gc_grace_seconds"},
    {"rows_cached", "row_cache_size"},
    {"keys_cached", "key_cache_size"},
    {"row_cache_save_period", "row_cache_save_period_in_seconds"},
    {"key_cache_save_period", "key_cache_save_period_in_seconds"},
    {"memtable_flush_after", "memtable_flush_after_mins"},
    {"memtable_throughput", "memtable_throughput_in_mb"},
    {"memtable_operations", "memtable_operations_in_millions"},
    {"placement_strategy", "strategy_class"},
    {"name", NULL},
    {"keyspace", NULL},
    {"id", NULL},
    {"cf_defs", NULL},
    {"triggers", NULL},
};

/* Sets a string member. @text need not be UTF-8: the server decides what it accepts. */
static void set_text(json_t *def, const char *member, const char *text)
{
    json_object_set_new_nocheck(def, member, json_string_nocheck(text));
}

/* Returns the type of the column names of the CfDef @def. */
static const ClnType *name_type(const json_t *def)
{
    const char *member = cln_def_is_super(def) ? "subcomparator_type" : "comparator_type";
    return cln_shell_type_of_class(cln_json_get_string(def, member));
}

/* Appends a ColumnDef to the CfDef @def, and returns it, borrowed. It has no name yet, and the
 * family's default validator. */
static json_t *append_column_def(json_t *def)
{
    const char *validator = cln_json_get_string(def, "default_validation_class");
    json_t *column = json_object();
    set_text(column, "validation_class", validator ? validator : "BytesType");
    if (!json_object_get(def, "column_metadata"))
        json_object_set_new(def, "column_metadata", json_array());
    json_array_append_new(json_object_get(def, "column_metadata"), column);
    return column;
}

/* Values. Each parser sets *@out, which the caller frees even after a failure. It returns NULL, or
 * else a description of what should have been written. */

static const char *parse_map(const ClnShellAttribute *attribute, json_t **out)
{
    /* The first releases of cassandra-cli wanted [{...}]. */
    if (attribute->is_list && attribute->members->len == 1)
        attribute = &g_array_index(attribute->members, ClnShellAttribute, 0);
    *out = json_object();
    gboolean ok = attribute->members && !attribute->is_list;
    for (guint i = 0; ok && i < attribute->members->len; i++) {
        const ClnShellAttribute *entry = &g_array_index(attribute->members, ClnShellAttribute, i);
        ok = entry->text && !json_object_get(*out, entry->name);
        if (ok)
            set_text(*out, entry->name, entry->text);
    }
    return ok ? NULL : "{name: value, ...}, with each name once";
}

/* Accepts one of @words or its index, and sets *@out to the index. */
static gboolean parse_choice(const char *text, const char *const *words, int *out)
{
    for (*out = 0; words[*out]; ++*out) {
        if (!g_ascii_strcasecmp(text, words[*out]) || (text[0] == '0' + *out && !text[1]))
            return TRUE;
    }
    return FALSE;
}

static const char *parse_scalar(const ClnDefField *field, const char *text, json_t **out)
{
    int choice;
    if (g_str_equal(field->name, "index_type")) {
        static const char *const types[] = {"KEYS", "CUSTOM", "COMPOSITES", NULL};
        gboolean ok = parse_choice(text, types, &choice);
        *out = json_integer(choice);
        return ok ? NULL : "KEYS";
    }
    if (g_str_equal(field->name, "column_type")) {
        static const char *const types[] = {"Standard", "Super", NULL};
        gboolean ok = parse_choice(text, types, &choice);
        *out = json_string(types[choice]);
        return ok ? NULL : "Standard or Super";
    }
    if (field->type == CLN_T_BOOL) {
        gboolean ok = parse_choice(text, (const char *const[]){"false", "true", NULL}, &choice);
        *out = json_boolean(choice);
        return ok ? NULL : "true or false";
    }
    if (field->type == CLN_T_I32) {
        gint64 number = 0;
        gboolean ok = g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL);
        *out = json_integer(number);
        return ok ? NULL : "a whole number that fits in 32 bits";
    }
    if (field->type == CLN_T_DOUBLE) {
        char *end;
        *out = json_real(g_ascii_strtod(text, &end)); /* NULL for NaN and the infinities */
        return *text && !*end && *out ? NULL : "a number";
    }
    *out = json_string_nocheck(text);
    return NULL;
}

/* Attributes */

static const ClnDefField *find_field(const ClnDefField *fields, const char *attribute)
{
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(attribute, -1), "-", '_');
    const char *name = lower;
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (g_str_equal(lower, synonyms[i].attribute))
            name = synonyms[i].field;
    }
    const ClnDefField *field = name ? cln_def_find_field(fields, name) : NULL;
    return field && field->id ? field : NULL;
}

static gboolean set_field(json_t *def, const ClnDefField *fields,
                          const ClnShellAttribute *attribute, GError **error)
{
    const ClnDefField *field = find_field(fields, attribute->name);
    if (!field)
        return cln_shell_refuse(error,
                                "a %s has no attribute %s; \"help create\" lists the main ones",
                                fields == cln_ks_def_fields   ? "keyspace"
                                : fields == cln_cf_def_fields ? "column family"
                                                              : "column",
                                CLN_QUOTE_TEXT(attribute->name));
    json_auto_t *value = NULL;
    const char *expected = field->type == CLN_T_MAP ? parse_map(attribute, &value)
                           : attribute->text        ? parse_scalar(field, attribute->text, &value)
                                                    : "one value, without braces or brackets";
    if (expected)
        return cln_shell_refuse(error, "for %s, write %s", attribute->name, expected);
    json_object_set(def, field->name, value);
    return TRUE;
}

static gboolean add_column(json_t *def, const GArray *attributes, GStringChunk *arena,
                           GError **error)
{
    json_t *column = append_column_def(def);
    for (guint i = 0; i < attributes->len; i++) {
        const ClnShellAttribute *attribute = &g_array_index(attributes, ClnShellAttribute, i);
        ClnBytes name;
        if (!cln_attribute_is_column_name(attribute)) {
            if (!set_field(column, cln_column_def_fields, attribute, error))
                return FALSE;
        } else if (cln_literal_bytes(attribute->literal, name_type(def), CLN_ROLE_EXACT, arena,
                                     &name, error)) {
            json_object_set_new(column, "name", cln_json_from_bytes(name));
        } else {
            return FALSE;
        }
    }
    return json_object_get(column, "name") ||
           cln_shell_refuse(error, "a column of column_metadata has no column_name");
}

static gboolean set_columns(json_t *def, const ClnShellAttribute *list, GStringChunk *arena,
                            GError **error)
{
    json_object_set_new(def, "column_metadata", json_array());
    gboolean ok = list->is_list;
    for (guint i = 0; ok && i < list->members->len; i++) {
        const ClnShellAttribute *column = &g_array_index(list->members, ClnShellAttribute, i);
        ok = column->members && !column->is_list;
        if (ok && !add_column(def, column->members, arena, error))
            return FALSE;
    }
    return ok || cln_shell_refuse(error, "for column_metadata, write [{column_name: NAME, "
                                         "validation_class: TYPE}, ...]");
}

/* Applies what follows "with" to @def, which has @fields. */
static gboolean set_attributes(json_t *def, const ClnDefField *fields,
                               const ClnShellCommand *command, GError **error)
{
    /* column_metadata is applied last, because the comparator decides how its names are parsed. */
    const ClnShellAttribute *columns = NULL;
    for (guint i = 0; i < command->attributes->len; i++) {
        const ClnShellAttribute *attribute =
            &g_array_index(command->attributes, ClnShellAttribute, i);
        const ClnDefField *field = find_field(fields, attribute->name);
        if (field && field->items == cln_column_def_fields)
            columns = attribute;
        else if (!set_field(def, fields, attribute, error))
            return FALSE;
    }
    return !columns || set_columns(def, columns, command->arena, error);
}

/* The replication of a keyspace whose statement does not spell it out */

/* Adds the data center of each node that @query lists. describe_ring would not do, because in front
 * of a cluster it lists Colonnade's servers and not the nodes. */
static gboolean add_data_centers(ClnShell *shell, const char *query, GPtrArray *out, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_EXECUTE_CQL3_QUERY, .text = query,
                                      .level = CLN_LEVEL_ONE};
    ClnValue result;
    if (!cln_backend_call(shell, request, &result, error))
        return FALSE;
    g_autoptr(GArray) names = cln_thrift_read_cql_rows(result, 1, error);
    for (guint i = 0; names && i < names->len; i++) {
        ClnBytes name = g_array_index(names, ClnBytes, i);
        if (name.len)
            g_ptr_array_add(out, cln_bytes_to_utf8(name));
    }
    return names != NULL;
}

static void set_strategy_option(json_t *def, const char *name, const char *value)
{
    if (!json_object_get(def, "strategy_options"))
        json_object_set_new(def, "strategy_options", json_object());
    set_text(json_object_get(def, "strategy_options"), name, value);
}

static gboolean set_default_replication(ClnShell *shell, const char *keyspace, json_t *def,
                                        GError **error)
{
    g_autoptr(GPtrArray) data_centers = g_ptr_array_new_with_free_func(g_free);
    if (!add_data_centers(shell, "SELECT data_center FROM system.local", data_centers, error) ||
        !add_data_centers(shell, "SELECT data_center FROM system.peers", data_centers, error)) {
        g_prefix_error(error, "cannot count the nodes, so " REPLICATION_ADVICE ": ");
        return FALSE;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(GTree) chosen = cln_replication_choose(keyspace, data_centers, &cause);
    if (!chosen)
        return cln_shell_refuse(error, "%s; " REPLICATION_ADVICE, cause->message);

    const char *strategy = cln_properties_get(chosen, CLN_STRATEGY_KEY);
    if (!json_object_get(def, "strategy_class"))
        set_text(def, "strategy_class", strategy);
    /* If the statement names another kind of strategy, only the number of replicas carries over. */
    gboolean is_same_kind =
        cln_replication_is_by_data_center(strategy) ==
        cln_replication_is_by_data_center(cln_json_get_string(def, "strategy_class"));
    for (GTreeNode *at = g_tree_node_first(chosen); at; at = g_tree_node_next(at)) {
        if (!g_str_equal(g_tree_node_key(at), CLN_STRATEGY_KEY))
            set_strategy_option(def, is_same_kind ? g_tree_node_key(at) : CLN_FACTOR_KEY,
                                g_tree_node_value(at));
    }
    return TRUE;
}

static gboolean complete_replication(ClnShell *shell, const char *keyspace, json_t *def,
                                     GError **error)
{
    /* Servers prefer the strategy option to this older field, so the option has to say the same. */
    gint64 factor;
    if (cln_json_to_integer(json_object_get(def, "replication_factor"), &factor)) {
        g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, factor);
        set_strategy_option(def, CLN_FACTOR_KEY, text);
    }
    if (!json_object_get(def, "strategy_options") &&
        !set_default_replication(shell, keyspace, def, error))
        return FALSE;
    if (!json_object_get(def, "strategy_class"))
        set_text(def, "strategy_class", "SimpleStrategy");
    return TRUE;
}

/* Changes */

static json_t *fetch_family(ClnShell *shell, const char *keyspace, const char *name, GError **error)
{
    json_auto_t *keyspace_def = cln_shell_fetch_keyspace(shell, keyspace, error);
    for (guint i = 0; i < cln_json_count(keyspace_def, "cf_defs"); i++) {
        json_t *def = cln_json_at(keyspace_def, "cf_defs", i);
        if (!g_strcmp0(cln_json_get_string(def, "name"), name))
            return json_incref(def);
    }
    if (keyspace_def)
        cln_shell_no_family(keyspace, name, error);
    return NULL;
}

/* Makes @request with @def, which has @fields, as its argument. */
static gboolean send_definition(ClnShell *shell, ClnThriftRequest request, json_t *def,
                                const ClnDefField *fields, GError **error)
{
    g_auto(ClnBuffer) encoded = {0};
    /* This fails only if the definition that the server gave lacks a required field. */
    if (!cln_def_write(def, fields, CLN_DEF_ALL, &encoded, error))
        return FALSE;
    request.encoded = cln_buffer_bytes(&encoded);
    return cln_backend_call(shell, request, NULL, error);
}

static gboolean alter_keyspace(ClnShell *shell, const char *keyspace,
                               const ClnShellCommand *command, GError **error)
{
    gboolean is_new = command->verb == CLN_SHELL_VERB_CREATE;
    json_auto_t *def = is_new ? json_object() : cln_shell_fetch_keyspace(shell, keyspace, error);
    if (!def)
        return FALSE;
    set_text(def, "name", keyspace);
    json_object_set_new(def, "cf_defs", json_array());
    json_object_del(def, "replication_factor"); /* it would override new strategy_options */
    const ClnThriftRequest request = {is_new ? CLN_METHOD_SYSTEM_ADD_KEYSPACE
                                             : CLN_METHOD_SYSTEM_UPDATE_KEYSPACE};
    return set_attributes(def, cln_ks_def_fields, command, error) &&
           complete_replication(shell, keyspace, def, error) &&
           send_definition(shell, request, def, cln_ks_def_fields, error);
}

/* Returns the ColumnDef called @name, borrowed. Adds one if the family @def has none. */
static json_t *find_or_add_column(json_t *def, ClnBytes name)
{
    json_auto_t *wanted = cln_json_from_bytes(name);
    for (guint i = 0; i < cln_json_count(def, "column_metadata"); i++) {
        json_t *column = cln_json_at(def, "column_metadata", i);
        if (json_equal(json_object_get(column, "name"), wanted))
            return column;
    }
    json_t *column = append_column_def(def);
    json_object_set(column, "name", wanted);
    return column;
}

static gboolean edit_index(json_t *def, const ClnShellCommand *command, GError **error)
{
    const json_int_t keys_index = 0; /* in the IDL's enum IndexType */
    ClnBytes name;
    if (!cln_literal_bytes(command->indexed, name_type(def), CLN_ROLE_EXACT, command->arena, &name,
                           error))
        return FALSE;
    json_t *column = find_or_add_column(def, name);
    gboolean is_wanted = command->verb == CLN_SHELL_VERB_CREATE;
    if (is_wanted == (json_object_get(column, "index_type") != NULL))
        return cln_shell_refuse(error, "column %s of %s has %s", CLN_QUOTE(name),
                                CLN_QUOTE_TEXT(command->family),
                                is_wanted ? "an index already" : "no index");
    json_object_del(column, "index_type");
    json_object_del(column, "index_name");
    json_object_del(column, "index_options");
    if (is_wanted)
        json_object_set_new(column, "index_type", json_integer(keys_index));
    if (command->index)
        set_text(column, "index_name", command->index);
    return TRUE;
}

static gboolean alter_family(ClnShell *shell, const char *keyspace, const ClnShellCommand *command,
                             GError **error)
{
    gboolean is_index = command->object == CLN_OBJECT_INDEX;
    gboolean is_new = command->verb == CLN_SHELL_VERB_CREATE && !is_index;
    json_auto_t *def =
        is_new ? json_object() : fetch_family(shell, keyspace, command->family, error);
    if (!def)
        return FALSE;
    set_text(def, "keyspace", keyspace);
    set_text(def, "name", command->family);
    const ClnThriftRequest request = {is_new ? CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY
                                             : CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY,
                                      keyspace};
    return (is_index ? edit_index(def, command, error)
                     : set_attributes(def, cln_cf_def_fields, command, error)) &&
           send_definition(shell, request, def, cln_cf_def_fields, error);
}

gboolean cln_shell_alter(ClnShell *shell, const char *keyspace, const ClnShellCommand *command,
                         GError **error)
{
    if (command->verb != CLN_SHELL_VERB_DROP || command->object == CLN_OBJECT_INDEX)
        return command->family ? alter_family(shell, keyspace, command, error)
                               : alter_keyspace(shell, keyspace, command, error);
    const ClnThriftRequest request = {command->family ? CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY
                                                      : CLN_METHOD_SYSTEM_DROP_KEYSPACE,
                                      keyspace, command->family};
    return cln_backend_call(shell, request, NULL, error);
}
