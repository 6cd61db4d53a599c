/* run.h: scrubs a store that is open. Clients may go on writing. README.md says how it works, and
 * lists the checks and the repairs.
 * Threads: any. */
#pragma once

#include <gio/gio.h>

#include "store/embedded/core/state.h"
#include "store/embedded/scrub/request.h"

/* Does what cln_scrub_directory says. @cancellable may be NULL. */
gboolean cln_embedded_scrub(ClnEmbedded *store, const ClnScrubRequest *request,
                            GCancellable *cancellable, GError **error);

/* Writes an event of a scrub to the server's log. */
void cln_scrub_log(ClnScrubEvent event, const char *line);
