/* This is a PATRICIA tree. A key is a series of digits of four bits, and a branch exists only at a
 * position where the keys below it first differ. The digits between two branches are not stored, so
 * a descent finds the only item that could match, and the caller then compares its key.
 *
 * A put changes one link that readers can reach, and moves nothing. That is why they need no lock.
 */
#include "base/radix-tree.h"

enum {
    DIGITS = 17, /* 0 is for a key that has ended, so that a prefix sorts first */
    BRANCH_TAG = 1,
};

#define EQUAL G_MAXUINT32

/* An item, or the address of a branch plus BRANCH_TAG. */
typedef _Atomic(gpointer) RadixLink;

typedef struct {
    guint32 position;
    _Atomic guint32 used; /* a bit for each of @children that is set; there are at least two */
    RadixLink children[DIGITS];
} RadixBranch;

G_STATIC_ASSERT(sizeof(RadixBranch) <= CLN_RADIX_BRANCH_SIZE);

static RadixBranch *branch_of(gpointer node)
{
    return GPOINTER_TO_SIZE(node) & BRANCH_TAG ? (gpointer)((guint8 *)node - BRANCH_TAG) : NULL;
}

static ClnBytes key_of(gconstpointer item)
{
    return *(const ClnBytes *)item;
}

static guint digit_at(ClnBytes key, guint32 position)
{
    return position / 2 < key.len ? 1 + (key.data[position / 2] >> (position % 2 ? 0 : 4) & 15) : 0;
}

/* The position of the first digit in which the keys differ, or EQUAL. */
static guint32 first_difference(ClnBytes a, ClnBytes b)
{
    gsize shared = MIN(a.len, b.len), at = 0;
    while (at + 8 <= shared && cln_load_le(a.data + at, 8) == cln_load_le(b.data + at, 8))
        at += 8;
    while (at < shared && a.data[at] == b.data[at])
        at++;
    if (at == shared)
        return a.len == b.len ? EQUAL : (guint32)(2 * at);
    return (guint32)(2 * at) + ((a.data[at] ^ b.data[at]) < 16);
}

/* Reading */

/* Returns the first of the children that are in the bit set @among, or else the last. */
static gpointer outer_child(const RadixBranch *branch, guint32 among, gboolean is_last)
{
    guint32 used = branch->used & among;
    return used ? branch->children[is_last ? 31 - __builtin_clz(used) : __builtin_ctz(used)] : NULL;
}

static gpointer outer_item(gpointer node, gboolean is_last)
{
    for (const RadixBranch *branch; (branch = branch_of(node));)
        node = outer_child(branch, G_MAXUINT32, is_last);
    return node;
}

/* Returns the child for @key or, if there is none, any other. */
static gpointer toward(const RadixBranch *branch, ClnBytes key)
{
    gpointer child = branch->children[digit_at(key, branch->position)];
    return child ? child : outer_child(branch, G_MAXUINT32, FALSE);
}

/* Returns an item that has the longest prefix in common with @key, or NULL if there are none. */
static gpointer most_similar(const ClnRadixTree *tree, ClnBytes key)
{
    gpointer node = tree->root;
    for (const RadixBranch *branch; (branch = branch_of(node));)
        node = toward(branch, key);
    return node;
}

gpointer cln_radix_tree_get(const ClnRadixTree *tree, ClnBytes key)
{
    gpointer node = tree->root;
    for (const RadixBranch *branch; (branch = branch_of(node));)
        node = branch->children[digit_at(key, branch->position)];
    return node && cln_bytes_equal(key_of(node), key) ? node : NULL;
}

gpointer cln_radix_tree_seek(const ClnRadixTree *tree, ClnSeek how, ClnBytes key)
{
    gpointer similar = most_similar(tree, key);
    guint32 position = similar ? first_difference(key, key_of(similar)) : EQUAL;
    if (!similar || (position == EQUAL && how == CLN_AT_OR_AFTER))
        return similar;

    /* Descends to where @key belongs, and remembers the last subtree that it passed on that side.
     */
    gboolean is_backward = how == CLN_BEFORE;
    gpointer node = tree->root, nearest = NULL;
    for (const RadixBranch *branch; (branch = branch_of(node)) && branch->position <= position;) {
        guint digit = digit_at(key, branch->position);
        guint32 side = is_backward ? (1U << digit) - 1 : G_MAXUINT32 << (digit + 1);
        gpointer sibling = outer_child(branch, side, is_backward);
        nearest = sibling ? sibling : nearest;
        node = branch->position < position ? branch->children[digit] : NULL;
    }
    /* If no branch is at that position, all keys from @node down are on one side of @key. */
    if (node && position != EQUAL &&
        (digit_at(key_of(similar), position) < digit_at(key, position)) == is_backward)
        nearest = node;
    return outer_item(nearest, is_backward);
}

