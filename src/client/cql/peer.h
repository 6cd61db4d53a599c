/* peer.h: a node, as it is known by its address. It is reference-counted.
 * Threads: any, but each pool is its worker's alone. */
#pragma once

#include "base/bytes.h"
#include "net/address.h"

typedef enum {
    CLN_PEER_UNTRIED,
    CLN_PEER_UP,
    CLN_PEER_DOWN,
} ClnPeerState;

/* One worker's connections to one node. */
typedef struct {
    struct ClnLink *plain;
    GHashTable *by_session; /* the others; NULL until there is one */
    guint quiet_links;
    guint failures;   /* to connect, in a row */
    guint64 retry_at; /* on the worker's clock */
} ClnPool;

typedef struct {
    ClnAddress address;
    char *label; /* "ADDRESS:PORT" */
    char *host;  /* of the contact point that led to it, or NULL */
    _Atomic ClnPeerState state;
    _Atomic gboolean is_member; /* of the latest ring */
    guint n_pools;
    ClnPool pools[];
} ClnPeer;

ClnPeer *cln_peer_new(const ClnAddress *address, const char *host, guint workers);
ClnPeer *cln_peer_ref(ClnPeer *peer);
void cln_peer_unref(ClnPeer *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnPeer, cln_peer_unref)

/* Logs a member's going down, for the @reason, or coming back. Returns whether that is news. */
gboolean cln_peer_set_state(ClnPeer *peer, ClnPeerState state, const char *reason);

/* Reads a value of the type inet. Returns FALSE where that is not the address of one machine. */
gboolean cln_peer_read_ip(ClnBytes value, ClnAddress *address);
