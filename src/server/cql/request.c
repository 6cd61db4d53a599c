#include "server/cql/request.h"

#include "base/error.h"
#include "base/throttled-log.h"
#include "query/statement.h"

enum {
    MAX_NONBLOCKING_BODY = 256 * 1024,
    RECENT_IDS = 8, /* a batch remembers the plans of this many */
};

/* Attempts */

static void reset_attempt(ClnCqlRequest *request)
{
    for (guint i = 0; i < request->plans.count; i++)
        cln_cql_plan_unref(request->plans.items[i]);
    request->plans = (ClnCqlList){0};
    cln_write_clear(&request->commit.write);
    cln_arena_clear(&request->exec.arena);
}

/* Returns the plan for a member's text or id. It lasts until the next attempt. */
static ClnCqlPlan *find_plan(ClnCqlRequest *request, const ClnBatchMember *member, GError **error)
{
    ClnCqlExecution *exec = &request->exec;
    request->id = member->id;
    ClnCqlPlan *plan =
        member->id.data ? cln_cql_ids_find(request->ids, request->prepared, member->id, exec, error)
                        : cln_cql_plan(exec, member->text, request->state->keyspace, error);
    if (plan)
        cln_cql_list_add(&request->plans, plan, &exec->arena);
    return plan;
}

static gboolean run_statement(ClnCqlRequest *request, ClnUnpacker *in, GError **error)
{
    ClnCqlExecution *exec = &request->exec;
    ClnBatchMember member = {0};
    if (request->frame.opcode == CLN_OP_EXECUTE)
        member.id = cln_native_take_string(in);
    else
        member.text = cln_native_take_long_string(in);
    const ClnCqlPlan *plan =
        cln_request_read_options(in, request->frame.version, &exec->arena, &exec->options, error)
            ? find_plan(request, &member, error)
            : NULL;
    if (!plan)
        return FALSE;
    request->method = cln_cql_method_of(plan);
    /* A client can know the columns of a result only from having prepared a SELECT. */
    request->result.skips_metadata =
        exec->options.skips_metadata && member.id.data && plan->ast->kind == CLN_CQL_SELECT;
    return cln_cql_execute(exec, plan, error);
}

/* The ids that a batch has looked up most recently. It usually repeats a few. */
typedef struct {
    ClnBytes ids[RECENT_IDS];
    const ClnCqlPlan *plans[RECENT_IDS];
    guint n_lookups;
} RecentIds;

static const ClnCqlPlan *find_plan_in_batch(ClnCqlRequest *request, RecentIds *recent,
                                            const ClnBatchMember *member, GError **error)
{
    if (!member->id.data)
        return find_plan(request, member, error);
    for (guint i = 0; i < MIN(recent->n_lookups, RECENT_IDS); i++) {
        if (cln_bytes_equal(recent->ids[i], member->id))
            return recent->plans[i];
    }
    guint oldest = recent->n_lookups++ % RECENT_IDS;
    recent->ids[oldest] = member->id;
    return recent->plans[oldest] = find_plan(request, member, error);
}

static gboolean run_batch(ClnCqlRequest *request, ClnUnpacker *in, GError **error)
{
    ClnCqlExecution *exec = &request->exec;
    ClnBatchRequest batch;
    RecentIds recent = {0};
    gsize planned = 0;
    request->method = "batch";
    if (!cln_request_read_batch(in, request->frame.version, &exec->arena, &batch, &exec->options,
                                error))
        return FALSE;
    const ClnCqlPlan **plans = cln_arena_take_array(&exec->arena, const ClnCqlPlan *, batch.count);
    for (guint i = 0; i < batch.count; i++) {
        plans[i] = find_plan_in_batch(request, &recent, &batch.members[i], error);
        if (!plans[i])
            return FALSE;
        planned += batch.members[i].text.data ? plans[i]->arena.size : 0;
        if (planned > MAX_NONBLOCKING_BODY && !cln_cql_require_blocking(exec, error))
            return FALSE;
        if (planned > (gsize)CLN_CQL_MAX_PLAN_MB << 20)
            return cln_invalid(
                error, "the batch's statements take more than %d MB; prepare them, or split it",
                CLN_CQL_MAX_PLAN_MB);
    }
    return cln_cql_execute_batch(exec, &batch, plans, error);
}

