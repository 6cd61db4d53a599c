/* event.h: decodes the events that a node pushes to the control connection. Threads: any. */
#pragma once

#include "net/address.h"
#include "protocol/native/wire.h"

typedef struct {
    gboolean changes_schema;
    gboolean changes_topology; /* the set of nodes, or a keyspace's replication */
    gboolean is_up, is_down;
    ClnAddress address; /* of the node that is up or down */
} ClnEvent;

/* Writes the body of a REGISTER request for all kinds of event. */
void cln_event_write_kinds(ClnBuffer *out);

/* An unknown event decodes as one that changes nothing. */
ClnEvent cln_event_decode(ClnUnpacker *in);
