/* backoff.h: exponential backoff with jitter, for reconnecting. Threads: any. */
#pragma once

#include <glib.h>

enum {
    CLN_MIN_BACKOFF_MS = 100,
    CLN_MAX_BACKOFF_MS = 3200,
};

/* Returns the delay after @failures consecutive failures, counted from 1. It doubles each time, and
 * a random part of up to half is subtracted, so that servers which lost a node at the same moment
 * do not all reconnect at the same moment. */
static inline guint cln_backoff_ms(guint failures)
{
    gint32 delay = MIN(CLN_MIN_BACKOFF_MS << MIN(failures - 1, 16), CLN_MAX_BACKOFF_MS);
    return (guint)g_random_int_range(delay / 2, delay + 1);
}
