/* v19.h: the parts of the 19.x API that go through generated code. */
#pragma once

#include <v19_cassandra.h>

#include "server/thrift/generated.h"

/* Each fills in its methods. */
void cln_v19_describe_install(V19CassandraHandlerClass *class);
void cln_v19_schema_install(V19CassandraHandlerClass *class);

/* Answers with @cause, which it frees. */
static inline gboolean cln_v19_refuse(V19CassandraIf *handler, V19InvalidRequestException **ire,
                                      GError *cause, GError **error)
{
    return cln_generated_refuse(handler, V19_TYPE_INVALID_REQUEST_EXCEPTION, ire, cause, error);
}

/* A ClnHandler. */
gboolean cln_v19_truncate(ClnCall *call, GError **error);
