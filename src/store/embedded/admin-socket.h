/* admin-socket.h: the Unix socket through which the commands `snapshot`, `scrub` and `compact` ask
 * a running store for their work. The socket is in the store's folder, so a client needs access to
 * that folder. The store never takes a path from a client.
 * Threads: the server runs on its own thread, and serves one client at a time. A client is used by
 * one thread. */
#pragma once

#include "store/embedded/scrub/run.h"

typedef struct ClnAdminServer ClnAdminServer;

/* Borrows @store. Stopping the server cancels the request that it is serving. */
ClnAdminServer *cln_admin_start(ClnEmbedded *store, GError **error);
void cln_admin_stop(ClnAdminServer *server);

/* Connects to the store in @folder, for one request. If no store is running there, it succeeds and
 * sets *@out to NULL. */
gboolean cln_admin_connect(const char *folder, GSocket **out, GError **error);

/* Has the store hard-link its files, as of one moment, into its subfolder CLN_CHECKPOINT_FOLDER.
 * The store removes the links when the client is done or disconnects. */
#define CLN_CHECKPOINT_FOLDER "snapshot-files"
gboolean cln_admin_begin_checkpoint(GSocket *server, GError **error);

/* Fails unless the store has kept the checkpoint's files in place until now. */
gboolean cln_admin_end_checkpoint(GSocket *server, GError **error);

/* The store stops either of these if the client disconnects. */
gboolean cln_admin_scrub(GSocket *server, const ClnScrubRequest *request, GError **error);
gboolean cln_admin_compact(GSocket *server, GError **error);
