/* CQL's native protocol as a protocol of the benchmark. A session has one request in flight. */
#include "protocol/native/frame.h"
#include "protocol/native/response.h"
#include "tools/bench/cql-tables.h"
#include "tools/bench/error.h"
#include "tools/bench/protocol.h"

#define KEYSPACE "\"" CLN_BENCH_KEYSPACE "\""

/* How long to wait for schema agreement before going on without it, as drivers do. A node that is
 * down never agrees, and CQL does not say which nodes are down. */
#define AGREEMENT_TIMEOUT (10 * CLN_BENCH_SECOND)

enum {
    MAX_REPLY_SIZE = 16 << 20,
    PAGE_SIZE_OF_DRIVERS = 5000,
};

typedef struct {
    guint8 bytes[64];
    gsize len;
} StatementId;

typedef struct {
    ClnBenchSession session;
    const char *request; /* the name of the last one, for messages */
    ClnOpcode opcode;    /* of its reply */
    ClnUnpacker body;    /* of its reply; valid until the next request is sent */
    StatementId ids[CLN_BENCH_FAMILIES][CLN_BENCH_STATEMENTS];
} CqlSession;

static CqlSession *cql(ClnBenchSession *session)
{
    return (CqlSession *)session;
}

/* Messages */

/* Starts a request, and returns the buffer for its body. Borrows @name. */
static ClnBuffer *begin_request(ClnBenchSession *session, ClnOpcode opcode, const char *name)
{
    cql(session)->request = name;
    cln_frame_begin(&(ClnFrame){CLN_NATIVE_MAX_VERSION, .opcode = opcode},
                    &session->connection.out);
    return &session->connection.out;
}

static gboolean send_request(ClnBenchSession *session, GError **error)
{
    cln_frame_end(0, &session->connection.out);
    return cln_bench_connection_send(&session->connection, error);
}

static gboolean wrong_reply(ClnBenchSession *session, GError **error)
{
    return cln_bench_fail(error, CLN_BENCH_WRONG, "what came is not one reply to %s",
                          cql(session)->request);
}

static gboolean refused(ClnBenchSession *session, ClnUnpacker *body, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    cln_response_take_error(body, &refusal);
    if (body->overrun)
        return wrong_reply(session, error);
    return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server refused %s: %s",
                          cql(session)->request, CLN_QUOTE_TEXT(refusal->message));
}

/* Returns FALSE without an error while the reply is incomplete. */
static gboolean read_reply(ClnBenchSession *session, GError **error)
{
    ClnBytes input = cln_buffer_bytes(&session->connection.in);
    ClnFrame frame;
    gsize header_size = cln_frame_read_header(input, &frame);
    if (input.len && (!frame.is_response || frame.version > CLN_NATIVE_MAX_VERSION ||
                      !frame.version || frame.length > MAX_REPLY_SIZE))
        return cln_bench_fail(error, CLN_BENCH_WRONG,
                              "the reply is not in CQL's native protocol: %s", CLN_QUOTE(input));
    ClnBytes body = cln_bytes_after(input, header_size);
    if (!header_size || body.len < frame.length)
        return FALSE;

    cql(session)->opcode = frame.opcode;
    cql(session)->body = cln_frame_open(&frame, body);
    /* This comes before the check of the version: a server that lacks ours answers in its own. */
    if (frame.opcode == CLN_OP_ERROR)
        return refused(session, &cql(session)->body, error);
    return (frame.version == CLN_NATIVE_MAX_VERSION && !frame.stream && body.len == frame.length &&
            !(frame.flags & CLN_FRAME_COMPRESSED)) ||
           wrong_reply(session, error);
}

/* Ends and sends the request, and waits for its reply. */
static gboolean call_and_wait(ClnBenchSession *session, GError **error)
{
    return send_request(session, error) && cln_bench_session_await(session, read_reply, error);
}

static gboolean expect_opcode(ClnBenchSession *session, ClnOpcode opcode, GError **error)
{
    return cql(session)->opcode == opcode || wrong_reply(session, error);
}

/* Fails unless the reply is a RESULT of @kind, and moves its body past the kind. */
static gboolean expect_result(ClnBenchSession *session, ClnResultKind kind, GError **error)
{
    return expect_opcode(session, CLN_OP_RESULT, error) &&
           (cln_native_take_int(&cql(session)->body) == (gint32)kind ||
            wrong_reply(session, error));
}

/* The workloads' calls as prepared statements, with the options that a driver sends by default */

