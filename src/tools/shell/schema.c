/* Thrift's update methods replace a whole definition. So an update fetches the current one, changes
 * it as JSON, and sends it back. */
#include "tools/shell/schema.h"

#include "model/replication.h"
#include "tools/shell/attributes.h"
#include "tools/shell/error.h"

#define REPLICATION_ADVICE "give placement_strategy and strategy_options"

/* Reading */

gboolean cln_backend_list_keyspaces(ClnShellBackend *backend, GPtrArray *out, GError **error)
{
    ClnValue result;
    return cln_backend_call(backend, &(ClnThriftRequest){CLN_METHOD_DESCRIBE_KEYSPACES}, &result,
                            error) &&
           (cln_def_read_keyspace_names(backend->endpoint.api, result, out, error) ||
            cln_backend_bad_result(error));
}

static json_t *fetch_keyspace(ClnShellBackend *backend, const char *keyspace, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_KEYSPACE, keyspace};
    ClnValue result;
    if (!cln_backend_call(backend, &request, &result, error))
        return NULL;
    json_t *def = cln_backend_is_classic(backend)
                      ? cln_def_read_classic(result, keyspace, error)
                      : cln_def_read(&result, cln_ks_def_fields, CLN_DEF_ALL);
    if (!def)
        cln_backend_bad_result(error);
    return def;
}

static json_t *fetch_family(ClnShellBackend *backend, const char *keyspace, const char *name,
                            GError **error)
{
    json_auto_t *keyspace_def = fetch_keyspace(backend, keyspace, error);
    for (guint i = 0; i < cln_json_count(keyspace_def, "cf_defs"); i++) {
        json_t *def = cln_json_at(keyspace_def, "cf_defs", i);
        if (!g_strcmp0(cln_json_get_string(def, "name"), name))
            return json_incref(def);
    }
    if (keyspace_def)
        cln_shell_no_family(keyspace, name, error);
    return NULL;
}

/* Adds the parts of a CfDef that only the 19.x API has. */
static void add_validators(ClnShellFamily *family, const json_t *def)
{
    cln_shell_family_set_validators(family, cln_json_get_string(def, "key_validation_class"),
                                    cln_json_get_string(def, "default_validation_class"));
    family->default_ttl = (gint32)json_integer_value(json_object_get(def, "default_time_to_live"));
    g_auto(ClnArena) arena = {0};
    for (guint i = 0; i < cln_json_count(def, "column_metadata"); i++) {
        const json_t *column = cln_json_at(def, "column_metadata", i);
        ClnBytes name = CLN_EMPTY;
        cln_json_to_bytes(json_object_get(column, "name"), "", &arena, &name, NULL);
        const char *index = cln_json_get_string(column, "index_name");
        if (!json_object_get(column, "index_type"))
            index = NULL;
        else if (!index)
            index = "";
        cln_shell_family_add_column(family, name, cln_json_get_string(column, "validation_class"),
                                    index);
    }
}

gboolean cln_backend_list_families(ClnShellBackend *backend, const char *keyspace, GPtrArray *out,
                                   GError **error)
{
    json_auto_t *keyspace_def = fetch_keyspace(backend, keyspace, error);
    for (guint i = 0; i < cln_json_count(keyspace_def, "cf_defs"); i++) {
        const json_t *def = cln_json_at(keyspace_def, "cf_defs", i);
        const char *name = cln_json_get_string(def, "name");
        if (!name)
            return cln_shell_fail(error, CLN_SHELL_CONNECTION, "a column family has no name");
        ClnShellFamily *family =
            cln_shell_family_new(keyspace, name, cln_json_get_string(def, "comparator_type"),
                                 cln_shell_def_subcomparator(def));
        if (!cln_backend_is_classic(backend))
            add_validators(family, def);
        g_ptr_array_add(out, family);
    }
    return keyspace_def != NULL;
}

/* The replication of a keyspace whose statement does not spell it out */

/* Adds the data center of each node that @query lists. describe_ring would not do, because in front
 * of a cluster it lists Colonnade's servers and not the nodes. */
static gboolean add_data_centers(ClnShellBackend *backend, const char *query, GPtrArray *out,
                                 GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_EXECUTE_CQL3_QUERY, .text = query,
                                      .level = CLN_LEVEL_ONE};
    ClnValue result;
    if (!cln_backend_call(backend, &request, &result, error))
        return FALSE;
    g_autoptr(GArray) names = cln_thrift_read_cql_rows(result, 1, error);
    for (guint i = 0; names && i < names->len; i++) {
        ClnBytes name = g_array_index(names, ClnBytes, i);
        if (name.len)
            g_ptr_array_add(out, cln_bytes_to_utf8(name));
    }
    return names || cln_backend_bad_result(error);
}

static GTree *choose_replication(ClnShellBackend *backend, const char *keyspace, GError **error)
{
    g_autoptr(GPtrArray) data_centers = g_ptr_array_new_with_free_func(g_free);
    if (!add_data_centers(backend, "SELECT data_center FROM system.local", data_centers, error) ||
        !add_data_centers(backend, "SELECT data_center FROM system.peers", data_centers, error)) {
        g_prefix_error(error, "cannot count the nodes, so " REPLICATION_ADVICE ": ");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    GTree *replication = cln_replication_choose(keyspace, data_centers, &cause);
    if (cause)
        g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_REFUSED, "%s; " REPLICATION_ADVICE,
                    cause->message);
    return replication;
}

