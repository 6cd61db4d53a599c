/* session.h: the native protocol: takes each frame of a connection to its response. Writes and slow
 * statements go on beside the others, so responses can come in any order. */
#pragma once

#include "query/prepared.h"

/* The data for a listener of cln_cql_protocol. */
typedef struct {
    ClnService *service;
    ClnCqlPrepared *prepared;
} ClnCqlPort;

extern const ClnProtocol cln_cql_protocol;
