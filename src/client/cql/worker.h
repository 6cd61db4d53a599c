/* worker.h: a thread with an event loop, and its own connections to the nodes.
 * Threads: the functions are for any. The fields are the worker's, except where they say. */
#pragma once

#include <uv.h>

#include "client/cql/flight.h"

enum {
    /* It keeps a connection to every node, and so says which are up. The others connect when they
     * have something to send. */
    CLN_FIRST_WORKER = 0,
    CLN_TICK_MS = 100,
    CLN_READ_SIZE = 64 * 1024,
};

struct ClnWorker {
    ClnDriver *driver;
    guint number;
    GThread *thread;
    uv_loop_t uv;
    uv_timer_t tick;
    uv_prepare_t round_end;

    ClnRing *ring;
    guint32 turn;
    GQueue exchanges, links;
    GQueue due;               /* the links that have something to write */
    struct ClnLink *listener; /* the one that has registered for events */
    /* Each link has these in turn. */
    ClnBuffer output;
    guint8 input[CLN_READ_SIZE];

    /* Any thread reads these. */
    _Atomic guint64 requests, retries, unavailable, timed_out;

    /* What other threads leave for it. */
    GMutex mutex;
    uv_async_t doorbell;
    GQueue posted;
    ClnRing *posted_ring;
    gboolean is_stopping;
};

ClnWorker *cln_worker_start(ClnDriver *driver, guint number, GError **error);
/* Waits for its thread, and frees it. No exchange may be under way. */
void cln_worker_stop(ClnWorker *worker);

void cln_worker_post(ClnWorker *worker, ClnExchange *exchange);
/* Exchanges that are posted afterwards are routed by @ring. */
void cln_worker_set_ring(ClnWorker *worker, ClnRing *ring);
