/* Retries, after errors and silences that a real node cannot be made to produce. */
#include "mock-driver.h"
#include "protocol/native/response.h"

enum {
    SECOND = 1000 / CLN_TICK_MS,
    RETRIED = -1,
};

static ClnRequestGroup *start(Mock *mock, ClnRequest request, guint count)
{
    g_autoptr(ClnStatement) statement = cln_statement_new(cln_bytes_of("text"), NULL);
    ClnRequestGroup *group = cln_request_group_new(&mock->driver);
    request.statements = &(ClnBoundStatement){statement};
    request.count = 1;
    while (count--)
        cln_request_group_add(group, &request);
    mock_start(mock, group);
    return group;
}

/* Makes the first request's connection encode all that it can, and returns that connection. */
static ClnNodeConnection *write_out(const ClnRequestGroup *group)
{
    ClnNodeConnection *connection = cln_request_group_get(group, 0)->connection;
    g_auto(ClnBuffer) out = {0};
    connection->state = CLN_CONNECTION_READY;
    cln_node_connection_encode(connection, &out);
    return connection;
}

static void respond(ClnNodeConnection *connection, guint stream, ClnOpcode opcode, guint code,
                    ClnConsistencyLevel level)
{
    g_auto(ClnBuffer) frame = {0};
    cln_frame_begin(&(ClnFrame){CLN_NATIVE_MAX_VERSION, TRUE, 0, (gint16)stream, opcode}, &frame);
    cln_native_int(&frame, code);
    cln_native_text(&frame, "words");
    cln_native_short(&frame, level);
    cln_frame_end(0, &frame);
    cln_node_connection_decode(connection, cln_buffer_bytes(&frame));
}

static int outcome_of(const ClnRequestGroup *group)
{
    const ClnInFlight *request = cln_request_group_get(group, 0);
    return request->error ? request->error->code : RETRIED;
}

static void test_errors(void)
{
    enum {
        READ,
        COUNTER,
        CAS
    };
    static const struct {
        int kind;
        ClnNativeErrorCode code;
        ClnConsistencyLevel level;
        guint errors;
        int outcome;
    } cases[] = {
        {READ, CLN_NATIVE_UNAVAILABLE, CLN_LEVEL_ALL, 2, CLN_ERROR_UNAVAILABLE},
        {COUNTER, CLN_NATIVE_UNAVAILABLE, CLN_LEVEL_ALL, 1, CLN_ERROR_UNAVAILABLE},
        {CAS, CLN_NATIVE_UNAVAILABLE, CLN_LEVEL_SERIAL, 2, CLN_ERROR_UNAVAILABLE},
        {CAS, CLN_NATIVE_UNAVAILABLE, CLN_LEVEL_ALL, 1, CLN_ERROR_TIMED_OUT},
        {READ, CLN_NATIVE_OVERLOADED, 0, 2, CLN_ERROR_TIMED_OUT},
        {COUNTER, CLN_NATIVE_OVERLOADED, 0, 1, CLN_ERROR_TIMED_OUT},
        {COUNTER, CLN_NATIVE_IS_BOOTSTRAPPING, 0, 6, CLN_ERROR_UNAVAILABLE},
        {COUNTER, CLN_NATIVE_SERVER_ERROR, 0, 1, CLN_ERROR_SYSTEM},
        {READ, CLN_NATIVE_READ_TIMEOUT, 0, 1, CLN_ERROR_TIMED_OUT},
        {CAS, CLN_NATIVE_CAS_WRITE_UNKNOWN, 0, 1, CLN_ERROR_TIMED_OUT},
        {READ, CLN_NATIVE_UNAUTHORIZED, 0, 1, CLN_ERROR_INVALID},
        {READ, CLN_NATIVE_PROTOCOL_ERROR, 0, 1, CLN_ERROR_SYSTEM},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Mock) mock = mock_new();
        ClnRequest request = {CLN_SEND_QUERY, .is_idempotent = cases[i].kind == READ};
        request.options.serial_level = cases[i].kind == CAS ? CLN_LEVEL_SERIAL : CLN_LEVEL_ANY;
        g_autoptr(ClnRequestGroup) group = start(mock, request, 1);
        const ClnNodeConnection *last = NULL;
        for (guint left = cases[i].errors; left; left--) {
            g_assert_cmpint(outcome_of(group), ==, RETRIED);
            ClnNodeConnection *connection = write_out(group);
            g_assert_true(connection != last);
            respond(connection, 1, CLN_OP_ERROR, cases[i].code, cases[i].level);
            last = connection;
        }
        g_assert_cmpint(outcome_of(group), ==, cases[i].outcome);
    }
}

