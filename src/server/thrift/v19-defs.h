/* v19-defs.h: converts Thrift's CfDef and KsDef to the schema model, and back.
 *
 * A CfDef has many settings that only tune Cassandra's own storage. So that clients get those back,
 * the whole CfDef is stored as the `options` of its family. Describing the family loads it again,
 * and overwrites the fields that the model has.
 * Threads: any. Ownership: the caller frees each result. */
#pragma once

#include <v19_cassandra.h>

#include "model/change.h"

ClnFamily *cln_v19_read_family(const V19CfDef *def, const char *const *plugin_dirs, GError **error);

/* Reads all but the families. @keyspace borrows its name from @def, and the caller frees its
 * replication map. */
gboolean cln_v19_read_keyspace(const V19KsDef *def, ClnKeyspaceDef *keyspace, GError **error);

V19KsDef *cln_v19_describe_keyspace(const ClnKeyspace *keyspace);