static ClnBytes id_for(ClnBenchSession *session, const ClnBenchCall *call)
{
    ClnBenchStatement statement = cln_bench_is_read(call)       ? CLN_BENCH_SELECT_ROWS
                                  : call->verb == CLN_BENCH_PUT ? CLN_BENCH_INSERT_ROW
                                                                : CLN_BENCH_DELETE_ROW;
    const StatementId *id = &cql(session)->ids[call->family][statement];
    g_assert(id->len);
    return cln_bytes(id->bytes, id->len);
}

static void put_batch(ClnBenchSession *session, const ClnBenchCall *call, ClnArena *arena)
{
    guint count = call->columns.count;
    const ClnBatchRequest batch = {CLN_BATCH_UNLOGGED, cln_arena_new(arena, ClnBatchMember, count),
                                   count};
    for (guint i = 0; i < count; i++) {
        batch.members[i].id = id_for(session, call);
        batch.members[i].bound =
            cln_bench_bind_write(call, (ClnBenchRange){call->columns.first + i, 1}, arena);
    }
    const ClnQueryOptions options = {CLN_LEVEL_ONE, .has_timestamp = TRUE,
                                     .timestamp = call->timestamp};
    cln_request_write_batch(&batch, &options, begin_request(session, CLN_OP_BATCH, "BATCH"));
}

static void put_execute(ClnBenchSession *session, const ClnBenchCall *call, ClnArena *arena)
{
    gboolean is_read = cln_bench_is_read(call);
    const ClnQueryOptions options = {
        CLN_LEVEL_ONE,
        .bound = is_read ? cln_bench_bind_read(call, arena)
                         : cln_bench_bind_write(call, call->columns, arena),
        .skips_metadata = is_read,
        .page_size = PAGE_SIZE_OF_DRIVERS,
        .has_timestamp = TRUE,
        .timestamp = call->timestamp,
    };
    ClnBuffer *out = begin_request(session, CLN_OP_EXECUTE, "EXECUTE");
    cln_native_string(out, id_for(session, call));
    cln_request_write_options(&options, out);
}

static gboolean send_call(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    g_auto(ClnArena) arena = {0};
    if (cln_bench_is_read(call) || cln_bench_is_one_row(call) || call->columns.count == 1)
        put_execute(session, call, &arena);
    else
        put_batch(session, call, &arena);
    return send_request(session, error);
}

/* Checking the replies to those calls */

static gboolean check_column(ClnUnpacker *in, const ClnBenchCall *call, guint super_index,
                             guint index, GError **error)
{
    ClnBenchScratch scratch;
    ClnColumn column;
    column.name = cln_bench_is_one_row(call)
                      ? cln_bench_name(CLN_BENCH_LABELS, call->columns.first + index, &scratch)
                      : cln_native_take_bytes(in);
    column.value = cln_native_take_bytes(in);
    ClnBytes timestamp = cln_native_take_bytes(in);
    if (timestamp.len != sizeof(gint64))
        return cln_bench_fail(error, CLN_BENCH_WRONG, "column %u has no timestamp", index + 1);
    column.timestamp = (gint64)cln_load_be(timestamp.data, timestamp.len);
    return cln_bench_check_column(call, super_index, index, &column, error);
}

static gboolean check_shape(ClnUnpacker *in, const ClnBenchCall *call, GError **error)
{
    g_auto(ClnArena) arena = {0};
    ClnRowsMetadata metadata = cln_response_take_metadata(in, &arena);
    guint rows = (guint)cln_native_take_int(in);
    if (metadata.paging_state.data)
        return cln_bench_fail(error, CLN_BENCH_WRONG, "it takes more than one page");

    /* A CQL row has its clustering column, if any, and then each value with its timestamp. */
    gboolean has_supers = call->verb == CLN_BENCH_SLICE_SUPERS;
    guint width = cln_bench_is_one_row(call) ? has_supers + 2 * call->columns.count : 3;
    guint length = has_supers                   ? call->supers.count
                   : cln_bench_is_one_row(call) ? 1
                                                : call->columns.count;
    return cln_bench_check_count(metadata.columns.count, width, "selected columns", error) &&
           cln_bench_check_count(rows, length, "rows", error);
}

static gboolean check_rows(ClnUnpacker *in, const ClnBenchCall *call, GError **error)
{
    if (!check_shape(in, call, error))
        return FALSE;
    gboolean has_supers = call->verb == CLN_BENCH_SLICE_SUPERS;
    for (guint super = 0; super < (has_supers ? call->supers.count : 1); super++) {
        if (has_supers && !cln_bench_check_super(call, super, cln_native_take_bytes(in), error))
            return FALSE;
        for (guint index = 0; index < call->columns.count; index++) {
            if (!check_column(in, call, super, index, error))
                return FALSE;
        }
    }
    return !in->rest.len || cln_bench_fail(error, CLN_BENCH_WRONG, "bytes follow the last row");
}