static gboolean prepare(ClnCqlRequest *request, ClnUnpacker *in, GError **error)
{
    ClnBatchMember member = {cln_native_take_long_string(in)};
    guint8 id[CLN_CQL_ID_SIZE];
    request->method = "prepare";
    if (in->overrun)
        return cln_fail(error, CLN_ERROR_MALFORMED, "the message ends too early");
    ClnCqlPlan *plan = find_plan(request, &member, error);
    if (!plan ||
        !cln_cql_ids_prepare(request->ids, request->prepared, member.text, plan, id, error))
        return FALSE;
    ClnPreparedResult result = plan->metadata;
    result.id = cln_bytes(id, sizeof id);
    return cln_cql_native_sink_prepared(&request->result, &result, error);
}

/* Compression works on a copy, and is left out if there is no memory for that. */
static void end_response(ClnCqlRequest *request, gsize start, ClnBuffer *out)
{
    cln_frame_end(start, out);
    if (request->compresses && cln_reservation_ensure(&request->memory, out->len - start, NULL))
        cln_frame_compress(start, out);
}

/* On success, it has either appended the response to @out or left a write to commit. On failure, it
 * has done neither. */
static gboolean attempt(ClnCqlRequest *request, ClnWaitMode mode, ClnBuffer *out, GError **error)
{
    reset_attempt(request);
    cln_reservation_restart(&request->memory);
    gint64 timestamp = request->exec.server_timestamp;
    ClnSchema *schema = request->latest_schema ? request->latest_schema : request->state->schema;
    request->exec = (ClnCqlExecution){request->commit.service,
                                      &request->state->login,
                                      schema,
                                      mode,
                                      &request->result.sink,
                                      &request->commit.write,
                                      &request->memory,
                                      .arena.memory = &request->memory};
    request->exec.server_timestamp = timestamp;
    cln_arena_start_in(&request->exec.arena, request->room, CLN_CQL_REQUEST_ROOM);
    ClnUnpacker in = cln_frame_open(&request->frame, request->body);
    ClnOpcode opcode = request->frame.opcode;
    gsize start = cln_cql_begin_response(&request->frame, CLN_OP_RESULT, out);
    cln_cql_native_sink_init(&request->result, &request->exec, request->frame.version, out);
    gboolean is_done = (opcode == CLN_OP_BATCH     ? run_batch
                        : opcode == CLN_OP_PREPARE ? prepare
                                                   : run_statement)(request, &in, error);
    if (is_done && !request->commit.write.mutations) {
        cln_cql_native_sink_finish(&request->result);
        end_response(request, start, out);
    } else {
        out->len = start;
    }
    if (!is_done)
        cln_write_clear(&request->commit.write);
    return is_done;
}

/* Responses */

static ClnNativeErrorCode code_of(const GError *error)
{
    if (error->domain == CLN_NATIVE_ERROR)
        return (ClnNativeErrorCode)error->code;
    if (cln_error_is(error, CLN_ERROR_INVALID))
        return CLN_NATIVE_INVALID;
    return cln_error_is(error, CLN_ERROR_MALFORMED) ? CLN_NATIVE_PROTOCOL_ERROR
                                                    : CLN_NATIVE_SERVER_ERROR;
}

static void respond_with_error(ClnCqlRequest *request, const GError *error, ClnBuffer *out)
{
    ClnNativeErrorCode code = code_of(error);
    request->outcome = code == CLN_NATIVE_SERVER_ERROR ? CLN_CALL_FAILED : CLN_CALL_REFUSED;
    if (request->outcome == CLN_CALL_FAILED)
        CLN_WARN_THROTTLED("CQL %s failed: %s", request->method, error->message);
    gsize start = cln_cql_begin_response(&request->frame, CLN_OP_ERROR, out);
    cln_response_write_error(code, error->message, out);
    if (code == CLN_NATIVE_UNPREPARED)
        cln_native_string(out, request->id);
    for (guint i = 0; code == CLN_NATIVE_ALREADY_EXISTS && i < 2; i++)
        cln_native_text(out, request->exec.existing[i]);
    end_response(request, start, out);
}

