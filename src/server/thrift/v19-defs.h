/* v19-defs.h: CfDef and KsDef, to the model and back.
 * Each is stored whole, as the `options` of its family or keyspace, so that what means nothing here
 * comes back as it was set. What the model knows is then written over that. */
#pragma once

#include <v19_cassandra.h>

#include "model/change.h"

ClnFamily *cln_v19_read_family(const V19CfDef *def, const char *const *plugin_dirs, GError **error);

/* Leaves out the families. @keyspace borrows its name, and the caller frees its options. */
gboolean cln_v19_read_keyspace(const V19KsDef *def, ClnKeyspaceDef *keyspace, GError **error);

V19KsDef *cln_v19_describe_keyspace(const ClnKeyspace *keyspace);
