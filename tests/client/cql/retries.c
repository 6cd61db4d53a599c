/* What is sent again, after the answers and silences that a real node cannot be made to give. */
#include "dry.h"
#include "protocol/native/response.h"

enum {
    SECOND = 1000 / CLN_TICK_MS,
    SENT_AGAIN = -1,
};

static ClnExchange *start(Dry *dry, ClnRequest request, guint count)
{
    g_autoptr(ClnStatement) statement = cln_statement_new(cln_bytes_of("text"), NULL);
    ClnExchange *exchange = cln_exchange_new(&dry->driver);
    request.statements = &(ClnBoundStatement){statement};
    request.count = 1;
    while (count--)
        cln_exchange_add(exchange, &request);
    dry_start(dry, exchange);
    return exchange;
}

/* Has the link of the first flight write all that it can, and returns it. */
static ClnLink *write_out(const ClnExchange *exchange)
{
    ClnLink *link = cln_exchange_flight(exchange, 0)->link;
    g_auto(ClnBuffer) out = {0};
    link->state = CLN_LINK_READY;
    cln_streams_write(link, &out);
    return link;
}

static void answer(ClnLink *link, guint stream, ClnOpcode opcode, guint code, ClnLevel level)
{
    g_auto(ClnBuffer) frame = {0};
    cln_frame_begin(&(ClnFrame){CLN_NATIVE_NEWEST, TRUE, 0, (gint16)stream, opcode}, &frame);
    cln_native_int(&frame, code);
    cln_native_text(&frame, "words");
    cln_native_short(&frame, level);
    cln_frame_end(0, &frame);
    cln_streams_read(link, cln_buffer_bytes(&frame));
}

static int outcome_of(const ClnExchange *exchange)
{
    const ClnFlight *flight = cln_exchange_flight(exchange, 0);
    return flight->error ? flight->error->code : SENT_AGAIN;
}

static void test_refusals(void)
{
    enum {
        READ,
        COUNTER,
        CAS
    };
    static const struct {
        int kind;
        ClnNativeErrorCode code;
        ClnLevel level;
        guint refusals;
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
        g_autoptr(Dry) dry = dry_new();
        ClnRequest request = {CLN_SEND_QUERY, .is_idempotent = cases[i].kind == READ};
        request.options.serial_level = cases[i].kind == CAS ? CLN_LEVEL_SERIAL : CLN_LEVEL_ANY;
        g_autoptr(ClnExchange) exchange = start(dry, request, 1);
        const ClnLink *last = NULL;
        for (guint left = cases[i].refusals; left; left--) {
            g_assert_cmpint(outcome_of(exchange), ==, SENT_AGAIN);
            ClnLink *link = write_out(exchange);
            g_assert_true(link != last);
            answer(link, 1, CLN_OP_ERROR, cases[i].code, cases[i].level);
            last = link;
        }
        g_assert_cmpint(outcome_of(exchange), ==, cases[i].outcome);
    }
}

static void test_lost(void)
{
    for (int way = 0; way < 8; way++) {
        gboolean is_idempotent = way & 1, is_written = way & 2, is_preparing = way & 4;
        g_autoptr(Dry) dry = dry_new();
        ClnRequest request = {is_preparing ? CLN_SEND_EXECUTE : CLN_SEND_QUERY,
                              .is_idempotent = is_idempotent};
        g_autoptr(ClnExchange) exchange = start(dry, request, 1);
        cln_link_lose(is_written ? write_out(exchange) : cln_exchange_flight(exchange, 0)->link,
                      "x");
        gboolean may_have_run = is_written && !is_preparing;
        g_assert_cmpint(outcome_of(exchange), ==,
                        may_have_run && !is_idempotent ? CLN_ERROR_TIMED_OUT : SENT_AGAIN);
        dry_expire(dry, exchange);
        g_assert_cmpint(outcome_of(exchange), ==,
                        may_have_run ? CLN_ERROR_TIMED_OUT : CLN_ERROR_UNAVAILABLE);
    }
}

/* These all go to one node while that is well. */
static const ClnRequest to_one_node = {CLN_SEND_QUERY, .options = {CLN_LEVEL_SERIAL},
                                       .keyspace = "two", .key = {(const guint8 *)"", 0}};

static void test_silence(void)
{
    g_autoptr(Dry) dry = dry_new();
    ClnRequest request = to_one_node;
    g_autoptr(ClnExchange) counter = start(dry, request, 1);
    request.is_idempotent = TRUE;
    g_autoptr(ClnExchange) read = start(dry, request, 1);
    ClnLink *link = write_out(counter);
    g_assert_cmpuint(link->sent, ==, 2);
    for (guint tick = 0; tick < 2 * SECOND; tick++)
        cln_pulse_tick(link);
    g_assert_true(cln_exchange_flight(counter, 0)->link == link);
    g_assert_true(cln_exchange_flight(read, 0)->link->peer == dry_node(dry, 2));
    while (link->state != CLN_LINK_CLOSED)
        cln_pulse_tick(link);
    g_assert_cmpint(outcome_of(counter), ==, CLN_ERROR_TIMED_OUT);
    g_assert_cmpint(dry_node(dry, 1)->state, ==, CLN_PEER_DOWN);
    dry_expire(dry, read);
}

static void test_late_answer(void)
{
    g_autoptr(Dry) dry = dry_new();
    g_autoptr(ClnExchange) late = start(dry, to_one_node, 1);
    ClnLink *link = write_out(late);
    dry_expire(dry, late);
    g_autoptr(ClnExchange) many = start(dry, to_one_node, CLN_MOST_STREAMS);
    write_out(many);
    g_assert_cmpuint(link->waiting.length, ==, 1);
    answer(link, 1, CLN_OP_RESULT, CLN_RESULT_VOID, 0);
    g_assert_cmpuint(many->pending, ==, CLN_MOST_STREAMS);
    write_out(many);
    g_assert_cmpuint(cln_exchange_flight(many, CLN_MOST_STREAMS - 1)->stream, ==, 1);

    /* Too many such streams are not waited for. */
    dry_expire(dry, many);
    cln_pulse_tick(link);
    g_assert_cmpint(link->state, ==, CLN_LINK_RETIRED);
    cln_pulse_tick(link);
    g_assert_cmpint(link->state, ==, CLN_LINK_CLOSED);
}

static void test_prepared_once(void)
{
    g_autoptr(Dry) dry = dry_new();
    ClnRequest request = to_one_node;
    request.sending = CLN_SEND_EXECUTE;
    g_autoptr(ClnExchange) exchange = start(dry, request, 10);
    ClnLink *link = write_out(exchange);
    g_assert_cmpuint(link->sent, ==, 1);
    answer(link, 1, CLN_OP_RESULT, CLN_RESULT_PREPARED, 0);
    g_assert_cmpuint(write_out(exchange)->sent, ==, 10);
    dry_expire(dry, exchange);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL); /* a node that is down earns a warning */
    g_test_add_func("/refusals", test_refusals);
    g_test_add_func("/lost", test_lost);
    g_test_add_func("/silence", test_silence);
    g_test_add_func("/late-answer", test_late_answer);
    g_test_add_func("/prepared-once", test_prepared_once);
    return g_test_run();
}
