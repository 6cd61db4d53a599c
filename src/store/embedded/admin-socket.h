/* admin-socket.h: the Unix socket through which `colonnade snapshot` and `colonnade scrub` ask a
 * running store for a checkpoint or a scrub. The socket is in the store's folder, so a client needs
 * access to that folder. The store never takes a path from a client.
 * Threads: the server has its own, and serves one client at a time. A client is for one thread. */
#pragma once

#include "store/embedded/scrub/run.h"

typedef struct ClnAdminServer ClnAdminServer;

/* Borrows @store. Stopping the server cancels the request that it is serving. */
ClnAdminServer *cln_admin_start(ClnEmbedded *store, GError **error);
void cln_admin_stop(ClnAdminServer *server);

/* A connection, for one request. */
typedef struct ClnAdminClient ClnAdminClient;

/* Connects to the store in @folder. If no store is running there, succeeds without setting
 * *@out. */
gboolean cln_admin_connect(const char *folder, ClnAdminClient **out, GError **error);
void cln_admin_disconnect(ClnAdminClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnAdminClient, cln_admin_disconnect)

/* Has the store hard-link its files, as of one moment, into a folder. Returns the folder's path,
 * which @client owns. The store removes the links when the client is done or disconnects. */
const char *cln_admin_begin_checkpoint(ClnAdminClient *client, GError **error);

/* Fails unless the store has kept the checkpoint's files in place until now. */
gboolean cln_admin_end_checkpoint(ClnAdminClient *client, GError **error);

gboolean cln_admin_scrub(ClnAdminClient *client, const ClnScrubRequest *request, GError **error);
