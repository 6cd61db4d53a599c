/* backoff.h: how long to wait before trying again. Threads: any. */
#pragma once

#include <glib.h>

enum {
    CLN_FIRST_BACKOFF_MS = 100,
    CLN_LONGEST_BACKOFF_MS = 3200,
};

/* It doubles with each of the @failures in a row, from 1 on. Up to half is left out at random, so
 * that the servers which lost a node together do not come back together. */
static inline guint cln_backoff_ms(guint failures)
{
    gint32 whole = MIN(CLN_FIRST_BACKOFF_MS << MIN(failures - 1, 16), CLN_LONGEST_BACKOFF_MS);
    return (guint)g_random_int_range(whole / 2, whole + 1);
}
