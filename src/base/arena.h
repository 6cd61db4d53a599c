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

/* Makes @memory the reservation of an arena that has none. */
static inline void cln_arena_count_in(ClnArena *arena, ClnReservation *memory)
{
    arena->memory = memory;
    cln_reservation_count(memory, arena->size);
}

/* Returns zeroed memory, aligned for any pointer or 64-bit number. */
gpointer cln_arena_alloc(ClnArena *arena, gsize size);
#define cln_arena_new(arena, Type, count) ((Type *)cln_arena_alloc((arena), sizeof(Type) * (count)))

/* Returns a copy of @bytes in the arena, followed by a NUL. The copy of CLN_ABSENT is
 * CLN_ABSENT. */
ClnBytes cln_arena_copy(ClnArena *arena, ClnBytes bytes);

char *cln_arena_printf(ClnArena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
