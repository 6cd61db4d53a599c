/* transport.h: Thrift frames over a connected socket.
 *
 * It stands in for c_glib's ThriftFramedTransport, which moves the whole rest of a reply for each
 * field that is read, refuses frames over 16 MB, and copies from the wrong address when a read
 * spans two frames. Here a reply is received whole before any of it is decoded, so that a lost
 * connection never leaves generated code with half a struct. */
#ifndef CLN_CLIENT_TRANSPORT_H
#define CLN_CLIENT_TRANSPORT_H

#include "tls.h"

/* Takes over the blocking socket @fd, whose own timeouts apply, and @tls, which may be NULL.
 * Opening the transport makes the handshake. Errors name @peer. */
G_GNUC_INTERNAL ThriftTransport *cln_client_transport_new(int fd, ClnTlsStream *tls,
                                                          const char *peer);

/* Returns an open transport, or NULL with @error set. The arguments are cln_client_connect_tls's.
 */
G_GNUC_INTERNAL ThriftTransport *cln_client_dial(const char *host, guint16 port, guint timeout_ms,
                                                 ClnClientTls *tls, GError **error);

/* These bypass the framing, for src/client/thrift, which has its own codec. Receiving returns the
 * number of bytes, which is at least 1, or -1 with @error set. */
G_GNUC_INTERNAL gboolean cln_client_send(ThriftTransport *transport, const guint8 *data, gsize len,
                                         GError **error);
G_GNUC_INTERNAL gssize cln_client_receive(ThriftTransport *transport, guint8 *data, gsize len,
                                          GError **error);

#endif
