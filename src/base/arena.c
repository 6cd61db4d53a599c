#include "base/arena.h"

enum {
    MIN_BLOCK_SIZE = 2048,
    MAX_BLOCK_SIZE = 256 * 1024,
};

struct ClnArenaBlock {
    struct ClnArenaBlock *previous;
    guint64 bytes[];
};

void cln_arena_clear(ClnArena *arena)
{
    cln_arena_roll_back(arena, &(ClnArena){.memory = arena->memory});
}

void cln_arena_roll_back(ClnArena *arena, const ClnArena *earlier)
{
    while (arena->blocks != earlier->blocks) {
        struct ClnArenaBlock *block = arena->blocks;
        arena->blocks = block->previous;
        g_free(block);
    }
    cln_reservation_uncount(arena->memory, arena->size - earlier->size);
    *arena = *earlier;
}

/* The arena doubles, up to MAX_BLOCK_SIZE at a time, or grows by what @size needs. */
void cln_arena_grow(ClnArena *arena, gsize size)
{
    gsize preferred = CLAMP(arena->size, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE);
    gsize block_size = MAX(preferred, sizeof(struct ClnArenaBlock) + size);
    struct ClnArenaBlock *block = g_malloc(block_size);
    block->previous = arena->blocks;
    cln_reservation_count(arena->memory, block_size);
    *arena = (ClnArena){arena->size + block_size, arena->memory, block, (guint8 *)block->bytes,
                        block_size - sizeof *block};
}

ClnBytes cln_arena_copy(ClnArena *arena, ClnBytes bytes)
{
    if (!bytes.data)
        return bytes;
    guint8 *copy = memcpy(cln_arena_take(arena, bytes.len + 1), bytes.data, bytes.len);
    copy[bytes.len] = '\0';
    return cln_bytes(copy, bytes.len);
}

char *cln_arena_printf(ClnArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (char *)cln_arena_copy(arena, cln_bytes_of(text)).data;
}
