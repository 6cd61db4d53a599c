#include "query/rights.h"

#include "base/error.h"
#include "model/system.h"
#include "query/schema/define.h"

/* The local engine lets every user read its own tables, which show only what that user may see. A
 * cluster's show everything, other users' writes among it, so they need a grant like any other. */
static gboolean permit(const ClnLogin *login, ClnRight right, const char *keyspace,
                       const char *table, GError **error)
{
    return cln_login_permit(login, right, cln_bytes_of(keyspace),
                            table ? cln_bytes_of(table) : CLN_ABSENT, error) ||
           cln_cql_recode(error, CLN_NATIVE_UNAUTHORIZED);
}

/* Old clients read these as they connect. */
static gboolean is_about_nodes(const char *keyspace, const ClnCqlTree *tree)
{
    return tree->kind == CLN_CQL_SELECT && g_str_equal(keyspace, cln_system_keyspace()->name) &&
           (g_str_equal(tree->name, "local") || g_str_equal(tree->name, "peers"));
}

static gboolean permit_data(const ClnLogin *login, const ClnCqlPlan *plan, const ClnCqlTree *tree,
                            gboolean runs, GError **error)
{
    const char *keyspace = cln_cql_keyspace_of(plan, tree, error);
    if (!keyspace)
        return FALSE;
    if (is_about_nodes(keyspace, tree))
        return cln_login_check(login, error);
    gboolean writes = tree->kind != CLN_CQL_SELECT, reads = !writes || cln_cql_has_if(tree);
    return permit(login, CLN_MAY_SEE, keyspace, NULL, error) &&
           (!runs || !writes || permit(login, CLN_MAY_WRITE, keyspace, tree->name, error)) &&
           (!runs || !reads || permit(login, CLN_MAY_READ, keyspace, tree->name, error));
}

static gboolean permit_describing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error)
{
    const ClnCqlTree *tree = plan->tree;
    if (!tree->subject || g_str_has_suffix(tree->subject, "schema"))
        return cln_invalid(error, "with logins, a cluster is asked to DESCRIBE only one KEYSPACE, "
                                  "TABLE, INDEX or TYPE; write that word before the name");
    const char *keyspace = cln_cql_keyspace_of(plan, tree, error);
    return keyspace && permit(login, CLN_MAY_SEE, keyspace, NULL, error);
}

/* A node does not ask whether the id is another table's. */
static gboolean permit_options(const ClnCqlTree *tree, GError **error)
{
    for (guint i = 0; i < tree->options.count; i++) {
        const ClnCqlClause *option = tree->options.items[i];
        if (g_str_equal(option->left->name, "id"))
            return cln_invalid(error, "with logins, a table's id cannot be chosen; leave it out");
    }
    return TRUE;
}

static gboolean permit_statement(const ClnLogin *login, const ClnCqlPlan *plan, gboolean runs,
                                 GError **error)
{
    const ClnCqlTree *tree = plan->tree;
    if (!login->authenticator)
        return TRUE;
    g_assert(tree->kind < CLN_CQL_KINDS && tree->kind != CLN_CQL_USE);
    if (tree->kind < CLN_CQL_BATCH)
        return permit_data(login, plan, tree, runs, error);
    if (tree->kind == CLN_CQL_DESCRIBE)
        return permit_describing(login, plan, error);
    if (tree->kind != CLN_CQL_BATCH)
        return cln_cql_permit_definition(login, plan, error) && permit_options(tree, error);
    for (guint i = 0; i < tree->members.count; i++) {
        if (!permit_data(login, plan, tree->members.items[i], runs, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_cql_permit_preparing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error)
{
    return permit_statement(login, plan, FALSE, error);
}

gboolean cln_cql_permit_passing(const ClnLogin *login, const ClnCqlPlan *plan, GError **error)
{
    return permit_statement(login, plan, TRUE, error);
}
