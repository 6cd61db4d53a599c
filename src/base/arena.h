/* arena.h: an arena allocator, for many small allocations that are freed together. A zeroed
 * ClnArena is empty and ready for use.
 * Threads: one at a time. */
#pragma once

#include "base/budget.h"

typedef struct {
    gsize size; /* the total size of its blocks, in bytes */
    /* May be NULL. The blocks are counted here. Allocating cannot fail, so the user must check the
     * reservation as it goes, and before an allocation that may be large. */
    ClnReservation *memory;

    /* Private. */
    struct ClnArenaBlock *blocks;
    guint8 *free;
    gsize left;
} ClnArena;

/* Frees everything that was allocated, and leaves the arena empty. */
void cln_arena_clear(ClnArena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnArena, cln_arena_clear)

/* Frees what has been allocated since @earlier was copied from the arena. */
void cln_arena_roll_back(ClnArena *arena, const ClnArena *earlier);

/* Makes @memory the reservation of an arena that has none. */
static inline void cln_arena_count_in(ClnArena *arena, ClnReservation *memory)
{
    arena->memory = memory;
    cln_reservation_count(memory, arena->size);
}

/* Makes an empty arena use up @size bytes at @room, which are aligned and which it does not own,
 * before it allocates a block. */
static inline void cln_arena_start_in(ClnArena *arena, gpointer room, gsize size)
{
    arena->free = room;
    arena->left = size;
}

/* The slow path of cln_arena_take. */
void cln_arena_grow(ClnArena *arena, gsize size);

/* Returns memory for the caller to fill, aligned for any pointer or 64-bit number. */
static inline gpointer cln_arena_take(ClnArena *arena, gsize size)
{
    size = (size + sizeof(guint64) - 1) / sizeof(guint64) * sizeof(guint64);
    if (G_UNLIKELY(size >= arena->left))
        cln_arena_grow(arena, size);
    arena->left -= size;
    arena->free += size;
    return arena->free - size;
}
#define cln_arena_take_array(arena, Type, count)                                                   \
    ((Type *)cln_arena_take((arena), sizeof(Type) * (count)))

/* The same, but the memory is zeroed. */
static inline gpointer cln_arena_alloc(ClnArena *arena, gsize size)
{
    return memset(cln_arena_take(arena, size), 0, size);
}
#define cln_arena_new(arena, Type, count) ((Type *)cln_arena_alloc((arena), sizeof(Type) * (count)))

/* Returns a copy of @bytes in the arena, followed by a NUL. The copy of CLN_ABSENT is
 * CLN_ABSENT. */
ClnBytes cln_arena_copy(ClnArena *arena, ClnBytes bytes);

char *cln_arena_printf(ClnArena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
