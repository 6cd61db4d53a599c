/* The CQL3 methods of the 19.x API. The statements are executed by src/query, or are relayed to the
 * cluster if the data is in one. Either way, cql-result.c encodes the result. */
#include <zlib.h>

#include "base/error.h"
#include "query/statement.h"
#include "server/thrift/cql-result.h"
#include "server/thrift/handlers.h"
#include "server/thrift/relay.h"

enum {
    GZIP = 1,
    NONE = 2,
};

/* What executes statements. */
typedef struct {
    ClnCqlPlanner plan;    /* for a statement that is executed once */
    ClnCqlPlanner prepare; /* for a prepared one, whose plan must describe its markers */
    gboolean (*execute)(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error);
} Engine;

static const Engine local_engine = {cln_cql_plan, cln_cql_plan, cln_cql_execute};
static const Engine relay_engine = {cln_relay_plan, cln_relay_prepare, cln_relay_execute};

typedef struct {
    ClnCall *call;
    const Engine *engine;
    ClnCqlExecution exec;
    ClnCqlThriftSink result;
    ClnCqlPlan *plan;
    ClnBuffer inflated; /* the text, if it came compressed */
} Statement;

static void statement_clear(Statement *statement)
{
    cln_write_clear(&statement->call->commit.write);
    cln_arena_clear(&statement->exec.arena);
    cln_buffer_clear(&statement->inflated);
    g_clear_pointer(&statement->plan, cln_cql_plan_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

static void statement_init(Statement *statement, ClnCall *call)
{
    statement->call = call;
    statement->engine = call->service->upstream ? &relay_engine : &local_engine;
    statement->exec =
        (ClnCqlExecution){call->service,           &call->login,       call->schema, call->mode,
                          &statement->result.sink, &call->commit.write};
    cln_cql_thrift_sink_init(&statement->result, call, &statement->exec);
}

/* Thrift has one exception, InvalidRequestException, for all of the native protocol's client
 * errors. Returns FALSE. */
static gboolean as_invalid_request(GError **error)
{
    if (error && *error && (*error)->domain == CLN_NATIVE_ERROR) {
        (*error)->domain = CLN_ERROR;
        (*error)->code = CLN_ERROR_INVALID;
    }
    return FALSE;
}

/* Planning */

static gboolean read_text(Statement *statement, ClnBytes *text, GError **error)
{
    const ClnValue *args = statement->call->args;
    gint32 compression = cln_value_i32(args[CLN_ARG_COMPRESSION], NONE);
    *text = cln_value_bytes(args[CLN_ARG_QUERY]);
    if (compression != GZIP)
        return compression == NONE || cln_invalid(error, "there is no compression %d", compression);
    if (!cln_cql_require_blocking(&statement->exec, error))
        return FALSE;
    uLongf size = CLN_CQL_MAX_TEXT_SIZE;
    int status =
        uncompress(cln_buffer_reserve(&statement->inflated, size), &size, text->data, text->len);
    *text = cln_bytes(statement->inflated.data, size);
    return status == Z_OK ||
           cln_invalid(error, "the query is not in zlib's format, or inflates to more than %d MB",
                       CLN_CQL_MAX_TEXT_SIZE >> 20);
}

static gboolean plan_text(Statement *statement, ClnCqlPlanner planner, ClnBytes *text,
                          GError **error)
{
    if (read_text(statement, text, error))
        statement->plan = planner(&statement->exec, *text, statement->call->keyspace, error);
    return statement->plan != NULL;
}

static gboolean find_plan(Statement *statement, GError **error)
{
    ClnCall *call = statement->call;
    ClnBytes id = cln_bytes(call->args[CLN_ARG_ITEM_ID], CLN_CQL_ITEM_ID_SIZE);
    statement->plan = cln_cql_find_prepared(call->prepared, id, &statement->exec,
                                            statement->engine->prepare, error);
    return statement->plan != NULL;
}

/* Executing */

/* Only SELECT and USE are tried on the event loop. A write runs on a worker thread, which waits for
 * its commit. */
static gboolean execute(Statement *statement, GError **error)
{
    ClnCall *call = statement->call;
    ClnCqlExecution *exec = &statement->exec;
    ClnWrite *write = &call->commit.write;
    ClnCqlKind kind = statement->plan->ast->kind;
    if ((kind != CLN_CQL_SELECT && kind != CLN_CQL_USE && !cln_cql_require_blocking(exec, error)) ||
        !cln_call_read_level(call->args[CLN_ARG_CQL_LEVEL], &exec->options.level, error))
        return FALSE;
    gboolean is_done = statement->engine->execute(exec, statement->plan, error);
    /* The family belongs to the call's schema, and so outlasts the plan. */
    call->family = exec->family;
    if (!is_done)
        return FALSE;
    if (write->mutations)
        cln_commit_blocking(&call->commit);
    if (write->error) {
        g_propagate_error(error, g_steal_pointer(&write->error));
        return FALSE;
    }
    cln_cql_thrift_sink_finish(&statement->result);
    return TRUE;
}

gboolean cln_rpc_execute_cql(ClnCall *call, GError **error)
{
    g_auto(Statement) statement = {0};
    statement_init(&statement, call);
    return (plan_text(&statement, statement.engine->plan, &(ClnBytes){0}, error) &&
            execute(&statement, error)) ||
           as_invalid_request(error);
}

static void write_marker_list(ClnBuffer *out, guint16 id, const ClnColumnSpecs *markers,
                              gboolean of_types)
{
    cln_wire_field(out, CLN_T_LIST, id);
    cln_wire_list(out, CLN_T_STRING, markers->count);
    for (const ClnColumnSpec *spec = markers->specs; spec < markers->specs + markers->count; spec++)
        cln_wire_bytes(out, cln_bytes_of(of_types ? spec->type->class_name : spec->name));
}

gboolean cln_rpc_prepare_cql(ClnCall *call, GError **error)
{
    g_auto(Statement) statement = {0};
    ClnBytes text;
    guint8 id[CLN_CQL_ITEM_ID_SIZE];
    statement_init(&statement, call);
    if (!plan_text(&statement, statement.engine->prepare, &text, error) ||
        !cln_cql_prepare(call->prepared, text, statement.plan, id, sizeof id, error))
        return as_invalid_request(error);
    const ClnColumnSpecs *markers = &statement.plan->metadata.markers;
    if (!cln_call_make_room(call, call->out->len, cln_column_specs_size(*markers), error))
        return FALSE;
    cln_wire_field(call->out, CLN_T_STRUCT, 0);
    cln_wire_field(call->out, CLN_T_I32, 1);
    cln_buffer_append(call->out, cln_bytes(id, sizeof id));
    cln_wire_number_field(call->out, 2, CLN_T_I32, markers->count);
    write_marker_list(call->out, 3, markers, TRUE);
    write_marker_list(call->out, 4, markers, FALSE);
    cln_wire_stop(call->out);
    return TRUE;
}

static gboolean bind_values(Statement *statement, GError **error)
{
    const ClnColumnSpecs *markers = &statement->plan->metadata.markers;
    ClnArena *arena = &statement->exec.arena;
    ClnItems items;
    if (!cln_value_list(statement->call->args[CLN_ARG_VALUES], CLN_T_STRING, "values", &items,
                        error))
        return FALSE;
    ClnBoundValues *bound = &statement->exec.options.bound;
    *bound = (ClnBoundValues){cln_arena_new(arena, ClnBytes, markers->count), NULL, items.left};
    for (guint i = 0; i < markers->count && bound->count == markers->count; i++) {
        bound->values[i] = cln_items_take_bytes(&items);
        if (!cln_rpc_read_cql_value(&markers->specs[i], arena, &bound->values[i], error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_rpc_execute_prepared_cql(ClnCall *call, GError **error)
{
    g_auto(Statement) statement = {0};
    statement_init(&statement, call);
    return (find_plan(&statement, error) && bind_values(&statement, error) &&
            execute(&statement, error)) ||
           as_invalid_request(error);
}

/* CQL2 */

gboolean cln_rpc_set_cql_version(ClnCall *call, GError **error)
{
    ClnBytes version = cln_value_bytes(call->args[CLN_ARG_VERSION]);
    return cln_bytes_has_prefix(version, cln_bytes_of("3")) ||
           cln_invalid(error, "the version is %s; CQL3 is served, and CQL2 is not",
                       CLN_QUOTE(version));
}

gboolean cln_rpc_refuse_cql2(ClnCall *call, GError **error)
{
    return cln_invalid(
        error, "%s is for CQL2, which is not supported; use the methods with cql3 in their names",
        call->method->name);
}