void cln_radix_tree_prefetch(const ClnRadixTree *tree, const ClnBytes *keys, guint count)
{
    g_assert(count <= CLN_RADIX_MAX_PREFETCHES);
    gpointer nodes[CLN_RADIX_MAX_PREFETCHES];
    for (guint i = 0; i < count; i++)
        nodes[i] = tree->root;
    for (guint left = tree->root ? count : 0; left;) {
        for (guint i = 0; i < count; i++) {
            const RadixBranch *branch = branch_of(nodes[i]);
            if (branch) {
                nodes[i] = toward(branch, keys[i]);
                for (gsize at = 0; at < (branch_of(nodes[i]) ? sizeof *branch + 64 : 1); at += 64)
                    __builtin_prefetch((guint8 *)nodes[i] + at);
            } else if (nodes[i]) {
                __builtin_prefetch(key_of(g_steal_pointer(&nodes[i])).data);
                left--;
            }
        }
    }
}

GPtrArray *cln_radix_tree_items(const ClnRadixTree *tree)
{
    GPtrArray *items = g_ptr_array_new();
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    if (tree->root)
        g_ptr_array_add(stack, tree->root);
    while (stack->len) {
        gpointer node = g_ptr_array_remove_index_fast(stack, stack->len - 1);
        const RadixBranch *branch = branch_of(node);
        if (!branch)
            g_ptr_array_add(items, node);
        for (guint digit = DIGITS; branch && digit--;) {
            if (branch->children[digit])
                g_ptr_array_add(stack, branch->children[digit]);
        }
    }
    return items;
}

/* Writing */

static void publish(RadixLink *link, gpointer node)
{
    atomic_store_explicit(link, node, memory_order_release);
}

static void add_child(RadixBranch *branch, ClnBytes key, gpointer node)
{
    guint digit = digit_at(key, branch->position);
    publish(&branch->children[digit], node);
    atomic_store_explicit(&branch->used, branch->used | 1U << digit, memory_order_release);
}

void cln_radix_tree_put(ClnRadixTree *tree, gpointer item, gpointer *replaced)
{
    ClnBytes key = key_of(item);
    gpointer similar = most_similar(tree, key);
    guint32 position = similar ? first_difference(key, key_of(similar)) : EQUAL;
    if (replaced)
        *replaced = position == EQUAL ? similar : NULL;

    RadixLink *link = &tree->root;
    RadixBranch *branch;
    while ((branch = branch_of(*link)) && branch->position < position)
        link = &branch->children[digit_at(key, branch->position)];
    if (position == EQUAL) {
        publish(link, item);
    } else if (branch && branch->position == position) {
        add_child(branch, key, item);
    } else {
        branch = tree->arena ? cln_arena_new(tree->arena, RadixBranch, 1) : g_new0(RadixBranch, 1);
        tree->n_branches++;
        branch->position = position;
        add_child(branch, key_of(similar), *link);
        add_child(branch, key, item);
        publish(link, (guint8 *)branch + BRANCH_TAG);
    }
}

void cln_radix_tree_remove(ClnRadixTree *tree, ClnBytes key)
{
    RadixLink *link = &tree->root, *to_parent = NULL;
    RadixBranch *parent = NULL;
    for (RadixBranch *branch; (branch = branch_of(*link)); parent = branch) {
        to_parent = link;
        link = &branch->children[digit_at(key, branch->position)];
    }
    publish(link, NULL);
    if (!parent)
        return;
    guint32 used = parent->used & ~(1U << digit_at(key, parent->position));
    atomic_store_explicit(&parent->used, used, memory_order_release);
    if (used & (used - 1))
        return;
    publish(to_parent, outer_child(parent, used, FALSE));
    tree->n_branches--;
    if (!tree->arena)
        g_free(parent);
}
