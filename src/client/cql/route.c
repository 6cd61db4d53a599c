#include "client/cql/link.h"

typedef struct {
    const ClnFlight *flight;
    ClnWorker *worker;
    ClnPeer *last_resort; /* the first that is up, but is quiet or has just failed the flight */
} Search;

static ClnPeer *first_fit(Search *search, ClnPeers among, guint turn)
{
    for (guint i = 0; i < among.count; i++) {
        ClnPeer *peer = among.peers[(turn + i) % among.count];
        if (!cln_pool_is_usable(search->worker, peer, search->flight->session))
            continue;
        if (peer != search->flight->last_peer && !cln_pool_of(search->worker, peer)->quiet_links)
            return peer;
        if (!search->last_resort)
            search->last_resort = peer;
    }
    return NULL;
}

static ClnPeer *least_host_id(const ClnFlight *flight, ClnWorker *worker)
{
    ClnPeers all = worker->ring->all;
    for (guint i = 0; i < all.count; i++) {
        if (cln_pool_is_usable(worker, all.peers[i], flight->session))
            return all.peers[i];
    }
    return NULL;
}

static ClnPeers replicas_of(const ClnFlight *flight, const ClnRing *ring)
{
    if (!flight->keyspace)
        return (ClnPeers){0};
    ClnBytes token =
        cln_bytes(flight->exchange->bodies.data + flight->end, flight->token_end - flight->end);
    return cln_ring_replicas(ring, flight->keyspace, token);
}

/* A counter would fall into step with a caller whose requests repeat a pattern. */
static guint next_turn(ClnWorker *worker)
{
    worker->turn = worker->turn * 1664525U + 1013904223U;
    return worker->turn >> 16;
}

ClnPeer *cln_route(const ClnFlight *flight, gboolean wants_other)
{
    ClnWorker *worker = flight->exchange->worker;
    if (flight->is_about_schema)
        return wants_other ? NULL : least_host_id(flight, worker);
    const ClnRing *ring = worker->ring;
    Search search = {flight, worker};
    guint turn = next_turn(worker);
    /* Rounds of Paxos for one row contend less where one node leads them all. */
    ClnPeer *peer = first_fit(&search, replicas_of(flight, ring), flight->is_serial ? 0 : turn);
    if (!peer)
        peer = first_fit(&search, ring->local, turn);
    if (!peer && !search.last_resort && !flight->is_local)
        peer = first_fit(&search, ring->remote, turn);
    return peer || wants_other ? peer : search.last_resort;
}
