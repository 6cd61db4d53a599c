/* v19-handlers.h: the describe and schema methods of the 19.x API, for the table in v19.c. All but
 * truncate are called by the generated processor. Threads: as for the call. */
#pragma once

#include <v19_cassandra.h>

#include "server/thrift/generated.h"

/* v19-describe.c and v19-schema.c each set their methods in the handler class. */
void cln_v19_describe_install(V19CassandraHandlerClass *class);
void cln_v19_schema_install(V19CassandraHandlerClass *class);

/* Answers with an InvalidRequestException for @cause; see cln_generated_refuse. */
static inline gboolean cln_v19_refuse(V19CassandraIf *handler, V19InvalidRequestException **ire,
                                      GError *cause, GError **error)
{
    return cln_generated_refuse(handler, V19_TYPE_INVALID_REQUEST_EXCEPTION, ire, cause, error);
}

/* A ClnHandler. */
gboolean cln_v19_truncate(ClnCall *call, GError **error);
