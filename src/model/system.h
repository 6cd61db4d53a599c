/* system.h: the keyspace "system". Clients of Thrift API 19.x connect to it before they create a
 * keyspace, so it always exists. It has no families. Threads: any. */
#pragma once

#include "model/schema.h"

const ClnKeyspace *cln_system_keyspace(void);

/* Whether @name is "system", or another keyspace in which CQL shows the server's own tables. FALSE
 * if @schema has a keyspace of that name, which storage-conf.xml may define. */
gboolean cln_is_system_keyspace(const ClnSchema *schema, ClnBytes name);

/* Like cln_schema_find, but also finds "system". */
const ClnKeyspace *cln_system_find(const ClnSchema *schema, ClnBytes name, GError **error);
