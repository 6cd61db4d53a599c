#include "client/cql/link.h"

/* A node that has other settings for TLS only hangs up, or sends an alert that says little. */
static const char *hint_of(const ClnLink *link)
{
    if (link->state != CLN_LINK_STARTING)
        return "";
    return link->tls ? "; check that it has TLS, and which certificate it wants"
                     : "; check whether it needs TLS";
}

static const char *hint_after(const ClnLink *link, const GError *tls_error)
{
    if (strstr(tls_error->message, "mismatch"))
        return "; it must name the node's address, or the host name of a contact point";
    return strstr(tls_error->message, "alert") ? hint_of(link) : "";
}

/* Reading */

static void take_encrypted(ClnLink *link, ClnBytes bytes)
{
    cln_buffer_append(cln_tls_incoming(link->tls), bytes);
    while (link->state != CLN_LINK_CLOSED && cln_tls_can_read(link->tls)) {
        ClnBuffer plain = {link->worker->input, 0, sizeof link->worker->input};
        g_autoptr(GError) error = NULL;
        if (cln_tls_read(link->tls, &plain, &error))
            cln_streams_read(link, cln_buffer_bytes(&plain));
        else if (error)
            cln_link_fail(link, CLN_ERROR_INVALID, "TLS failed: %s%s", error->message,
                          hint_after(link, error));
        else
            cln_link_lose(link, "it closed the connection");
    }
    /* TLS may have something to answer. */
    cln_link_wake(link);
}

static void offer_room(uv_handle_t *handle, size_t suggested G_GNUC_UNUSED, uv_buf_t *room)
{
    ClnWorker *worker = handle->loop->data;
    *room = (uv_buf_t){(char *)worker->input, sizeof worker->input};
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *room)
{
    ClnLink *link = stream->data;
    if (count < 0) {
        cln_link_lose(link, "%s%s",
                      count == UV_EOF ? "it closed the connection" : uv_strerror((int)count),
                      hint_of(link));
    } else if (count) {
        cln_pulse_reset(link);
        (link->tls ? take_encrypted : cln_streams_read)(link, cln_bytes(room->base, (gsize)count));
    }
}

/* Writing */

gboolean cln_socket_is_open(const ClnLink *link)
{
    return !link->tls || cln_tls_has_shaken_hands(link->tls);
}

static void on_written(uv_write_t *request, int status)
{
    ClnLink *link = request->handle->data;
    cln_buffer_clear(&link->unsent);
    if (status)
        cln_link_lose(link, "%s", uv_strerror(status));
    else
        cln_link_wake(link);
}

static int write_bytes(ClnLink *link, ClnBytes bytes)
{
    uv_stream_t *stream = (uv_stream_t *)&link->tcp;
    int count = uv_try_write(stream, &(uv_buf_t){(char *)bytes.data, bytes.len}, 1);
    if (count < 0 && count != UV_EAGAIN)
        return count;
    cln_buffer_append(&link->unsent, cln_bytes_after(bytes, (gsize)MAX(count, 0)));
    uv_buf_t rest = {(char *)link->unsent.data, link->unsent.len};
    return rest.len ? uv_write(&link->write, stream, &rest, 1, on_written) : 0;
}

void cln_socket_send(ClnLink *link, ClnBytes frames)
{
    ClnBytes bytes = link->tls ? cln_tls_seal(link->tls, frames, FALSE) : frames;
    int status = !bytes.data ? UV_EPROTO : bytes.len ? write_bytes(link, bytes) : 0;
    if (link->tls)
        cln_tls_sent(link->tls);
    if (status)
        cln_link_lose(link, "%s%s", uv_strerror(status), hint_of(link));
}

/* Connecting */

static void on_connected(uv_connect_t *request, int status)
{
    ClnLink *link = request->handle->data;
    if (!status && link->state != CLN_LINK_CLOSED)
        status = uv_read_start(request->handle, offer_room, on_read);
    if (status || link->state == CLN_LINK_CLOSED) {
        cln_link_lose(link, "%s", uv_strerror(status));
        return;
    }
    const ClnDriver *driver = link->worker->driver;
    if (driver->tls)
        link->tls = cln_tls_connect(driver->tls, link->peer->host, link->peer->address.ip);
    cln_greeting_start(link);
}

void cln_socket_connect(ClnLink *link)
{
    const ClnAddress *address = &link->peer->address;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } to;
    link->state = CLN_LINK_CONNECTING;
    uv_tcp_nodelay(&link->tcp, TRUE);
    int status = strchr(address->ip, ':') ? uv_ip6_addr(address->ip, address->port, &to.v6)
                                          : uv_ip4_addr(address->ip, address->port, &to.v4);
    if (!status)
        status = uv_tcp_connect(&link->connect, &link->tcp, &to.any, on_connected);
    if (status)
        cln_link_lose(link, "%s", uv_strerror(status));
}
