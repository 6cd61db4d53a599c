/* defs.h: the 19.x API's KsDef and CfDef as JSON objects, with the names that the IDL gives their
 * fields. That is how a schema is held here, whichever API or file it came from.
 *
 * Members that begin with "cql_" hold what Thrift cannot say, and never reach the wire. */
#pragma once

#include "protocol/thrift/wire.h"
#include "tools/migrate/json.h"

/* Reads the KsDef at *@value, and moves that past it. The caller frees the result. */
JsonObject *cln_defs_read_keyspace(ClnValue *value);

/* Each appends the struct's fields and its end, or refuses a member that it cannot have. */
gboolean cln_defs_write_keyspace(JsonObject *def, ClnBuffer *out, GError **error);
gboolean cln_defs_write_family(JsonObject *def, ClnBuffer *out, GError **error);
