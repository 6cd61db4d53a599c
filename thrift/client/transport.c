#include "transport.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A frame is its size, then a message, which starts with the binary protocol's version. */
#define SIZE_LEN sizeof(guint32)
#define TLS_RECORD_SIZE 16384
static const guint8 version[] = {0x80, 0x01};

typedef struct {
    ThriftTransport parent;
    int fd;            /* -1 once closed */
    ClnTlsStream *tls; /* may be NULL */
    char *peer;
    GByteArray *call; /* the frame being written, or NULL */
    guint8 *reply;    /* the message being read, or NULL */
    guint32 reply_len, reply_pos;
} ClnClientTransport;

typedef ThriftTransportClass ClnClientTransportClass;

G_GNUC_INTERNAL GType cln_client_transport_get_type(void);
/* NOLINTNEXTLINE(readability-redundant-declaration): the line above hides the symbol */
G_DEFINE_TYPE(ClnClientTransport, cln_client_transport, THRIFT_TYPE_TRANSPORT)

static void disconnect(ClnClientTransport *self)
{
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
    g_clear_pointer(&self->call, g_byte_array_unref);
    g_clear_pointer(&self->reply, g_free);
}

static gboolean fail(ClnClientTransport *self, ThriftTransportError code, const char *cause,
                     GError **error)
{
    disconnect(self);
    g_set_error(error, THRIFT_TRANSPORT_ERROR, code, "%s: %s", self->peer, cause);
    return FALSE;
}

static gboolean check_open(ClnClientTransport *self, GError **error)
{
    return self->fd >= 0 ||
           fail(self, THRIFT_TRANSPORT_ERROR_CLOSE, "the connection is closed", error);
}

static const char *socket_error(void)
{
    return errno == EAGAIN ? "timed out waiting for the server" : g_strerror(errno);
}

/* The socket */

static gboolean send_raw(ClnClientTransport *self, const guint8 *data, gsize len, GError **error)
{
    while (len > 0) {
        gssize sent = TEMP_FAILURE_RETRY(send(self->fd, data, len, MSG_NOSIGNAL));
        if (sent < 0)
            return fail(self, THRIFT_TRANSPORT_ERROR_SEND, socket_error(), error);
        data += sent;
        len -= sent;
    }
    return TRUE;
}

/* Returns the number of bytes received, which is at least 1, or -1 with @error set. */
static gssize receive_raw(ClnClientTransport *self, guint8 *data, gsize len, GError **error)
{
    gssize got = TEMP_FAILURE_RETRY(recv(self->fd, data, len, 0));
    if (got > 0)
        return got;
    fail(self, THRIFT_TRANSPORT_ERROR_RECEIVE,
         got < 0 ? socket_error() : "the server closed the connection", error);
    return -1;
}

/* TLS */

static gboolean drain_tls(ClnClientTransport *self, GError **error)
{
    guint8 chunk[2 * TLS_RECORD_SIZE];
    for (gsize len; (len = cln_tls_stream_drain(self->tls, chunk, sizeof chunk));) {
        if (!send_raw(self, chunk, len, error))
            return FALSE;
    }
    return TRUE;
}

/* Follows a TLS step that did not complete. If the step failed, @cause says why. Otherwise it needs
 * more bytes from the server, which this receives. */
static gboolean feed_tls(ClnClientTransport *self, const GError *cause, GError **error)
{
    if (cause) {
        drain_tls(self, NULL); /* the alert tells the server why */
        return fail(self, cause->code, cause->message, error);
    }
    guint8 chunk[2 * TLS_RECORD_SIZE];
    gssize got = drain_tls(self, error) ? receive_raw(self, chunk, sizeof chunk, error) : -1;
    if (got > 0)
        cln_tls_stream_feed(self->tls, chunk, got);
    return got > 0;
}

static gboolean tls_handshake(ClnClientTransport *self, GError **error)
{
    g_autoptr(GError) cause = NULL;
    while (cln_tls_stream_handshake(self->tls, &cause) <= 0) {
        if (!feed_tls(self, cause, error))
            return FALSE;
    }
    return drain_tls(self, error);
}

static gssize receive_decrypted(ClnClientTransport *self, guint8 *data, gsize len, GError **error)
{
    g_autoptr(GError) cause = NULL;
    gssize got;
    while ((got = cln_tls_stream_read(self->tls, data, len, &cause)) <= 0) {
        if (!feed_tls(self, cause, error))
            return -1;
    }
    return got;
}

/* With or without TLS */

gboolean cln_client_send(ThriftTransport *transport, const guint8 *data, gsize len, GError **error)
{
    ClnClientTransport *self = (ClnClientTransport *)transport;
    if (!self->tls)
        return send_raw(self, data, len, error);
    g_autoptr(GError) cause = NULL;
    for (gsize at = 0; at < len; at += TLS_RECORD_SIZE) {
        if (!cln_tls_stream_write(self->tls, data + at, MIN(len - at, TLS_RECORD_SIZE), &cause))
            return fail(self, cause->code, cause->message, error);
        if (!drain_tls(self, error))
            return FALSE;
    }
    return TRUE;
}

gssize cln_client_receive(ThriftTransport *transport, guint8 *data, gsize len, GError **error)
{
    ClnClientTransport *self = (ClnClientTransport *)transport;
    return (self->tls ? receive_decrypted : receive_raw)(self, data, len, error);
}

/* Frames */

