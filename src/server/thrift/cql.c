/* The CQL3 methods of the 19.x API. The statements are executed by src/query, or are relayed to the
 * cluster if the data is in one. Either way, the result sink here encodes the CqlResult.
 *
 * Values are encoded as in the native protocol, with one exception: the count and the lengths in a
 * collection have 2 bytes and not 4, as in Cassandra 2.1. */
#include <zlib.h>

#include "base/error.h"
#include "model/elements.h"
#include "query/statement.h"
#include "server/thrift/bindings.h"
#include "server/thrift/relay.h"

enum {
    GZIP = 1, /* the IDL's Compression */
    NONE = 2,
    ROWS = 1, /* the IDL's CqlResultType */
    VOID = 2,
    MAX_FIELD_OVERHEAD = 32,
    MAX_ZLIB_RATIO = 1032, /* nothing inflates by more than this factor */
};

/* The methods that plan and execute a statement: locally, or by relaying it to the cluster. */
typedef struct {
    ClnCqlPlanner plan;    /* for a statement that is executed once */
    ClnCqlPlanner prepare; /* for a prepared one, whose plan must describe its markers */
    gboolean (*execute)(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error);
} Engine;

static const Engine local_engine = {cln_cql_plan, cln_cql_plan, cln_cql_execute};
static const Engine relay_engine = {cln_relay_plan, cln_relay_prepare, cln_relay_execute};

typedef struct {
    ClnCqlResultSink sink;
    ClnCall *call;
    const Engine *engine;
    ClnCqlExecution exec;
    ClnCqlPlan *plan;
    ClnBuffer inflated; /* the text, if it came compressed */

    /* The result so far. */
    gsize start, count_at; /* offsets in the call's output */
    ClnColumnSpecs columns;
    gsize metadata_size; /* at most; it follows the rows, and room is kept for it */
    guint n_rows;
} Statement;

/* The result sink */

static gboolean write_value(const ClnColumnSpec *spec, ClnBytes value, ClnBuffer *out,
                            GError **error)
{
    cln_wire_field(out, CLN_T_STRING, 2);
    if (!cln_type_is_collection(spec->type) || !value.len) {
        cln_wire_bytes(out, value);
        return TRUE;
    }
    ClnElementReader reader = cln_elements_of(spec->type, value);
    guint64 largest = reader.max_count / spec->type->count;
    cln_wire_bytes(out, CLN_EMPTY);
    gsize start = out->len;
    cln_native_short(out, (guint)largest);
    for (ClnElement element; cln_elements_next(&reader, &element);
         largest = MAX(largest, element.value.len))
        cln_native_string(out, element.value);
    cln_wire_set_count(out, start - 4, out->len - start);
    return largest <= G_MAXUINT16 ||
           cln_invalid(error,
                       "over Thrift, a collection has at most 65,535 elements of as many bytes, "
                       "and %s has more; use the native protocol",
                       CLN_QUOTE_TEXT(spec->name));
}

static void begin_result(ClnBuffer *out, guint kind)
{
    cln_wire_field(out, CLN_T_STRUCT, 0);
    cln_wire_number_field(out, 1, CLN_T_I32, kind);
}

static gboolean begin_rows(ClnCqlResultSink *sink, ClnColumnSpecs columns, GError **error)
{
    Statement *statement = (Statement *)sink;
    ClnBuffer *out = statement->call->out;
    statement->call->family = statement->exec.family; /* named in an error about the reply's size */
    statement->columns = columns;
    statement->metadata_size = 0;
    for (guint i = 0; i < columns.count; i++)
        statement->metadata_size += 2 * strlen(columns.specs[i].name) +
                                    strlen(columns.specs[i].type->class_name) + MAX_FIELD_OVERHEAD;
    if (!cln_call_make_room(statement->call, statement->start, statement->metadata_size, error))
        return FALSE;
    begin_result(out, ROWS);
    cln_wire_field(out, CLN_T_LIST, 2);
    statement->count_at = cln_wire_list(out, CLN_T_STRUCT, 0);
    return TRUE;
}

/* A CqlRow is an empty key, and a Column with a name and a value for each column. */
static gboolean write_row(ClnCqlResultSink *sink, const ClnBytes *values, GError **error)
{
    Statement *statement = (Statement *)sink;
    ClnBuffer *out = statement->call->out;
    cln_wire_bytes_field(out, 1, CLN_EMPTY);
    cln_wire_field(out, CLN_T_LIST, 2);
    cln_wire_list(out, CLN_T_STRUCT, statement->columns.count);
    for (guint i = 0; i < statement->columns.count; i++) {
        const ClnColumnSpec *spec = &statement->columns.specs[i];
        ClnBytes name = cln_bytes_of(spec->name);
        if (!cln_call_make_room(
                statement->call, statement->start,
                name.len + values[i].len + MAX_FIELD_OVERHEAD + statement->metadata_size, error))
            return FALSE;
        cln_wire_bytes_field(out, 1, name);
        if (values[i].data && !write_value(spec, values[i], out, error))
            return FALSE;
        cln_wire_stop(out);
    }
    cln_wire_stop(out);
    statement->n_rows++;
    return TRUE;
}

