#include "query/schema/define.h"

#include "base/error.h"
#include "model/replication.h"
#include "model/system.h"
#include "query/schema/create.h"
#include "query/schema/definition.h"
#include "query/schema/options.h"

enum {
    LONGEST_NAME = 48, /* of a keyspace or a table, so that a schema also loads in Cassandra */
};

gboolean cln_cql_moot_or_refuse(ClnCqlDefinition *definition, gboolean is_expected,
                                const char *kind, const char *name, gboolean exists, GError **error)
{
    definition->is_moot = is_expected;
    return !is_expected &&
           cln_invalid(error, "%s %s %s", exists ? "there is already a" : "there is no", kind,
                       CLN_QUOTE_TEXT(name));
}

/* @table is "" for a keyspace. */
static gboolean check_new(ClnCqlDefinition *definition, const char *table, gboolean exists,
                          GError **error)
{
    const char *name = *table ? table : definition->keyspace_name;
    if (!exists)
        return strlen(name) <= LONGEST_NAME ||
               cln_invalid(error, "the name %s is longer than %d bytes", CLN_QUOTE_TEXT(name),
                           LONGEST_NAME);
    definition->run->existing[0] = definition->keyspace_name;
    definition->run->existing[1] = table;
    cln_cql_moot_or_refuse(definition, definition->tree->if_not_exists,
                           *table ? "table" : "keyspace", name, TRUE, error);
    return cln_cql_recode(error, CLN_NATIVE_ALREADY_EXISTS);
}

/* Keyspaces */

static gboolean define_keyspace(ClnCqlDefinition *definition, GError **error)
{
    const char *name = definition->keyspace_name;
    gboolean is_new = definition->tree->kind == CLN_CQL_CREATE_KEYSPACE;
    const ClnKeyspace *old =
        cln_schema_find(definition->draft, cln_bytes_of(name), is_new ? NULL : error);
    if (is_new ? !check_new(definition, "", old != NULL, error) : !old)
        return FALSE;
    ClnKeyspaceDef def = {name, .replication = old ? cln_replication_of(old) : NULL,
                          .durable_writes = !old || old->durable_writes};
    gboolean is_changed = cln_cql_read_keyspace_options(&definition->tree->options, &def, error) &&
                          (is_new ? cln_change_add_keyspace
                                  : cln_change_update_keyspace)(definition->draft, &def, error);
    g_clear_pointer(&def.replication, g_tree_unref);
    return is_changed;
}

/* Where there is no such keyspace or table, data may yet be kept under its name. */
static gboolean drop(ClnCqlDefinition *definition, GError **error)
{
    ClnSchema *draft = definition->draft;
    const char *table = definition->tree->name;
    const ClnKeyspace *keyspace =
        cln_schema_find(draft, cln_bytes_of(definition->keyspace_name), NULL);
    gboolean exists =
        keyspace && (!table || cln_keyspace_find(keyspace, cln_bytes_of(table), NULL));
    definition->is_moot = !exists && definition->tree->if_exists;
    if (definition->is_moot)
        return FALSE;
    return (table ? cln_change_drop_family(draft, definition->keyspace_name, cln_bytes_of(table),
                                           error)
                  : cln_change_drop_keyspace(draft, definition->keyspace_name, error)) ||
           (!keyspace && !table && cln_cql_recode(error, CLN_NATIVE_CONFIG_ERROR));
}

/* Tables */

static gboolean create_table(ClnCqlDefinition *definition, GError **error)
{
    const ClnCqlTree *tree = definition->tree;
    g_autoptr(ClnFamily) family =
        cln_cql_read_table(tree, definition->keyspace, definition->plugin_dirs, error);
    gboolean exists =
        cln_keyspace_find(definition->keyspace, cln_bytes_of(tree->name), NULL) != NULL;
    return family && check_new(definition, tree->name, exists, error) &&
           cln_change_add_family(definition->draft, family, error);
}

static gboolean truncate_table(ClnCqlDefinition *definition, GError **error)
{
    return cln_change_truncate(definition->draft, definition->keyspace_name,
                               cln_bytes_of(definition->tree->name), error);
}

typedef struct {
    gboolean (*apply)(ClnCqlDefinition *definition, GError **error);
    ClnRight right;
    const char *change, *target; /* as a result says them; NULL for none */
} Rule;

