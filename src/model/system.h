/* system.h: the keyspace "system". Clients of the 19.x API connect to it before they have one of
 * their own, so it is always there. It holds no family. Threads: any. */
#pragma once

#include "model/schema.h"

const ClnKeyspace *cln_system_keyspace(void);

/* As cln_schema_find, but knows this one too. */
const ClnKeyspace *cln_system_find(const ClnSchema *schema, ClnBytes name, GError **error);
