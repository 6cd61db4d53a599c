/* commands.h: `colonnade status` and `colonnade undrop`, which run outside the server.
 * Ownership: the caller frees each answer. Threads: any; the calls block. */
#pragma once

#include "store/embedded/embedded.h"

/* Returns the status of the server that is running on @data_dir; see cln_embedded_serve_status. */
json_t *cln_status_of_directory(const char *data_dir, GError **error);

/* Asks the running server, or else opens the store itself, after calling @before_opening. The
 * request and the answer are as in schema/undrop.h, but only a server knows "keep_seconds". */
json_t *cln_undrop_in_directory(const ClnEmbeddedOptions *options, const json_t *request,
                                gboolean (*before_opening)(const char *data_dir, GError **error),
                                GError **error);
