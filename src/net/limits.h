/* limits.h: what the connections of some ports may take together, and what they have taken.
 * Threads: any, once the settings are filled in. Small requests and replies touch nothing here. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

typedef enum {
    CLN_LIMIT_MESSAGE,
    CLN_LIMIT_REPLY,
    CLN_LIMIT_BUFFERED,
    CLN_LIMIT_CONNECTIONS,
    CLN_LIMIT_IDLE,
    CLN_LIMIT_STALL,
    CLN_LIMITS,
} ClnLimit;

/* The names of their settings. */
extern const char *const cln_limit_names[CLN_LIMITS];

typedef struct {
    guint most_connections;
    const char *connections_remedy;
    guint spare_sockets; /* for clients past that limit, which wait to be told so */
    gsize most_buffered;
    guint idle_seconds, stall_seconds; /* 0 for no limit */

    atomic_size_t sockets, connections, buffered;
    _Atomic guint64 accepted, tls_failures, passed[CLN_LIMITS];
} ClnLimits;

/* Adds @amount to *@used, unless that would pass @most. */
gboolean cln_limits_take(atomic_size_t *used, gsize amount, gsize most);

static inline gboolean cln_limits_are_crowded(const ClnLimits *limits)
{
    return limits->sockets >= (gsize)limits->most_connections + limits->spare_sockets;
}

/* Counts and logs that the client at @peer has passed a limit. */
void cln_limits_note(ClnLimits *limits, ClnLimit limit, const char *peer, const char *why);

/* Returns what to tell a client that has passed one of the limits above. The caller frees it. */
char *cln_limits_explain(const ClnLimits *limits, ClnLimit limit);
