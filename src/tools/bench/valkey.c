/* Valkey's protocol, RESP 2, as a protocol of the benchmark. A row of Rows is a hash, and any other
 * row is a stream with an entry for each column. Valkey keeps no timestamps, so each value is the
 * one for timestamp 0. A read therefore has just one right reply, which is compared byte for byte.
 */
#include "tools/bench/error.h"
#include "tools/bench/protocol.h"

/* The name of the one field in a stream's entry. */
#define FIELD "v"

/* Encoding. It avoids printf, which would take most of the client's time. */

static void put_decimal(ClnBuffer *out, guint64 number)
{
    guint8 digits[20];
    gsize at = sizeof digits;
    do
        digits[--at] = (guint8)('0' + number % 10);
    while (number /= 10);
    cln_buffer_append(out, cln_bytes(digits + at, sizeof digits - at));
}

/* Starts an array ('*') of @length items, or a string ('$') of @length bytes. */
static void put_header(ClnBuffer *out, guint8 type, gsize length)
{
    cln_buffer_append_byte(out, type);
    put_decimal(out, length);
    cln_buffer_append(out, cln_bytes_of("\r\n"));
}

static void put_string(ClnBuffer *out, ClnBytes bytes)
{
    put_header(out, '$', bytes.len);
    cln_buffer_append(out, bytes);
    cln_buffer_append(out, cln_bytes_of("\r\n"));
}

static void put_text(ClnBuffer *out, const char *text)
{
    put_string(out, cln_bytes_of(text));
}

static void put_number(ClnBuffer *out, guint64 number, const char *suffix)
{
    static ClnBuffer text; /* there is one thread */
    text.len = 0;
    put_decimal(&text, number);
    cln_buffer_append(&text, cln_bytes_of(suffix));
    put_string(out, cln_buffer_bytes(&text));
}

static void put_entry_id(ClnBuffer *out, guint64 column)
{
    put_number(out, column, "-0");
}

/* Starts a command on the call's row, with @more arguments to follow. The key is the first letter
 * of the family, and then the row's key. */
static void begin_command(ClnBuffer *out, const char *name, const ClnBenchCall *call, guint more)
{
    ClnBenchScratch scratch;
    ClnBytes key = cln_bench_key(call->row, &scratch);
    put_header(out, '*', 2 + more);
    put_text(out, name);
    put_header(out, '$', 1 + key.len);
    cln_buffer_append_byte(out, (guint8)cln_bench_families[call->family].name[0]);
    cln_buffer_append(out, key);
    cln_buffer_append(out, cln_bytes_of("\r\n"));
}

static void put_value(ClnBuffer *out, const ClnBenchCall *call, guint64 column)
{
    ClnBenchScratch scratch;
    put_string(out, cln_bench_value(call, 0, column, 0, &scratch));
}

static void put_hash_fields(ClnBuffer *out, const ClnBenchCall *call)
{
    for (guint i = 0; i < call->columns.count; i++) {
        ClnBenchScratch name;
        put_string(out, cln_bench_name(CLN_BENCH_LABELS, call->columns.first + i, &name));
        put_value(out, call, call->columns.first + i);
    }
}

/* The workloads' calls */

static gboolean is_hash(const ClnBenchCall *call)
{
    return call->family == CLN_BENCH_ROWS;
}

/* A stream refuses an ID below its last. Many clients append to a sensor, so there the server
 * chooses the ID. */
static void put_appends(ClnBuffer *out, const ClnBenchCall *call)
{
    for (guint i = 0; i < call->columns.count; i++) {
        begin_command(out, "XADD", call, 3);
        if (call->family == CLN_BENCH_SENSORS)
            put_text(out, "*");
        else
            put_entry_id(out, call->columns.first + i);
        put_text(out, FIELD);
        put_value(out, call, call->columns.first + i);
    }
}

static gboolean send_call(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    ClnBuffer *out = &session->connection.out;
    if (is_hash(call) && cln_bench_is_read(call)) {
        begin_command(out, "HGETALL", call, 0);
    } else if (is_hash(call)) {
        begin_command(out, "HSET", call, 2 * call->columns.count);
        put_hash_fields(out, call);
    } else if (cln_bench_is_read(call)) {
        begin_command(out, "XREVRANGE", call, 4);
        put_entry_id(out, call->columns.first);
        put_text(out, "-");
        put_text(out, "COUNT");
        put_number(out, call->limit, "");
    } else {
        put_appends(out, call);
    }
    return cln_bench_connection_send(&session->connection, error);
}

