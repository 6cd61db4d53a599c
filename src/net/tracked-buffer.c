#include "net/tracked-buffer.h"

static gsize uncounted(const ClnTrackedBuffer *held, gsize room)
{
    return room - MIN(room, CLN_HELD_FREE_SIZE + held->counted);
}

static gboolean resize(ClnTrackedBuffer *held, gsize room, ClnLimits *limits)
{
    gsize more = uncounted(held, room);
    if (more && !cln_limits_take(&limits->buffered, more, limits->most_buffered))
        return FALSE;
    guint8 *data = g_try_realloc(held->bytes.data, room);
    if (!data) {
        limits->buffered -= more;
        return FALSE;
    }
    *held = (ClnTrackedBuffer){{data, held->bytes.len, room}, held->counted + more};
    return TRUE;
}

gboolean cln_tracked_buffer_reserve(ClnTrackedBuffer *held, gsize extra, ClnLimits *limits)
{
    gsize least = held->bytes.len + extra + 1;
    if (least <= held->bytes.room)
        return TRUE;
    if (least <= CLN_HELD_FREE_SIZE)
        return resize(held, least <= CLN_HELD_FIRST_SIZE ? CLN_HELD_FIRST_SIZE : CLN_HELD_FREE_SIZE,
                      limits);
    /* Doubling would leave up to half of the limit unused. */
    return resize(held, least + MAX(least / 4, CLN_HELD_FREE_SIZE), limits) ||
           resize(held, least + least / 64, limits);
}

void cln_tracked_buffer_recount(ClnTrackedBuffer *held, ClnLimits *limits)
{
    gsize more = uncounted(held, held->bytes.room);
    held->counted += more;
    if (more)
        limits->buffered += more;
}

void cln_tracked_buffer_clear(ClnTrackedBuffer *held, ClnLimits *limits)
{
    cln_buffer_clear(&held->bytes);
    if (held->counted)
        limits->buffered -= held->counted;
    held->counted = 0;
}
