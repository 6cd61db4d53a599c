/* slabs.h: the memory of the cache's entries.
 *
 * When rows of one size give way to rows of another, malloc is left with holes that the new rows do
 * not fit, and the process outgrows its setting. So the slots of each size form a stack, which has
 * no holes: to free a slot, its owner moves the top one into it. */
#pragma once

#include <glib.h>

enum {
    CLN_MAX_SLOT_BITS = 17,
    CLN_SLOT_SIZES_PER_DOUBLING = 4,
};

typedef struct {
    GPtrArray *chunks; /* may be NULL */
    gsize height;
} ClnSlabClass;

/* Starts as zeros. */
typedef struct {
    ClnSlabClass classes[(CLN_MAX_SLOT_BITS + 1) * CLN_SLOT_SIZES_PER_DOUBLING];
} ClnSlabs;

void cln_slabs_clear(ClnSlabs *slabs);

/* The size of the smallest slot that holds @len bytes. The functions below take only these. */
static inline gsize cln_slot_size(gsize len)
{
    gsize step = MAX(16, ((gsize)1 << g_bit_storage(len - 1)) / 2 / CLN_SLOT_SIZES_PER_DOUBLING);
    return (len + step - 1) & ~(step - 1);
}

gpointer cln_slabs_push(ClnSlabs *slabs, gsize size);
gpointer cln_slabs_top(ClnSlabs *slabs, gsize size);
void cln_slabs_pop(ClnSlabs *slabs, gsize size);
