/* topology.h: the node and the ring that clients are told about, as by describe_ring.
 * The ring is made up of Colonnade servers, and is never that of the Cassandra cluster behind them.
 * Every server can serve every row, so its token ranges only spread the clients out.
 * Threads: any. */
#pragma once

#include "service/service.h"

#define CLN_DATA_CENTER "datacenter1"
#define CLN_RACK "rack1"
#define CLN_THRIFT19_VERSION "19.39.0"

/* The IP address at which the client of @connection can reach this server. */
static inline const char *cln_node_address(const ClnService *service,
                                           const ClnConnection *connection)
{
    const char *address = service->config->advertised_address;
    return address ? address : cln_connection_local_address(connection);
}

/* Returns this node's token as text, which the caller frees. The range from that token to itself is
 * the whole ring. */
char *cln_node_token(const ClnSchema *schema);

/* Returns the cluster's local data center, or CLN_DATA_CENTER if there is no cluster. */
const char *cln_node_data_center(const ClnService *service);

/* A ring of @count servers, in which server i owns the range that ends at token i. It is immutable
 * and reference-counted. */
struct ClnTopology {
    GStrv addresses, tokens;
    guint count;
    guint n_endpoints; /* how many servers are listed for each range */
};

/* Splits the ring about evenly among @addresses, of which there is at least one. */
ClnTopology *cln_topology_new(GStrv addresses, const ClnPartitioner *partitioner);
void cln_topology_unref(ClnTopology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTopology, cln_topology_unref)

/* Returns a reference to the ring of the servers that <Cluster> lists. If it lists none, the ring
 * has only this server, at cln_node_address. */
ClnTopology *cln_node_topology(const ClnService *service, const ClnConnection *connection,
                               const ClnSchema *schema);

/* The token at which the range with the index @range starts. */
static inline const char *cln_topology_start(const ClnTopology *topology, guint range)
{
    return topology->tokens[(range + topology->count - 1) % topology->count];
}

/* The address of one of the servers for a range. The owner is at @position 0, and clients can fail
 * over to the others. */
static inline const char *cln_topology_endpoint(const ClnTopology *topology, guint range,
                                                guint position)
{
    return topology->addresses[(range + position) % topology->count];
}
