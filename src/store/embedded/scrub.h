/* scrub.h: reads all of an embedded store, checks its records against one another, and repairs
 * what contradicts. It is for a process other than the server's, which may be running. */
#pragma once

#include "store/embedded/embedded.h"
#include "store/embedded/scrub/request.h"

/* Scrubs the store in the directories of @options, or has the server that runs there do it.
 * Fails, and says why, where something is still wrong at the end or where columns were lost. */
gboolean cln_scrub_directory(const ClnEmbeddedOptions *options, const ClnScrubRequest *request,
                             GError **error);
