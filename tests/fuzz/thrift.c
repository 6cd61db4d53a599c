/* The input is a byte that picks the API, then what a client sends. The scanner has to judge it the
 * same however it arrives, and a real session on a real store has to answer it in sound messages.
 */
#include "host.h"
#include "protocol/thrift/message.h"
#include "server/thrift/session.h"
#include "target.h"

enum {
    LIMIT_MB = 16,
};

static const char set_keyspace[] = "\x80\1\0\1\0\0\0\14set_keyspace\0\0\0\0\13\0\1\0\0\0\7Library";

static ClnThriftPort apis[] = {{&cln_classic_binding, &host_service},
                               {&cln_v19_binding, &host_service}};

static void stop(void)
{
    cln_cql_prepared_free(apis[1].prepared);
}

static void start(void)
{
    apis[1].prepared = cln_cql_prepared_new();
    atexit(stop);
    host_start();
}

static void check_scanner(ClnBytes input)
{
    ClnMessage whole = {0}, piecemeal = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GError) piecemeal_error = NULL;
    gboolean is_whole = cln_message_scan(&whole, input, LIMIT_MB, &error), has_ended = FALSE;
    for (gsize len = 0; len <= input.len && !has_ended && !piecemeal_error; len++)
        has_ended =
            cln_message_scan(&piecemeal, cln_bytes(input.data, len), LIMIT_MB, &piecemeal_error);
    g_assert_true(has_ended == is_whole && !error == !piecemeal_error);
    g_assert_true(!is_whole || (piecemeal.size == whole.size && whole.size <= input.len));
}

static void converse(gboolean is_v19, ClnBytes input, ClnBuffer *replies)
{
    static const ClnPort ports[] = {{&cln_thrift_protocol, &apis[0], &host_service.limits},
                                    {&cln_thrift_protocol, &apis[1], &host_service.limits}};
    int socket = host_connect(&ports[is_v19]);
    if (is_v19)
        host_send(socket, cln_bytes(set_keyspace, sizeof set_keyspace));
    host_send(socket, input);
    host_finish(socket, replies);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || size > 64 * 1024)
        return 0;
    if (!apis[1].prepared)
        start();
    ClnBytes input = cln_bytes(data + 1, size - 1);
    check_scanner(input);
    g_auto(ClnBuffer) replies = {0};
    converse(*data & 1, input, &replies);
    for (ClnBytes rest = cln_buffer_bytes(&replies); rest.len;) {
        ClnMessage reply = {0};
        g_assert_true(cln_message_scan(&reply, rest, LIMIT_MB, NULL));
        g_assert_true(reply.type == CLN_MESSAGE_REPLY || reply.type == CLN_MESSAGE_EXCEPTION);
        rest = cln_bytes_after(rest, reply.size);
    }
    return 0;
}
