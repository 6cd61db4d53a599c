/* topology.h: the nodes behind a server, and whether two servers have the same ones. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/outline.h"

/* Sets is_embedded and host_ids in the remote, which speaks 19.x. */
gboolean cln_topology_read(ClnRemoteLink *link, GError **error);

/* The fewest nodes that hold any range of @keyspace, or 0 where the server lists no ranges. */
gboolean cln_topology_count_replicas(ClnRemoteLink *link, const char *keyspace, guint *count,
                                     GError **error);

/* Refuses two servers of one store, whichever addresses and ports lead to them. It writes nothing.
 * @source and @target are their schemas. */
gboolean cln_topology_check_distinct(ClnRemote *from, const ClnOutline *source, ClnRemote *to,
                                     const ClnOutline *target, GError **error);
