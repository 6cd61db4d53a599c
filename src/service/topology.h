/* topology.h: what every front end says of this server as a node, and of the ring that it is in.
 * That is a ring of Colonnade's servers, each of which serves every row, and never a cluster's own.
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

/* Returns its token as text, which the caller frees. The range from it to itself is the ring. */
char *cln_node_token(const ClnSchema *schema);

/* A cluster's local one, or else CLN_DATA_CENTER. */
const char *cln_node_data_center(const ClnService *service);

/* The servers of a ring. Server i has the range that ends at token i. It is reference-counted, and
 * never changes. */
struct ClnTopology {
    GStrv addresses, tokens;
    guint count;
    guint holders; /* how many servers are named for each range */
};

/* Splits the ring about evenly among @addresses, of which there is at least one. */
ClnTopology *cln_topology_new(GStrv addresses, const ClnPartitioner *partitioner);
void cln_topology_unref(ClnTopology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTopology, cln_topology_unref)

/* Returns a reference to the topology of the servers that the file lists, or else to one of only
 * the address that @connection reached. */
ClnTopology *cln_node_topology(const ClnService *service, const ClnConnection *connection,
                               const ClnSchema *schema);

static inline const char *cln_topology_start(const ClnTopology *topology, guint range)
{
    return topology->tokens[(range + topology->count - 1) % topology->count];
}

/* The range's own server is the first, and those that follow it are to fail over to. */
static inline const char *cln_topology_endpoint(const ClnTopology *topology, guint range,
                                                guint place)
{
    return topology->addresses[(range + place) % topology->count];
}
