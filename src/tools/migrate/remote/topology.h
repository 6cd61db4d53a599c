/* topology.h: identifies a server and its nodes, and detects two servers that share one store.
 * Threads: only the main thread. */
#pragma once

#include "tools/migrate/core/schema.h"
#include "tools/migrate/remote/connection.h"

/* Finds the server's API and framing, whether it is Colonnade or Cassandra, its store and its
 * partitioner. Call it before any other call, and before @remote is shared. Refuses Colonnade's
 * classic port, which hides TTLs, counters and much of the schema. */
gboolean cln_identify(ClnRemote *remote, GError **error);

/* Sets *@count to the lowest number of replicas that any token range of @keyspace has, or to 0 if
 * the server lists no ranges. */
gboolean cln_topology_count_replicas(ClnRemoteConnection *connection, const char *keyspace,
                                     guint *count, GError **error);

/* Fails if both servers lead to the same store, through whichever addresses and ports. @source and
 * @target are their schemas. Writes nothing. */
gboolean cln_topology_check_distinct(ClnRemote *from, const ClnMoveSchema *source, ClnRemote *to,
                                     const ClnMoveSchema *target, GError **error);
