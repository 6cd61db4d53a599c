/* event.h: what a node's events mean to the driver. Threads: any. */
#pragma once

#include "net/address.h"
#include "protocol/native/wire.h"

typedef struct {
    gboolean changes_schema;
    gboolean changes_ring; /* its nodes, or where a keyspace has its copies */
    gboolean is_up, is_down;
    ClnAddress address; /* with either of those */
} ClnEvent;

/* Writes the body of the REGISTER that asks for them all. */
void cln_event_write_kinds(ClnBuffer *out);

/* One that is not understood means nothing. */
ClnEvent cln_event_take(ClnUnpacker *in);
