#include "query/rights.h"

#include "base/error.h"
#include "model/system.h"
#include "query/schema/ddl.h"

/* Unlike cln_cql_permit, this makes no exception for the system tables. The local ones show each
 * user only what that user may see. A cluster's show everything, even other users' writes, so they
 * need a grant like any other table. */
static gboolean permit(const ClnLogin *login, ClnRight right, const char *keyspace,
                       const char *table, GError **error)
{
    return cln_login_authorize(login, right, cln_bytes_of(keyspace),
                               table ? cln_bytes_of(table) : CLN_ABSENT, error) ||
           cln_cql_set_error_code(error, CLN_NATIVE_UNAUTHORIZED);
}

/* Old clients read system.local and system.peers as they connect. */
static gboolean is_about_nodes(const char *keyspace, const ClnCqlAst *ast)
{
    return ast->kind == CLN_CQL_SELECT && g_str_equal(keyspace, cln_system_keyspace()->name) &&
           (g_str_equal(ast->name, "local") || g_str_equal(ast->name, "peers"));
}

static gboolean permit_data(const ClnLogin *login, const ClnCqlPlan *plan, const ClnCqlAst *ast,
                            gboolean runs, GError **error)
{
    const char *keyspace = cln_cql_keyspace_of(plan, ast, error);
    if (!keyspace)
        return FALSE;
    if (is_about_nodes(keyspace, ast))
        return cln_login_check(login, error);
    gboolean writes = ast->kind != CLN_CQL_SELECT, reads = !writes || cln_cql_has_if(ast);
    return permit(login, CLN_MAY_SEE, keyspace, NULL, error) &&
           (!runs || !writes || permit(login, CLN_MAY_WRITE, keyspace, ast->name, error)) &&
           (!runs || !reads || permit(login, CLN_MAY_READ, keyspace, ast->name, error));
}

static gboolean permit_describing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    if (!ast->subject || g_str_has_suffix(ast->subject, "schema"))
        return cln_invalid(error, "with logins, a cluster is asked to DESCRIBE only one KEYSPACE, "
                                  "TABLE, INDEX or TYPE; write that word before the name");
    const char *keyspace = cln_cql_keyspace_of(plan, ast, error);
    return keyspace && permit(login, CLN_MAY_SEE, keyspace, NULL, error);
}

/* A node does not check whether the id in WITH id = ... belongs to another table. */
static gboolean permit_options(const ClnCqlAst *ast, GError **error)
{
    for (guint i = 0; i < ast->options.count; i++) {
        const ClnCqlClause *option = ast->options.items[i];
        if (g_str_equal(option->left->name, "id"))
            return cln_invalid(error, "with logins, a table's id cannot be chosen; leave it out");
    }
    return TRUE;
}

gboolean cln_cql_permit_relaying(const ClnLogin *login, const ClnCqlPlan *plan, gboolean runs,
                                 GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    if (!login->authenticator)
        return TRUE;
    g_assert(ast->kind < CLN_CQL_KINDS && ast->kind != CLN_CQL_USE);
    if (ast->kind < CLN_CQL_BATCH)
        return permit_data(login, plan, ast, runs, error);
    if (ast->kind == CLN_CQL_DESCRIBE)
        return permit_describing(login, plan, error);
    if (ast->kind != CLN_CQL_BATCH)
        return cln_cql_permit_ddl(login, plan, error) && permit_options(ast, error);
    for (guint i = 0; i < ast->members.count; i++) {
        if (!permit_data(login, plan, ast->members.items[i], runs, error))
            return FALSE;
    }
    return TRUE;
}