/* A CqlMetadata maps each column to the type of its name, and then to the type of its value. */
static void write_metadata(const ClnColumnSpecs *columns, ClnBuffer *out)
{
    cln_wire_field(out, CLN_T_STRUCT, 4);
    for (guint16 id = 1; id <= 2; id++) {
        cln_wire_field(out, CLN_T_MAP, id);
        gsize count_at = cln_wire_map(out, CLN_T_STRING);
        cln_wire_set_count(out, count_at, columns->count);
        for (const ClnColumnSpec *spec = columns->specs; spec < columns->specs + columns->count;
             spec++) {
            cln_wire_bytes(out, cln_bytes_of(spec->name));
            cln_wire_bytes(out, cln_bytes_of(id == 1 ? "UTF8Type" : spec->type->class_name));
        }
    }
    cln_wire_text_field(out, 3, "UTF8Type");
    cln_wire_text_field(out, 4, "UTF8Type");
    cln_wire_stop(out);
}

/* Thrift has no paging, so there is never a paging state. */
static void end_rows(ClnCqlResultSink *sink, ClnBytes paging_state G_GNUC_UNUSED)
{
    Statement *statement = (Statement *)sink;
    ClnBuffer *out = statement->call->out;
    cln_wire_set_count(out, statement->count_at, statement->n_rows);
    write_metadata(&statement->columns, out);
    cln_wire_stop(out);
}

static void use_keyspace(ClnCqlResultSink *sink, const char *keyspace)
{
    ClnCall *call = ((Statement *)sink)->call;
    g_free(call->keyspace);
    call->keyspace = g_strdup(keyspace);
}

/* The statement */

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
    *statement =
        (Statement){{begin_rows, write_row, end_rows, use_keyspace}, call, .start = call->out->len};
    statement->engine = call->service->driver ? &relay_engine : &local_engine;
    statement->exec = (ClnCqlExecution){
        call->service,    &call->login,        call->schema, call->mode,
        &statement->sink, &call->commit.write, call->memory, .arena.memory = call->memory};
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
    uLongf size = MIN(CLN_CQL_MAX_TEXT_SIZE, MAX_ZLIB_RATIO * text->len);
    if (!cln_cql_require_blocking(&statement->exec, error) ||
        !cln_reservation_reserve(statement->call->memory, &statement->inflated, size, error))
        return FALSE;
    int status = uncompress(statement->inflated.data, &size, text->data, text->len);
    /* The pages beyond the text were never touched. */
    cln_reservation_uncount(statement->call->memory, statement->inflated.capacity - size);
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
        !cln_call_set_level(call, CLN_ARG_CQL_LEVEL, call->args[CLN_ARG_CQL_LEVEL], error))
        return FALSE;
    exec->options.level = call->level;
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
    if (call->out->len == statement->start) {
        begin_result(call->out, VOID);
        cln_wire_stop(call->out);
    }
    return TRUE;
}

static gboolean execute_cql(ClnCall *call, GError **error)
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

static gboolean prepare_cql(ClnCall *call, GError **error)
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

/* Converts the *@value that a client has bound to @marker to the native protocol's encoding. */
static gboolean read_value(const ClnColumnSpec *marker, ClnArena *arena, ClnBytes *value,
                           GError **error)
{
    if (!cln_type_is_collection(marker->type) || !value->len)
        return TRUE;
    /* Empty elements double in size, in a buffer that grows by doubling. */
    if (!cln_reservation_ensure(arena->memory, 4 * value->len, error))
        return FALSE;
    g_auto(ClnBuffer) native = {0};
    ClnUnpacker in = {*value};
    guint count = cln_native_take_short(&in);
    cln_native_int(&native, count);
    for (guint left = count * marker->type->count; left && !in.overrun; left--)
        cln_elements_append(&native, cln_native_take_string(&in));
    *value = cln_arena_copy(arena, cln_buffer_bytes(&native));
    return (!in.overrun && !in.rest.len) ||
           cln_invalid(error,
                       "the value for %s failed validation: over Thrift, a collection's count and "
                       "lengths have 2 bytes",
                       CLN_QUOTE_TEXT(marker->name));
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
        if (!read_value(&markers->specs[i], arena, &bound->values[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean execute_prepared_cql(ClnCall *call, GError **error)
{
    g_auto(Statement) statement = {0};
    statement_init(&statement, call);
    return (find_plan(&statement, error) && bind_values(&statement, error) &&
            execute(&statement, error)) ||
           as_invalid_request(error);
}

/* CQL2 */

static gboolean set_cql_version(ClnCall *call, GError **error)
{
    ClnBytes version = cln_value_bytes(call->args[CLN_ARG_VERSION]);
    return cln_bytes_has_prefix(version, cln_bytes_of("3")) ||
           cln_invalid(error, "the version is %s; CQL3 is served, and CQL2 is not",
                       CLN_QUOTE(version));
}

static gboolean refuse_cql2(ClnCall *call, GError **error)
{
    return cln_invalid(
        error, "%s is for CQL2, which is not supported; use the methods with cql3 in their names",
        call->method->name);
}

const ClnMethodBinding cln_cql_methods[CLN_METHODS] = {
    [CLN_METHOD_EXECUTE_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, execute_cql},
    [CLN_METHOD_PREPARE_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, prepare_cql},
    [CLN_METHOD_EXECUTE_PREPARED_CQL3_QUERY] = {CLN_RUN_NONBLOCKING, execute_prepared_cql},
    [CLN_METHOD_SET_CQL_VERSION] = {CLN_RUN_NONBLOCKING, set_cql_version},
    [CLN_METHOD_EXECUTE_CQL_QUERY] = {CLN_RUN_NONBLOCKING, refuse_cql2, .ignores_args = TRUE},
    [CLN_METHOD_PREPARE_CQL_QUERY] = {CLN_RUN_NONBLOCKING, refuse_cql2, .ignores_args = TRUE},
    [CLN_METHOD_EXECUTE_PREPARED_CQL_QUERY] = {CLN_RUN_NONBLOCKING, refuse_cql2,
                                               .ignores_args = TRUE},
};
