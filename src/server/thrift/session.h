/* session.h: a Thrift API as a protocol: takes each message of a connection to its reply. */
#pragma once

#include "server/thrift/call.h"

/* The data for a listener of cln_thrift_protocol. */
typedef struct {
    const ClnApi *api;
    ClnService *service;
    ClnCqlPrepared *prepared;
} ClnThriftPort;

extern const ClnProtocol cln_thrift_protocol;

extern const ClnApi cln_classic_api;
extern const ClnApi cln_v19_api;
