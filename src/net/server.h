/* server.h: the listening sockets, and the event loops that serve their connections.
 * Threads: one, which accepts connections and handles the process's signals. */
#pragma once

#include "net/address.h"
#include "net/connection.h"

typedef struct ClnServer ClnServer;

/* Starts the event loops, and takes over SIGTERM, SIGINT and SIGHUP. A signal is acted on only
 * inside cln_server_run, cln_server_wait or cln_server_is_stopping. */
ClnServer *cln_server_new(guint n_loops, GError **error);

/* Stops accepting, answers the requests already received, and closes every connection. */
void cln_server_free(ClnServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnServer, cln_server_free)

/* Sets the spare sockets and the size of a socket in @limits. It lowers the connection limit to fit
 * the process's file descriptors, with some left for the store, and to fit the budget. If it has
 * had to, it returns what is in the way, and otherwise NULL. */
const char *cln_server_fit_limits(const ClnServer *server, ClnLimits *limits, gboolean has_tls);

/* Checks that cln_server_listen would succeed, without letting a client connect. If @may_be_taken,
 * an address that is already in use is not an error. */
gboolean cln_server_probe(const char *host, int number, gboolean may_be_taken, GError **error);

/* These two are for startup, before there is a listener. The first returns whether SIGTERM or
 * SIGINT has arrived. The second sleeps, but returns FALSE as soon as one of them does. */
gboolean cln_server_is_stopping(ClnServer *server);
gboolean cln_server_wait(ClnServer *server, guint milliseconds);

/* Listens on port @number, or on a free port for 0. Borrows @port. Returns the bound address, which
 * lasts as long as the server. No connection is accepted before cln_server_run. */
const ClnAddress *cln_server_listen(ClnServer *server, const char *host, int number,
                                    const ClnPort *port, GError **error);

/* Serves until SIGTERM or SIGINT. Calls @reload for each SIGHUP. */
void cln_server_run(ClnServer *server, void (*reload)(gpointer data), gpointer data);