static void set_strategy_option(json_t *def, const char *name, const char *value)
{
    if (!json_object_get(def, "strategy_options"))
        json_object_set_new(def, "strategy_options", json_object());
    cln_shell_def_set_text(json_object_get(def, "strategy_options"), name, value);
}

static gboolean set_default_replication(ClnShellBackend *backend, const char *keyspace, json_t *def,
                                        GError **error)
{
    g_autoptr(GTree) chosen = choose_replication(backend, keyspace, error);
    if (!chosen)
        return FALSE;
    const char *strategy = cln_properties_get(chosen, CLN_STRATEGY_KEY);
    if (!json_object_get(def, "strategy_class"))
        cln_shell_def_set_text(def, "strategy_class", strategy);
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

static gboolean complete_replication(ClnShellBackend *backend, const char *keyspace, json_t *def,
                                     GError **error)
{
    /* Servers prefer the strategy option to this older field, so the option has to say the same. */
    gint64 factor;
    if (cln_json_to_integer(json_object_get(def, "replication_factor"), &factor)) {
        g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, factor);
        set_strategy_option(def, CLN_FACTOR_KEY, text);
    }
    if (!json_object_get(def, "strategy_options") &&
        !set_default_replication(backend, keyspace, def, error))
        return FALSE;
    if (!json_object_get(def, "strategy_class"))
        cln_shell_def_set_text(def, "strategy_class", "SimpleStrategy");
    return TRUE;
}

/* Changes */

/* Makes @request with @def, which has @fields, as its argument. */
static gboolean send_definition(ClnShellBackend *backend, ClnThriftRequest request, json_t *def,
                                const ClnDefField *fields, GError **error)
{
    g_auto(ClnBuffer) encoded = {0};
    /* This fails only if the definition that the server gave lacks a required field. */
    if (!cln_def_write(def, fields, CLN_DEF_ALL, &encoded, error))
        return cln_backend_bad_result(error);
    request.encoded = cln_buffer_bytes(&encoded);
    return cln_backend_call(backend, &request, NULL, error);
}

static gboolean alter_keyspace(ClnShellBackend *backend, const char *keyspace,
                               const ClnShellCommand *command, GError **error)
{
    gboolean is_new = command->verb == CLN_SHELL_VERB_CREATE;
    json_auto_t *def = is_new ? json_object() : fetch_keyspace(backend, keyspace, error);
    if (!def)
        return FALSE;
    cln_shell_def_set_text(def, "name", keyspace);
    json_object_set_new(def, "cf_defs", json_array());
    json_object_del(def, "replication_factor"); /* it would override new strategy_options */
    const ClnThriftRequest request = {is_new ? CLN_METHOD_SYSTEM_ADD_KEYSPACE
                                             : CLN_METHOD_SYSTEM_UPDATE_KEYSPACE};
    return cln_shell_set_attributes(def, cln_ks_def_fields, command, error) &&
           complete_replication(backend, keyspace, def, error) &&
           send_definition(backend, request, def, cln_ks_def_fields, error);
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
    json_t *column = cln_shell_def_add_column(def);
    json_object_set(column, "name", wanted);
    return column;
}

static gboolean edit_index(json_t *def, const ClnShellCommand *command, GError **error)
{
    const json_int_t keys_index = 0; /* in the IDL's enum IndexType */
    ClnBytes name;
    if (!cln_literal_bytes(command->indexed, cln_shell_def_name_type(def), CLN_ROLE_EXACT,
                           command->arena, &name, error))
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
        cln_shell_def_set_text(column, "index_name", command->index);
    return TRUE;
}

static gboolean alter_family(ClnShellBackend *backend, const char *keyspace,
                             const ClnShellCommand *command, GError **error)
{
    gboolean is_index = command->object == CLN_OBJECT_INDEX;
    gboolean is_new = command->verb == CLN_SHELL_VERB_CREATE && !is_index;
    json_auto_t *def =
        is_new ? json_object() : fetch_family(backend, keyspace, command->family, error);
    if (!def)
        return FALSE;
    cln_shell_def_set_text(def, "keyspace", keyspace);
    cln_shell_def_set_text(def, "name", command->family);
    const ClnThriftRequest request = {is_new ? CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY
                                             : CLN_METHOD_SYSTEM_UPDATE_COLUMN_FAMILY,
                                      keyspace};
    return (is_index ? edit_index(def, command, error)
                     : cln_shell_set_attributes(def, cln_cf_def_fields, command, error)) &&
           send_definition(backend, request, def, cln_cf_def_fields, error);
}

gboolean cln_backend_alter(ClnShellBackend *backend, const char *keyspace,
                           const ClnShellCommand *command, GError **error)
{
    if (command->verb != CLN_SHELL_VERB_DROP || command->object == CLN_OBJECT_INDEX)
        return command->family ? alter_family(backend, keyspace, command, error)
                               : alter_keyspace(backend, keyspace, command, error);
    const ClnThriftRequest request = {command->family ? CLN_METHOD_SYSTEM_DROP_COLUMN_FAMILY
                                                      : CLN_METHOD_SYSTEM_DROP_KEYSPACE,
                                      keyspace, command->family};
    return cln_backend_call(backend, &request, NULL, error);
}
