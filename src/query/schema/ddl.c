#include "query/schema/ddl.h"

#include "base/error.h"
#include "model/replication.h"
#include "model/system.h"
#include "query/schema/create.h"
#include "query/schema/ddl-private.h"
#include "query/schema/options.h"

enum {
    MAX_NAME_LEN = 48, /* of a keyspace or a table, so that the schema also loads in Cassandra */
};

/* Checks the name of a new keyspace or table. @table is "" for a keyspace. */
static gboolean check_new(ClnCqlDdl *ddl, const char *table, gboolean exists, GError **error)
{
    const char *name = *table ? table : ddl->keyspace_name;
    if (!exists)
        return strlen(name) <= MAX_NAME_LEN ||
               cln_invalid(error, "the name %s is longer than %d bytes", CLN_QUOTE_TEXT(name),
                           MAX_NAME_LEN);
    ddl->exec->existing[0] = ddl->keyspace_name;
    ddl->exec->existing[1] = table;
    cln_cql_no_op_or_fail(ddl, ddl->ast->if_not_exists, *table ? "table" : "keyspace", name, TRUE,
                          error);
    return cln_cql_set_error_code(error, CLN_NATIVE_ALREADY_EXISTS);
}

/* Keyspaces */

static gboolean define_keyspace(ClnCqlDdl *ddl, GError **error)
{
    const char *name = ddl->keyspace_name;
    gboolean is_new = ddl->ast->kind == CLN_CQL_CREATE_KEYSPACE;
    const ClnKeyspace *old = cln_schema_find(ddl->draft, cln_bytes_of(name), is_new ? NULL : error);
    if (is_new ? !check_new(ddl, "", old != NULL, error) : !old)
        return FALSE;
    ClnKeyspaceDef def = {name, .replication = old ? cln_replication_of(old) : NULL,
                          .durable_writes = !old || old->durable_writes};
    gboolean is_changed =
        cln_cql_read_keyspace_options(&ddl->ast->options, &def, error) &&
        (is_new ? cln_change_add_keyspace : cln_change_update_keyspace)(ddl->draft, &def, error);
    g_clear_pointer(&def.replication, g_tree_unref);
    return is_changed;
}

/* Without IF EXISTS, the drop is carried out even if the schema has no such keyspace or table,
 * because data may still be stored under its name. */
static gboolean drop(ClnCqlDdl *ddl, GError **error)
{
    ClnSchema *draft = ddl->draft;
    const char *table = ddl->ast->name;
    const ClnKeyspace *keyspace = cln_schema_find(draft, cln_bytes_of(ddl->keyspace_name), NULL);
    gboolean exists =
        keyspace && (!table || cln_keyspace_find(keyspace, cln_bytes_of(table), NULL));
    ddl->is_no_op = !exists && ddl->ast->if_exists;
    if (ddl->is_no_op)
        return FALSE;
    return (table ? cln_change_drop_family(draft, ddl->keyspace_name, cln_bytes_of(table), error)
                  : cln_change_drop_keyspace(draft, ddl->keyspace_name, error)) ||
           (!keyspace && !table && cln_cql_set_error_code(error, CLN_NATIVE_CONFIG_ERROR));
}

/* Tables */

static gboolean create_table(ClnCqlDdl *ddl, GError **error)
{
    const ClnCqlAst *ast = ddl->ast;
    g_autoptr(ClnFamily) family = cln_cql_read_table(ast, ddl->keyspace, ddl->plugin_dirs, error);
    gboolean exists = cln_keyspace_find(ddl->keyspace, cln_bytes_of(ast->name), NULL) != NULL;
    return family && check_new(ddl, ast->name, exists, error) &&
           cln_change_add_family(ddl->draft, family, error);
}

static gboolean truncate_table(ClnCqlDdl *ddl, GError **error)
{
    return cln_change_truncate(ddl->draft, ddl->keyspace_name, cln_bytes_of(ddl->ast->name), error);
}

typedef struct {
    gboolean (*apply)(ClnCqlDdl *ddl, GError **error);
    ClnRight right;
    const char *change, *target; /* as in ClnSchemaChange; NULL if the result is void */
} Rule;

