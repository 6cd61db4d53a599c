/* server.h: the store's end of the admin socket; see channel.h.
 * Threads: it serves each client on a thread of its own. Snapshots, scrubs and compactions take
 * turns, and other requests do not wait for them. */
#pragma once

#include <jansson.h>

#include "store/embedded/core/state.h"

typedef struct ClnAdminServer ClnAdminServer;

/* Borrows @store. Stopping the server cancels the requests that it is serving. */
ClnAdminServer *cln_admin_start(ClnEmbedded *store, GError **error);
void cln_admin_stop(ClnAdminServer *server);

/* As cln_embedded_serve_status. */
void cln_admin_set_status_source(ClnAdminServer *server, json_t *(*report)(gpointer data),
                                 gpointer data);
