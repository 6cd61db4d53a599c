/* colonnade/client.h: connects a generated c_glib client, of either API, to a server.
 *
 *     g_autoptr(GObject) client =
 *         cln_client_connect(CLASSIC_TYPE_CASSANDRA_CLIENT, "127.0.0.1", 9160, 10000, &error);
 *     classic_cassandra_if_describe_version(CLASSIC_CASSANDRA_IF(client), &version, &error);
 *
 * Calls are framed, take time in proportion to their size, and never raise SIGPIPE. One that fails
 * in the domain THRIFT_TRANSPORT_ERROR closes the connection, so that a late reply is never taken
 * for the next call's; it may still have been applied. Nothing is retried.
 *
 * Threads: a client is used by one thread at a time. */
#ifndef COLONNADE_CLIENT_H
#define COLONNADE_CLIENT_H

#include <glib-object.h>
#include <thrift/c_glib/transport/thrift_transport.h>

G_BEGIN_DECLS

/* Returns a new client of the generated type @client_type, or NULL with @error set.
 * g_object_unref closes it. @host is a name or an address. @timeout_ms bounds each wait for the
 * server: to accept the connection, to take more of a call, to send more of a reply. 0 is none. */
gpointer cln_client_connect(GType client_type, const char *host, guint16 port, guint timeout_ms,
                            GError **error);

/* What a client trusts, and who it is. It may be shared among threads, and freed while its clients
 * live on. */
typedef struct ClnClientTls ClnClientTls;

/* The files are in PEM, and each may be NULL: without @ca_file the system's authorities are
 * trusted, without @certificate_file the client shows none, and without @key_file its key is in
 * that file. */
ClnClientTls *cln_client_tls_new(const char *ca_file, const char *certificate_file,
                                 const char *key_file, GError **error);
void cln_client_tls_free(ClnClientTls *tls);

/* As cln_client_connect, with TLS 1.2 or later unless @tls is NULL. The server's certificate has to
 * be for @host. */
gpointer cln_client_connect_tls(GType client_type, const char *host, guint16 port, guint timeout_ms,
                                ClnClientTls *tls, GError **error);

/* Calls login. Only the classic API uses @keyspace. A refusal is an error in the domain
 * THRIFT_APPLICATION_EXCEPTION_ERROR. */
gboolean cln_client_login(gpointer client, const char *keyspace, const char *user,
                          const char *password, GError **error);

/* FALSE once the connection has failed or the server has closed it. Does not wait, so a program
 * that keeps a client can ask before each use, and connect again. */
gboolean cln_client_is_open(gpointer client);

G_END_DECLS

#endif