static void test_lost(void)
{
    for (int way = 0; way < 8; way++) {
        gboolean is_idempotent = way & 1, is_written = way & 2, is_preparing = way & 4;
        g_autoptr(Mock) mock = mock_new();
        ClnRequest request = {is_preparing ? CLN_SEND_EXECUTE : CLN_SEND_QUERY,
                              .is_idempotent = is_idempotent};
        g_autoptr(ClnRequestGroup) group = start(mock, request, 1);
        ClnNodeConnection *connection =
            is_written ? write_out(group) : cln_request_group_get(group, 0)->connection;
        cln_node_connection_fail(connection, CLN_ERROR_UNAVAILABLE, "x");
        gboolean may_have_run = is_written && !is_preparing;
        g_assert_cmpint(outcome_of(group), ==,
                        may_have_run && !is_idempotent ? CLN_ERROR_TIMED_OUT : RETRIED);
        mock_expire(group);
        g_assert_cmpint(outcome_of(group), ==,
                        may_have_run ? CLN_ERROR_TIMED_OUT : CLN_ERROR_UNAVAILABLE);
    }
}

/* These all go to one node while it is healthy. */
static const ClnRequest to_one_node = {CLN_SEND_QUERY, .options = {CLN_LEVEL_SERIAL},
                                       .keyspace = "two", .key = {(const guint8 *)"", 0}};

static void test_unresponsive_node(void)
{
    g_autoptr(Mock) mock = mock_new();
    ClnRequest request = to_one_node;
    g_autoptr(ClnRequestGroup) counter = start(mock, request, 1);
    request.is_idempotent = TRUE;
    g_autoptr(ClnRequestGroup) read = start(mock, request, 1);
    ClnNodeConnection *connection = write_out(counter);
    g_assert_cmpuint(connection->n_sent, ==, 2);
    for (guint tick = 0; tick < 2 * SECOND; tick++)
        cln_node_connection_tick(connection);
    g_assert_true(cln_request_group_get(counter, 0)->connection == connection);
    g_assert_true(cln_request_group_get(read, 0)->connection->node == mock_node(mock, 2));
    while (connection->state != CLN_CONNECTION_CLOSED)
        cln_node_connection_tick(connection);
    g_assert_cmpint(outcome_of(counter), ==, CLN_ERROR_TIMED_OUT);
    g_assert_cmpint(mock_node(mock, 1)->state, ==, CLN_NODE_DOWN);
    mock_expire(read);
}

static void test_late_response(void)
{
    g_autoptr(Mock) mock = mock_new();
    g_autoptr(ClnRequestGroup) late = start(mock, to_one_node, 1);
    ClnNodeConnection *connection = write_out(late);
    mock_expire(late);
    g_autoptr(ClnRequestGroup) many = start(mock, to_one_node, CLN_MAX_STREAMS);
    write_out(many);
    g_assert_cmpuint(connection->queued.length, ==, 1);
    respond(connection, 1, CLN_OP_RESULT, CLN_RESULT_VOID, 0);
    g_assert_cmpuint(many->pending, ==, CLN_MAX_STREAMS);
    write_out(many);
    g_assert_cmpuint(cln_request_group_get(many, CLN_MAX_STREAMS - 1)->stream, ==, 1);

    /* A connection with too many orphaned streams is replaced. */
    mock_expire(many);
    cln_node_connection_tick(connection);
    g_assert_cmpint(connection->state, ==, CLN_CONNECTION_DRAINING);
    cln_node_connection_tick(connection);
    g_assert_cmpint(connection->state, ==, CLN_CONNECTION_CLOSED);
}

static void test_prepared_once(void)
{
    g_autoptr(Mock) mock = mock_new();
    ClnRequest request = to_one_node;
    request.kind = CLN_SEND_EXECUTE;
    g_autoptr(ClnRequestGroup) group = start(mock, request, 10);
    ClnNodeConnection *connection = write_out(group);
    g_assert_cmpuint(connection->n_sent, ==, 1);
    respond(connection, 1, CLN_OP_RESULT, CLN_RESULT_PREPARED, 0);
    g_assert_cmpuint(write_out(group)->n_sent, ==, 10);
    mock_expire(group);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL); /* a node that is down logs a warning */
    g_test_add_func("/errors", test_errors);
    g_test_add_func("/lost", test_lost);
    g_test_add_func("/unresponsive-node", test_unresponsive_node);
    g_test_add_func("/late-response", test_late_response);
    g_test_add_func("/prepared-once", test_prepared_once);
    return g_test_run();
}
