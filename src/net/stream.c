#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "base/notice.h"
#include "net/connection-private.h"

enum {
    LEAST_READ = 4 * 1024,
    ENCRYPTED_READ = 32 * 1024,
    /* A large reply is encrypted piece by piece, as the socket takes it. */
    ENCRYPTED_WRITE = 64 * 1024,
};

/* Input */

ClnBytes cln_connection_input(const ClnConnection *connection)
{
    return cln_bytes_after(cln_buffer_bytes(&connection->input.bytes), connection->consumed);
}

void cln_stream_drop_input(ClnConnection *connection)
{
    cln_tracked_buffer_clear(&connection->input, connection->port->limits);
    connection->consumed = 0;
}

void cln_connection_consume(ClnConnection *connection, gsize len)
{
    connection->consumed += len;
    if (connection->consumed == connection->input.bytes.len)
        cln_stream_drop_input(connection);
}

/* Moves the input, so it is only for a session that has no pointer into it. */
static gboolean make_room(ClnConnection *connection)
{
    ClnBuffer *input = &connection->input.bytes;
    if (input->data && connection->consumed) {
        input->len -= connection->consumed;
        memmove(input->data, input->data + connection->consumed, input->len);
        connection->consumed = 0;
    }
    if (cln_tracked_buffer_reserve(&connection->input, LEAST_READ, connection->port->limits))
        return TRUE;
    cln_patience_refuse(connection, CLN_LIMIT_BUFFERED);
    return FALSE;
}

ClnVerdict cln_stream_decrypt(ClnConnection *connection)
{
    if (!cln_tls_can_read(connection->tls))
        return CLN_NEEDS_INPUT;
    g_autoptr(GError) error = NULL;
    if (!make_room(connection) || cln_tls_read(connection->tls, &connection->input.bytes, &error)) {
        if (!connection->input.bytes.len)
            cln_stream_drop_input(connection);
        return CLN_SERVED;
    }
    if (error) {
        connection->port->limits->tls_failures++;
        CLN_NOTICE("client %s: TLS failed: %s", connection->peer.ip, error->message);
    }
    return CLN_HANG_UP;
}

/* Reading */

static ClnBuffer *read_target(ClnConnection *connection)
{
    return connection->tls && connection->state != CLN_LINGERING ? cln_tls_incoming(connection->tls)
                                                                 : &connection->input.bytes;
}

static void offer_room(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *room)
{
    ClnConnection *connection = handle->data;
    ClnBuffer *target = read_target(connection);
    *room = (uv_buf_t){0};
    if (target != &connection->input.bytes)
        cln_buffer_reserve(target, target->data ? 0 : ENCRYPTED_READ);
    else if ((connection->is_hungry || !target->data) && !make_room(connection))
        return;
    /* With a byte to spare, reserving nothing never grows it. */
    *room = (uv_buf_t){(char *)target->data + target->len, target->room - target->len - 1};
}

/* A client that has forgotten TLS is told so in its own protocol. */
static void take_first_bytes(ClnConnection *connection)
{
    const ClnPort *port = connection->port;
    ClnBytes first = cln_connection_input(connection);
    connection->has_spoken = TRUE;
    if (port->tls && *first.data == CLN_TLS_FIRST_BYTE) {
        connection->tls = cln_tls_accept(port->tls);
        cln_buffer_append(cln_tls_incoming(connection->tls), first);
        cln_stream_drop_input(connection);
    } else if (port->tls) {
        port->limits->tls_failures++;
        cln_patience_refuse_with(
            connection, g_strdup("this port needs TLS, and the client has connected without"));
        CLN_NOTICE("client %s: %s", connection->peer.ip, connection->refusal);
    }
    if (!cln_patience_admit(connection))
        cln_patience_refuse(connection, CLN_LIMIT_CONNECTIONS);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room G_GNUC_UNUSED)
{
    ClnConnection *connection = stream->data;
    if (count == UV_ENOBUFS) {
        cln_stream_stop_reading(connection);
        cln_connection_pump(connection);
    } else if (count == UV_EOF) {
        cln_connection_finish(connection);
    } else if (count < 0) {
        cln_connection_end(connection);
    } else if (count && connection->state != CLN_LINGERING) {
        read_target(connection)->len += (gsize)count;
        if (!connection->has_spoken)
            take_first_bytes(connection);
        cln_connection_pump(connection);
    } else if (!connection->input.bytes.len) {
        cln_stream_drop_input(connection);
    }
}

