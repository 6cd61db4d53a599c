#include "base/buffer.h"

enum {
    MIN_CAPACITY = 256,
};

gboolean cln_buffer_try_grow(ClnBuffer *buffer, gsize extra)
{
    gsize capacity = MAX(MAX(buffer->len + extra + 1, buffer->capacity * 2), MIN_CAPACITY);
    guint8 *data = buffer->data ? g_try_realloc(buffer->data, capacity) : g_try_malloc(capacity);
    if (data)
        *buffer = (ClnBuffer){data, buffer->len, capacity};
    return data != NULL;
}

void cln_buffer_grow(ClnBuffer *buffer, gsize extra)
{
    if (!cln_buffer_try_grow(buffer, extra))
        g_error("there is no memory for a buffer of %" G_GSIZE_FORMAT " bytes",
                buffer->len + extra);
}

void cln_buffer_append_hex(ClnBuffer *buffer, ClnBytes bytes)
{
    for (gsize i = 0; i < bytes.len; i++) {
        cln_buffer_append_byte(buffer, "0123456789abcdef"[bytes.data[i] >> 4]);
        cln_buffer_append_byte(buffer, "0123456789abcdef"[bytes.data[i] & 15]);
    }
}

gboolean cln_buffer_append_from_hex(ClnBuffer *buffer, ClnBytes hex)
{
    int byte = 0;
    for (gsize i = 0; i < hex.len; i++) {
        if (!g_ascii_isxdigit(hex.data[i]))
            return FALSE;
        byte = (byte & 15) << 4 | g_ascii_xdigit_value((char)hex.data[i]);
        if ((hex.len - i) % 2)
            cln_buffer_append_byte(buffer, (guint8)byte);
    }
    return TRUE;
}