static const Rule rules[CLN_CQL_KINDS] = {
    [CLN_CQL_TRUNCATE] = {truncate_table, CLN_MAY_WRITE},
    [CLN_CQL_CREATE_KEYSPACE] = {define_keyspace, CLN_MAY_OWN, "CREATED", "KEYSPACE"},
    [CLN_CQL_ALTER_KEYSPACE] = {define_keyspace, CLN_MAY_OWN, "UPDATED", "KEYSPACE"},
    [CLN_CQL_DROP_KEYSPACE] = {drop, CLN_MAY_OWN, "DROPPED", "KEYSPACE"},
    [CLN_CQL_CREATE_TABLE] = {create_table, CLN_MAY_SHAPE, "CREATED", "TABLE"},
    [CLN_CQL_ADD_COLUMNS] = {cln_cql_alter_table, CLN_MAY_SHAPE, "UPDATED", "TABLE"},
    [CLN_CQL_DROP_COLUMNS] = {cln_cql_alter_table, CLN_MAY_SHAPE, "UPDATED", "TABLE"},
    [CLN_CQL_RENAME_COLUMNS] = {cln_cql_alter_table, CLN_MAY_SHAPE, "UPDATED", "TABLE"},
    [CLN_CQL_SET_OPTIONS] = {cln_cql_alter_table, CLN_MAY_SHAPE, "UPDATED", "TABLE"},
    [CLN_CQL_DROP_TABLE] = {drop, CLN_MAY_SHAPE, "DROPPED", "TABLE"},
    [CLN_CQL_CREATE_INDEX] = {cln_cql_create_index, CLN_MAY_SHAPE, "UPDATED", "TABLE"},
    [CLN_CQL_DROP_INDEX] = {cln_cql_drop_index, CLN_MAY_SHAPE, "UPDATED", "TABLE"},
    [CLN_CQL_CREATE_TYPE] = {cln_cql_change_type, CLN_MAY_SHAPE, "CREATED", "TYPE"},
    [CLN_CQL_ADD_FIELD] = {cln_cql_change_type, CLN_MAY_SHAPE, "UPDATED", "TYPE"},
    [CLN_CQL_RENAME_FIELDS] = {cln_cql_change_type, CLN_MAY_SHAPE, "UPDATED", "TYPE"},
    [CLN_CQL_DROP_TYPE] = {cln_cql_change_type, CLN_MAY_SHAPE, "DROPPED", "TYPE"},
};

static gboolean change(ClnSchema *draft, gpointer data, GError **error)
{
    ClnCqlDefinition *definition = data;
    const ClnCqlTree *tree = definition->tree;
    const Rule *rule = &rules[tree->kind];
    ClnBytes name = cln_bytes_of(definition->keyspace_name);
    definition->draft = draft;
    if (cln_system_owns(draft, name))
        return cln_native_fail(error, CLN_NATIVE_UNAUTHORIZED,
                               "keyspace %s is the server's own, and cannot be changed",
                               CLN_QUOTE(name));
    if (rule->right != CLN_MAY_OWN && rule->apply != drop) {
        definition->keyspace = cln_schema_find(draft, name, tree->if_exists ? NULL : error);
        definition->is_moot = !definition->keyspace && tree->if_exists;
        if (!definition->keyspace)
            return tree->kind == CLN_CQL_CREATE_TABLE &&
                   cln_cql_recode(error, CLN_NATIVE_CONFIG_ERROR);
    }
    return rule->apply(definition, error);
}

gboolean cln_cql_permit_definition(const ClnLogin *login, const ClnCqlPlan *plan, GError **error)
{
    const ClnCqlTree *tree = plan->tree;
    ClnRight right = rules[tree->kind].right;
    const char *keyspace = cln_cql_keyspace_of(plan, tree, error);
    return keyspace && cln_cql_permit(login, plan->schema, right, keyspace,
                                      right == CLN_MAY_WRITE ? tree->name : NULL, error);
}

gboolean cln_cql_run_definition(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error)
{
    const ClnCqlTree *tree = plan->tree;
    const Rule *rule = &rules[tree->kind];
    ClnCqlDefinition definition = {
        run, tree, .keyspace_name = cln_cql_keyspace_of(plan, tree, NULL),
        .plugin_dirs = (const char *const *)run->service->config->plugin_dirs,
        .changed = tree->name};
    if (!cln_cql_permit_definition(run->login, plan, error) ||
        (!cln_service_change(run->service, change, &definition, error) && !definition.is_moot))
        return FALSE;
    gboolean is_void = definition.is_moot || !rule->change;
    cln_native_int(&run->out->bytes, is_void ? CLN_RESULT_VOID : CLN_RESULT_SCHEMA_CHANGE);
    if (!is_void)
        cln_response_write_change(&(ClnSchemaChange){rule->change, rule->target,
                                                     definition.keyspace_name, definition.changed},
                                  &run->out->bytes);
    return TRUE;
}
