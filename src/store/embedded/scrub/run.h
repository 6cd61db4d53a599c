/* run.h: scrubs a store that is open. README.md lists the checks and the repairs.
 *
 * Each family is read from a snapshot, without locks. Whatever looks wrong there is checked again
 * under its row's lock, and only then reported and repaired. So clients may go on writing.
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
