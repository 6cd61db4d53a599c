/* limits.h: the limits that the connections of one or more ports share, and their current usage.
 * Small requests and replies never touch these counters.
 * Threads: any, once the settings are filled in. */
#pragma once

#include <stdatomic.h>

#include "base/budget.h"
#include "net/hosts.h"

typedef enum {
    CLN_LIMIT_MESSAGE,
    CLN_LIMIT_REPLY,
    CLN_LIMIT_BUFFERED,
    CLN_LIMIT_CONNECTIONS,
    CLN_LIMIT_IDLE,
    CLN_LIMIT_STALL,
    CLN_LIMITS,
} ClnLimit;

/* The name of each limit's setting, such as "MaxConnections". */
extern const char *const cln_limit_names[CLN_LIMITS];

typedef struct {
    guint max_connections;
    const char *connections_advice; /* ends the error for that limit: "raise MaxConnections" */
    guint spare_sockets;            /* for clients beyond that limit, so that they get the error */
    ClnBudget *budget;              /* borrowed; NULL for no limit on memory */
    guint budget_mb;
    gsize socket_size;                 /* the overhead in the budget of each open socket */
    guint idle_seconds, stall_seconds; /* 0 for no limit */

    atomic_size_t sockets;     /* all that are open */
    atomic_size_t connections; /* those of them that are admitted */
    ClnHosts *hosts;           /* borrowed; may be NULL */
    _Atomic guint64 accepted, tls_failures;
    _Atomic guint64 exceeded[CLN_LIMITS]; /* how often each limit was exceeded */
} ClnLimits;

/* Adds @amount to *@used, or returns FALSE if that would exceed @max. */
gboolean cln_limits_take(atomic_size_t *used, gsize amount, gsize max);

static inline gboolean cln_limits_out_of_sockets(const ClnLimits *limits)
{
    return limits->sockets >= (gsize)limits->max_connections + limits->spare_sockets;
}

/* Returns the error for a client that has exceeded @limit, which the caller frees. Not for
 * CLN_LIMIT_MESSAGE or CLN_LIMIT_REPLY, whose settings are not kept here. */
char *cln_limits_explain(const ClnLimits *limits, ClnLimit limit);
