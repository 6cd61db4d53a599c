#include "client/cql/clock.h"

#include "base/error.h"

enum {
    /* A node's clock counts milliseconds, and synchronized clocks differ by a few of them. */
    MAX_WAIT_MS = 100,
};

gboolean cln_clock_await(ClnBytes time, ClnBytes name, gint64 timestamp, GError **error)
{
    if (time.len != sizeof(gint64))
        return cln_fail(error, CLN_ERROR_SYSTEM, "a node does not say what time it is");
    gint64 now = (gint64)(cln_load_be(time.data, time.len) * G_TIME_SPAN_MILLISECOND);
    if (timestamp < now)
        return TRUE;
    guint64 lead = (guint64)timestamp - (guint64)now;
    if (lead > MAX_WAIT_MS * G_TIME_SPAN_MILLISECOND)
        return cln_invalid(error,
                           "column %s has the timestamp %" G_GINT64_FORMAT
                           ", which is ahead of the cluster's clock (%" G_GINT64_FORMAT
                           "), so a conditional write cannot replace it; try again after that "
                           "time, and check the clock of the client that wrote it",
                           CLN_QUOTE(name), timestamp, now);
    g_usleep(lead + G_TIME_SPAN_MILLISECOND);
    return TRUE;
}
