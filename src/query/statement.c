#include "query/statement.h"

#include "base/error.h"
#include "query/plan/batch.h"
#include "query/plan/select.h"
#include "query/schema/define.h"
#include "query/schema/describe.h"
#include "query/schema/system.h"

/* Planning */

/* What INSERT, UPDATE, DELETE and BATCH come to. */
typedef struct {
    ClnCqlList changes;
    const ClnCqlExpr *timestamp; /* of a batch; may be NULL */
    GHashTable *tables;          /* by family, while it is made */
} Changes;

static const ClnFamily *find_family(ClnCqlPlan *plan, const ClnCqlTree *tree, GError **error)
{
    const char *name = cln_cql_keyspace_of(plan, tree, error);
    if (!name || !cln_cql_permit(plan->login, plan->schema, CLN_MAY_SEE, name, NULL, error))
        return NULL;
    const ClnKeyspace *keyspace = cln_cql_find_keyspace(plan->schema, name, error);
    plan->family = keyspace ? cln_keyspace_find(keyspace, cln_bytes_of(tree->name), error) : NULL;
    if (!plan->family || tree->kind == CLN_CQL_SELECT || !cln_cql_is_system_table(plan->family))
        return plan->family;
    g_set_error(error, CLN_NATIVE_ERROR, CLN_NATIVE_UNAUTHORIZED,
                "keyspace \"%s\" is the server's own, and cannot be changed", name);
    return NULL;
}

/* @changes is NULL for a SELECT. */
static gboolean plan_on(ClnCqlPlan *plan, const ClnCqlTree *tree, const ClnCqlTable *table,
                        Changes *changes, GError **error)
{
    if (!changes)
        return cln_cql_plan_select(plan, table, error);
    const ClnCqlChange *change = cln_cql_plan_change(plan, tree, table, error);
    if (change)
        cln_cql_list_add(&changes->changes, change, &plan->arena);
    return change != NULL;
}

static const ClnCqlTable *view(ClnCqlPlan *plan, GHashTable *tables, const ClnFamily *family,
                               gboolean as_cells)
{
    /* The family's next byte stands for its other view. */
    gpointer key = (char *)family + as_cells;
    const ClnCqlTable *table = tables ? g_hash_table_lookup(tables, key) : NULL;
    if (!table)
        table = cln_cql_table_of(family, as_cells, &plan->arena);
    if (tables)
        g_hash_table_insert(tables, key, (gpointer)table);
    return table;
}

/* A family with described columns can hold others too, which column1 and value reach. */
static gboolean plan_data(ClnCqlPlan *plan, const ClnCqlTree *tree, Changes *changes,
                          GError **error)
{
    const ClnFamily *family = find_family(plan, tree, error);
    if (!family)
        return FALSE;
    GHashTable *tables = changes ? changes->tables : NULL;
    const ClnCqlTable *table = view(plan, tables, family, FALSE);
    if (plan_on(plan, tree, table, changes, error))
        return TRUE;
    g_autoptr(GError) other = NULL;
    if (table->layout != CLN_LAYOUT_NAMED ||
        !g_error_matches(*error, CLN_ERROR, CLN_ERROR_INVALID) ||
        !plan_on(plan, tree, view(plan, tables, family, TRUE), changes, &other))
        return FALSE;
    g_clear_error(error);
    return TRUE;
}

static gboolean plan_batch(ClnCqlPlan *plan, Changes *changes, GError **error)
{
    const ClnCqlTree *tree = plan->tree;
    g_autoptr(GHashTable) tables = changes->tables = g_hash_table_new(NULL, NULL);
    if (tree->ttl)
        return cln_invalid(error, "a batch cannot have a TTL; give its statements theirs");
    for (guint i = 0; i < tree->members.count; i++) {
        if (!plan_data(plan, tree->members.items[i], changes, error))
            return FALSE;
    }
    if (!tree->timestamp || !tree->members.count)
        return !tree->n_markers || tree->members.count ||
               cln_invalid(error, "an empty batch takes no marker");
    changes->timestamp = cln_cql_plan_term(
        plan, ((const ClnCqlChange *)changes->changes.items[0])->table, tree->timestamp,
        "[timestamp]", cln_native_type(CLN_NATIVE_BIGINT), error);
    return changes->timestamp != NULL;
}

static gboolean plan_body(ClnCqlPlan *plan, GError **error)
{
    const ClnCqlTree *tree = plan->tree;
    if (tree->kind == CLN_CQL_SELECT)
        return plan_data(plan, tree, NULL, error);
    if (tree->kind > CLN_CQL_BATCH)
        return !tree->n_markers ||
               cln_invalid(error, "only SELECT, INSERT, UPDATE and DELETE take markers");
    Changes *changes = cln_cql_new(plan, Changes, 1);
    plan->body = changes;
    return tree->kind == CLN_CQL_BATCH ? plan_batch(plan, changes, error)
                                       : plan_data(plan, tree, changes, error);
}

ClnCqlPlan *cln_cql_plan(ClnBytes text, const char *keyspace, ClnSchema *schema,
                         const ClnLogin *login, GError **error)
{
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan_new(schema, keyspace);
    plan->tree = cln_cql_parse(text, &plan->arena, error);
    if (!plan->tree)
        return NULL;
    guint count = plan->tree->n_markers;
    plan->shape.markers = (ClnColumnSpecs){cln_cql_new(plan, ClnColumnSpec, count), count};
    plan->login = login;
    GError *cause = NULL;
    if (!plan_body(plan, &cause)) {
        g_propagate_error(error, cause);
        return NULL;
    }
    plan->login = NULL;
    return g_steal_pointer(&plan);
}

