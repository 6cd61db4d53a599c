/* census.h: what a node's system tables say of its cluster. Threads: any. */
#pragma once

#include "client/cql/driver.h"
#include "client/cql/ring.h"

#define CLN_CENSUS_MEMBER "SELECT host_id, data_center, rack, tokens, "
#define CLN_CENSUS_LOCAL                                                                           \
    CLN_CENSUS_MEMBER "cluster_name, release_version, partitioner FROM system.local "              \
                      "WHERE key = 'local'"
#define CLN_CENSUS_PEERS CLN_CENSUS_MEMBER "peer, native_address, native_port FROM system.peers_v2"
#define CLN_CENSUS_OLD_PEERS CLN_CENSUS_MEMBER "peer, rpc_address FROM system.peers"
#define CLN_CENSUS_KEYSPACES "SELECT keyspace_name, replication FROM system_schema.keyspaces"

typedef struct {
    ClnPeer *asked;                   /* keeps the address at which it was reached */
    ClnBytes local, peers, keyspaces; /* its results; the second is of either table */

    /* Returns a new reference. */
    ClnPeer *(*peer_at)(const ClnAddress *address, gpointer data);
    gpointer data;
} ClnCensus;

/* The data center is that of the node which was asked. The texts are put in @arena. */
gboolean cln_census_read_facts(const ClnCensus *census, ClnArena *arena, ClnClusterFacts *facts,
                               GError **error);

/* Leaves out the peers whose rows are not whole, as they are while a node joins or leaves. */
ClnRing *cln_census_read_ring(const ClnCensus *census, const ClnClusterFacts *facts,
                              GError **error);
