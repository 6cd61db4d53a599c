/* cql-result.h: the result sink that encodes a Thrift CqlResult, and the decoding of bound values.
 *
 * Values are encoded as in the native protocol, with one exception: the count and the lengths in a
 * collection have 2 bytes and not 4, as in Cassandra 2.1. */
#pragma once

#include "query/exec/execution.h"
#include "server/thrift/call.h"

/* Converts the *@value that a client has bound to @marker to the native protocol's encoding. */
gboolean cln_rpc_read_cql_value(const ClnColumnSpec *marker, ClnArena *arena, ClnBytes *value,
                                GError **error);

typedef struct {
    ClnCqlResultSink sink;

    /* Private. */
    ClnCall *call;
    const ClnCqlExecution *exec;
    gsize start, count_at; /* offsets in the call's output */
    ClnColumnSpecs columns;
    guint n_rows;
} ClnCqlThriftSink;

/* The result is appended to the output of @call. The sink needs no clearing. */
void cln_cql_thrift_sink_init(ClnCqlThriftSink *thrift, ClnCall *call, const ClnCqlExecution *exec);

/* Writes a void result if nothing else has been written. */
void cln_cql_thrift_sink_finish(ClnCqlThriftSink *thrift);
