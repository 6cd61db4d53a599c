/* tls.h: a client's side of one TLS connection, from memory to memory, so that its user keeps the
 * socket: to wait on it in a loop, or to send without SIGPIPE. Errors are THRIFT_TRANSPORT_ERROR.
 */
#ifndef CLN_CLIENT_TLS_H
#define CLN_CLIENT_TLS_H

#include <colonnade/client.h>

typedef struct ClnTunnel ClnTunnel;

/* The server's certificate has to be for @host, a name or an address. */
ClnTunnel *cln_tunnel_new(ClnClientTls *tls, const char *host);
void cln_tunnel_free(ClnTunnel *tunnel);

/* Takes what has arrived. */
void cln_tunnel_feed(ClnTunnel *tunnel, const void *data, gsize len);

/* Moves what has to be sent to @out, and returns how much that was. Ask after each call below. */
gsize cln_tunnel_drain(ClnTunnel *tunnel, void *out, gsize room);

/* Each returns 0 while more has to arrive, and -1 with @error set. Otherwise the first returns 1,
 * and the second the number of bytes that it has put in @out. */
int cln_tunnel_shake_hands(ClnTunnel *tunnel, GError **error);
gssize cln_tunnel_read(ClnTunnel *tunnel, void *out, gsize room, GError **error);

/* After the handshake. */
gboolean cln_tunnel_write(ClnTunnel *tunnel, const void *data, gsize len, GError **error);

#endif