/* Appends an ERROR to @out, unless @error is NULL or only asks for another attempt. */
static ClnCqlProgress progress_after(ClnCqlRequest *request, const GError *error, ClnBuffer *out)
{
    if (cln_reservation_is_short(&request->memory, error)) {
        reset_attempt(request);
        return CLN_CQL_NEEDS_MEMORY;
    }
    if (cln_error_is(error, CLN_ERROR_WOULD_BLOCK) || cln_error_is(error, CLN_ERROR_STALE))
        return CLN_CQL_NEEDS_WORKER;
    if (error)
        respond_with_error(request, error, out);
    return CLN_CQL_ANSWERED;
}

static ClnCqlProgress try_nonblocking(ClnCqlRequest *request, ClnBuffer *out)
{
    g_autoptr(GError) error = NULL;
    if (request->body.len > MAX_NONBLOCKING_BODY)
        return CLN_CQL_NEEDS_WORKER;
    if (attempt(request, CLN_NONBLOCKING, out, &error) && request->commit.write.mutations)
        return CLN_CQL_NEEDS_COMMIT;
    return progress_after(request, error, out);
}

ClnCqlProgress cln_cql_request_try(ClnCqlRequest *request, ClnBuffer *out)
{
    request->method = "unknown";
    ClnCqlProgress progress = try_nonblocking(request, out);
    /* Later requests may overtake this one. So it gets its timestamp now, and keeps that for all
     * its attempts, or it would win against their writes. */
    if ((progress == CLN_CQL_NEEDS_WORKER || progress == CLN_CQL_NEEDS_MEMORY) &&
        !request->exec.server_timestamp)
        request->exec.server_timestamp = cln_store_timestamp(request->commit.service->store);
    return progress;
}

ClnCqlProgress cln_cql_request_finish_commit(ClnCqlRequest *request, ClnBuffer *out)
{
    if (request->commit.write.error)
        return progress_after(request, request->commit.write.error, out);
    gsize start = cln_cql_begin_response(&request->frame, CLN_OP_RESULT, out);
    cln_native_int(out, CLN_RESULT_VOID);
    cln_frame_end(start, out);
    return CLN_CQL_ANSWERED;
}

ClnCqlProgress cln_cql_request_finish_wait(ClnCqlRequest *request, ClnBuffer *out)
{
    g_autoptr(GError) error = NULL;
    if (!request->memory.is_refused)
        return CLN_CQL_NEEDS_WORKER;
    cln_service_refuse(request->commit.service, request->commit.connection, CLN_LIMIT_BUFFERED,
                       request->exec.family, &error);
    return progress_after(request, error, out);
}

ClnCqlProgress cln_cql_request_run_blocking(ClnCqlRequest *request)
{
    ClnBuffer *out = &request->response;
    ClnCqlProgress progress = CLN_CQL_NEEDS_WORKER;
    while (progress == CLN_CQL_NEEDS_WORKER) {
        cln_buffer_clear(out);
        g_autoptr(GError) error = NULL;
        cln_store_refresh_schema(request->commit.service->store, &request->latest_schema);
        if (attempt(request, CLN_BLOCKING, out, &error) && request->commit.write.mutations) {
            cln_commit_blocking(&request->commit);
            progress = cln_cql_request_finish_commit(request, out);
        } else {
            progress = progress_after(request, error, out);
        }
    }
    return progress;
}

void cln_cql_request_record(const ClnCqlRequest *request, gboolean was_on_worker)
{
    const ClnFamily *family = request->exec.family;
    const ClnCallRecord record = {
        .kind = {"cql", request->method, family ? family->keyspace : "",
                 family ? family->name : ""},
        .outcome = request->outcome,
        .microseconds = g_get_monotonic_time() - request->started,
        .peer = cln_connection_peer_address(request->commit.connection),
        .was_on_worker = was_on_worker,
    };
    cln_service_record_call(request->commit.service, &record);
}

void cln_cql_request_clear(ClnCqlRequest *request)
{
    reset_attempt(request);
    cln_buffer_clear(&request->message);
    cln_buffer_clear(&request->response);
    cln_reservation_release(&request->memory);
    g_clear_pointer(&request->latest_schema, cln_schema_unref);
}
