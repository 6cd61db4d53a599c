/* wire.h: the primitive notations of Cassandra's native protocol, such as [short] and [bytes].
 *
 * What is read borrows from the input. Reading past the end gives zeros and marks the reader as
 * overrun, so a caller can check once, after the last field; see base/packed.h. */
#pragma once

#include "base/packed.h"

/* CLN_UNSET is a bound value that leaves its column unchanged. It is recognized by its address. */
extern const guint8 cln_native_unset[1];
#define CLN_UNSET cln_bytes(cln_native_unset, 0)

static inline gboolean cln_is_unset(ClnBytes value)
{
    return value.data == cln_native_unset;
}

static inline guint16 cln_native_take_short(ClnUnpacker *in)
{
    return (guint16)cln_unpack_be(in, 2);
}

static inline gint32 cln_native_take_int(ClnUnpacker *in)
{
    return (gint32)cln_unpack_be(in, 4);
}

/* [string] and [short bytes]. */
static inline ClnBytes cln_native_take_string(ClnUnpacker *in)
{
    return cln_unpack_bytes(in, cln_native_take_short(in));
}

static inline ClnBytes cln_native_take_long_string(ClnUnpacker *in)
{
    return cln_unpack_bytes(in, cln_unpack_be(in, 4));
}

/* [bytes], which is absent for null. */
static inline ClnBytes cln_native_take_bytes(ClnUnpacker *in)
{
    gint32 len = cln_native_take_int(in);
    return len < 0 ? CLN_ABSENT : cln_unpack_bytes(in, (gsize)len);
}

/* [value], which from version 4 on may also be unset. */
static inline ClnBytes cln_native_take_value(ClnUnpacker *in, guint version)
{
    gint32 len = cln_native_take_int(in);
    /* From version 4 on, a length below -2 is invalid. Cast to a size, it causes an overrun. */
    if (len >= 0 || (len < -2 && version >= 4))
        return cln_unpack_bytes(in, (gsize)len);
    return len == -2 && version >= 4 ? CLN_UNSET : CLN_ABSENT;
}

/* Checks a @count from the wire before memory is allocated for it. Returns it if the rest of @in
 * can hold that many items of @min_size bytes. Otherwise it marks @in as overrun, and returns 0. */
static inline guint cln_native_check_count(ClnUnpacker *in, guint count, gsize min_size)
{
    if (count > in->rest.len / min_size)
        cln_unpack_bytes(in, G_MAXSIZE);
    return in->overrun ? 0 : count;
}

static inline void cln_native_short(ClnBuffer *out, guint value)
{
    cln_buffer_append_be(out, value, 2);
}

static inline void cln_native_int(ClnBuffer *out, gint64 value)
{
    cln_buffer_append_be(out, (guint64)value, 4);
}

/* [string]. Text beyond 65,535 bytes is cut off. */
static inline void cln_native_string(ClnBuffer *out, ClnBytes text)
{
    text.len = MIN(text.len, G_MAXUINT16);
    cln_native_short(out, (guint)text.len);
    cln_buffer_append(out, text);
}

static inline void cln_native_text(ClnBuffer *out, const char *text)
{
    cln_native_string(out, cln_bytes_of(text));
}

/* [bytes], [value] and [long string]. */
static inline void cln_native_bytes(ClnBuffer *out, ClnBytes value)
{
    cln_native_int(out, !value.data ? -1 : cln_is_unset(value) ? -2 : (gint64)value.len);
    if (value.data)
        cln_buffer_append(out, value);
}
