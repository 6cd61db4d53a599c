/* v19-call.h: what the two halves of the 19.x backend, data and schema, share.
 *
 *     ClnCall19 call = cln_call19_begin(backend, keyspace);
 *     if (call.client)
 *         v19_cassandra_if_...(call.client, ..., &call.invalid, &call.error);
 *     return cln_call19_finish(&call, error); */
#pragma once

#include <v19_cassandra.h>

#include "tools/shell/link.h"

typedef struct {
    ClnShellBackend backend;
    ClnShellConnection link;
    char *keyspace; /* the one that the connection has chosen, or NULL */
} ClnBackend19;

typedef struct {
    V19CassandraIf *client; /* NULL where connecting, or choosing the keyspace, failed */
    V19ConsistencyLevel level;
    V19InvalidRequestException *invalid;
    V19NotFoundException *not_found;
    V19UnavailableException *unavailable;
    V19TimedOutException *timed_out;
    V19SchemaDisagreementException *disagreement;
    GError *error;
} ClnCall19;

/* @keyspace is NULL for a call that needs none. */
ClnCall19 cln_call19_begin(ClnShellBackend *backend, const char *keyspace);
gboolean cln_call19_finish(ClnCall19 *call, GError **error);
