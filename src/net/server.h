/* server.h: listeners, and an event loop for each core to serve what they accept.
 * Threads: one, which accepts and takes the process's signals. */
#pragma once

#include "net/address.h"
#include "net/connection.h"

typedef struct ClnServer ClnServer;

/* From here on, SIGTERM, SIGINT and SIGHUP wait for cln_server_run. */
ClnServer *cln_server_new(GError **error);

/* Stops accepting, answers what has been received, and closes every connection. */
void cln_server_free(ClnServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnServer, cln_server_free)

/* Lowers the connections that @limits allows to what the process has descriptors for, leaving some
 * for the store, and gives it spare sockets. Returns whether it had to lower them. */
gboolean cln_server_fit_limits(const ClnServer *server, ClnLimits *limits);

/* Fails where cln_server_listen would, but lets no client connect. Where @may_be_taken, it is no
 * failure that something listens there already. */
gboolean cln_server_probe(const char *host, int number, gboolean may_be_taken, GError **error);

/* For a server that has no listener yet. Whether SIGTERM or SIGINT has come. */
gboolean cln_server_is_stopping(ClnServer *server);

/* For the same. Waits, but returns FALSE as soon as one of those comes. */
gboolean cln_server_wait(ClnServer *server, guint milliseconds);

/* The number 0 takes a free port. Borrows @port. Returns the address as bound, which lasts as long
 * as the server. No session is opened before cln_server_run. */
const ClnAddress *cln_server_listen(ClnServer *server, const char *host, int number,
                                    const ClnPort *port, GError **error);

/* Serves until SIGTERM or SIGINT. Calls @reload for each SIGHUP. */
void cln_server_run(ClnServer *server, void (*reload)(gpointer data), gpointer data);