const char *cln_cql_method_of(const ClnCqlPlan *plan)
{
    static const char *const methods[CLN_CQL_KINDS] = {"select", "insert", "update",   "delete",
                                                       "batch",  "use",    "describe", "truncate"};
    return methods[plan->tree->kind] ? methods[plan->tree->kind] : "schema";
}

/* Running */

static gboolean is_serial(ClnLevel level)
{
    return level == CLN_LEVEL_SERIAL || level == CLN_LEVEL_LOCAL_SERIAL;
}

/* One copy meets every level, so only their sense is checked. */
static gboolean check_levels(const ClnQueryOptions *options, gboolean reads, GError **error)
{
    if (reads ? options->level == CLN_LEVEL_ANY : is_serial(options->level))
        return cln_invalid(error, "consistency level %s is not for %s; use ONE or QUORUM",
                           reads ? "ANY" : "SERIAL", reads ? "reads" : "writes");
    if (options->serial_level != CLN_LEVEL_ANY && !is_serial(options->serial_level))
        return cln_invalid(error, "the serial consistency level is SERIAL or LOCAL_SERIAL");
    return TRUE;
}

/* Another user may have prepared the plan, and a message about its markers would tell of it. */
static gboolean bind_values(ClnCqlRun *run, const ClnCqlPlan *plan, const ClnBoundValues *values,
                            ClnCqlScope *scope, GError **error)
{
    return (!plan->family || cln_cql_permit(run->login, plan->schema, CLN_MAY_SEE,
                                            plan->family->keyspace, NULL, error)) &&
           cln_cql_bind(run, plan, values, scope, error);
}

static gboolean use(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error)
{
    const char *name = plan->tree->keyspace;
    if (!cln_cql_permit(run->login, plan->schema, CLN_MAY_SEE, name, NULL, error) ||
        !cln_cql_find_keyspace(plan->schema, name, error))
        return FALSE;
    run->new_keyspace = name;
    cln_native_int(&run->out->bytes, CLN_RESULT_KEYSPACE);
    cln_native_text(&run->out->bytes, name);
    return TRUE;
}

static gboolean run_changes(ClnCqlRun *run, const ClnCqlPlan *plan, const ClnCqlScope *scope,
                            GError **error)
{
    const Changes *changes = plan->body;
    ClnCqlBatch batch = {cln_arena_new(&run->arena, ClnCqlStep, changes->changes.count),
                         changes->changes.count,
                         plan->tree->kind == CLN_CQL_BATCH,
                         plan->tree->batch_kind,
                         changes->timestamp,
                         plan->schema};
    for (guint i = 0; i < batch.count; i++)
        batch.steps[i] = (ClnCqlStep){changes->changes.items[i], *scope};
    return cln_cql_run_batch(run, &batch, error);
}

static gboolean attempt(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error)
{
    ClnCqlKind kind = plan->tree->kind;
    ClnCqlScope scope;
    if (!bind_values(run, plan, &run->options.bound, &scope, error))
        return FALSE;
    if (kind == CLN_CQL_USE)
        return use(run, plan, error);
    if (kind > CLN_CQL_USE)
        return cln_cql_run_check_may_block(run, error) &&
               (kind == CLN_CQL_DESCRIBE ? cln_cql_run_describe : cln_cql_run_definition)(run, plan,
                                                                                          error);
    if (!check_levels(&run->options, kind == CLN_CQL_SELECT, error))
        return FALSE;
    if (kind != CLN_CQL_SELECT)
        return run_changes(run, plan, &scope, error);
    run->family = plan->family;
    return cln_cql_permit(run->login, plan->schema, CLN_MAY_READ, plan->family->keyspace,
                          plan->family->name, error) &&
           cln_cql_run_select(plan, &scope, error);
}

static gboolean undo(ClnCqlRun *run)
{
    run->out->bytes.len = run->start;
    cln_write_clear(run->write);
    return FALSE;
}

gboolean cln_cql_execute(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error)
{
    cln_cql_run_begin(run);
    return attempt(run, plan, error) || undo(run);
}

gboolean cln_cql_execute_batch(ClnCqlRun *run, const ClnBatchRequest *request,
                               ClnCqlPlan *const *plans, GError **error)
{
    ClnCqlBatch batch = {cln_arena_new(&run->arena, ClnCqlStep, request->count), request->count,
                         TRUE, request->kind, .schema = request->count ? plans[0]->schema : NULL};
    cln_cql_run_begin(run);
    for (guint i = 0; i < batch.count; i++) {
        ClnCqlKind kind = plans[i]->tree->kind;
        if (kind < CLN_CQL_INSERT || kind > CLN_CQL_DELETE)
            return cln_invalid(error, "a batch takes only INSERT, UPDATE and DELETE");
        batch.steps[i].change = ((const Changes *)plans[i]->body)->changes.items[0];
        if (!bind_values(run, plans[i], &request->members[i].bound, &batch.steps[i].scope, error))
            return FALSE;
    }
    return (check_levels(&run->options, FALSE, error) && cln_cql_run_batch(run, &batch, error)) ||
           undo(run);
}