/* One row for each kind of DDL statement. */
static const Rule rules[CLN_CQL_KINDS] = {
    [CLN_CQL_TRUNCATE] = {truncate_table, CLN_MAY_WRITE},
    [CLN_CQL_CREATE_KEYSPACE] = {define_keyspace, CLN_MAY_ALTER_KEYSPACE, "CREATED", "KEYSPACE"},
    [CLN_CQL_ALTER_KEYSPACE] = {define_keyspace, CLN_MAY_ALTER_KEYSPACE, "UPDATED", "KEYSPACE"},
    [CLN_CQL_DROP_KEYSPACE] = {drop, CLN_MAY_ALTER_KEYSPACE, "DROPPED", "KEYSPACE"},
    [CLN_CQL_CREATE_TABLE] = {create_table, CLN_MAY_ALTER_FAMILIES, "CREATED", "TABLE"},
    [CLN_CQL_ADD_COLUMNS] = {cln_cql_alter_table, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TABLE"},
    [CLN_CQL_DROP_COLUMNS] = {cln_cql_alter_table, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TABLE"},
    [CLN_CQL_RENAME_COLUMNS] = {cln_cql_alter_table, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TABLE"},
    [CLN_CQL_SET_OPTIONS] = {cln_cql_alter_table, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TABLE"},
    [CLN_CQL_DROP_TABLE] = {drop, CLN_MAY_ALTER_FAMILIES, "DROPPED", "TABLE"},
    [CLN_CQL_CREATE_INDEX] = {cln_cql_create_index, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TABLE"},
    [CLN_CQL_DROP_INDEX] = {cln_cql_drop_index, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TABLE"},
    [CLN_CQL_CREATE_TYPE] = {cln_cql_change_type, CLN_MAY_ALTER_FAMILIES, "CREATED", "TYPE"},
    [CLN_CQL_ADD_FIELD] = {cln_cql_change_type, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TYPE"},
    [CLN_CQL_RENAME_FIELDS] = {cln_cql_change_type, CLN_MAY_ALTER_FAMILIES, "UPDATED", "TYPE"},
    [CLN_CQL_DROP_TYPE] = {cln_cql_change_type, CLN_MAY_ALTER_FAMILIES, "DROPPED", "TYPE"},
};

static gboolean change(ClnSchema *draft, gpointer data, GError **error)
{
    ClnCqlDdl *ddl = data;
    const ClnCqlAst *ast = ddl->ast;
    const Rule *rule = &rules[ast->kind];
    ClnBytes name = cln_bytes_of(ddl->keyspace_name);
    ddl->draft = draft;
    if (cln_is_system_keyspace(draft, name))
        return cln_native_fail(error, CLN_NATIVE_UNAUTHORIZED,
                               "keyspace %s is the server's own, and cannot be changed",
                               CLN_QUOTE(name));
    if (rule->right != CLN_MAY_ALTER_KEYSPACE && rule->apply != drop) {
        ddl->keyspace = cln_schema_find(draft, name, ast->if_exists ? NULL : error);
        ddl->is_no_op = !ddl->keyspace && ast->if_exists;
        if (!ddl->keyspace)
            return ast->kind == CLN_CQL_CREATE_TABLE &&
                   cln_cql_set_error_code(error, CLN_NATIVE_CONFIG_ERROR);
    }
    return rule->apply(ddl, error);
}

gboolean cln_cql_permit_ddl(const ClnLogin *login, const ClnCqlPlan *plan, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    ClnRight right = rules[ast->kind].right;
    const char *keyspace = cln_cql_keyspace_of(plan, ast, error);
    return keyspace && cln_cql_permit(login, plan->schema, right, keyspace,
                                      right == CLN_MAY_WRITE ? ast->name : NULL, error);
}

gboolean cln_cql_execute_ddl(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    const Rule *rule = &rules[ast->kind];
    ClnCqlDdl ddl = {exec, ast, .keyspace_name = cln_cql_keyspace_of(plan, ast, NULL),
                     .plugin_dirs = (const char *const *)exec->service->config->plugin_dirs,
                     .changed = ast->name};
    if (!cln_cql_permit_ddl(exec->login, plan, error) ||
        (!cln_service_change_schema(exec->service, exec->login, change, &ddl, error) &&
         !ddl.is_no_op))
        return FALSE;
    if (!ddl.is_no_op && rule->change && exec->sink->schema_change)
        exec->sink->schema_change(exec->sink, &(ClnSchemaChange){rule->change, rule->target,
                                                                 ddl.keyspace_name, ddl.changed});
    return TRUE;
}
