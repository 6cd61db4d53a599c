/* client.h: the commands' end of the admin socket; see channel.h.
 * Threads: one. Every call blocks. */
#pragma once

#include <jansson.h>

#include "store/embedded/admin/channel.h"

/* Connects to the store in @folder, for one request. If no store is running there, it succeeds and
 * sets *@out to NULL. */
gboolean cln_admin_connect(const char *folder, ClnAdminChannel **out, GError **error);

/* Has the store hard-link its files, as of one moment, into its subfolder CLN_CHECKPOINT_FOLDER.
 * The store removes the links when the client is done or disconnects. */
gboolean cln_admin_begin_checkpoint(const ClnAdminChannel *server, GError **error);

/* Fails unless the store has kept the checkpoint's files in place until now. */
gboolean cln_admin_end_checkpoint(const ClnAdminChannel *server, GError **error);

/* The store stops either of these if the client disconnects. */
gboolean cln_admin_scrub(const ClnAdminChannel *server, const ClnScrubRequest *request,
                         GError **error);
gboolean cln_admin_compact(const ClnAdminChannel *server, GError **error);

/* Each returns an answer that the caller frees: that of cln_embedded_undrop, or of the function
 * that was given to cln_embedded_serve_status. */
json_t *cln_admin_undrop(const ClnAdminChannel *server, const json_t *request, GError **error);
json_t *cln_admin_status(const ClnAdminChannel *server, GError **error);
