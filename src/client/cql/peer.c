#include "client/cql/peer.h"

#include <arpa/inet.h>
#include <stdatomic.h>

ClnPeer *cln_peer_new(const ClnAddress *address, const char *host, guint workers)
{
    ClnPeer *peer = g_atomic_rc_box_alloc0(sizeof(ClnPeer) + workers * sizeof(ClnPool));
    peer->address = *address;
    peer->label = cln_address_format(address->ip, address->port);
    peer->host = g_strdup(host);
    peer->n_pools = workers;
    return peer;
}

ClnPeer *cln_peer_ref(ClnPeer *peer)
{
    return g_atomic_rc_box_acquire(peer);
}

static void clear(gpointer data)
{
    ClnPeer *peer = data;
    for (guint i = 0; i < peer->n_pools; i++)
        g_clear_pointer(&peer->pools[i].by_session, g_hash_table_unref);
    g_free(peer->label);
    g_free(peer->host);
}

void cln_peer_unref(ClnPeer *peer)
{
    g_atomic_rc_box_release_full(peer, clear);
}

gboolean cln_peer_set_state(ClnPeer *peer, ClnPeerState state, const char *reason)
{
    ClnPeerState before = atomic_exchange(&peer->state, state);
    if (peer->is_member && state == CLN_PEER_DOWN && before != CLN_PEER_DOWN)
        g_warning("node %s is down: %s", peer->label, reason);
    if (peer->is_member && state == CLN_PEER_UP && before == CLN_PEER_DOWN)
        g_message("node %s is up", peer->label);
    return state != before;
}

gboolean cln_peer_read_ip(ClnBytes value, ClnAddress *address)
{
    static const guint8 any[sizeof(struct in6_addr)];
    gboolean is_v4 = value.len == sizeof(struct in_addr);
    return (is_v4 || value.len == sizeof any) && memcmp(value.data, any, value.len) != 0 &&
           inet_ntop(is_v4 ? AF_INET : AF_INET6, value.data, address->ip, sizeof address->ip);
}
