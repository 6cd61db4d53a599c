/* io-thread.h: a thread that runs a dispatcher on an event loop, and takes request groups from
 * other threads. io-thread.c also has the calls that start a group. Threads: any. */
#pragma once

#include "client/cql/driver.h"
#include "client/cql/ring.h"

typedef struct ClnIoThread ClnIoThread;

ClnIoThread *cln_io_thread_start(ClnDriver *driver, guint index, GError **error);
/* Joins the thread and frees it. No request may be in flight. */
void cln_io_thread_stop(ClnIoThread *io);

/* Request groups that start after this call are routed by @ring. */
void cln_io_thread_set_ring(ClnIoThread *io, ClnRing *ring);

void cln_io_thread_add_stats(const ClnIoThread *io, ClnDriverStats *stats);
