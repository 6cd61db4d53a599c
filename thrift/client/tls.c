#include "tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

struct ClnClientTls {
    SSL_CTX *context;
};

struct ClnTunnel {
    SSL *ssl;
};

/* The first of OpenSSL's errors is the nearest to the cause. Forgets them all. */
static const char *take_reason(void)
{
    unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code))
        return g_strerror(ERR_GET_REASON(code));
    const char *reason = ERR_reason_error_string(code);
    return reason ? reason : "the server closed the connection";
}

static gboolean check_file(int status, const char *what, const char *path, GError **error)
{
    if (status != 1)
        g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_CONNECT,
                    "cannot use %s as %s in PEM: %s", path, what, take_reason());
    return status == 1;
}

ClnClientTls *cln_client_tls_new(const char *ca_file, const char *certificate_file,
                                 const char *key_file, GError **error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (ca_file) /* which may hold the server's own certificate, and not its root */
        X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    else
        SSL_CTX_set_default_verify_paths(context);
    if (!key_file)
        key_file = certificate_file;
    if ((!ca_file ||
         check_file(SSL_CTX_load_verify_file(context, ca_file), "certificates", ca_file, error)) &&
        (!certificate_file ||
         (check_file(SSL_CTX_use_certificate_chain_file(context, certificate_file), "a certificate",
                     certificate_file, error) &&
          check_file(SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) == 1 &&
                         SSL_CTX_check_private_key(context),
                     "that certificate's key", key_file, error))))
        return g_memdup2(&(ClnClientTls){context}, sizeof(ClnClientTls));
    SSL_CTX_free(context);
    return NULL;
}

void cln_client_tls_free(ClnClientTls *tls)
{
    SSL_CTX_free(tls->context);
    g_free(tls);
}

ClnTunnel *cln_tunnel_new(ClnClientTls *tls, const char *host)
{
    SSL *ssl = SSL_new(tls->context);
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(ssl);
    if (!SSL_set1_host(ssl, host))
        g_error("out of memory");
    if (!g_hostname_is_ip_address(host))
        SSL_set_tlsext_host_name(ssl, host);
    return g_memdup2(&(ClnTunnel){ssl}, sizeof(ClnTunnel));
}

void cln_tunnel_free(ClnTunnel *tunnel)
{
    SSL_free(tunnel->ssl);
    g_free(tunnel);
}

void cln_tunnel_feed(ClnTunnel *tunnel, const void *data, gsize len)
{
    BIO_write_ex(SSL_get_rbio(tunnel->ssl), data, len, &len);
}

gsize cln_tunnel_drain(ClnTunnel *tunnel, void *out, gsize room)
{
    gsize len = 0;
    return BIO_read_ex(SSL_get_wbio(tunnel->ssl), out, room, &len) ? len : 0;
}

/* For a call that did not succeed. */
static int explain(const ClnTunnel *tunnel, int status, GError **error)
{
    if (SSL_get_error(tunnel->ssl, status) == SSL_ERROR_WANT_READ)
        return 0;
    long verdict = SSL_get_verify_result(tunnel->ssl);
    gboolean is_not_tls = ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER;
    const char *reason = take_reason();
    if (verdict != X509_V_OK)
        g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_CONNECT,
                    "the server's certificate is not trusted: %s",
                    X509_verify_cert_error_string(verdict));
    else
        g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_RECEIVE, "TLS failed: %s",
                    is_not_tls ? "this port has no TLS" : reason);
    return -1;
}

int cln_tunnel_shake_hands(ClnTunnel *tunnel, GError **error)
{
    int status = SSL_do_handshake(tunnel->ssl);
    return status == 1 ? 1 : explain(tunnel, status, error);
}

gssize cln_tunnel_read(ClnTunnel *tunnel, void *out, gsize room, GError **error)
{
    gsize len = 0;
    return SSL_read_ex(tunnel->ssl, out, room, &len) ? (gssize)len : explain(tunnel, 0, error);
}

gboolean cln_tunnel_write(ClnTunnel *tunnel, const void *data, gsize len, GError **error)
{
    if (SSL_write_ex(tunnel->ssl, data, len, &len))
        return TRUE;
    g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_SEND, "TLS failed: %s",
                take_reason());
    return FALSE;
}
