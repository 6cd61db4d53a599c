/* CQL3 over the 19.x methods. Statements are run as for the native protocol, whose results are then
 * written as Thrift's. With a cluster, relay.h takes nearly all of them. */
#include <zlib.h>

#include "base/error.h"
#include "protocol/native/frame.h"
#include "query/statement.h"
#include "server/thrift/cql-values.h"
#include "server/thrift/handlers.h"
#include "server/thrift/relay.h"

enum {
    GZIP = 1,
    NONE = 2,
};

typedef struct {
    ClnCall *call;
    ClnCqlPlan *plan;
    ClnCqlRun run;
    ClnTrackedBuffer result;
    ClnBuffer inflated;
} Statement;

static void statement_clear(Statement *statement)
{
    cln_write_clear(&statement->call->commit.write);
    cln_cql_run_clear(&statement->run);
    cln_tracked_buffer_clear(&statement->result,
                             cln_connection_limits(statement->call->connection));
    cln_buffer_clear(&statement->inflated);
    g_clear_pointer(&statement->plan, cln_cql_plan_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

static void statement_init(Statement *statement, ClnCall *call)
{
    *statement =
        (Statement){call, .run = {call->service, &call->login, CLN_NATIVE_NEWEST, call->mode,
                                  .out = &statement->result, .write = &call->commit.write}};
}

/* Thrift has one exception for all that is the client's fault. Yields FALSE. */
static gboolean refuse(GError **error)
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
    if (!cln_cql_run_check_may_block(&statement->run, error))
        return FALSE;
    uLongf size = CLN_CQL_MOST_BYTES;
    int status =
        uncompress(cln_buffer_reserve(&statement->inflated, size), &size, text->data, text->len);
    *text = cln_bytes(statement->inflated.data, size);
    return status == Z_OK ||
           cln_invalid(error, "the query is not in zlib's format, or inflates to more than %d MB",
                       CLN_CQL_MOST_BYTES >> 20);
}

static gboolean has_cluster(const Statement *statement)
{
    return statement->call->service->upstream != NULL;
}

/* @relay makes the plan where there is a cluster. */
static gboolean plan_text(Statement *statement, ClnCqlPlanner relay, ClnBytes *text, GError **error)
{
    ClnCall *call = statement->call;
    if (!read_text(statement, text, error))
        return FALSE;
    if (has_cluster(statement)) {
        if (cln_cql_run_check_may_block(&statement->run, error))
            statement->plan = relay(*text, call->keyspace, call, error);
    } else if (cln_cql_run_check_text(&statement->run, *text, error)) {
        statement->plan = cln_cql_plan(*text, call->keyspace, call->schema, &call->login, error);
    }
    return statement->plan != NULL;
}

static gboolean find_plan(Statement *statement, GError **error)
{
    ClnCall *call = statement->call;
    ClnBytes id = cln_bytes(call->args[CLN_ARG_ITEM_ID], CLN_CQL_ITEM_ID_SIZE);
    if (!has_cluster(statement))
        statement->plan =
            cln_cql_find_prepared(call->prepared, id, call->schema, &call->login, error);
    else if (cln_cql_run_check_may_block(&statement->run, error))
        statement->plan = cln_cql_find_prepared_by(call->prepared, id, call->schema,
                                                   cln_relay_prepare, call, error);
    return statement->plan != NULL;
}

/* Running */

/* A write is committed by the worker that this is repeated on. */
static gboolean execute(Statement *statement, GError **error)
{
    ClnCall *call = statement->call;
    ClnCqlRun *run = &statement->run;
    ClnWrite *write = &call->commit.write;
    ClnCqlKind kind = statement->plan->tree->kind;
    if ((kind != CLN_CQL_SELECT && kind != CLN_CQL_USE &&
         !cln_cql_run_check_may_block(run, error)) ||
        !cln_call_read_level(call->args[CLN_ARG_ANY_LEVEL], &run->options.level, error))
        return FALSE;
    if (cln_relay_owns(statement->plan))
        return cln_relay_execute(call, statement->plan, run->options, error);
    if (!cln_cql_execute(run, statement->plan, error))
        return FALSE;
    /* The plan's schema is the call's, which outlasts it. */
    call->family = run->family;
    if (write->mutations)
        cln_commit_now(&call->commit);
    if (write->error) {
        g_propagate_error(error, g_steal_pointer(&write->error));
        return FALSE;
    }
    if (run->new_keyspace) {
        g_free(call->keyspace);
        call->keyspace = g_strdup(run->new_keyspace);
    }
    return cln_rpc_write_cql_result(call, cln_buffer_bytes(&statement->result.bytes), error);
}

gboolean cln_rpc_execute_cql(ClnCall *call, GError **error)
{
    g_auto(Statement) statement = {0};
    statement_init(&statement, call);
    return (plan_text(&statement, cln_relay_plan, &(ClnBytes){0}, error) &&
            execute(&statement, error)) ||
           refuse(error);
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
    if (!plan_text(&statement, cln_relay_prepare, &text, error) ||
        !cln_cql_prepare_item(call->prepared, text, statement.plan, id, error))
        return refuse(error);
    const ClnColumnSpecs *markers = &statement.plan->shape.markers;
    if (!cln_call_make_room(call, call->out->len, cln_cql_specs_size(*markers), error))
        return FALSE;
    cln_wire_field(call->out, CLN_T_STRUCT, 0);
    cln_wire_field(call->out, CLN_T_I32, 1);
    cln_buffer_append(call->out, cln_bytes(id, sizeof id));
    cln_wire_field(call->out, CLN_T_I32, 2);
    cln_buffer_append_be(call->out, markers->count, 4);
    write_marker_list(call->out, 3, markers, TRUE);
    write_marker_list(call->out, 4, markers, FALSE);
    cln_wire_stop(call->out);
    return TRUE;
}

static gboolean bind_values(Statement *statement, GError **error)
{
    const ClnColumnSpecs *markers = &statement->plan->shape.markers;
    ClnArena *arena = &statement->run.arena;
    ClnItems items;
    if (!cln_value_list(statement->call->args[CLN_ARG_VALUES], CLN_T_STRING, "values", &items,
                        error))
        return FALSE;
    ClnBoundValues *bound = &statement->run.options.bound;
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
           refuse(error);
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
