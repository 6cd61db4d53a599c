/* packed.h: varints and length-prefixed strings, with a reader that checks bounds. A varint has 7
 * bits in each byte, low bits first, and the top bit says that another byte follows. A string is a
 * varint length and then its bytes.
 * Ownership: what the reader returns is borrowed from its input.
 * Threads: any. */
#pragma once

#include "base/buffer.h"

static inline gsize cln_varint_size(guint64 number)
{
    return G_LIKELY(number < 0x80) ? 1 : (g_bit_storage(number) + 6) / 7;
}

static inline gsize cln_string_size(gsize len)
{
    return cln_varint_size(len) + len;
}

/* These two write to memory that has the room, and return the end of what they wrote. */
static inline guint8 *cln_put_varint(guint8 *at, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (guint8)(number | 0x80);
    *at = (guint8)number;
    return at + 1;
}

static inline guint8 *cln_put_string(guint8 *at, ClnBytes bytes)
{
    at = cln_put_varint(at, bytes.len);
    return bytes.len ? mempcpy(at, bytes.data, bytes.len) : at;
}

static inline void cln_pack_varint(ClnBuffer *out, guint64 number)
{
    cln_put_varint(cln_buffer_extend(out, cln_varint_size(number)), number);
}

static inline void cln_pack_string(ClnBuffer *out, ClnBytes bytes)
{
    cln_pack_varint(out, bytes.len);
    cln_buffer_append(out, bytes);
}

/* Start it as {bytes}. Reading past the end returns zeros and empty strings and sets @overrun, so
 * the caller only has to check once, at the end. */
typedef struct {
    ClnBytes rest;
    gboolean overrun;
} ClnUnpacker;

static inline ClnBytes cln_unpack_bytes(ClnUnpacker *in, gsize len)
{
    if (G_UNLIKELY(len > in->rest.len)) {
        *in = (ClnUnpacker){CLN_EMPTY, TRUE};
        return CLN_EMPTY;
    }
    ClnBytes bytes = cln_bytes(in->rest.data, len);
    in->rest = cln_bytes_after(in->rest, len);
    return bytes;
}

static inline guint64 cln_unpack_be(ClnUnpacker *in, gsize width)
{
    ClnBytes bytes = cln_unpack_bytes(in, width);
    return bytes.len ? cln_load_be(bytes.data, width) : 0;
}

G_ALWAYS_INLINE static inline guint64 cln_unpack_varint(ClnUnpacker *in)
{
    if (G_LIKELY(in->rest.len && in->rest.data[0] < 0x80))
        return cln_unpack_bytes(in, 1).data[0];
    guint64 number = 0;
    for (guint shift = 0; shift < 64; shift += 7) {
        guint64 byte = cln_unpack_be(in, 1);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

G_ALWAYS_INLINE static inline ClnBytes cln_unpack_string(ClnUnpacker *in)
{
    return cln_unpack_bytes(in, cln_unpack_varint(in));
}
