#include "store/embedded/cache-slots.h"

enum {
    /* A chunk is one large slot, or 8 to 16 KB of small ones: sizes that malloc can give back. */
    CHUNK_BITS = 14,
};

static ClnSlotStack *stack_of(ClnSlots *slots, gsize size)
{
    guint bits = g_bit_storage(size - 1);
    g_assert(bits <= CLN_LARGEST_SLOT_BITS);
    gsize within =
        ((size - 1) * 2 * CLN_SLOT_SIZES_PER_DOUBLING >> bits) - CLN_SLOT_SIZES_PER_DOUBLING;
    return &slots->stacks[(gsize)bits * CLN_SLOT_SIZES_PER_DOUBLING + within];
}

static gsize slots_per_chunk(gsize size)
{
    return (gsize)1 << (CHUNK_BITS - MIN(g_bit_storage(size), CHUNK_BITS));
}

void cln_slots_clear(ClnSlots *slots)
{
    for (gsize i = 0; i < G_N_ELEMENTS(slots->stacks); i++)
        g_clear_pointer(&slots->stacks[i].chunks, g_ptr_array_unref);
}

gpointer cln_slots_push(ClnSlots *slots, gsize size)
{
    ClnSlotStack *stack = stack_of(slots, size);
    if (!stack->chunks)
        stack->chunks = g_ptr_array_new_with_free_func(g_free);
    if (stack->height++ % slots_per_chunk(size) == 0)
        g_ptr_array_add(stack->chunks, g_malloc(slots_per_chunk(size) * size));
    return cln_slots_top(slots, size);
}

gpointer cln_slots_top(ClnSlots *slots, gsize size)
{
    const ClnSlotStack *stack = stack_of(slots, size);
    guint8 *chunk = stack->chunks->pdata[stack->chunks->len - 1];
    return chunk + (stack->height - 1) % slots_per_chunk(size) * size;
}

void cln_slots_pop(ClnSlots *slots, gsize size)
{
    ClnSlotStack *stack = stack_of(slots, size);
    if (--stack->height % slots_per_chunk(size) == 0)
        g_ptr_array_remove_index(stack->chunks, stack->chunks->len - 1);
}
