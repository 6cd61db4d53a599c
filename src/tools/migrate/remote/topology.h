/* topology.h: the nodes behind a server, and whether two servers lead to the same store.
 * Threads: only the main thread. */
#pragma once

#include "tools/migrate/core/schema.h"
#include "tools/migrate/remote/connection.h"

/* Sets is_embedded and host_ids in the connection's remote, which must speak the 19.x API. */
gboolean cln_topology_read(ClnRemoteConnection *connection, GError **error);

/* Sets *@count to the lowest number of replicas that any token range of @keyspace has, or to 0 if
 * the server lists no ranges. */
gboolean cln_topology_count_replicas(ClnRemoteConnection *connection, const char *keyspace,
                                     guint *count, GError **error);

/* Fails if both servers lead to the same store, through whichever addresses and ports. @source and
 * @target are their schemas. Writes nothing. */
gboolean cln_topology_check_distinct(ClnRemote *from, const ClnMoveSchema *source, ClnRemote *to,
                                     const ClnMoveSchema *target, GError **error);
