#include "query/statement.h"

#include "query/exec/conditional.h"
#include "query/exec/list.h"
#include "query/exec/select.h"
#include "query/plan/select.h"
#include "query/schema/ddl.h"
#include "query/schema/describe.h"
#include "query/schema/system.h"

enum {
    /* Parsing a longer statement would hold up the event loop. */
    MAX_NONBLOCKING_TEXT = 32 * 1024,
};

/* Planning */

/* The body of the plan of an INSERT, an UPDATE, a DELETE or a BATCH. */
typedef struct {
    ClnCqlList list;             /* of ClnCqlModification */
    const ClnCqlExpr *timestamp; /* of a batch; may be NULL */
    GHashTable *tables;          /* while a batch is planned, its tables by family */
} Modifications;

static const ClnFamily *find_family(ClnCqlPlan *plan, const ClnCqlAst *ast, GError **error)
{
    const char *name = cln_cql_keyspace_of(plan, ast, error);
    if (!name || !cln_cql_permit(plan->login, plan->schema, CLN_MAY_SEE, name, NULL, error))
        return NULL;
    const ClnKeyspace *keyspace = cln_cql_find_keyspace(plan->schema, name, error);
    plan->family = keyspace ? cln_keyspace_find(keyspace, cln_bytes_of(ast->name), error) : NULL;
    if (!plan->family || ast->kind == CLN_CQL_SELECT || !cln_cql_is_system_table(plan->family))
        return plan->family;
    g_set_error(error, CLN_NATIVE_ERROR, CLN_NATIVE_UNAUTHORIZED,
                "keyspace \"%s\" is the server's own, and cannot be changed", name);
    return NULL;
}

/* @mods is NULL for a SELECT. */
static gboolean plan_on(ClnCqlPlan *plan, const ClnCqlAst *ast, const ClnCqlTable *table,
                        Modifications *mods, GError **error)
{
    plan->table = table;
    if (!mods)
        return cln_cql_plan_select(plan, error);
    const ClnCqlModification *mod = cln_cql_plan_modification(plan, ast, error);
    if (mod)
        cln_cql_list_add(&mods->list, mod, &plan->arena);
    return mod != NULL;
}

static const ClnCqlTable *table_of(ClnCqlPlan *plan, GHashTable *tables, const ClnFamily *family,
                                   gboolean as_cells)
{
    /* A family has two views, so its address plus one is the key of the second. */
    gpointer key = (char *)family + as_cells;
    const ClnCqlTable *table = tables ? g_hash_table_lookup(tables, key) : NULL;
    if (!table) {
        table = cln_cql_table_of(family, as_cells, &plan->arena);
        cln_cql_list_add(&plan->families, family, &plan->arena);
    }
    if (tables)
        g_hash_table_insert(tables, key, (gpointer)table);
    return table;
}

/* A family with column metadata can hold other columns too. A statement that does not fit its named
 * columns is planned again on the dense view, which has column1 and value. */
static gboolean plan_data(ClnCqlPlan *plan, const ClnCqlAst *ast, Modifications *mods,
                          GError **error)
{
    const ClnFamily *family = find_family(plan, ast, error);
    if (!family || !cln_reservation_ensure(plan->arena.memory, 0, error))
        return FALSE;
    GHashTable *tables = mods ? mods->tables : NULL;
    const ClnCqlTable *table = table_of(plan, tables, family, FALSE);
    if (plan_on(plan, ast, table, mods, error))
        return TRUE;
    g_autoptr(GError) other = NULL;
    if (table->layout != CLN_LAYOUT_NAMED ||
        !g_error_matches(*error, CLN_ERROR, CLN_ERROR_INVALID) ||
        !plan_on(plan, ast, table_of(plan, tables, family, TRUE), mods, &other))
        return FALSE;
    g_clear_error(error);
    return TRUE;
}

static gboolean plan_batch(ClnCqlPlan *plan, Modifications *mods, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    g_autoptr(GHashTable) tables = mods->tables = g_hash_table_new(NULL, NULL);
    if (ast->ttl)
        return cln_invalid(error, "a batch cannot have a TTL; give its statements theirs");
    for (guint i = 0; i < ast->members.count; i++) {
        if (!plan_data(plan, ast->members.items[i], mods, error))
            return FALSE;
    }
    if (!ast->timestamp || !ast->members.count)
        return !ast->n_markers || ast->members.count ||
               cln_invalid(error, "an empty batch takes no marker");
    plan->table = ((const ClnCqlModification *)mods->list.items[0])->table;
    return cln_cql_plan_number(plan, ast->timestamp, "[timestamp]", CLN_NATIVE_BIGINT,
                               &mods->timestamp, error);
}

