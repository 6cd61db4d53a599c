/* session.h: serves the native protocol on one connection. It reads frames, and passes each to the
 * handshake or to a request. Writes and slow statements run concurrently with later requests, so
 * responses can come in any order.
 * Threads: a session runs on its connection's event loop. */
#pragma once

#include "query/prepared.h"

/* The data for a listener of cln_cql_protocol. */
typedef struct {
    ClnService *service;
    ClnCqlPrepared *prepared;
} ClnCqlPort;

extern const ClnProtocol cln_cql_protocol;
