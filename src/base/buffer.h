/* buffer.h: growable bytes. Unlike GByteArray it lives inline, holds more than 4 GB, and appends
 * without a call, which is what streaming cells into a reply needs. All zeros is an empty buffer.
 * Growing moves the bytes: never append a buffer to itself, or keep a pointer across an append. */
#pragma once

#include "base/bytes.h"

typedef struct {
    guint8 *data;
    gsize len;
    gsize room; /* allocated */
} ClnBuffer;

gboolean cln_buffer_try_grow(ClnBuffer *buffer, gsize extra);
void cln_buffer_grow(ClnBuffer *buffer, gsize extra);

/* Frees the bytes and leaves an empty buffer. */
void cln_buffer_clear(ClnBuffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnBuffer, cln_buffer_clear)

/* Makes room for @extra more bytes and returns where they go, without counting them. */
static inline guint8 *cln_buffer_reserve(ClnBuffer *buffer, gsize extra)
{
    if (G_UNLIKELY(buffer->room - buffer->len <= extra))
        cln_buffer_grow(buffer, extra);
    return buffer->data + buffer->len;
}

/* The same for sizes that the system may have no memory for. Returns whether there is room. */
static inline gboolean cln_buffer_try_reserve(ClnBuffer *buffer, gsize extra)
{
    return G_LIKELY(buffer->room - buffer->len > extra) || cln_buffer_try_grow(buffer, extra);
}

/* Adds @extra bytes for the caller to fill. */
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

/* Returns FALSE at a character that is no hex digit. An odd length implies a leading zero. */
gboolean cln_buffer_append_unhexed(ClnBuffer *buffer, ClnBytes hex);

/* Flips every bit from byte @start on. */
static inline void cln_buffer_invert(ClnBuffer *buffer, gsize start)
{
    for (gsize i = start; i < buffer->len; i++)
        buffer->data[i] ^= 0xff;
}

/* The contents, never absent. */
static inline ClnBytes cln_buffer_bytes(const ClnBuffer *buffer)
{
    return buffer->data ? cln_bytes(buffer->data, buffer->len) : CLN_EMPTY;
}