static gboolean plan_body(ClnCqlPlan *plan, GError **error)
{
    const ClnCqlAst *ast = plan->ast;
    if (ast->kind == CLN_CQL_SELECT)
        return plan_data(plan, ast, NULL, error);
    if (ast->kind > CLN_CQL_BATCH)
        return !ast->n_markers ||
               cln_invalid(error, "only SELECT, INSERT, UPDATE and DELETE take markers");
    Modifications *mods = cln_cql_new(plan, Modifications, 1);
    plan->body = mods;
    return ast->kind == CLN_CQL_BATCH ? plan_batch(plan, mods, error)
                                      : plan_data(plan, ast, mods, error);
}

ClnCqlPlan *cln_cql_plan(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                         GError **error)
{
    if (text.len > MAX_NONBLOCKING_TEXT && !cln_cql_require_blocking(exec, error))
        return NULL;
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan_new(exec->schema, keyspace);
    cln_arena_count_in(&plan->arena, exec->memory);
    plan->ast = cln_cql_parse(text, &plan->arena, error);
    if (!plan->ast)
        return NULL;
    guint count = plan->ast->n_markers;
    plan->metadata.markers = (ClnColumnSpecs){cln_cql_new(plan, ClnColumnSpec, count), count};
    plan->login = exec->login;
    GError *cause = NULL;
    if (!plan_body(plan, &cause) || !cln_reservation_ensure(exec->memory, 0, &cause)) {
        g_propagate_error(error, cause);
        return NULL;
    }
    /* The plan stays counted for this attempt, but may outlive it as a prepared one. */
    plan->arena.memory = NULL;
    plan->login = NULL;
    return g_steal_pointer(&plan);
}

const char *cln_cql_method_of(const ClnCqlPlan *plan)
{
    static const char *const methods[CLN_CQL_KINDS] = {"select", "insert", "update",   "delete",
                                                       "batch",  "use",    "describe", "truncate"};
    return methods[plan->ast->kind] ? methods[plan->ast->kind] : "schema";
}

/* Executing */

static gboolean is_serial(ClnConsistencyLevel level)
{
    return level == CLN_LEVEL_SERIAL || level == CLN_LEVEL_LOCAL_SERIAL;
}

/* The embedded store's one replica meets every consistency level, so this checks only that the
 * level suits the kind of statement. */
static gboolean check_levels(const ClnQueryOptions *options, gboolean reads, GError **error)
{
    if (reads ? options->level == CLN_LEVEL_ANY : is_serial(options->level))
        return cln_invalid(error, "consistency level %s is not for %s; use ONE or QUORUM",
                           reads ? "ANY" : "SERIAL", reads ? "reads" : "writes");
    if (options->serial_level != CLN_LEVEL_ANY && !is_serial(options->serial_level))
        return cln_invalid(error, "the serial consistency level is SERIAL or LOCAL_SERIAL");
    return TRUE;
}

/* Another user may have prepared the plan. Rights are checked first, because an error about its
 * markers would reveal their names and types. */
static gboolean may_see(const ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    return !plan->family || cln_cql_permit(exec->login, exec->schema, CLN_MAY_SEE,
                                           plan->family->keyspace, NULL, error);
}

static gboolean use(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    const char *name = plan->ast->keyspace;
    if (!cln_cql_permit(exec->login, exec->schema, CLN_MAY_SEE, name, NULL, error) ||
        !cln_cql_find_keyspace(exec->schema, name, error))
        return FALSE;
    exec->sink->use_keyspace(exec->sink, name);
    return TRUE;
}

static gboolean check_entry(ClnCqlExecution *exec, const ClnCqlBatch *batch,
                            const ClnCqlBatchEntry *entry, GError **error)
{
    const ClnCqlModification *mod = entry->mod;
    const ClnFamily *family = mod->table->family, *first = batch->entries->mod->table->family;
    gboolean is_checked = entry > batch->entries && entry[-1].mod->table->family == family;
    if ((!is_checked && !cln_cql_permit(exec->login, exec->schema, CLN_MAY_WRITE, family->keyspace,
                                        family->name, error)) ||
        (cln_cql_has_if(mod->ast) && !cln_cql_permit(exec->login, exec->schema, CLN_MAY_READ,
                                                     family->keyspace, family->name, error)))
        return FALSE;
    exec->family = entry == batch->entries || exec->family == family ? family : NULL;
    if (!batch->is_batch)
        return TRUE;
    gboolean is_counter = cln_family_is_counter(family);
    if (is_counter != cln_family_is_counter(first) ||
        batch->kind == (is_counter ? CLN_BATCH_LOGGED : CLN_BATCH_COUNTER))
        return cln_invalid(error, "counters go in a COUNTER BATCH, and nothing else does");
    if (batch->timestamp && (is_counter || mod->timestamp || cln_cql_has_if(mod->ast)))
        return cln_invalid(error, "a batch with a TIMESTAMP cannot have counters, an IF or another "
                                  "TIMESTAMP");
    return TRUE;
}

