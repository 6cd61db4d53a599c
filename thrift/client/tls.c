#include "tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

struct ClnClientTls {
    SSL_CTX *context;
};

struct ClnTlsStream {
    SSL *ssl;
};

/* Returns the first error in OpenSSL's queue, which is nearest to the cause, and clears the queue.
 */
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

ClnTlsStream *cln_tls_stream_new(ClnClientTls *tls, const char *host)
{
    SSL *ssl = SSL_new(tls->context);
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(ssl);
    if (!SSL_set1_host(ssl, host))
        g_error("out of memory");
    if (!g_hostname_is_ip_address(host))
        SSL_set_tlsext_host_name(ssl, host);
    return g_memdup2(&(ClnTlsStream){ssl}, sizeof(ClnTlsStream));
}

void cln_tls_stream_free(ClnTlsStream *stream)
{
    SSL_free(stream->ssl);
    g_free(stream);
}

void cln_tls_stream_feed(ClnTlsStream *stream, const void *data, gsize len)
{
    BIO_write_ex(SSL_get_rbio(stream->ssl), data, len, &len);
}

gsize cln_tls_stream_drain(ClnTlsStream *stream, void *out, gsize room)
{
    gsize len = 0;
    return BIO_read_ex(SSL_get_wbio(stream->ssl), out, room, &len) ? len : 0;
}

/* For an OpenSSL call that did not succeed: returns 0 if it only needs more input, or else -1. */
static int explain(const ClnTlsStream *stream, int status, GError **error)
{
    if (SSL_get_error(stream->ssl, status) == SSL_ERROR_WANT_READ)
        return 0;
    long verify_result = SSL_get_verify_result(stream->ssl);
    gboolean is_not_tls = ERR_GET_REASON(ERR_peek_error()) == SSL_R_WRONG_VERSION_NUMBER;
    const char *reason = take_reason();
    if (verify_result != X509_V_OK)
        g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_CONNECT,
                    "the server's certificate is not trusted: %s",
                    X509_verify_cert_error_string(verify_result));
    else
        g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_RECEIVE, "TLS failed: %s",
                    is_not_tls ? "this port has no TLS" : reason);
    return -1;
}

int cln_tls_stream_handshake(ClnTlsStream *stream, GError **error)
{
    int status = SSL_do_handshake(stream->ssl);
    return status == 1 ? 1 : explain(stream, status, error);
}

gssize cln_tls_stream_read(ClnTlsStream *stream, void *out, gsize room, GError **error)
{
    gsize len = 0;
    return SSL_read_ex(stream->ssl, out, room, &len) ? (gssize)len : explain(stream, 0, error);
}

gboolean cln_tls_stream_write(ClnTlsStream *stream, const void *data, gsize len, GError **error)
{
    if (SSL_write_ex(stream->ssl, data, len, &len))
        return TRUE;
    g_set_error(error, THRIFT_TRANSPORT_ERROR, THRIFT_TRANSPORT_ERROR_SEND, "TLS failed: %s",
                take_reason());
    return FALSE;
}
