/* radix-tree.h: a sorted set of items, each of which starts with its key, a ClnBytes. A lookup
 * follows four bits of the key at each branch, and compares just one key at the end. So it touches
 * far less memory than a GTree or a skip list does. All zeros is an empty tree.
 * Ownership: it borrows its items, which must be aligned as pointers are.
 * Threads: one writer. While it only puts items, any number of threads may read without a lock. */
#pragma once

#include <stdatomic.h>

#include "base/arena.h"

enum {
    /* A tree has fewer branches than items: for random keys, about a third as many. */
    CLN_RADIX_BRANCH_SIZE = 144,
};

typedef struct {
    /* Where the branches are allocated. If this is NULL they are on the heap, and are freed as the
     * items are removed. */
    ClnArena *arena;
    gsize n_branches;

    /* Private. */
    _Atomic(gpointer) root;
} ClnRadixTree;

/* Returns the item that has @key, or NULL. */
gpointer cln_radix_tree_get(const ClnRadixTree *tree, ClnBytes key);

typedef enum {
    CLN_AT_OR_AFTER,
    CLN_AFTER,
    CLN_BEFORE,
} ClnSeek;

/* How to go on past a key that a seek has found. */
static inline ClnSeek cln_seek_onward(ClnSeek how)
{
    return how == CLN_BEFORE ? CLN_BEFORE : CLN_AFTER;
}

/* Like cln_bytes_compare, in the order in which such a seek meets keys. */
static inline int cln_seek_compare(ClnSeek how, ClnBytes a, ClnBytes b)
{
    return how == CLN_BEFORE ? cln_bytes_compare(b, a) : cln_bytes_compare(a, b);
}

/* Returns the nearest item on that side of @key, or NULL. */
gpointer cln_radix_tree_seek(const ClnRadixTree *tree, ClnSeek how, ClnBytes key);

/* Returns all items in key order, in an array that the caller frees. It reads no item. */
GPtrArray *cln_radix_tree_items(const ClnRadixTree *tree);

enum {
    CLN_RADIX_MAX_PREFETCHES = 32,
};

/* Brings what lookups of @keys will read into the CPU's cache. It descends for all of them in step,
 * so that their waits for memory overlap. */
void cln_radix_tree_prefetch(const ClnRadixTree *tree, const ClnBytes *keys, guint count);

/* Adds @item, in place of any with the same key. Sets *@replaced to that one or to NULL, before
 * readers can see @item. @replaced may be NULL. */
void cln_radix_tree_put(ClnRadixTree *tree, gpointer item, gpointer *replaced);

/* Removes the item that has @key, which must be in the tree. */
void cln_radix_tree_remove(ClnRadixTree *tree, ClnBytes key);
