#include "client/cql/node.h"

#include <arpa/inet.h>
#include <stdatomic.h>

ClnClusterNode *cln_cluster_node_new(const ClnAddress *address, const char *host, guint n_pools)
{
    ClnClusterNode *node =
        g_atomic_rc_box_alloc0(sizeof(ClnClusterNode) + n_pools * sizeof(ClnConnectionPool));
    node->address = *address;
    node->label = cln_address_format(address->ip, address->port);
    node->host = g_strdup(host);
    node->n_pools = n_pools;
    return node;
}

ClnClusterNode *cln_cluster_node_ref(ClnClusterNode *node)
{
    return g_atomic_rc_box_acquire(node);
}

static void clear(gpointer data)
{
    ClnClusterNode *node = data;
    for (guint i = 0; i < node->n_pools; i++)
        g_clear_pointer(&node->pools[i].by_keyspace, g_hash_table_unref);
    g_free(node->label);
    g_free(node->host);
}

void cln_cluster_node_unref(ClnClusterNode *node)
{
    g_atomic_rc_box_release_full(node, clear);
}

gboolean cln_cluster_node_set_state(ClnClusterNode *node, ClnNodeState state, const char *reason)
{
    ClnNodeState before = atomic_exchange(&node->state, state);
    if (node->is_member && state == CLN_NODE_DOWN && before != CLN_NODE_DOWN)
        g_warning("node %s is down: %s", node->label, reason);
    if (node->is_member && state == CLN_NODE_UP && before == CLN_NODE_DOWN)
        g_message("node %s is up", node->label);
    return state != before;
}

ClnNodeConnection *cln_connection_pool_get(const ClnConnectionPool *pool, const char *keyspace)
{
    if (!keyspace)
        return pool->without_keyspace;
    return pool->by_keyspace ? g_hash_table_lookup(pool->by_keyspace, keyspace) : NULL;
}

void cln_connection_pool_set(ClnConnectionPool *pool, char *keyspace, ClnNodeConnection *connection)
{
    if (keyspace && !pool->by_keyspace)
        pool->by_keyspace = g_hash_table_new(g_str_hash, g_str_equal);
    if (!keyspace)
        pool->without_keyspace = connection;
    else if (connection)
        g_hash_table_insert(pool->by_keyspace, keyspace, connection);
    else
        g_hash_table_remove(pool->by_keyspace, keyspace);
}

gboolean cln_decode_inet(ClnBytes value, ClnAddress *address)
{
    static const guint8 any[sizeof(struct in6_addr)];
    gboolean is_v4 = value.len == sizeof(struct in_addr);
    return (is_v4 || value.len == sizeof any) && memcmp(value.data, any, value.len) != 0 &&
           inet_ntop(is_v4 ? AF_INET : AF_INET6, value.data, address->ip, sizeof address->ip);
}
