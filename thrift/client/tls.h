/* tls.h: the client's side of one TLS connection, working on memory buffers only. The caller keeps
 * the socket, so it can wait on that in an event loop, or send without SIGPIPE.
 * Errors are in THRIFT_TRANSPORT_ERROR. Threads: one at a time for each stream. */
#ifndef CLN_CLIENT_TLS_H
#define CLN_CLIENT_TLS_H

#include <colonnade/client.h>

typedef struct ClnTlsStream ClnTlsStream;

/* The server's certificate has to be for @host, a name or an address. */
ClnTlsStream *cln_tls_stream_new(ClnClientTls *tls, const char *host);
void cln_tls_stream_free(ClnTlsStream *stream);

/* Gives the stream encrypted bytes that have arrived from the server. */
void cln_tls_stream_feed(ClnTlsStream *stream, const void *data, gsize len);

/* Moves encrypted bytes that must be sent to @out, and returns their number. Call it until it
 * returns 0 after each of the functions below. */
gsize cln_tls_stream_drain(ClnTlsStream *stream, void *out, gsize room);

/* Both return 0 while more bytes have to arrive, or -1 with @error set. On success the handshake
 * returns 1, and a read returns the number of bytes that it has put in @out. */
int cln_tls_stream_handshake(ClnTlsStream *stream, GError **error);
gssize cln_tls_stream_read(ClnTlsStream *stream, void *out, gsize room, GError **error);

/* After the handshake. */
gboolean cln_tls_stream_write(ClnTlsStream *stream, const void *data, gsize len, GError **error);

#endif
