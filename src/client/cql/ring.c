#include "client/cql/ring.h"

enum {
    MAX_REPLICAS = 8,
    /* The search for replicas in other racks gives up after this many tokens. */
    MAX_WALK = 4096,
    NAMES_BLOCK = 256,
};

/* @owner owns the range (previous token, @token]. */
typedef struct {
    ClnBytes token;
    const ClnRingMember *owner;
} Token;

/* The replicas for each of @tokens. Keyspaces with the same replication share one placement. */
typedef struct {
    gboolean is_by_data_center;
    guint factor;
    const GArray *tokens;
    guint width;
    ClnClusterNode **table; /* a row of @width nodes for each token, padded with NULL */
} Placement;

ClnRing *cln_ring_new(const char *local_data_center)
{
    ClnRing *ring = g_atomic_rc_box_new0(ClnRing);
    ring->members = g_ptr_array_new();
    ring->names = g_string_chunk_new(NAMES_BLOCK);
    ring->data_center = g_string_chunk_insert_const(ring->names, local_data_center);
    ring->by_label = g_hash_table_new(g_str_hash, g_str_equal);
    ring->host_ids = cln_bytes_table_new();
    ring->keyspaces = g_hash_table_new(g_str_hash, g_str_equal);
    ring->tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    ring->local_tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    ring->placements = g_ptr_array_new();
    return ring;
}

ClnRing *cln_ring_ref(ClnRing *ring)
{
    return g_atomic_rc_box_acquire(ring);
}

static void clear(gpointer data)
{
    ClnRing *ring = data;
    for (guint i = 0; i < ring->members->len; i++)
        cln_cluster_node_unref(((ClnRingMember *)ring->members->pdata[i])->node);
    g_ptr_array_unref(ring->members);
    g_string_chunk_free(ring->names);
    g_hash_table_unref(ring->by_label);
    g_hash_table_unref(ring->host_ids);
    g_hash_table_unref(ring->keyspaces);
    g_array_unref(ring->tokens);
    g_array_unref(ring->local_tokens);
    g_ptr_array_unref(ring->placements);
    cln_arena_clear(&ring->arena);
}

void cln_ring_unref(ClnRing *ring)
{
    g_atomic_rc_box_release_full(ring, clear);
}

/* Members */

const ClnRingMember *cln_ring_add_member(ClnRing *ring, const ClnRingMember *member)
{
    if (ring->members->len == CLN_MAX_MEMBERS ||
        g_hash_table_contains(ring->by_label, member->node->label) ||
        g_hash_table_contains(ring->host_ids, &member->host_id))
        return NULL;
    ClnRingMember *kept = cln_arena_new(&ring->arena, ClnRingMember, 1);
    *kept = (ClnRingMember){cln_cluster_node_ref(member->node),
                            cln_arena_copy(&ring->arena, member->host_id),
                            g_string_chunk_insert_const(ring->names, member->data_center),
                            g_string_chunk_insert_const(ring->names, member->rack)};
    kept->is_local = kept->data_center == ring->data_center;
    g_ptr_array_add(ring->members, kept);
    g_hash_table_insert(ring->by_label, kept->node->label, kept->node);
    g_hash_table_add(ring->host_ids, &kept->host_id);
    return kept;
}

void cln_ring_add_token(ClnRing *ring, const ClnRingMember *member, ClnBytes token)
{
    if (ring->tokens->len < CLN_MAX_TOKENS)
        g_array_append_vals(ring->tokens, &(Token){cln_arena_copy(&ring->arena, token), member}, 1);
}

static int compare_members(gconstpointer a, gconstpointer b)
{
    return cln_bytes_compare((*(ClnRingMember *const *)a)->host_id,
                             (*(ClnRingMember *const *)b)->host_id);
}

static int compare_tokens(gconstpointer a, gconstpointer b)
{
    return cln_bytes_compare(((const Token *)a)->token, ((const Token *)b)->token);
}

static ClnNodeList list_nodes(ClnRing *ring, gboolean with_local, gboolean with_remote)
{
    ClnClusterNode **nodes = cln_arena_new(&ring->arena, ClnClusterNode *, ring->members->len);
    guint count = 0;
    for (guint i = 0; i < ring->members->len; i++) {
        const ClnRingMember *member = ring->members->pdata[i];
        if (member->is_local ? with_local : with_remote)
            nodes[count++] = member->node;
    }
    return (ClnNodeList){nodes, count};
}

