/* The frame of a request, and of its reply. */
#include "tools/bench/cql.h"
#include "tools/bench/failure.h"

enum {
    LARGEST_REPLY = 16 << 20,
};

ClnBuffer *cln_bench_cql_begin(ClnBenchSession *session, ClnOpcode opcode, const char *name)
{
    ((ClnBenchCql *)session)->request = name;
    cln_frame_begin(&(ClnFrame){CLN_NATIVE_NEWEST, .opcode = opcode}, &session->connection.out);
    return &session->connection.out;
}

gboolean cln_bench_cql_end(ClnBenchSession *session, GError **error)
{
    cln_frame_end(0, &session->connection.out);
    return cln_bench_connection_send(&session->connection, error);
}

gboolean cln_bench_cql_misfit(ClnBenchSession *session, GError **error)
{
    return cln_bench_fail(error, CLN_BENCH_WRONG, "what came is not one reply to %s",
                          ((ClnBenchCql *)session)->request);
}

static gboolean refused(ClnBenchSession *session, ClnUnpacker *body, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    cln_response_take_error(body, &refusal);
    if (body->overrun)
        return cln_bench_cql_misfit(session, error);
    return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server refused %s: %s",
                          ((ClnBenchCql *)session)->request, CLN_QUOTE_TEXT(refusal->message));
}

gboolean cln_bench_cql_reply(ClnBenchSession *session, ClnBenchReply *out, GError **error)
{
    ClnBytes input = cln_buffer_bytes(&session->connection.in);
    ClnFrame frame;
    gsize header_size = cln_frame_read_header(input, &frame);
    if (input.len && (!frame.is_response || frame.version > CLN_NATIVE_NEWEST || !frame.version ||
                      frame.length > LARGEST_REPLY))
        return cln_bench_fail(error, CLN_BENCH_WRONG,
                              "the reply is not in CQL's native protocol: %s", CLN_QUOTE(input));
    ClnBytes body = cln_bytes_after(input, header_size);
    if (!header_size || body.len < frame.length)
        return FALSE;

    *out = (ClnBenchReply){frame.opcode, cln_frame_open(&frame, body)};
    /* A server that lacks this version says so in its own. */
    if (frame.opcode == CLN_OP_ERROR)
        return refused(session, &out->body, error);
    return (frame.version == CLN_NATIVE_NEWEST && !frame.stream && body.len == frame.length &&
            !(frame.flags & CLN_FRAME_COMPRESSED)) ||
           cln_bench_cql_misfit(session, error);
}

gboolean cln_bench_cql_ask(ClnBenchSession *session, ClnBenchReply *out, GError **error)
{
    if (!cln_bench_cql_end(session, error))
        return FALSE;
    guint64 since = uv_hrtime();
    GError *failure = NULL;
    while (!cln_bench_cql_reply(session, out, &failure)) {
        if (failure || !cln_bench_connection_wait(&session->connection, since, &failure)) {
            g_propagate_error(error, failure);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean cln_bench_cql_expect(ClnBenchSession *session, ClnBenchReply *reply, ClnResultKind kind,
                              GError **error)
{
    return (reply->opcode == CLN_OP_RESULT && cln_native_take_int(&reply->body) == (gint32)kind) ||
           cln_bench_cql_misfit(session, error);
}
