/* scrub.h: reads a whole embedded store, checks its records against one another, and repairs
 * inconsistencies. This is for a process other than the server, which may be running.
 * Threads: any. */
#pragma once

#include "store/embedded/embedded.h"
#include "store/embedded/scrub/request.h"

/* Blocking. Scrubs the store in the directories of @options, or has the server that runs there do
 * so. Fails, and says why, if something is still wrong at the end or if columns were lost. */
gboolean cln_scrub_directory(const ClnEmbeddedOptions *options, const ClnScrubRequest *request,
                             GError **error);
