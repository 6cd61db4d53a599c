#include "base/buffer.h"

enum {
    SMALLEST_ROOM = 128,
};

void cln_buffer_grow(ClnBuffer *buffer, gsize extra)
{
    buffer->room = MAX(MAX(buffer->len + extra + 1, buffer->room * 2), SMALLEST_ROOM);
    buffer->data = g_realloc(buffer->data, buffer->room);
}

void cln_buffer_clear(ClnBuffer *buffer)
{
    g_free(buffer->data);
    *buffer = (ClnBuffer){0};
}
