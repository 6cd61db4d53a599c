/* request.h: what the caller of a scrub asks for, and the events that it gets back. */
#pragma once

#include <glib.h>

typedef enum {
    CLN_SCRUB_PROGRESS, /* every few seconds */
    CLN_SCRUB_FINDING,  /* something that is wrong, and what was done about it */
    CLN_SCRUB_WARNING,  /* something that may be wrong, and is left as it is */
    CLN_SCRUB_NOTE,     /* something that could not be checked; at the end, the totals */
    CLN_SCRUB_EVENTS,
} ClnScrubEvent;

typedef struct {
    gboolean repairs; /* FALSE for a dry run */
    /* Gets one line of text for each event. Returning FALSE stops the scrub. */
    gboolean (*report)(gpointer data, ClnScrubEvent event, const char *line);
    gpointer data;
    /* What had expired by this time, in Unix microseconds, counts as expired whatever the clock
     * says. It may be 0. */
    gint64 earliest_time;
} ClnScrubRequest;
