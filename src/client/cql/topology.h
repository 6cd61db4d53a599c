/* topology.h: builds a ring from the rows of a node's system tables. Threads: any. */
#pragma once

#include "client/cql/driver.h"
#include "client/cql/ring.h"

#define CLN_SELECT_MEMBER "SELECT host_id, data_center, rack, tokens, "
#define CLN_SELECT_LOCAL                                                                           \
    CLN_SELECT_MEMBER "cluster_name, release_version, partitioner FROM system.local "              \
                      "WHERE key = 'local'"
#define CLN_SELECT_PEERS_V2                                                                        \
    CLN_SELECT_MEMBER "peer, native_address, native_port FROM system.peers_v2"
#define CLN_SELECT_PEERS CLN_SELECT_MEMBER "peer, rpc_address FROM system.peers"
#define CLN_SELECT_KEYSPACES "SELECT keyspace_name, replication FROM system_schema.keyspaces"

/* One node's results for the queries above. */
typedef struct {
    ClnClusterNode *source;           /* that node; it keeps the address we connected to */
    ClnBytes local, peers, keyspaces; /* @peers may be from either table of peers */

    /* Returns a new reference to the node at @address, which it creates if necessary. */
    ClnClusterNode *(*get_node)(const ClnAddress *address, gpointer data);
    gpointer data;
} ClnSystemTables;

/* Gives the source's own data center as the local one. The strings go in @arena. */
gboolean cln_system_tables_read_info(const ClnSystemTables *tables, ClnArena *arena,
                                     ClnClusterInfo *info, GError **error);

/* Skips peers with incomplete rows, which appear while a node joins or leaves. */
ClnRing *cln_system_tables_read_ring(const ClnSystemTables *tables, const ClnClusterInfo *info,
                                     GError **error);

/* Decodes a CQL map<text, text> into properties, which the caller frees. */
GTree *cln_decode_text_map(ClnBytes value);
