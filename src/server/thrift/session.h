/* session.h: serves a Thrift API on a connection, one call at a time: scans each message, runs its
 * handler on the event loop or on a worker thread, and writes the reply.
 * Ownership: the listener's ClnThriftPort must outlive its connections. */
#pragma once

#include "server/thrift/bindings.h"

/* The data for a listener of cln_thrift_protocol. */
typedef struct {
    const ClnApiBinding *binding;
    ClnService *service;
    ClnCqlPrepared *prepared;
} ClnThriftPort;

extern const ClnProtocol cln_thrift_protocol;
