/* buffer.h: a growable byte buffer. Unlike GByteArray, it can be embedded in a struct, holds more
 * than 4 GB, and appends inline, which streaming cells into a reply needs. A zeroed ClnBuffer is
 * empty and ready for use.
 * Ownership: the buffer owns its bytes, and growing moves them. So never append a buffer to itself,
 * and never keep a pointer into it across an append.
 * Threads: one at a time. */
#pragma once

#include "base/bytes.h"

typedef struct {
    guint8 *data;
    gsize len;
    gsize capacity; /* how many bytes are allocated */
} ClnBuffer;

/* The slow paths of cln_buffer_try_reserve and cln_buffer_reserve. */
gboolean cln_buffer_try_grow(ClnBuffer *buffer, gsize extra);
void cln_buffer_grow(ClnBuffer *buffer, gsize extra);

/* Frees the bytes and leaves an empty buffer. Most scratch buffers are never used, and jemalloc
 * takes longer to free NULL than to free memory. */
static inline void cln_buffer_clear(ClnBuffer *buffer)
{
    if (buffer->data)
        g_free(buffer->data);
    *buffer = (ClnBuffer){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnBuffer, cln_buffer_clear)

/* Makes room for @extra more bytes, and returns where they go. It does not change the length. It
 * aborts the process if memory runs out. */
static inline guint8 *cln_buffer_reserve(ClnBuffer *buffer, gsize extra)
{
    if (G_UNLIKELY(buffer->capacity - buffer->len <= extra))
        cln_buffer_grow(buffer, extra);
    return buffer->data + buffer->len;
}

/* Like cln_buffer_reserve, but returns FALSE if memory runs out. Use it for sizes that a client
 * controls. */
static inline gboolean cln_buffer_try_reserve(ClnBuffer *buffer, gsize extra)
{
    return G_LIKELY(buffer->capacity - buffer->len > extra) || cln_buffer_try_grow(buffer, extra);
}

/* Lengthens the buffer by @extra bytes, and returns them for the caller to fill. */
static inline guint8 *cln_buffer_extend(ClnBuffer *buffer, gsize extra)
{
    guint8 *at = cln_buffer_reserve(buffer, extra);
    buffer->len += extra;
    return at;
}

static inline void cln_buffer_append(ClnBuffer *buffer, ClnBytes bytes)
{
    if (bytes.len)
        memcpy(cln_buffer_extend(buffer, bytes.len), bytes.data, bytes.len);
}

static inline void cln_buffer_append_byte(ClnBuffer *buffer, guint8 byte)
{
    *cln_buffer_extend(buffer, 1) = byte;
}

/* Appends the low @width bytes of @value, big-endian. */
static inline void cln_buffer_append_be(ClnBuffer *buffer, guint64 value, gsize width)
{
    cln_put_be(cln_buffer_extend(buffer, width), value, width);
}

static inline void cln_buffer_set(ClnBuffer *buffer, ClnBytes bytes)
{
    buffer->len = 0;
    cln_buffer_append(buffer, bytes);
}

void cln_buffer_append_hex(ClnBuffer *buffer, ClnBytes bytes);

/* Appends the bytes that the digits in @hex stand for. An odd number of digits implies a leading
 * zero. Returns FALSE at the first character that is not a hex digit. */
gboolean cln_buffer_append_from_hex(ClnBuffer *buffer, ClnBytes hex);

/* Flips every bit from byte @start on. */
static inline void cln_buffer_invert(ClnBuffer *buffer, gsize start)
{
    for (gsize i = start; i < buffer->len; i++)
        buffer->data[i] ^= 0xff;
}

/* Borrows the contents. An empty buffer gives CLN_EMPTY, and never CLN_ABSENT. */
static inline ClnBytes cln_buffer_bytes(const ClnBuffer *buffer)
{
    return buffer->data ? cln_bytes(buffer->data, buffer->len) : CLN_EMPTY;
}