void cln_ring_sort(ClnRing *ring)
{
    g_ptr_array_sort(ring->members, compare_members);
    ring->all = list_nodes(ring, TRUE, TRUE);
    ring->local = list_nodes(ring, TRUE, FALSE);
    ring->remote = list_nodes(ring, FALSE, TRUE);

    g_array_sort(ring->tokens, compare_tokens);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) racks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ring->tokens->len; i++) {
        const Token *token = &g_array_index(ring->tokens, Token, i);
        if (token->owner->is_local) {
            g_array_append_vals(ring->local_tokens, token, 1);
            ring->local_owners += g_hash_table_add(owners, (gpointer)token->owner);
            ring->local_racks += g_hash_table_add(racks, (gpointer)token->owner->rack);
        }
    }
}

ClnClusterNode *cln_ring_find(const ClnRing *ring, const ClnAddress *address)
{
    g_autofree char *label = cln_address_format(address->ip, address->port);
    return g_hash_table_lookup(ring->by_label, label);
}

/* Replicas */

/* Both strategies walk the ring from the token @first, and take each node once. With
 * NetworkTopologyStrategy, only (factor - number of racks) replicas may repeat a rack. */
static void find_replicas(const ClnRing *ring, const Placement *placement, guint first)
{
    const GArray *tokens = placement->tokens;
    const ClnRingMember *found[MAX_REPLICAS];
    ClnClusterNode **row = placement->table + (gsize)first * placement->width;
    guint count = 0, repeats = placement->factor;
    if (placement->is_by_data_center)
        repeats -= MIN(repeats, ring->local_racks);
    for (guint step = 0; step < MIN(tokens->len, MAX_WALK) && count < placement->width; step++) {
        const ClnRingMember *owner =
            g_array_index(tokens, Token, (first + step) % tokens->len).owner;
        gboolean is_found = FALSE, repeats_rack = FALSE;
        for (guint i = 0; i < count; i++) {
            is_found |= found[i] == owner;
            repeats_rack |= found[i]->rack == owner->rack;
        }
        if (is_found || (repeats_rack && !repeats))
            continue;
        repeats -= repeats_rack;
        found[count++] = owner;
        if (owner->is_local)
            *row++ = owner->node;
    }
}

static const Placement *placement_of(ClnRing *ring, gboolean is_by_data_center, guint factor)
{
    for (guint i = 0; i < ring->placements->len; i++) {
        const Placement *known = ring->placements->pdata[i];
        if (known->is_by_data_center == is_by_data_center && known->factor == factor)
            return known;
    }
    const GArray *tokens = is_by_data_center ? ring->local_tokens : ring->tokens;
    guint width = MIN(factor, is_by_data_center ? ring->local_owners : ring->members->len);
    Placement *placement = cln_arena_new(&ring->arena, Placement, 1);
    *placement =
        (Placement){is_by_data_center, factor, tokens, width,
                    cln_arena_new(&ring->arena, ClnClusterNode *, (gsize)tokens->len * width)};
    for (guint i = 0; i < tokens->len; i++)
        find_replicas(ring, placement, i);
    g_ptr_array_add(ring->placements, placement);
    return placement;
}

void cln_ring_add_keyspace(ClnRing *ring, const char *name, gboolean is_by_data_center,
                           guint factor)
{
    /* Capping is safe: the replicas for a lower factor are a subset of those for a higher one. */
    const Placement *placement = placement_of(ring, is_by_data_center, MIN(factor, MAX_REPLICAS));
    g_hash_table_insert(ring->keyspaces, g_string_chunk_insert(ring->names, name),
                        (gpointer)placement);
}

ClnNodeList cln_ring_replicas(const ClnRing *ring, const char *keyspace, ClnBytes token)
{
    const Placement *placement = g_hash_table_lookup(ring->keyspaces, keyspace);
    if (!placement || !placement->tokens->len)
        return (ClnNodeList){0};
    guint low = 0, high = placement->tokens->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (cln_bytes_compare(g_array_index(placement->tokens, Token, middle).token, token) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    ClnNodeList row = {placement->table + (gsize)(low % placement->tokens->len) * placement->width};
    while (row.count < placement->width && row.nodes[row.count])
        row.count++;
    return row;
}
