#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/error.h"

struct ClnTls {
    GMutex mutex;
    SSL_CTX *context;
    BIO_METHOD *buffers;
    GStrv host_names; /* a client's; may be NULL */
};

struct ClnTlsChannel {
    SSL *ssl;
    /* On a client's side: what the server's certificate may name. */
    const char *ip;
    GStrv host_names;
    gboolean has_failed;
    /* Unlike OpenSSL's memory BIOs, these hold nothing while the connection is idle. */
    ClnBuffer incoming, outgoing;
    gsize consumed; /* of @incoming */
};

/* The first error on the thread's queue is the cause, and the rest are its consequences. */
static const char *take_openssl_error(void)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason ? reason : "no reason given";
}

/* A BIO over a channel's buffers */

static int read_incoming(BIO *bio, char *to, size_t room, size_t *count)
{
    ClnTlsChannel *channel = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    *count = MIN(room, channel->incoming.len - channel->consumed);
    if (!*count) {
        BIO_set_retry_read(bio);
        return 0;
    }
    memcpy(to, channel->incoming.data + channel->consumed, *count);
    channel->consumed += *count;
    if (channel->consumed == channel->incoming.len) {
        cln_buffer_clear(&channel->incoming);
        channel->consumed = 0;
    }
    return 1;
}

static int write_outgoing(BIO *bio, const char *from, size_t len, size_t *count)
{
    ClnTlsChannel *channel = BIO_get_data(bio);
    cln_buffer_append(&channel->outgoing, cln_bytes(from, len));
    *count = len;
    return 1;
}

static long control(BIO *bio G_GNUC_UNUSED, int command, long number G_GNUC_UNUSED,
                    void *pointer G_GNUC_UNUSED)
{
    return command == BIO_CTRL_FLUSH;
}

/* Settings */

/* Without this, OpenSSL would prompt at the terminal for an encrypted key. */
static int give_no_passphrase(char *out G_GNUC_UNUSED, int room G_GNUC_UNUSED,
                              int is_writing G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return -1;
}

static gboolean fail_on_file(const char *setting, const char *path, const char *wanted,
                             GError **error)
{
    const char *reason = take_openssl_error();
    return cln_invalid(error, "%s: cannot use %s (%s); it must hold %s, in PEM", setting, path,
                       reason, wanted);
}

static gboolean require_certificates(SSL_CTX *context, const char *path)
{
    STACK_OF(X509_NAME) *names = SSL_load_client_CA_file(path);
    SSL_CTX_set_client_CA_list(context, names);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    return names && SSL_CTX_load_verify_file(context, path);
}

static gboolean load_certificate(SSL_CTX *context, const char *certificate_file,
                                 const char *key_file, const char *wanted, GError **error)
{
    SSL_CTX_set_default_passwd_cb(context, give_no_passphrase);
    if (!SSL_CTX_use_certificate_chain_file(context, certificate_file))
        return fail_on_file("TlsCertificateFile", certificate_file, wanted, error);
    return (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) &&
            SSL_CTX_check_private_key(context)) ||
           fail_on_file("TlsKeyFile", key_file, "that certificate's key, without a passphrase",
                        error);
}

static gboolean load_files(SSL_CTX *context, const ClnTlsOptions *options, GError **error)
{
    if (!load_certificate(context, options->certificate_file, options->key_file,
                          "the server's certificate", error))
        return FALSE;
    return !options->client_ca_file || require_certificates(context, options->client_ca_file) ||
           fail_on_file("TlsClientCAFile", options->client_ca_file,
                        "the certificates that clients' are signed with", error);
}

static void set_options(SSL_CTX *context, guint oldest_minor)
{
    int oldest = TLS1_VERSION + (int)oldest_minor;
    SSL_CTX_set_min_proto_version(context, oldest);
    if (oldest < TLS1_2_VERSION) {
        /* TLS 1.0 and 1.1 sign their handshakes with SHA-1, which needs security level 0.
         * Certificates are still checked at the normal level. */
        X509_VERIFY_PARAM_set_auth_level(SSL_CTX_get0_param(context),
                                         SSL_CTX_get_security_level(context));
        SSL_CTX_set_security_level(context, 0);
    }
    /* Session resumption is off. It saves little on long-lived connections, and it would skip the
     * check of a client's certificate. */
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION |
                                     SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
}

