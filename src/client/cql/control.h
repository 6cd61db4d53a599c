/* control.h: the control thread, which keeps the ring up to date. It registers for events on one
 * connection (the control connection), reads that node's system tables, and moves to another node
 * if the connection is lost. Threads: any. */
#pragma once

#include "client/cql/driver-private.h"
#include "client/cql/ring.h"

typedef struct ClnControl ClnControl;

/* Blocking. Connects to a contact point, fills in the driver's cluster info, and waits until each
 * node is known to be up or down. The driver's I/O threads must be running. */
ClnControl *cln_control_start(ClnDriver *driver, GError **error);

/* Joins the thread and frees @control. The driver must have been interrupted. */
void cln_control_stop(ClnControl *control);

/* Returns a new reference to the latest ring. */
ClnRing *cln_control_ring(ClnControl *control);
