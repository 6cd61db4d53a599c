#include <colonnade/client.h>

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <thrift/c_glib/protocol/thrift_binary_protocol.h>
#include <unistd.h>

#include "transport.h"

/* A generated client only borrows its protocol, so the reference is kept beside it. */
#define PROTOCOL_KEY "colonnade-protocol"

/* Returns a socket, or -1 with *@cause set. */
static int connect_address(const struct addrinfo *address, guint timeout_ms, const char **cause)
{
    const struct timeval timeout = {.tv_sec = timeout_ms / 1000,
                                    .tv_usec = timeout_ms % 1000 * 1000L};
    const int on = 1;
    int fd = socket(address->ai_family, address->ai_socktype | SOCK_CLOEXEC, address->ai_protocol);
    /* The timeout for sending also bounds connect, which then fails with EINPROGRESS. */
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        TEMP_FAILURE_RETRY(connect(fd, address->ai_addr, address->ai_addrlen)) == 0)
        return fd;

    *cause = g_strerror(errno == EINPROGRESS ? ETIMEDOUT : errno);
    if (fd >= 0)
        close(fd);
    return -1;
}

/* The same, for the first of the host's addresses that answers. */
static int connect_host(const char *host, guint16 port, guint timeout_ms, const char **cause)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    g_autofree char *service = g_strdup_printf("%u", port);
    struct addrinfo *addresses;
    int status = getaddrinfo(host, service, &hints, &addresses);
    if (status != 0) {
        *cause = gai_strerror(status);
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *address = addresses; address && fd < 0; address = address->ai_next)
        fd = connect_address(address, timeout_ms, cause);
    freeaddrinfo(addresses);
    return fd;
}

ThriftTransport *cln_client_dial(const char *host, guint16 port, guint timeout_ms,
                                 ClnClientTls *tls, GError **error)
{
    g_autofree char *peer = g_strdup_printf(strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, port);
    const char *cause = NULL;
    int fd = connect_host(host, port, timeout_ms, &cause);
    if (fd < 0) {
        g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_CONNECT,
                    "could not connect to %s: %s", peer, cause);
        return NULL;
    }

    g_autoptr(GObject) transport =
        G_OBJECT(cln_client_transport_new(fd, tls ? cln_tls_stream_new(tls, host) : NULL, peer));
    if (!thrift_transport_open(THRIFT_TRANSPORT(transport), error))
        return NULL;
    return THRIFT_TRANSPORT(g_steal_pointer(&transport));
}

gpointer cln_client_connect(GType client_type, const char *host, guint16 port, guint timeout_ms,
                            GError **error)
{
    return cln_client_connect_tls(client_type, host, port, timeout_ms, NULL, error);
}

gpointer cln_client_connect_tls(GType client_type, const char *host, guint16 port, guint timeout_ms,
                                ClnClientTls *tls, GError **error)
{
    g_autoptr(GObject) transport = G_OBJECT(cln_client_dial(host, port, timeout_ms, tls, error));
    if (!transport)
        return NULL;
    GObject *protocol = g_object_new(THRIFT_TYPE_BINARY_PROTOCOL, "transport", transport, NULL);
    GObject *client =
        g_object_new(client_type, "input_protocol", protocol, "output_protocol", protocol, NULL);
    g_object_set_data_full(client, PROTOCOL_KEY, protocol, g_object_unref);
    return client;
}

gboolean cln_client_is_open(gpointer client)
{
    ThriftProtocol *protocol = g_object_get_data(client, PROTOCOL_KEY);
    g_return_val_if_fail(protocol, FALSE);
    return thrift_transport_is_open(protocol->transport);
}