static ClnTls *new_tls(const SSL_METHOD *method, guint oldest_minor, GError **error)
{
    SSL_CTX *context = SSL_CTX_new(method);
    if (!context) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot start OpenSSL: %s",
                    take_openssl_error());
        return NULL;
    }
    set_options(context, oldest_minor);
    ClnTls *tls = g_new0(ClnTls, 1);
    g_mutex_init(&tls->mutex);
    tls->context = context;
    tls->buffers = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "buffers");
    BIO_meth_set_read_ex(tls->buffers, read_incoming);
    BIO_meth_set_write_ex(tls->buffers, write_outgoing);
    BIO_meth_set_ctrl(tls->buffers, control);
    return tls;
}

ClnTls *cln_tls_new(const ClnTlsOptions *options, GError **error)
{
    g_autoptr(ClnTls) tls = new_tls(TLS_server_method(), options->oldest_minor, error);
    return tls && load_files(tls->context, options, error) ? g_steal_pointer(&tls) : NULL;
}

static gboolean names_host(X509 *certificate, const char *name)
{
    /* OpenSSL takes a name that begins with a dot for the hosts in that domain. */
    const char *start = g_str_has_prefix(name, "*.") ? name + 1 : name;
    gsize len = strlen(start) - (g_str_has_suffix(start, ".") ? 1 : 0);
    return *name != '.' && len &&
           X509_check_host(certificate, start, len,
                           X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS |
                               X509_CHECK_FLAG_SINGLE_LABEL_SUBDOMAINS,
                           NULL) == 1;
}

/* OpenSSL's own check would want both a host and the address. DNS is never asked, in either
 * direction, because whoever can intercept a connection can forge its answers too. */
static int check_names(int is_verified, X509_STORE_CTX *store)
{
    if (!is_verified || X509_STORE_CTX_get_error_depth(store))
        return is_verified;
    SSL *ssl = X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx());
    const ClnTlsChannel *channel = BIO_get_data(SSL_get_rbio(ssl));
    X509 *certificate = X509_STORE_CTX_get_current_cert(store);
    if (X509_check_ip_asc(certificate, channel->ip, 0) == 1)
        return TRUE;
    for (char **name = channel->host_names; name && *name; name++) {
        if (names_host(certificate, *name))
            return TRUE;
    }
    X509_STORE_CTX_set_error(store, channel->host_names && *channel->host_names
                                        ? X509_V_ERR_HOSTNAME_MISMATCH
                                        : X509_V_ERR_IP_ADDRESS_MISMATCH);
    return FALSE;
}

static gboolean load_client_files(SSL_CTX *context, const ClnTlsClientOptions *options,
                                  GError **error)
{
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, options->skips_names ? NULL : check_names);
    if (!SSL_CTX_load_verify_file(context, options->ca_file))
        return fail_on_file("TlsCAFile", options->ca_file,
                            "the certificates that the nodes' are signed with", error);
    return !options->certificate_file ||
           load_certificate(context, options->certificate_file,
                            options->key_file ? options->key_file : options->certificate_file,
                            "the certificate to show to the nodes", error);
}

ClnTls *cln_tls_new_client(const ClnTlsClientOptions *options, GError **error)
{
    g_autoptr(ClnTls) tls = new_tls(TLS_client_method(), TLS1_2_VERSION - TLS1_VERSION, error);
    if (!tls || !load_client_files(tls->context, options, error))
        return NULL;
    tls->host_names = g_strdupv((GStrv)options->host_names);
    return g_steal_pointer(&tls);
}

void cln_tls_free(ClnTls *tls)
{
    SSL_CTX_free(tls->context);
    BIO_meth_free(tls->buffers);
    g_strfreev(tls->host_names);
    g_mutex_clear(&tls->mutex);
    g_free(tls);
}

