#include "client/cql/routing.h"

typedef struct {
    const ClnConnectionSet *connections;
    const ClnInFlight *request;
    ClnClusterNode *last_resort;
} Search;

/* While a pool backs off after a failure, only a connection that it already has may be used. */
static gboolean is_usable(const Search *search, const ClnClusterNode *node)
{
    const ClnConnectionPool *pool = &node->pools[search->connections->thread_index];
    if (node->state != CLN_NODE_UP)
        return FALSE;
    if (uv_now(search->connections->uv) >= pool->retry_at)
        return TRUE;
    const ClnNodeConnection *connection =
        cln_connection_pool_get(pool, search->request->session_keyspace);
    return connection && connection->state == CLN_CONNECTION_READY;
}

static ClnClusterNode *first_healthy(Search *search, ClnNodeList list, guint start)
{
    for (guint i = 0; i < list.count; i++) {
        ClnClusterNode *node = list.nodes[(start + i) % list.count];
        if (!is_usable(search, node))
            continue;
        if (node != search->request->last_node &&
            !node->pools[search->connections->thread_index].n_unresponsive)
            return node;
        if (!search->last_resort)
            search->last_resort = node;
    }
    return NULL;
}

static ClnClusterNode *lowest_host_id(const Search *search, const ClnRing *ring)
{
    for (guint i = 0; i < ring->all.count; i++) {
        if (is_usable(search, ring->all.nodes[i]))
            return ring->all.nodes[i];
    }
    return NULL;
}

static ClnNodeList replicas_of(const ClnInFlight *request, const ClnRing *ring)
{
    if (!request->routing_keyspace)
        return (ClnNodeList){0};
    ClnBytes token =
        cln_bytes(request->group->bodies.data + request->end, request->token_end - request->end);
    return cln_ring_replicas(ring, request->routing_keyspace, token);
}

/* Round robin could fall into step with a caller whose requests repeat a pattern. */
static guint next_random(ClnRouter *router)
{
    router->random = router->random * 1664525U + 1013904223U;
    return router->random >> 16;
}

ClnClusterNode *cln_route(ClnRouter *router, const ClnInFlight *request, gboolean needs_other)
{
    const ClnRing *ring = router->ring;
    Search search = {router->connections, request};
    if (request->is_schema_request)
        return needs_other ? NULL : lowest_host_id(&search, ring);
    guint start = next_random(router);
    /* Paxos rounds for one row contend less if the same node coordinates all of them. */
    ClnClusterNode *node =
        first_healthy(&search, replicas_of(request, ring), request->is_serial ? 0 : start);
    if (!node)
        node = first_healthy(&search, ring->local, start);
    if (!node && !search.last_resort && !request->is_local)
        node = first_healthy(&search, ring->remote, start);
    return node || needs_other ? node : search.last_resort;
}
