/* v19-defs.h: converts Thrift's CfDef and KsDef to the schema model, and back. In between, each is
 * a JSON object; see client/thrift/definitions.h.
 *
 * A CfDef has many settings that only tune Cassandra's own storage. So that clients get those back,
 * the whole CfDef is stored as the `options` of its family. Describing the family loads it again,
 * and overwrites the fields that the model has.
 * Threads: any. Ownership: the caller frees each result. */
#pragma once

#include "client/thrift/definitions.h"
#include "model/change.h"

/* Fails unless @text is UTF-8 without a NUL. The schema holds C strings, and a name
 * that was cut at a NUL could name something else. */
gboolean cln_v19_check_text(ClnBytes text, GError **error);

/* Like cln_def_read, but fails at bad text, items of the wrong type, or a missing required field.
 */
json_t *cln_v19_read_def(ClnValue value, const ClnDefField *fields, GError **error);

/* The two below take what cln_v19_read_def has returned. */
ClnFamily *cln_v19_read_family(json_t *def, const char *const *plugin_dirs, GError **error);

/* Reads all but the families. @keyspace borrows its name from @def, and the caller frees its
 * replication map. */
gboolean cln_v19_read_keyspace(json_t *def, ClnKeyspaceDef *keyspace, GError **error);

/* Appends a KsDef. */
void cln_v19_write_keyspace(const ClnKeyspace *keyspace, ClnBuffer *out);