void cln_tls_replace(ClnTls *tls, const ClnTls *other)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tls->mutex);
    SSL_CTX_up_ref(other->context);
    SSL_CTX_free(tls->context);
    tls->context = other->context;
}

gint64 cln_tls_expiry(ClnTls *tls)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tls->mutex);
    struct tm time = {0};
    ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(tls->context)), &time);
    return timegm(&time);
}

/* Channels */

static ClnTlsChannel *new_channel(ClnTls *tls)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tls->mutex);
    ClnTlsChannel *channel = g_new0(ClnTlsChannel, 1);
    channel->ssl = SSL_new(tls->context);
    BIO *bio = BIO_new(tls->buffers);
    if (!channel->ssl || !bio)
        g_error("OpenSSL is out of memory");
    BIO_set_data(bio, channel);
    BIO_set_init(bio, TRUE);
    SSL_set_bio(channel->ssl, bio, bio);
    return channel;
}

ClnTlsChannel *cln_tls_accept(ClnTls *tls)
{
    ClnTlsChannel *channel = new_channel(tls);
    SSL_set_accept_state(channel->ssl);
    return channel;
}

ClnTlsChannel *cln_tls_connect(ClnTls *tls, const char *host, const char *ip)
{
    ClnTlsChannel *channel = new_channel(tls);
    channel->host_names = tls->host_names;
    channel->ip = ip;
    if (host)
        SSL_set_tlsext_host_name(channel->ssl, host);
    SSL_connect(channel->ssl);
    return channel;
}

void cln_tls_channel_free(ClnTlsChannel *channel)
{
    SSL_free(channel->ssl);
    cln_buffer_clear(&channel->incoming);
    cln_buffer_clear(&channel->outgoing);
    g_free(channel);
}

ClnBuffer *cln_tls_incoming(ClnTlsChannel *channel)
{
    return &channel->incoming;
}

gboolean cln_tls_can_read(const ClnTlsChannel *channel)
{
    return channel->incoming.len || SSL_pending(channel->ssl);
}

gboolean cln_tls_is_handshake_done(const ClnTlsChannel *channel)
{
    return SSL_is_init_finished(channel->ssl);
}

gboolean cln_tls_has_partial_input(const ClnTlsChannel *channel)
{
    return !SSL_is_init_finished(channel->ssl) || SSL_has_pending(channel->ssl);
}

gboolean cln_tls_decrypt(ClnTlsChannel *channel, ClnBuffer *out, GError **error)
{
    size_t count = 0;
    ERR_clear_error();
    int result = SSL_read_ex(channel->ssl, out->data + out->len, out->capacity - out->len, &count);
    out->len += count;
    int status = SSL_get_error(channel->ssl, result);
    if (status == SSL_ERROR_NONE || status == SSL_ERROR_WANT_READ)
        return TRUE;
    if (status == SSL_ERROR_ZERO_RETURN)
        return FALSE;
    channel->has_failed = TRUE;
    long verify_result = SSL_get_verify_result(channel->ssl);
    const char *reason = take_openssl_error();
    if (verify_result != X509_V_OK)
        return cln_fail(error, CLN_ERROR_MALFORMED, "its certificate is refused: %s",
                        X509_verify_cert_error_string(verify_result));
    return cln_fail(error, CLN_ERROR_MALFORMED, "%s", reason);
}

ClnBytes cln_tls_encrypt(ClnTlsChannel *channel, ClnBytes plain, gboolean is_last)
{
    /* Otherwise there is only the handshake to send, or the alert that ends it. */
    if (!channel->has_failed && SSL_is_init_finished(channel->ssl)) {
        if (plain.len && !SSL_write_ex(channel->ssl, plain.data, plain.len, &(size_t){0}))
            return CLN_ABSENT;
        if (is_last)
            SSL_shutdown(channel->ssl);
    }
    return cln_buffer_bytes(&channel->outgoing);
}

void cln_tls_sent(ClnTlsChannel *channel)
{
    cln_buffer_clear(&channel->outgoing);
}
