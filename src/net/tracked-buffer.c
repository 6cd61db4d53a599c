#include "net/tracked-buffer.h"

static gsize uncounted(const ClnTrackedBuffer *buffer, gsize room)
{
    return room - MIN(room, CLN_BUFFER_FREE_SIZE + buffer->counted);
}

static gboolean resize(ClnTrackedBuffer *buffer, gsize room, ClnLimits *limits)
{
    gsize more = uncounted(buffer, room);
    if (more && !cln_limits_take(&limits->buffered, more, limits->max_buffered))
        return FALSE;
    guint8 *data = g_try_realloc(buffer->bytes.data, room);
    if (!data) {
        limits->buffered -= more;
        return FALSE;
    }
    *buffer = (ClnTrackedBuffer){{data, buffer->bytes.len, room}, buffer->counted + more};
    return TRUE;
}

gboolean cln_tracked_buffer_reserve(ClnTrackedBuffer *buffer, gsize extra, ClnLimits *limits)
{
    gsize needed = buffer->bytes.len + extra + 1;
    if (needed <= buffer->bytes.capacity)
        return TRUE;
    if (needed <= CLN_BUFFER_FREE_SIZE)
        return resize(buffer,
                      needed <= CLN_BUFFER_INITIAL_SIZE ? CLN_BUFFER_INITIAL_SIZE
                                                        : CLN_BUFFER_FREE_SIZE,
                      limits);
    /* Grow by a quarter, or by less near the limit. Doubling could waste half of the limit. */
    return resize(buffer, needed + MAX(needed / 4, CLN_BUFFER_FREE_SIZE), limits) ||
           resize(buffer, needed + needed / 64, limits);
}

void cln_tracked_buffer_recount(ClnTrackedBuffer *buffer, ClnLimits *limits)
{
    gsize more = uncounted(buffer, buffer->bytes.capacity);
    buffer->counted += more;
    if (more)
        limits->buffered += more;
}

void cln_tracked_buffer_clear(ClnTrackedBuffer *buffer, ClnLimits *limits)
{
    cln_buffer_clear(&buffer->bytes);
    if (buffer->counted)
        limits->buffered -= buffer->counted;
    buffer->counted = 0;
}
