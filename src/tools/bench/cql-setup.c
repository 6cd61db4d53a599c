/* CQL as a protocol of the benchmark: the handshake, the tables and the prepared statements. */
#include "tools/bench/cql.h"
#include "tools/bench/error.h"

#define KEYSPACE "\"" CLN_BENCH_KEYSPACE "\""

/* How long to wait for schema agreement before going on without it, as drivers do. A node that is
 * down never agrees, and CQL does not say which nodes are down. */
#define AGREEMENT_TIMEOUT (10 * CLN_BENCH_SECOND)

/* The handshake */

static gboolean check_version(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    g_autoptr(GError) failure = NULL;
    ClnBenchReply reply;
    cln_bench_cql_begin(session, CLN_OP_OPTIONS, "OPTIONS");
    if (!cln_bench_cql_call(session, &reply, &failure)) {
        gboolean is_foreign = cln_bench_error_is(failure, CLN_BENCH_NO_ANSWER) ||
                              cln_bench_error_is(failure, CLN_BENCH_WRONG);
        return cln_bench_fail(error, failure->code, "%s%s", failure->message,
                              is_foreign ? "; if this port speaks Thrift, use --api classic or 19.x"
                                         : "");
    }
    ClnUnpacker *in = &reply.body;
    for (guint options = cln_native_take_short(in); options && !in->overrun; options--) {
        ClnBytes name = cln_native_take_string(in);
        for (guint values = cln_native_take_short(in); values && !in->overrun; values--) {
            ClnBytes value = cln_native_take_string(in);
            if (cln_bytes_equal(name, cln_bytes_of("CQL_VERSION")))
                cln_bench_setup_set_version(setup, value);
        }
    }
    return (reply.opcode == CLN_OP_SUPPORTED && !in->overrun) ||
           cln_bench_cql_wrong_reply(session, error);
}

static gboolean log_in(ClnBenchSession *session, GError **error)
{
    const ClnCredentials *credentials = session->target->endpoint.credentials;
    if (!credentials || !credentials->user)
        return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server needs a login; give --user");
    /* SASL's PLAIN: a NUL before the name, and one before the password. */
    ClnBytes user = cln_bytes_of(credentials->user), password = cln_bytes_of(credentials->password);
    ClnBuffer *out = cln_bench_cql_begin(session, CLN_OP_AUTH_RESPONSE, "the login");
    cln_native_int(out, (gint64)(1 + user.len + 1 + password.len));
    cln_buffer_append_byte(out, 0);
    cln_buffer_append(out, user);
    cln_buffer_append_byte(out, 0);
    cln_buffer_append(out, password);
    ClnBenchReply reply;
    return cln_bench_cql_call(session, &reply, error) &&
           (reply.opcode == CLN_OP_AUTH_SUCCESS || cln_bench_cql_wrong_reply(session, error));
}

static gboolean start_up(ClnBenchSession *session, GError **error)
{
    ClnBuffer *out = cln_bench_cql_begin(session, CLN_OP_STARTUP, "STARTUP");
    cln_native_short(out, 1);
    cln_native_text(out, "CQL_VERSION");
    cln_native_text(out, "3.0.0");
    ClnBenchReply reply;
    if (!cln_bench_cql_call(session, &reply, error))
        return FALSE;
    if (reply.opcode == CLN_OP_AUTHENTICATE)
        return log_in(session, error);
    return reply.opcode == CLN_OP_READY || cln_bench_cql_wrong_reply(session, error);
}

/* Statements */

static gboolean query(ClnBenchSession *session, const char *text, ClnBenchReply *reply,
                      GError **error)
{
    ClnBuffer *out = cln_bench_cql_begin(session, CLN_OP_QUERY, "QUERY");
    cln_native_bytes(out, cln_bytes_of(text));
    cln_request_write_options(&(ClnQueryOptions){CLN_LEVEL_ONE}, out);
    return cln_bench_cql_call(session, reply, error) &&
           (reply->opcode == CLN_OP_RESULT || cln_bench_cql_wrong_reply(session, error));
}

