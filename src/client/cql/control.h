/* control.h: the thread that keeps the ring current. It has one node's connection register for
 * events, reads that node's system tables, and moves on when the node is lost. Threads: any. */
#pragma once

#include "client/cql/driver-private.h"

typedef enum {
    CLN_NEWS_RING = 1 << 0,  /* it may have changed */
    CLN_NEWS_DEAF = 1 << 1,  /* the connection that had the events is closed */
    CLN_NEWS_STATE = 1 << 2, /* a member is up or down */
} ClnNews;

ClnControl *cln_control_new(ClnDriver *driver);

/* Blocking. Fills in the driver's facts, and returns once every node has been tried. */
gboolean cln_control_start(ClnControl *control, GError **error);

/* Waits for its thread, once the driver is closing. The workers may tell it news until they stop.
 */
void cln_control_stop(ClnControl *control);
void cln_control_free(ClnControl *control);

void cln_control_tell(ClnControl *control, ClnNews news);

/* Returns a reference to the latest. */
ClnRing *cln_control_ring(ClnControl *control);