/* Checks the user's rights, and builds the execution's write for the front end to commit. A batch
 * that has to read first, for an IF or to edit a list, is committed here under its row locks. */
static gboolean run_batch(ClnCqlExecution *exec, const ClnCqlBatch *batch, GError **error)
{
    if (!batch->count)
        return TRUE;
    gboolean is_conditional = FALSE;
    for (guint i = 0; i < batch->count; i++) {
        const ClnCqlModification *mod = batch->entries[i].mod;
        if (i && mod == batch->entries[i - 1].mod)
            continue;
        if (!check_entry(exec, batch, &batch->entries[i], error))
            return FALSE;
        is_conditional |= cln_cql_has_if(mod->ast);
    }
    cln_write_init(exec->write, exec->schema);
    exec->write->memory = exec->memory;
    if (is_conditional)
        return cln_cql_require_blocking(exec, error) &&
               cln_cql_execute_conditional(exec, batch, error);
    if (!exec->options.has_timestamp && !exec->server_timestamp)
        exec->server_timestamp = cln_store_timestamp(exec->service->store);
    ClnCqlTimestamp timestamp = {exec->options.has_timestamp ? exec->options.timestamp
                                                             : exec->server_timestamp};
    return cln_cql_read_timestamp(batch->timestamp, &batch->entries->scope, &timestamp, error) &&
           cln_cql_add_mutations(batch->entries, batch->count, timestamp, error) &&
           (!exec->list_edits.count || cln_cql_commit_list_edits(exec, error));
}

static gboolean execute_modifications(ClnCqlExecution *exec, const ClnCqlPlan *plan,
                                      const ClnCqlScope *scope, GError **error)
{
    const Modifications *mods = plan->body;
    ClnCqlBatch batch = {cln_arena_take_array(&exec->arena, ClnCqlBatchEntry, mods->list.count),
                         mods->list.count, plan->ast->kind == CLN_CQL_BATCH, plan->ast->batch_kind,
                         mods->timestamp};
    for (guint i = 0; i < batch.count; i++)
        batch.entries[i] = (ClnCqlBatchEntry){mods->list.items[i], *scope};
    return run_batch(exec, &batch, error);
}

gboolean cln_cql_execute(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    ClnCqlKind kind = plan->ast->kind;
    ClnCqlScope scope;
    if (!may_see(exec, plan, error) ||
        !cln_cql_bind(exec, plan, &exec->options.bound, &scope, error))
        return FALSE;
    if (kind == CLN_CQL_USE)
        return use(exec, plan, error);
    if (kind > CLN_CQL_USE)
        return cln_cql_require_blocking(exec, error) &&
               (kind == CLN_CQL_DESCRIBE ? cln_cql_execute_describe
                                         : cln_cql_execute_ddl)(exec, plan, error);
    if (!check_levels(&exec->options, kind == CLN_CQL_SELECT, error))
        return FALSE;
    if (kind != CLN_CQL_SELECT)
        return execute_modifications(exec, plan, &scope, error);
    exec->family = plan->family;
    if (!cln_cql_permit(exec->login, exec->schema, CLN_MAY_READ, plan->family->keyspace,
                        plan->family->name, error))
        return FALSE;
    return cln_cql_is_system_table(plan->family)
               ? cln_cql_execute_system_select(plan, &scope, error)
               : cln_cql_execute_select(plan, &scope, error);
}

gboolean cln_cql_execute_batch(ClnCqlExecution *exec, const ClnBatchRequest *request,
                               const ClnCqlPlan *const *plans, GError **error)
{
    ClnCqlBatch batch = {cln_arena_take_array(&exec->arena, ClnCqlBatchEntry, request->count),
                         request->count, TRUE, request->kind};
    for (guint i = 0; i < batch.count; i++) {
        const ClnCqlPlan *plan = plans[i];
        if (plan->ast->kind < CLN_CQL_INSERT || plan->ast->kind > CLN_CQL_DELETE)
            return cln_invalid(error, "a batch takes only INSERT, UPDATE and DELETE");
        batch.entries[i].mod = ((const Modifications *)plan->body)->list.items[0];
        gboolean is_checked = i && plan->family == plans[i - 1]->family;
        if ((!is_checked && !may_see(exec, plan, error)) ||
            !cln_cql_bind(exec, plan, &request->members[i].bound, &batch.entries[i].scope, error))
            return FALSE;
    }
    return check_levels(&exec->options, FALSE, error) && run_batch(exec, &batch, error);
}
