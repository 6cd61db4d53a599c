#include "net/limits.h"

const char *const cln_limit_names[CLN_LIMITS] = {
    [CLN_LIMIT_MESSAGE] = "MaxMessageSizeInMB", [CLN_LIMIT_REPLY] = "MaxReplySizeInMB",
    [CLN_LIMIT_BUFFERED] = "MaxBufferedInMB",   [CLN_LIMIT_CONNECTIONS] = "MaxConnections",
    [CLN_LIMIT_IDLE] = "IdleTimeoutInSeconds",  [CLN_LIMIT_STALL] = "StallTimeoutInSeconds",
};

gboolean cln_limits_take(atomic_size_t *used, gsize amount, gsize max)
{
    gsize before = *used;
    while (before + amount <= max) {
        if (atomic_compare_exchange_weak(used, &before, before + amount))
            return TRUE;
    }
    return FALSE;
}

char *cln_limits_explain(const ClnLimits *limits, ClnLimit limit)
{
    const char *name = cln_limit_names[limit];
    switch (limit) {
    case CLN_LIMIT_BUFFERED:
        return g_strdup_printf(
            "there is no memory for this call among the %u MB for all requests: "
            "it needs too much, or stalled clients hold the rest; move less at a "
            "time, try again, or raise %s",
            limits->budget_mb, name);
    case CLN_LIMIT_CONNECTIONS:
        return g_strdup_printf("the server is at its limit of %u connections; close some, or %s",
                               limits->max_connections, limits->connections_advice);
    case CLN_LIMIT_IDLE:
        return g_strdup_printf("the connection was closed after %u s without a call; connect "
                               "again, or raise %s",
                               limits->idle_seconds, name);
    default:
        g_assert(limit == CLN_LIMIT_STALL);
        return g_strdup_printf("the connection was closed after %u s without progress in a request "
                               "or a reply; connect again, or raise %s",
                               limits->stall_seconds, name);
    }
}
