/* ring.h: a cluster's nodes at one moment, and which of them have each row. It is
 * reference-counted. Threads: one builds it; from then on it does not change, and is shared. */
#pragma once

#include "base/arena.h"
#include "client/cql/peer.h"

enum {
    CLN_HOST_ID_SIZE = 16,
    CLN_MOST_MEMBERS = 10000,
    CLN_MOST_TOKENS = 1 << 19,
};

typedef struct {
    ClnPeer *peer;
    ClnBytes host_id;
    const char *data_center, *rack; /* equal texts are at one address */
    gboolean is_local;
} ClnMember;

typedef struct {
    ClnPeer *const *peers;
    guint count;
} ClnPeers;

typedef struct {
    GPtrArray *members;          /* by host id */
    ClnPeers all, local, remote; /* likewise */

    /* Private. */
    ClnArena arena;
    GStringChunk *names;
    const char *data_center;
    GHashTable *by_label, *host_ids, *keyspaces;
    GArray *tokens, *local_tokens;
    guint local_owners, local_racks;
    GPtrArray *placements;
} ClnRing;

ClnRing *cln_ring_new(const char *local_data_center);
ClnRing *cln_ring_ref(ClnRing *ring);
void cln_ring_unref(ClnRing *ring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRing, cln_ring_unref)

/* Building: the members and their tokens, then cln_ring_sort, then the keyspaces. Each copies what
 * it is given. What passes a limit, or repeats an address or a host id, is left out. */

/* Returns NULL where it is left out. */
const ClnMember *cln_ring_add_member(ClnRing *ring, const ClnMember *member);
void cln_ring_add_token(ClnRing *ring, const ClnMember *member, ClnBytes token);
void cln_ring_sort(ClnRing *ring);

/* @copies is of the local data center where it @is_by_data_center, and otherwise of the ring. */
void cln_ring_add_keyspace(ClnRing *ring, const char *name, gboolean is_by_data_center,
                           guint copies);

/* Returns NULL where no member has the @address. */
ClnPeer *cln_ring_find(const ClnRing *ring, const ClnAddress *address);

/* The first eight local nodes that have @token, in the ring's order. An unknown keyspace has none.
 */
ClnPeers cln_ring_replicas(const ClnRing *ring, const char *keyspace, ClnBytes token);
