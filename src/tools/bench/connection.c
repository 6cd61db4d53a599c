#include "tools/bench/connection.h"

#include "net/address.h"
#include "tools/bench/error.h"

enum {
    CONNECTING = 1, /* libuv's statuses are 0 or less */
    READ_SIZE = 32 * 1024,
};

static gboolean no_answer(const ClnBenchConnection *connection, const char *what, int status,
                          GError **error)
{
    return cln_bench_fail(error, CLN_BENCH_NO_ANSWER, "%s %s: %s", what, connection->address,
                          status == UV_EOF ? "the server closed it" : uv_strerror(status));
}

static gboolean is_late(const ClnBenchConnection *connection, guint64 since)
{
    return uv_hrtime() > since + (guint64)(connection->endpoint->timeout * CLN_BENCH_SECOND);
}

/* Receiving */

static void on_alloc(uv_handle_t *socket, size_t wanted G_GNUC_UNUSED, uv_buf_t *room)
{
    ClnBuffer *in = &((ClnBenchConnection *)socket->data)->in;
    room->base = (char *)cln_buffer_reserve(in, READ_SIZE);
    room->len = in->capacity - in->len;
}

static gboolean tls_failed(const ClnBenchConnection *connection, const GError *cause,
                           GError **error)
{
    return cln_bench_fail(error, CLN_BENCH_FAILED, "%s: %s", connection->address, cause->message);
}

/* libuv has put @count encrypted bytes just past the end of the input. This appends their
 * plaintext to the input. */
static void decrypt_input(ClnBenchConnection *connection, gsize count)
{
    ClnBuffer *in = &connection->in;
    g_autoptr(GError) cause = NULL;
    cln_tls_stream_feed(connection->tls_stream, in->data + in->len, count);
    for (gssize len = connection->is_encrypted; len > 0; in->len += (gsize)MAX(len, 0))
        len = cln_tls_stream_read(connection->tls_stream, cln_buffer_reserve(in, READ_SIZE),
                                  READ_SIZE, &cause);
    if (cause) {
        uv_read_stop((uv_stream_t *)connection->socket);
        tls_failed(connection, cause, &connection->error);
    }
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *room G_GNUC_UNUSED)
{
    ClnBenchConnection *connection = socket->data;
    gsize before = connection->in.len;
    if (count < 0) {
        uv_read_stop(socket);
        no_answer(connection, "lost the connection to", (int)count, &connection->error);
    } else if (connection->tls_stream) {
        decrypt_input(connection, (gsize)count);
    } else {
        connection->in.len += (gsize)count;
    }
    if ((connection->error || connection->in.len > before) && connection->on_input)
        connection->on_input(connection->data);
}

gboolean cln_bench_connection_check(const ClnBenchConnection *connection, guint64 since,
                                    GError **error)
{
    if (connection->error) {
        g_propagate_error(error, g_error_copy(connection->error));
        return FALSE;
    }
    return !is_late(connection, since) ||
           cln_bench_fail(error, CLN_BENCH_NO_ANSWER, "no reply within the --timeout of %g s",
                          connection->endpoint->timeout);
}

gboolean cln_bench_connection_wait(ClnBenchConnection *connection, guint64 since, GError **error)
{
    return cln_bench_connection_check(connection, since, error) &&
           cln_bench_loop_iterate(connection->loop, error);
}

/* Sending */

/* The status is ignored, because on_read reports a broken connection. */
static void on_written(uv_write_t *request, int status G_GNUC_UNUSED)
{
    g_free(request->data);
    g_free(request);
}

static int send_later(uv_stream_t *socket, ClnBytes bytes)
{
    uv_write_t *request = g_new(uv_write_t, 1);
    request->data = g_memdup2(bytes.data, bytes.len);
    int status = uv_write(request, socket, &(uv_buf_t){request->data, bytes.len}, 1, on_written);
    if (status)
        on_written(request, status);
    return status;
}

/* Replaces the output by its TLS records, and by any handshake data that is due. */
static gboolean encrypt_output(ClnBenchConnection *connection, GError **error)
{
    ClnBuffer *out = &connection->out;
    g_autoptr(GError) cause = NULL;
    if (out->len && !cln_tls_stream_write(connection->tls_stream, out->data, out->len, &cause))
        return tls_failed(connection, cause, error);
    out->len = 0;
    for (gsize len = 1; len; out->len += len)
        len = cln_tls_stream_drain(connection->tls_stream, cln_buffer_reserve(out, READ_SIZE),
                                   READ_SIZE);
    return TRUE;
}