static gboolean receive(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    if (!read_reply(session, error))
        return FALSE;
    if (!cln_bench_is_read(call))
        return expect_result(session, CLN_RESULT_VOID, error);
    g_autoptr(GError) wrong = NULL;
    ClnBenchScratch scratch;
    return expect_result(session, CLN_RESULT_ROWS, error) &&
           (cln_bench_may_have_expired(call) || check_rows(&cql(session)->body, call, &wrong) ||
            cln_bench_fail(error, CLN_BENCH_WRONG, "a wrong result for key %s in %s: %s",
                           CLN_QUOTE(cln_bench_key(call->row, &scratch)),
                           cln_bench_tables[call->family].name, wrong->message));
}

/* The handshake */

static gboolean check_version(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    g_autoptr(GError) failure = NULL;
    begin_request(session, CLN_OP_OPTIONS, "OPTIONS");
    if (!call_and_wait(session, &failure)) {
        gboolean is_foreign = cln_bench_error_is(failure, CLN_BENCH_NO_ANSWER) ||
                              cln_bench_error_is(failure, CLN_BENCH_WRONG);
        return cln_bench_fail(error, failure->code, "%s%s", failure->message,
                              is_foreign ? "; if this port speaks Thrift, use --api classic or 19.x"
                                         : "");
    }
    ClnUnpacker *in = &cql(session)->body;
    for (guint options = cln_native_take_short(in); options && !in->overrun; options--) {
        ClnBytes name = cln_native_take_string(in);
        for (guint values = cln_native_take_short(in); values && !in->overrun; values--) {
            ClnBytes value = cln_native_take_string(in);
            if (cln_bytes_equal(name, cln_bytes_of("CQL_VERSION")))
                cln_bench_setup_set_version(setup, value);
        }
    }
    return (cql(session)->opcode == CLN_OP_SUPPORTED && !in->overrun) ||
           wrong_reply(session, error);
}

static gboolean log_in(ClnBenchSession *session, GError **error)
{
    const ClnCredentials *credentials = session->target->endpoint.credentials;
    if (!credentials || !credentials->user)
        return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server needs a login; give --user");
    /* SASL's PLAIN: a NUL before the name, and one before the password. */
    ClnBytes user = cln_bytes_of(credentials->user), password = cln_bytes_of(credentials->password);
    ClnBuffer *out = begin_request(session, CLN_OP_AUTH_RESPONSE, "the login");
    cln_native_int(out, (gint64)(1 + user.len + 1 + password.len));
    cln_buffer_append_byte(out, 0);
    cln_buffer_append(out, user);
    cln_buffer_append_byte(out, 0);
    cln_buffer_append(out, password);
    return call_and_wait(session, error) && expect_opcode(session, CLN_OP_AUTH_SUCCESS, error);
}

static gboolean start_up(ClnBenchSession *session, GError **error)
{
    ClnBuffer *out = begin_request(session, CLN_OP_STARTUP, "STARTUP");
    cln_native_short(out, 1);
    cln_native_text(out, "CQL_VERSION");
    cln_native_text(out, "3.0.0");
    if (!call_and_wait(session, error))
        return FALSE;
    if (cql(session)->opcode == CLN_OP_AUTHENTICATE)
        return log_in(session, error);
    return expect_opcode(session, CLN_OP_READY, error);
}

/* Statements */

static gboolean query(ClnBenchSession *session, const char *text, GError **error)
{
    ClnBuffer *out = begin_request(session, CLN_OP_QUERY, "QUERY");
    cln_native_bytes(out, cln_bytes_of(text));
    cln_request_write_options(&(ClnQueryOptions){CLN_LEVEL_ONE}, out);
    return call_and_wait(session, error) && expect_opcode(session, CLN_OP_RESULT, error);
}

static gboolean prepare_statement(ClnBenchSession *session, const char *text, StatementId *id,
                                  GError **error)
{
    cln_native_bytes(begin_request(session, CLN_OP_PREPARE, "PREPARE"), cln_bytes_of(text));
    if (!call_and_wait(session, error) || !expect_result(session, CLN_RESULT_PREPARED, error))
        return FALSE;
    g_auto(ClnArena) arena = {0};
    ClnBytes given =
        cln_response_take_prepared(&cql(session)->body, CLN_NATIVE_MAX_VERSION, &arena).id;
    if (cql(session)->body.overrun || !given.len || given.len > sizeof id->bytes)
        return wrong_reply(session, error);
    memcpy(id->bytes, given.data, given.len);
    id->len = given.len;
    return TRUE;
}

