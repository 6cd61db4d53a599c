/* defs.h: converts the 19.x API's KsDef and CfDef to and from JSON objects, whose members have the
 * field names of the IDL. A schema is always held in that form, whichever API or file it came from.
 *
 * Members that begin with "cql_" hold what Thrift cannot express, and are never sent.
 * Threads: any. */
#pragma once

#include "protocol/thrift/wire.h"
#include "tools/migrate/core/json.h"

/* Decodes the KsDef at *@value, and advances *@value past it. Returns a new reference. */
json_t *cln_defs_read_keyspace(ClnValue *value);

/* Each appends the fields of the struct and its stop byte. Fails if a member is unknown, has the
 * wrong type, or is required and missing. */
gboolean cln_defs_write_keyspace(json_t *def, ClnBuffer *out, GError **error);
gboolean cln_defs_write_family(json_t *def, ClnBuffer *out, GError **error);