/* Replies. These functions return FALSE without an error while the input is incomplete. */

/* @rest is the input from the start of the reply that was not expected. */
static gboolean unexpected(ClnBytes rest, GError **error)
{
    const guint8 *end = memchr(rest.data, '\r', rest.len);
    if (rest.data[0] != '-')
        return cln_bench_fail(error, CLN_BENCH_WRONG, "a wrong reply: %s", CLN_QUOTE(rest));
    return end && cln_bench_fail(error, CLN_BENCH_REFUSED, "the server refused a command: %s",
                                 CLN_QUOTE(cln_bytes(rest.data + 1, (gsize)(end - rest.data) - 1)));
}

static gboolean skip_line(ClnBytes *rest)
{
    const guint8 *end = rest->len ? memchr(rest->data, '\n', rest->len) : NULL;
    if (end)
        *rest = cln_bytes_after(*rest, (gsize)(end - rest->data) + 1);
    return end != NULL;
}

/* Expects @count replies of @type: an integer (':'), or a string ('$') of one line. */
static gboolean read_replies(ClnBytes rest, guint8 type, guint count, GError **error)
{
    for (; count; count--) {
        if (rest.len && rest.data[0] != type)
            return unexpected(rest, error);
        if (!skip_line(&rest) || (type == '$' && !skip_line(&rest)))
            return FALSE;
    }
    return !rest.len || unexpected(rest, error);
}

static void put_expected_slice(ClnBuffer *out, const ClnBenchCall *call)
{
    put_header(out, '*', (gsize)call->columns.count * (is_hash(call) ? 2 : 1));
    if (is_hash(call)) {
        put_hash_fields(out, call);
        return;
    }
    for (guint i = 0; i < call->columns.count; i++) {
        put_header(out, '*', 2);
        put_entry_id(out, call->columns.first - i);
        put_header(out, '*', 2);
        put_text(out, FIELD);
        put_value(out, call, call->columns.first - i);
    }
}

static gboolean read_slice(ClnBytes input, const ClnBenchCall *call, GError **error)
{
    static ClnBuffer expected; /* there is one thread */
    expected.len = 0;
    put_expected_slice(&expected, call);
    return cln_bytes_has_prefix(cln_buffer_bytes(&expected), input) ? input.len == expected.len
                                                                    : unexpected(input, error);
}

static gboolean receive(ClnBenchSession *session, const ClnBenchCall *call, GError **error)
{
    ClnBytes input = cln_buffer_bytes(&session->connection.in);
    if (cln_bench_is_read(call))
        return read_slice(input, call, error);
    return is_hash(call) ? read_replies(input, ':', 1, error)
                         : read_replies(input, '$', call->columns.count, error);
}

/* Setting up */

static gboolean read_integer(ClnBenchSession *session, GError **error)
{
    return read_replies(cln_buffer_bytes(&session->connection.in), ':', 1, error);
}

/* Valkey has no keyspace to keep the benchmark's keys apart from those of its users. */
static gboolean prepare(ClnBenchSession *session, ClnBenchSetup *setup, GError **error)
{
    ClnBenchConnection *connection = &session->connection;
    cln_bench_setup_set_version(setup, cln_bytes_of("2"));
    put_header(&connection->out, '*', 1);
    put_text(&connection->out, "DBSIZE");
    return cln_bench_connection_send(connection, error) &&
           cln_bench_session_await(session, read_integer, error) &&
           (cln_bytes_equal(cln_buffer_bytes(&connection->in), cln_bytes_of(":0\r\n")) ||
            cln_bench_fail(error, CLN_BENCH_FAILED,
                           "the server has keys; the benchmark needs an empty Valkey"));
}

const ClnBenchProtocol cln_bench_valkey = {
    .name = "valkey",
    .title = "RESP",
    .default_port = 6379,
    .session_size = sizeof(ClnBenchSession),
    .workloads = (const char *const[]){"write", "read", "append", "timeline", NULL},
    .append_only = 1U << CLN_BENCH_TIMELINES,
    .prepare = prepare,
    .send = send_call,
    .receive = receive,
};
