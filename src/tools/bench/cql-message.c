/* Frames a CQL request, and checks the frame of its reply. */
#include "tools/bench/cql.h"
#include "tools/bench/error.h"

enum {
    MAX_REPLY_SIZE = 16 << 20,
};

ClnBuffer *cln_bench_cql_begin(ClnBenchSession *session, ClnOpcode opcode, const char *name)
{
    ((ClnBenchCql *)session)->request = name;
    cln_frame_begin(&(ClnFrame){CLN_NATIVE_MAX_VERSION, .opcode = opcode},
                    &session->connection.out);
    return &session->connection.out;
}

gboolean cln_bench_cql_end(ClnBenchSession *session, GError **error)
{
    cln_frame_end(0, &session->connection.out);
    return cln_bench_connection_send(&session->connection, error);
}

gboolean cln_bench_cql_wrong_reply(ClnBenchSession *session, GError **error)
{
    return cln_bench_fail(error, CLN_BENCH_WRONG, "what came is not one reply to %s",
                          ((ClnBenchCql *)session)->request);
}

static gboolean refused(ClnBenchSession *session, ClnUnpacker *body, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    cln_response_take_error(body, &refusal);
    if (body->overrun)
        return cln_bench_cql_wrong_reply(session, error);
    return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server refused %s: %s",
                          ((ClnBenchCql *)session)->request, CLN_QUOTE_TEXT(refusal->message));
}

gboolean cln_bench_cql_reply(ClnBenchSession *session, ClnBenchReply *out, GError **error)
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

    *out = (ClnBenchReply){frame.opcode, cln_frame_open(&frame, body)};
    /* This comes before the check of the version: a server that lacks ours answers in its own. */
    if (frame.opcode == CLN_OP_ERROR)
        return refused(session, &out->body, error);
    return (frame.version == CLN_NATIVE_MAX_VERSION && !frame.stream && body.len == frame.length &&
            !(frame.flags & CLN_FRAME_COMPRESSED)) ||
           cln_bench_cql_wrong_reply(session, error);
}

static gboolean read_reply(ClnBenchSession *session, GError **error)
{
    return cln_bench_cql_reply(session, &((ClnBenchCql *)session)->reply, error);
}

gboolean cln_bench_cql_call(ClnBenchSession *session, ClnBenchReply *out, GError **error)
{
    if (!cln_bench_cql_end(session, error) || !cln_bench_session_await(session, read_reply, error))
        return FALSE;
    *out = ((ClnBenchCql *)session)->reply;
    return TRUE;
}

gboolean cln_bench_cql_expect(ClnBenchSession *session, ClnBenchReply *reply, ClnResultKind kind,
                              GError **error)
{
    return (reply->opcode == CLN_OP_RESULT && cln_native_take_int(&reply->body) == (gint32)kind) ||
           cln_bench_cql_wrong_reply(session, error);
}