void cln_stream_start_reading(ClnConnection *connection)
{
    if (!connection->is_reading && uv_read_start(cln_stream_of(connection), offer_room, on_read))
        cln_connection_end(connection);
    else
        connection->is_reading = TRUE;
}

void cln_stream_ask_for_rest(ClnConnection *connection)
{
    uv_os_fd_t fd;
    if (!uv_fileno((uv_handle_t *)&connection->tcp, &fd))
        setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
}

void cln_stream_stop_reading(ClnConnection *connection)
{
    uv_read_stop(cln_stream_of(connection));
    connection->is_reading = FALSE;
}

/* Output */

ClnBuffer *cln_connection_output(ClnConnection *connection)
{
    if (!connection->output.bytes.data)
        cln_buffer_reserve(&connection->output.bytes, CLN_HELD_FIRST_SIZE - 1);
    return &connection->output.bytes;
}

ClnTrackedBuffer *cln_connection_tracked_output(ClnConnection *connection)
{
    cln_connection_output(connection);
    return &connection->output;
}

gboolean cln_connection_reserve(ClnConnection *connection, gsize extra)
{
    return cln_tracked_buffer_reserve(&connection->output, extra, connection->port->limits);
}

/* Writing */

static void send_piece(ClnConnection *connection);

static gboolean has_unread_input(ClnConnection *connection)
{
    uv_os_fd_t fd;
    int count = 0;
    return !uv_fileno((uv_handle_t *)&connection->tcp, &fd) && !ioctl(fd, FIONREAD, &count) &&
           count;
}

/* A socket that is closed with input unread is reset, and the client loses its last replies. */
static void hang_up(ClnConnection *connection)
{
    if (!connection->is_reading && has_unread_input(connection)) {
        cln_patience_start_grace(connection);
        cln_stream_start_reading(connection);
    }
    if (!connection->is_reading ||
        uv_shutdown(&connection->shutdown, cln_stream_of(connection), NULL))
        cln_connection_end(connection);
}

static void end_piece(ClnConnection *connection)
{
    if (connection->tls)
        cln_tls_sent(connection->tls);
    if (connection->sent < connection->sending.bytes.len) {
        send_piece(connection);
        return;
    }
    cln_tracked_buffer_clear(&connection->sending, connection->port->limits);
    if (connection->state == CLN_LINGERING)
        hang_up(connection);
}

static void on_written(uv_write_t *request, int status)
{
    ClnConnection *connection = request->handle->data;
    connection->is_sending = FALSE;
    connection->quiet_ticks = 0;
    if (status || connection->state == CLN_BROKEN) {
        cln_connection_end(connection);
        return;
    }
    end_piece(connection);
    cln_connection_pump(connection);
}

static void send_piece(ClnConnection *connection)
{
    ClnBytes piece =
        cln_bytes_after(cln_buffer_bytes(&connection->sending.bytes), connection->sent);
    gboolean is_last = !connection->tls || piece.len <= ENCRYPTED_WRITE;
    piece.len = is_last ? piece.len : ENCRYPTED_WRITE;
    connection->sent += piece.len;
    if (connection->tls)
        piece = cln_tls_seal(connection->tls, piece, is_last && connection->state == CLN_LINGERING);

    /* Earlier pieces go through the loop, so that other connections get a turn between them. */
    uv_buf_t bytes = {(char *)piece.data, piece.len};
    int status = is_last && bytes.len ? uv_try_write(cln_stream_of(connection), &bytes, 1) : 0;
    if (status == UV_EAGAIN)
        status = 0;
    if (status >= 0 && (gsize)status < bytes.len) {
        cln_tracked_buffer_recount(&connection->sending, connection->port->limits);
        bytes = (uv_buf_t){bytes.base + status, bytes.len - (gsize)status};
        status = uv_write(&connection->write, cln_stream_of(connection), &bytes, 1, on_written);
        connection->is_sending = !status;
    }
    if (status < 0 || !piece.data)
        cln_connection_end(connection);
    else if (!connection->is_sending)
        end_piece(connection);
}

void cln_stream_flush(ClnConnection *connection)
{
    connection->sending = connection->output;
    connection->output = (ClnTrackedBuffer){0};
    connection->sent = 0;
    send_piece(connection);
}
