/* slabs.h: a compacting slab allocator for cache entries.
 *
 * When rows of one size are evicted for rows of another, malloc is left with holes that the new
 * rows do not fit, and the process outgrows its memory setting. Here the slots of each size class
 * form a stack without holes: to free a slot, the caller moves the top slot into it and pops.
 * Threads: one at a time. */
#pragma once

#include <glib.h>

enum {
    CLN_MAX_SLOT_BITS = 17,
    CLN_SLOT_SIZES_PER_DOUBLING = 4,
};

typedef struct {
    GPtrArray *chunks; /* may be NULL */
    gsize size, height;
} ClnSlabClass;

/* Starts as zeros. */
typedef struct {
    ClnSlabClass classes[(CLN_MAX_SLOT_BITS + 1) * CLN_SLOT_SIZES_PER_DOUBLING];
    gsize hand_class, hand; /* the slot that cln_slabs_next returns next */
} ClnSlabs;

void cln_slabs_clear(ClnSlabs *slabs);

/* Rounds @len up to a size class. The functions below take only such sizes. */
static inline gsize cln_slot_size(gsize len)
{
    gsize step = MAX(16, ((gsize)1 << g_bit_storage(len - 1)) / 2 / CLN_SLOT_SIZES_PER_DOUBLING);
    return (len + step - 1) & ~(step - 1);
}

gpointer cln_slabs_push(ClnSlabs *slabs, gsize size);
gpointer cln_slabs_top(ClnSlabs *slabs, gsize size);
void cln_slabs_pop(ClnSlabs *slabs, gsize size);

/* Returns each slot in turn, round and round. There must be one. If the caller frees the result,
 * the slot that takes its place is not returned until the next round. */
gpointer cln_slabs_next(ClnSlabs *slabs);
