/* routing.h: the load-balancing policy, which is token-aware and prefers the local data center.
 * Threads: each I/O thread has its own router. */
#pragma once

#include "client/cql/connection.h"
#include "client/cql/ring.h"

typedef struct {
    const ClnConnectionSet *connections;
    ClnRing *ring; /* NULL until the topology has been read */
    guint32 random;
} ClnRouter;

/* Returns the node to send @request to, or NULL if there is none. An unresponsive node, or the one
 * that the request tried last, is a last resort, which @needs_other rules out. */
ClnClusterNode *cln_route(ClnRouter *router, const ClnInFlight *request, gboolean needs_other);