static gboolean receive_all(ClnClientTransport *self, guint8 *data, gsize len, GError **error)
{
    while (len > 0) {
        gssize got = cln_client_receive(&self->parent, data, len, error);
        if (got < 0)
            return FALSE;
        data += got;
        len -= got;
    }
    return TRUE;
}

static gboolean receive_reply(ClnClientTransport *self, GError **error)
{
    guint8 head[SIZE_LEN + sizeof version];
    if (!check_open(self, error) || !receive_all(self, head, sizeof head, error))
        return FALSE;

    gint32 size;
    memcpy(&size, head, SIZE_LEN);
    size = GINT32_FROM_BE(size);
    if (size < (gint32)sizeof version || memcmp(head + SIZE_LEN, version, sizeof version) != 0)
        return fail(self, THRIFT_TRANSPORT_ERROR_RECEIVE,
                    "the answer is not framed Thrift; check the port", error);

    self->reply = g_try_malloc(size);
    if (!self->reply)
        return fail(self, THRIFT_TRANSPORT_ERROR_RECEIVE, "the reply does not fit in memory",
                    error);
    self->reply_len = size;
    self->reply_pos = 0;
    /* c_glib's protocol checks the sizes of lists and maps against this. */
    self->parent.remainingMessageSize_ = size;
    memcpy(self->reply, version, sizeof version);
    return receive_all(self, self->reply + sizeof version, size - sizeof version, error);
}

static gint32 transport_read(ThriftTransport *transport, gpointer buf, guint32 len, GError **error)
{
    ClnClientTransport *self = (ClnClientTransport *)transport;
    if (!self->reply && !receive_reply(self, error))
        return -1;
    if (len > self->reply_len - self->reply_pos) {
        fail(self, THRIFT_TRANSPORT_ERROR_RECEIVE, "the reply is longer than its frame", error);
        return -1;
    }
    memcpy(buf, self->reply + self->reply_pos, len);
    self->reply_pos += len;
    return (gint32)len;
}

static gboolean transport_read_end(ThriftTransport *transport, G_GNUC_UNUSED GError **error)
{
    g_clear_pointer(&((ClnClientTransport *)transport)->reply, g_free);
    return TRUE;
}

static gboolean transport_write(ThriftTransport *transport, gpointer buf, guint32 len,
                                GError **error)
{
    ClnClientTransport *self = (ClnClientTransport *)transport;
    if (!check_open(self, error))
        return FALSE;
    if (!self->call)
        self->call = g_byte_array_set_size(g_byte_array_sized_new(256), SIZE_LEN);
    if (len > G_MAXINT32 - self->call->len)
        return fail(self, THRIFT_TRANSPORT_ERROR_MAX_MESSAGE_SIZE_REACHED,
                    "the call is larger than the 2 GB that a frame holds", error);
    g_byte_array_append(self->call, buf, len);
    return TRUE;
}

static gboolean transport_write_end(G_GNUC_UNUSED ThriftTransport *transport,
                                    G_GNUC_UNUSED GError **error)
{
    return TRUE;
}

static gboolean transport_flush(ThriftTransport *transport, GError **error)
{
    ClnClientTransport *self = (ClnClientTransport *)transport;
    /* Generated code that refuses a reply returns without ending it. */
    g_clear_pointer(&self->reply, g_free);

    g_autoptr(GByteArray) call = g_steal_pointer(&self->call);
    if (!call)
        return check_open(self, error);
    guint32 size = GUINT32_TO_BE(call->len - SIZE_LEN);
    memcpy(call->data, &size, SIZE_LEN);
    return cln_client_send(transport, call->data, call->len, error);
}

static gboolean transport_is_open(ThriftTransport *transport)
{
    struct pollfd hangup = {.fd = ((ClnClientTransport *)transport)->fd, .events = POLLRDHUP};
    return hangup.fd >= 0 && TEMP_FAILURE_RETRY(poll(&hangup, 1, 0)) == 0;
}

static gboolean transport_open(ThriftTransport *transport, GError **error)
{
    ClnClientTransport *self = (ClnClientTransport *)transport;
    return check_open(self, error) && (!self->tls || tls_handshake(self, error));
}

static gboolean transport_close(ThriftTransport *transport, G_GNUC_UNUSED GError **error)
{
    disconnect((ClnClientTransport *)transport);
    return TRUE;
}

static void transport_finalize(GObject *object)
{
    ClnClientTransport *self = (ClnClientTransport *)object;
    disconnect(self);
    g_clear_pointer(&self->tls, cln_tls_stream_free);
    g_free(self->peer);
    G_OBJECT_CLASS(cln_client_transport_parent_class)->finalize(object);
}

static void cln_client_transport_init(ClnClientTransport *self)
{
    self->fd = -1;
}

static void cln_client_transport_class_init(ClnClientTransportClass *class)
{
    G_OBJECT_CLASS(class)->finalize = transport_finalize;
    class->is_open = transport_is_open;
    class->open = transport_open;
    class->close = transport_close;
    class->read = transport_read;
    class->read_all = transport_read;
    class->read_end = transport_read_end;
    class->write = transport_write;
    class->write_end = transport_write_end;
    class->flush = transport_flush;
}

ThriftTransport *cln_client_transport_new(int fd, ClnTlsStream *tls, const char *peer)
{
    ClnClientTransport *self = g_object_new(cln_client_transport_get_type(), NULL);
    self->fd = fd;
    self->tls = tls;
    self->peer = g_strdup(peer);
    return &self->parent;
}
