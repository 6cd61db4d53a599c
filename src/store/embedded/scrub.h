/* scrub.h: reads all of an embedded store, checks its records against one another, and repairs
 * what contradicts. It is for a process other than the server's, which may be running. */
#pragma once

#include "store/embedded/embedded.h"

typedef enum {
    CLN_SCRUB_PROGRESS, /* every few seconds */
    CLN_SCRUB_FINDING,  /* something that is wrong, and what was done about it */
    CLN_SCRUB_DOUBT,    /* something that may be wrong, and is left as it is */
    CLN_SCRUB_NOTE,     /* something that could not be checked; at the end, the totals */
} ClnScrubEvent;

typedef struct {
    gboolean repairs; /* otherwise nothing is changed */
    /* Gets one line of text for each event. Returning FALSE stops the scrub. */
    gboolean (*report)(gpointer data, ClnScrubEvent event, const char *line);
    gpointer data;
} ClnScrubRequest;

/* Scrubs the store in the directories of @options, or has the server that runs there do it.
 * Fails, and says why, where something is still wrong at the end or where columns were lost. */
gboolean cln_scrub_directory(const ClnEmbeddedOptions *options, const ClnScrubRequest *request,
                             GError **error);
