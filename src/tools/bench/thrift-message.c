/* The envelope of a call, and of its reply. */
#include "tools/bench/failure.h"
#include "tools/bench/thrift.h"

enum {
    LARGEST_REPLY_MB = 16,
};

ClnBuffer *cln_bench_thrift_begin(ClnBenchSession *session, const char *method)
{
    ClnBenchThrift *thrift = (ClnBenchThrift *)session;
    thrift->method = method;
    /* A call's header is a reply's but for the type. */
    cln_message_reset(&thrift->reply);
    thrift->reply.is_framed = !session->target->is_unframed;
    thrift->reply.name_len = strlen(method);
    cln_message_begin_reply(&thrift->reply, cln_bytes_of(method), CLN_MESSAGE_CALL,
                            &session->connection.out);
    return &session->connection.out;
}

gboolean cln_bench_thrift_end(ClnBenchSession *session, GError **error)
{
    ClnBenchThrift *thrift = (ClnBenchThrift *)session;
    cln_wire_stop(&session->connection.out);
    cln_message_end_reply(&thrift->reply, 0, &session->connection.out);
    cln_message_reset(&thrift->reply);
    return cln_bench_connection_send(&session->connection, error);
}

/* Where an exception gives a reason, that is its first field. */
static gboolean refused(const char *method, ClnValue exception, GError **error)
{
    static const ClnStructSpec spec = {"an exception", {[1] = {"why", CLN_T_STRING}}};
    ClnStruct fields;
    cln_value_struct(&exception, &spec, &fields, NULL);
    return cln_bench_fail(error, CLN_BENCH_REFUSED, "the server refused %s: %s", method,
                          fields.field[1]
                              ? CLN_QUOTE(cln_value_bytes(fields.field[1]))
                              : "it timed out, is unavailable or disagrees on the schema");
}

gboolean cln_bench_thrift_result(ClnBenchSession *session, ClnWireType type, ClnValue *out,
                                 GError **error)
{
    ClnBenchThrift *thrift = (ClnBenchThrift *)session;
    ClnMessage *reply = &thrift->reply;
    ClnBytes input = cln_buffer_bytes(&session->connection.in);
    g_autoptr(GError) malformed = NULL;
    if (!cln_message_scan(reply, input, LARGEST_REPLY_MB, &malformed))
        return malformed &&
               cln_bench_fail(error, CLN_BENCH_WRONG,
                              "the reply is not in Thrift's binary protocol: %s", CLN_QUOTE(input));

    ClnValue body = input.data + reply->body_at;
    if (reply->type == CLN_MESSAGE_EXCEPTION)
        return refused(thrift->method, body, error);
    if (reply->type != CLN_MESSAGE_REPLY || reply->sequence || reply->size != input.len ||
        !cln_bytes_equal(cln_message_name(reply, input), cln_bytes_of(thrift->method)))
        return cln_bench_fail(error, CLN_BENCH_WRONG, "what came is not one reply to %s",
                              thrift->method);

    /* The result is field 0, and any other is an exception. */
    gboolean is_exception = *body != CLN_T_STOP && cln_load_be(body + 1, 2);
    if (is_exception && *body == CLN_T_STRUCT)
        return refused(thrift->method, body + 3, error);
    if (is_exception || *body != type)
        return cln_bench_fail(error, CLN_BENCH_WRONG, "the result of %s has the wrong type",
                              thrift->method);
    *out = type == CLN_T_STOP ? NULL : body + 3;
    return TRUE;
}

gboolean cln_bench_thrift_await(ClnBenchSession *session, ClnWireType type, ClnValue *out,
                                GError **error)
{
    guint64 since = uv_hrtime();
    GError *failure = NULL;
    while (!cln_bench_thrift_result(session, type, out, &failure)) {
        if (failure || !cln_bench_connection_wait(&session->connection, since, &failure)) {
            g_propagate_error(error, failure);
            return FALSE;
        }
    }
    return TRUE;
}
