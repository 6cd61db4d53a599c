/* transport.h: Thrift frames over a connected socket.
 *
 * It stands in for c_glib's ThriftFramedTransport, which moves the whole rest of a reply for each
 * field that is read, refuses frames over 16 MB, and copies from the wrong address when a read
 * spans two frames. Here a reply is received whole before any of it is decoded, so that a lost
 * connection never leaves generated code with half a struct. */
#ifndef CLN_CLIENT_TRANSPORT_H
#define CLN_CLIENT_TRANSPORT_H

#include "tls.h"

/* Takes over the blocking socket @fd, whose own timeouts apply, and @tunnel, which may be NULL.
 * Opening the transport makes the handshake. Errors name @peer. */
G_GNUC_INTERNAL ThriftTransport *cln_client_transport_new(int fd, ClnTunnel *tunnel,
                                                          const char *peer);

#endif
