/* dispatcher.h: routes each request to a connection, retries it where that is safe, and times it
 * out. Threads: only its I/O thread, except for the counters. */
#pragma once

#include "client/cql/connection.h"
#include "client/cql/ring.h"

typedef struct ClnDispatcher {
    ClnConnectionSet connections;
    ClnRing *ring; /* NULL until the topology has been read */
    guint32 random;
    GQueue groups; /* those in flight */
    _Atomic guint64 requests, retries, unavailable, timed_out;
} ClnDispatcher;

/* @dispatcher must be all zeros. */
void cln_dispatcher_init(ClnDispatcher *dispatcher, ClnDriver *driver, uv_loop_t *uv,
                         guint thread_index);
/* No group may be in flight. The loop must run once more, to free the connections. */
void cln_dispatcher_clear(ClnDispatcher *dispatcher);

/* Takes over the caller's reference to @ring. */
void cln_dispatcher_set_ring(ClnDispatcher *dispatcher, ClnRing *ring);

/* Call every CLN_TICK_MS. Handles timeouts, heartbeats and reconnection. */
void cln_dispatcher_tick(ClnDispatcher *dispatcher);

/* Returns the node to send @request to, or NULL if there is none. An unresponsive node, or the one
 * that the request tried last, is a last resort, which @needs_other rules out. */
ClnClusterNode *cln_route(const ClnInFlight *request, gboolean needs_other);

/* Each of these may complete @group, whose callback may then free it. */
void cln_dispatcher_start(ClnDispatcher *dispatcher, ClnRequestGroup *group);
/* Fails the requests whose timeout is at most @elapsed_ms. */
void cln_dispatcher_expire(ClnRequestGroup *group, guint64 elapsed_ms);