static gboolean run(ClnBenchSession *session, const char *text, GError **error)
{
    return query(session, text, &(ClnBenchReply){0}, error);
}

static gboolean prepare_statement(ClnBenchSession *session, const char *text,
                                  ClnBenchStatementId *id, GError **error)
{
    ClnBenchReply reply;
    cln_native_bytes(cln_bench_cql_begin(session, CLN_OP_PREPARE, "PREPARE"), cln_bytes_of(text));
    if (!cln_bench_cql_call(session, &reply, error) ||
        !cln_bench_cql_expect(session, &reply, CLN_RESULT_PREPARED, error))
        return FALSE;
    g_auto(ClnArena) arena = {0};
    ClnBytes given = cln_response_take_prepared(&reply.body, CLN_NATIVE_MAX_VERSION, &arena).id;
    if (reply.body.overrun || !given.len || given.len > sizeof id->bytes)
        return cln_bench_cql_wrong_reply(session, error);
    memcpy(id->bytes, given.data, given.len);
    id->len = given.len;
    return TRUE;
}

static gboolean handshake(ClnBenchSession *session, GError **error)
{
    if (!start_up(session, error) || !run(session, "USE " KEYSPACE, error))
        return FALSE;
    for (gsize family = 0; family < CLN_BENCH_FAMILIES; family++) {
        for (gsize i = 0; i < CLN_BENCH_STATEMENTS; i++) {
            const char *text = cln_bench_tables[family].statements[i];
            if (text &&
                !prepare_statement(session, text, &((ClnBenchCql *)session)->ids[family][i], error))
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
    ClnBenchReply reply;
    if (!query(session, select, &reply, error) ||
        !cln_bench_cql_expect(session, &reply, CLN_RESULT_ROWS, error))
        return FALSE;
    g_auto(ClnArena) arena = {0};
    ClnUnpacker *in = &reply.body;
    cln_response_take_metadata(in, &arena);
    for (guint left = (guint)cln_native_take_int(in); left && !in->overrun; left--) {
        ClnBytes version = cln_native_take_bytes(in);
        if (!first->len)
            cln_buffer_set(first, version);
        if (version.len && !cln_bytes_equal(version, cln_buffer_bytes(first)))
            *agrees = FALSE;
    }
    return !in->overrun || cln_bench_cql_wrong_reply(session, error);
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

static gboolean use_keyspace(ClnBenchSession *session, GError **error)
{
    return run(session, "USE " KEYSPACE, error);
}

static gboolean create_keyspace(ClnBenchSession *session, GError **error)
{
    return run(session,
               "CREATE KEYSPACE " KEYSPACE
               " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
               error);
}

static gboolean create_table(ClnBenchSession *session, const ClnBenchTable *table, GError **error)
{
    g_autofree char *text = g_strdup_printf("CREATE TABLE IF NOT EXISTS " KEYSPACE ".%s (%s)",
                                            table->name, table->definition);
    if (run(session, text, error))
        return TRUE;
    g_prefix_error(error, "could not create the table %s: ", table->name);
    return FALSE;
}

static gboolean prepare(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    if (!check_version(session, setup, error) || !start_up(session, error) ||
        !cln_bench_ensure_keyspace(session, use_keyspace, create_keyspace, setup, error))
        return FALSE;
    for (gsize i = 0; i < CLN_BENCH_FAMILIES; i++) {
        if (!create_table(session, &cln_bench_tables[i], error))
            return FALSE;
    }
    return await_schema_agreement(session, error);
}

static gboolean drop_keyspace(ClnBenchSession *session, GError **error)
{
    return start_up(session, error) && run(session, "DROP KEYSPACE IF EXISTS " KEYSPACE, error);
}

const ClnBenchProtocol cln_bench_cql = {
    .name = "cql",
    .title = "CQL",
    .port_flag = "--cql-port",
    .default_port = 9042,
    .session_size = sizeof(ClnBenchCql),
    .prepare = prepare,
    .drop_keyspace = drop_keyspace,
    .handshake = handshake,
    .send = cln_bench_cql_send,
    .receive = cln_bench_cql_receive,
};
