/* tls.h: TLS for servers and clients. It works on buffers, not sockets, and is the only user of
 * libssl. A ClnTls holds the certificates and settings, and a channel is one connection's state.
 * Threads: a ClnTls may be shared; a channel is used by one thread. */
#pragma once

#include "base/buffer.h"

typedef struct ClnTls ClnTls;

/* The files are in PEM. */
typedef struct {
    const char *certificate_file; /* the server's certificate, then any intermediate ones */
    const char *key_file;
    const char *client_ca_file; /* NULL if clients need no certificate */
    guint oldest_minor;         /* the minimum version: 2 for TLS 1.2 */
} ClnTlsOptions;

ClnTls *cln_tls_new(const ClnTlsOptions *options, GError **error);

typedef struct {
    const char *ca_file;          /* the authorities that sign servers' certificates */
    const char *certificate_file; /* the client's own; may be NULL */
    const char *key_file;         /* NULL if the key is in the certificate file */
    gboolean skips_names;         /* accepts a certificate whichever host it names */
    /* A certificate for any of these hosts is accepted from every server. "*.example.com" matches
     * any host directly in that domain. Ends with NULL, and may be NULL. */
    const char *const *host_names;
} ClnTlsClientOptions;

/* A client requires TLS 1.2 or later. */
ClnTls *cln_tls_new_client(const ClnTlsClientOptions *options, GError **error);

void cln_tls_free(ClnTls *tls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTls, cln_tls_free)

/* Makes new channels of @tls use @other's certificates and settings. Open ones are unaffected. */
void cln_tls_replace(ClnTls *tls, const ClnTls *other);

/* When the server's certificate expires, as Unix time. */
gint64 cln_tls_expiry(ClnTls *tls);

typedef struct ClnTlsChannel ClnTlsChannel;

enum {
    CLN_TLS_FIRST_BYTE = 0x16, /* of every ClientHello */
};

ClnTlsChannel *cln_tls_accept(ClnTls *tls);

/* The server's certificate must name @ip, which must outlive the channel, or one of the @host_names
 * of @tls. @host is only sent for SNI, and may be NULL. The first cln_tls_encrypt returns the
 * ClientHello. */
ClnTlsChannel *cln_tls_connect(ClnTls *tls, const char *host, const char *ip);

void cln_tls_channel_free(ClnTlsChannel *channel);

/* The buffer to append received bytes to. */
ClnBuffer *cln_tls_incoming(ClnTlsChannel *channel);

gboolean cln_tls_can_read(const ClnTlsChannel *channel);

/* Until this is TRUE, cln_tls_encrypt must be given no plaintext. */
gboolean cln_tls_is_handshake_done(const ClnTlsChannel *channel);

/* Whether the handshake is unfinished, or only part of a record has arrived. */
gboolean cln_tls_has_partial_input(const ClnTlsChannel *channel);

/* Decrypts into the free capacity of @out. Returns FALSE when the stream has ended: without @error
 * if the other side closed it cleanly. Must not be called between the next two functions. */
gboolean cln_tls_decrypt(ClnTlsChannel *channel, ClnBuffer *out, GError **error);

/* Encrypts @plain, adds close_notify if it @is_last, and returns all bytes that are waiting to be
 * sent, or absent on failure. They last until cln_tls_sent. */
ClnBytes cln_tls_encrypt(ClnTlsChannel *channel, ClnBytes plain, gboolean is_last);
void cln_tls_sent(ClnTlsChannel *channel);
