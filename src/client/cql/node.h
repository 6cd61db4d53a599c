/* node.h: a Cassandra node, identified by its address, and the connection pools to it.
 * Threads: a node is shared and reference-counted. Each pool is used only by its own I/O thread. */
#pragma once

#include "base/bytes.h"
#include "net/address.h"

typedef struct ClnNodeConnection ClnNodeConnection;

typedef enum {
    CLN_NODE_UNKNOWN, /* no attempt to connect has finished yet */
    CLN_NODE_UP,
    CLN_NODE_DOWN,
} ClnNodeState;

/* One I/O thread's connections to one node: at most one for each session keyspace. */
typedef struct {
    ClnNodeConnection *without_keyspace;
    GHashTable *by_keyspace; /* NULL until it is needed */
    guint n_unresponsive;    /* connections whose heartbeat is overdue */
    guint failures;          /* consecutive failures to connect */
    guint64 retry_at;        /* on the event loop's clock */
} ClnConnectionPool;

typedef struct {
    ClnAddress address;
    char *label; /* "ADDRESS:PORT" */
    char *host;  /* the contact point's host name that resolved to it, or NULL */
    _Atomic ClnNodeState state;
    _Atomic gboolean is_member; /* of the latest ring */
    guint n_pools;
    ClnConnectionPool pools[]; /* one for each I/O thread */
} ClnClusterNode;

ClnClusterNode *cln_cluster_node_new(const ClnAddress *address, const char *host, guint n_pools);
ClnClusterNode *cln_cluster_node_ref(ClnClusterNode *node);
void cln_cluster_node_unref(ClnClusterNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnClusterNode, cln_cluster_node_unref)

/* Returns whether the state changed. Logs when a member goes down, with @reason, or comes back. */
gboolean cln_cluster_node_set_state(ClnClusterNode *node, ClnNodeState state, const char *reason);

/* @keyspace may be NULL. Returns NULL if the pool has no such connection. */
ClnNodeConnection *cln_connection_pool_get(const ClnConnectionPool *pool, const char *keyspace);
/* Borrows @keyspace. A NULL @connection removes the entry. */
void cln_connection_pool_set(ClnConnectionPool *pool, char *keyspace,
                             ClnNodeConnection *connection);

/* Decodes a CQL inet. Returns FALSE if it is malformed, or is a wildcard such as 0.0.0.0. */
gboolean cln_decode_inet(ClnBytes value, ClnAddress *address);
