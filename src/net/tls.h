/* tls.h: both sides of TLS, from buffer to buffer. The only user of libssl.
 * Threads: a ClnTls may be shared; a channel is used by one thread. */
#pragma once

#include "base/buffer.h"

typedef struct ClnTls ClnTls;

/* The files are in PEM. */
typedef struct {
    const char *certificate_file; /* the server's own, then any that lead to the root */
    const char *key_file;
    const char *client_ca_file; /* NULL asks clients for no certificate */
    guint oldest_minor;         /* of the versions 1.0 to 1.3 */
} ClnTlsOptions;

ClnTls *cln_tls_new(const ClnTlsOptions *options, GError **error);

typedef struct {
    const char *ca_file;          /* what servers' certificates must be signed with */
    const char *certificate_file; /* the client's own; may be NULL */
    const char *key_file;         /* NULL where the key is in that file */
    gboolean skips_names;         /* takes a certificate whichever server that names */
    /* A certificate for any of these hosts is good for every server. "*.example.com" stands for
     * each host directly in that domain. Ends with NULL, and may be NULL. */
    const char *const *host_names;
} ClnTlsClientOptions;

/* For version 1.2 or later. */
ClnTls *cln_tls_new_client(const ClnTlsClientOptions *options, GError **error);

void cln_tls_free(ClnTls *tls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTls, cln_tls_free)

/* Has new channels use what @other was made from. Those that are open are not touched. */
void cln_tls_replace(ClnTls *tls, const ClnTls *other);

/* When the server's certificate expires, as Unix time. */
gint64 cln_tls_expiry(ClnTls *tls);

typedef struct ClnTlsChannel ClnTlsChannel;

enum {
    CLN_TLS_FIRST_BYTE = 0x16, /* of every client's hello */
};

ClnTlsChannel *cln_tls_accept(ClnTls *tls);

/* The server's certificate must name @ip, which outlives the channel, or one of the @host_names of
 * @tls. @host is only told to the server, and may be NULL. The hello is there for cln_tls_seal to
 * return. */
ClnTlsChannel *cln_tls_connect(ClnTls *tls, const char *host, const char *ip);

void cln_tls_channel_free(ClnTlsChannel *channel);

/* Where to append what arrives. */
ClnBuffer *cln_tls_incoming(ClnTlsChannel *channel);

gboolean cln_tls_can_read(const ClnTlsChannel *channel);

/* Until then, cln_tls_seal must be given nothing to encrypt. */
gboolean cln_tls_has_shaken_hands(const ClnTlsChannel *channel);

/* Whether the handshake, or a record, has yet to arrive whole. */
gboolean cln_tls_is_midway(const ClnTlsChannel *channel);

/* Decrypts into the room that @out has, and returns FALSE at the end: with @error, or without where
 * the other side has said goodbye. Not while the result of cln_tls_seal is in use. */
gboolean cln_tls_read(ClnTlsChannel *channel, ClnBuffer *out, GError **error);

/* Returns all that there is to send, up to and with @plain, or absent after a failure. It lasts
 * until cln_tls_sent. */
ClnBytes cln_tls_seal(ClnTlsChannel *channel, ClnBytes plain, gboolean is_last);
void cln_tls_sent(ClnTlsChannel *channel);