static gboolean use_keyspace(ClnBenchSession *session, GError **error)
{
    return query(session, "USE " KEYSPACE, error);
}

static gboolean handshake(ClnBenchSession *session, GError **error)
{
    if (!start_up(session, error) || !use_keyspace(session, error))
        return FALSE;
    for (ClnBenchFamilyId family = 0; family < CLN_BENCH_FAMILIES; family++) {
        if (!cln_bench_has_family(session->target->families, family))
            continue;
        for (gsize i = 0; i < CLN_BENCH_STATEMENTS; i++) {
            const char *text = cln_bench_tables[family].statements[i];
            if (text && !prepare_statement(session, text, &cql(session)->ids[family][i], error))
                return FALSE;
        }
    }
    return TRUE;
}

/* The schema */

/* Clears *@agrees if @select returns a schema version other than @first. If @first is empty, it is
 * set to the first version that is returned. */
static gboolean compare_versions(ClnBenchSession *session, const char *select, ClnBuffer *first,
                                 gboolean *agrees, GError **error)
{
    if (!query(session, select, error) || !expect_result(session, CLN_RESULT_ROWS, error))
        return FALSE;
    g_auto(ClnArena) arena = {0};
    ClnUnpacker *in = &cql(session)->body;
    cln_response_take_metadata(in, &arena);
    for (guint left = (guint)cln_native_take_int(in); left && !in->overrun; left--) {
        ClnBytes version = cln_native_take_bytes(in);
        if (!first->len)
            cln_buffer_set(first, version);
        if (version.len && !cln_bytes_equal(version, cln_buffer_bytes(first)))
            *agrees = FALSE;
    }
    return !in->overrun || wrong_reply(session, error);
}

/* In a cluster, the other nodes learn of a table a little later. */
static gboolean await_schema_agreement(ClnBenchSession *session, GError **error)
{
    for (guint64 since = uv_hrtime();;) {
        g_auto(ClnBuffer) first = {0};
        gboolean agrees = TRUE;
        if (!compare_versions(session, "SELECT schema_version FROM system.local", &first, &agrees,
                              error) ||
            !compare_versions(session, "SELECT schema_version FROM system.peers", &first, &agrees,
                              error))
            return FALSE;
        if (agrees || uv_hrtime() - since > AGREEMENT_TIMEOUT)
            return TRUE;
        if (!cln_bench_connection_wait(&session->connection, uv_hrtime(), error))
            return FALSE;
    }
}

static gboolean create_keyspace(ClnBenchSession *session, GError **error)
{
    return query(session,
                 "CREATE KEYSPACE " KEYSPACE
                 " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
                 error);
}

static gboolean create_table(ClnBenchSession *session, ClnBenchFamilyId family, GError **error)
{
    const ClnBenchTable *table = &cln_bench_tables[family];
    const char *options = cln_bench_families[family].expires ? " WITH gc_grace_seconds = 0" : "";
    g_autofree char *text = g_strdup_printf("CREATE TABLE IF NOT EXISTS " KEYSPACE ".%s (%s)%s",
                                            table->name, table->definition, options);
    if (query(session, text, error))
        return TRUE;
    g_prefix_error(error, "could not create the table %s: ", table->name);
    return FALSE;
}

static gboolean prepare(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    if (!check_version(session, setup, error) || !start_up(session, error) ||
        !cln_bench_ensure_keyspace(session, use_keyspace, create_keyspace, setup, error))
        return FALSE;
    for (ClnBenchFamilyId i = 0; i < CLN_BENCH_FAMILIES; i++) {
        if (cln_bench_has_family(session->target->families, i) && !create_table(session, i, error))
            return FALSE;
    }
    return await_schema_agreement(session, error);
}

static gboolean drop_keyspace(ClnBenchSession *session, GError **error)
{
    return start_up(session, error) && query(session, "DROP KEYSPACE IF EXISTS " KEYSPACE, error);
}

const ClnBenchProtocol cln_bench_cql = {
    .name = "cql",
    .title = "CQL",
    .port_flag = "--cql-port",
    .default_port = 9042,
    .session_size = sizeof(CqlSession),
    .prepare = prepare,
    .drop_keyspace = drop_keyspace,
    .handshake = handshake,
    .send = send_call,
    .receive = receive,
};
