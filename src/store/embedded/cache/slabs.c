#include "store/embedded/cache/slabs.h"

enum {
    /* A chunk is one large slot, or 8 to 16 KB of small ones. malloc can give back such sizes. */
    CHUNK_BITS = 14,
};

static ClnSlabClass *class_of(ClnSlabs *slabs, gsize size)
{
    guint bits = g_bit_storage(size - 1);
    g_assert(bits <= CLN_MAX_SLOT_BITS);
    gsize within =
        ((size - 1) * 2 * CLN_SLOT_SIZES_PER_DOUBLING >> bits) - CLN_SLOT_SIZES_PER_DOUBLING;
    return &slabs->classes[(gsize)bits * CLN_SLOT_SIZES_PER_DOUBLING + within];
}

static gsize slots_per_chunk(gsize size)
{
    return (gsize)1 << (CHUNK_BITS - MIN(g_bit_storage(size), CHUNK_BITS));
}

void cln_slabs_clear(ClnSlabs *slabs)
{
    for (gsize i = 0; i < G_N_ELEMENTS(slabs->classes); i++)
        g_clear_pointer(&slabs->classes[i].chunks, g_ptr_array_unref);
}

gpointer cln_slabs_push(ClnSlabs *slabs, gsize size)
{
    ClnSlabClass *size_class = class_of(slabs, size);
    if (!size_class->chunks)
        *size_class = (ClnSlabClass){g_ptr_array_new_with_free_func(g_free), size};
    if (size_class->height++ % slots_per_chunk(size) == 0)
        g_ptr_array_add(size_class->chunks, g_malloc(slots_per_chunk(size) * size));
    return cln_slabs_top(slabs, size);
}

static gpointer slot_at(const ClnSlabClass *size_class, gsize index)
{
    gsize per_chunk = slots_per_chunk(size_class->size);
    guint8 *chunk = size_class->chunks->pdata[index / per_chunk];
    return chunk + index % per_chunk * size_class->size;
}

gpointer cln_slabs_top(ClnSlabs *slabs, gsize size)
{
    const ClnSlabClass *size_class = class_of(slabs, size);
    return slot_at(size_class, size_class->height - 1);
}

gpointer cln_slabs_next(ClnSlabs *slabs)
{
    while (slabs->hand >= slabs->classes[slabs->hand_class].height) {
        slabs->hand_class = (slabs->hand_class + 1) % G_N_ELEMENTS(slabs->classes);
        slabs->hand = 0;
    }
    return slot_at(&slabs->classes[slabs->hand_class], slabs->hand++);
}

void cln_slabs_pop(ClnSlabs *slabs, gsize size)
{
    ClnSlabClass *size_class = class_of(slabs, size);
    if (--size_class->height % slots_per_chunk(size) == 0)
        g_ptr_array_remove_index(size_class->chunks, size_class->chunks->len - 1);
}
