/* ring.h: a snapshot of the token ring: the cluster's nodes, and the replicas for each token.
 * Threads: one thread builds it. After that it is immutable, shared and reference-counted. */
#pragma once

#include "base/arena.h"
#include "client/cql/node.h"

enum {
    CLN_HOST_ID_SIZE = 16,
    CLN_MAX_MEMBERS = 10000,
    CLN_MAX_TOKENS = 1 << 19,
};

typedef struct {
    ClnClusterNode *node;
    ClnBytes host_id;
    const char *data_center, *rack; /* interned, so equal names are the same pointer */
    gboolean is_local;
} ClnRingMember;

typedef struct {
    ClnClusterNode *const *nodes;
    guint count;
} ClnNodeList;

typedef struct {
    GPtrArray *members;             /* of ClnRingMember, sorted by host id */
    ClnNodeList all, local, remote; /* in the same order */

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

/* To build a ring, add the members and their tokens, call cln_ring_sort, and add the keyspaces.
 * Arguments are copied. Members and tokens beyond the limits above are ignored, and so is a member
 * with another's address or host id. */

/* Returns NULL if the member is ignored. */
const ClnRingMember *cln_ring_add_member(ClnRing *ring, const ClnRingMember *member);
void cln_ring_add_token(ClnRing *ring, const ClnRingMember *member, ClnBytes token);
void cln_ring_sort(ClnRing *ring);

/* @factor is the replication factor: in the local data center if @is_by_data_center
 * (NetworkTopologyStrategy), and otherwise in the whole ring (SimpleStrategy). */
void cln_ring_add_keyspace(ClnRing *ring, const char *name, gboolean is_by_data_center,
                           guint factor);

/* Returns NULL if no member has @address. */
ClnClusterNode *cln_ring_find(const ClnRing *ring, const ClnAddress *address);

/* Returns up to eight local replicas of @token, in ring order. An unknown keyspace has none. */
ClnNodeList cln_ring_replicas(const ClnRing *ring, const char *keyspace, ClnBytes token);