gboolean cln_bench_connection_send(ClnBenchConnection *connection, GError **error)
{
    if (connection->tls_stream && !encrypt_output(connection, error))
        return FALSE;
    uv_stream_t *socket = (uv_stream_t *)connection->socket;
    ClnBytes bytes = cln_buffer_bytes(&connection->out);
    connection->in.len = connection->out.len = 0;
    int status = uv_try_write(socket, &(uv_buf_t){(char *)bytes.data, bytes.len}, 1);
    if (status == UV_EAGAIN || (status >= 0 && (gsize)status < bytes.len))
        status = send_later(socket, cln_bytes_after(bytes, (gsize)MAX(status, 0)));
    return status >= 0 || no_answer(connection, "lost the connection to", status, error);
}

/* Opening and closing */

static void on_connect(uv_connect_t *request, int status)
{
    ClnBenchConnection *connection = request->handle->data;
    if (connection)
        connection->status = status;
    g_free(request);
}

/* Leaves the outcome in the connection's status, and fails only if interrupted. */
static gboolean try_address(ClnBenchConnection *connection, const struct sockaddr *address,
                            GError **error)
{
    g_clear_pointer(&connection->socket, cln_bench_handle_free);
    connection->socket = g_new(uv_tcp_t, 1);
    uv_tcp_init(&connection->loop->uv, connection->socket);
    connection->socket->data = connection;
    uv_tcp_nodelay(connection->socket, TRUE);

    uv_connect_t *request = g_new(uv_connect_t, 1);
    connection->status = uv_tcp_connect(request, connection->socket, address, on_connect);
    if (connection->status) {
        g_free(request);
        return TRUE;
    }
    connection->status = CONNECTING;
    for (guint64 since = uv_hrtime(); connection->status == CONNECTING;) {
        if (is_late(connection, since))
            connection->status = UV_ETIMEDOUT;
        else if (!cln_bench_loop_iterate(connection->loop, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean tls_handshake(ClnBenchConnection *connection, ClnClientTls *tls, GError **error)
{
    connection->tls_stream = cln_tls_stream_new(tls, connection->endpoint->host);
    g_autoptr(GError) cause = NULL;
    for (guint64 since = uv_hrtime();;) {
        int status = cln_tls_stream_handshake(connection->tls_stream, &cause);
        if (status < 0)
            return tls_failed(connection, cause, error);
        if (!cln_bench_connection_send(connection, error))
            return FALSE;
        connection->is_encrypted = status > 0;
        if (connection->is_encrypted || !cln_bench_connection_wait(connection, since, error))
            return connection->is_encrypted;
    }
}

gboolean cln_bench_connection_open(ClnBenchConnection *connection, ClnBenchLoop *loop,
                                   const ClnBenchEndpoint *endpoint, GError **error)
{
    *connection = (ClnBenchConnection){.loop = loop, .endpoint = endpoint};
    connection->address = cln_address_format(endpoint->host, endpoint->port);
    g_autofree char *port = g_strdup_printf("%d", endpoint->port);
    uv_getaddrinfo_t lookup;
    int status = uv_getaddrinfo(&loop->uv, &lookup, NULL, endpoint->host, port,
                                &(struct addrinfo){.ai_socktype = SOCK_STREAM});
    if (status)
        return no_answer(connection, "could not find", status, error);

    const struct addrinfo *found = lookup.addrinfo;
    gboolean is_uninterrupted;
    do
        is_uninterrupted = try_address(connection, found->ai_addr, error);
    while (is_uninterrupted && connection->status && (found = found->ai_next));
    uv_freeaddrinfo(lookup.addrinfo);
    if (!is_uninterrupted)
        return FALSE;
    status = connection->status
                 ? connection->status
                 : uv_read_start((uv_stream_t *)connection->socket, on_alloc, on_read);
    if (status)
        return no_answer(connection, "could not connect to", status, error);
    ClnClientTls *tls = endpoint->credentials ? endpoint->credentials->tls : NULL;
    return !tls || tls_handshake(connection, tls, error);
}

void cln_bench_connection_close(ClnBenchConnection *connection)
{
    g_clear_pointer(&connection->socket, cln_bench_handle_free);
    g_clear_pointer(&connection->tls_stream, cln_tls_stream_free);
    g_clear_pointer(&connection->address, g_free);
    g_clear_error(&connection->error);
    cln_buffer_clear(&connection->in);
    cln_buffer_clear(&connection->out);
}
