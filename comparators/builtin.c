#include "builtin.h"

#include <glib.h>
#include <string.h>

enum {
    SIGN = 0x80,
    UUID_SIZE = 16,
};

/* Text and bytes: a name is its own key. */

static size_t copy(const void *name, size_t len, void *out, size_t room)
{
    if (len <= room)
        memcpy(out, name, len);
    return len;
}

static const char *validate_ascii(const void *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        if (((const guint8 *)bytes)[i] >= 0x80)
            return "it holds a byte that is not ASCII";
    }
    return NULL;
}

static const char *validate_utf8(const void *bytes, size_t len)
{
    const char *at = bytes, *end = at + len;
    /* GLib stops at U+0000, which is valid here. */
    while (!g_utf8_validate_len(at, (gsize)(end - at), &at)) {
        if (*at++ != '\0')
            return "it is not UTF-8";
    }
    return NULL;
}

/* Signed integers: flipping the sign bit makes them sort as bytes, and flipping it again undoes
 * that. */

static size_t flip_sign(const void *name, size_t len, void *out, size_t room)
{
    if (copy(name, len, out, room) <= room)
        *(guint8 *)out ^= SIGN;
    return len;
}

static const char *validate_8_bytes(const void *bytes G_GNUC_UNUSED, size_t len)
{
    return len == 8 ? NULL : "it is not 8 bytes long";
}

/* UUIDs */

static const char *validate_uuid(const void *bytes G_GNUC_UNUSED, size_t len)
{
    return len == UUID_SIZE ? NULL : "it is not 16 bytes long";
}

static const char *validate_time_uuid(const void *bytes, size_t len)
{
    const char *problem = validate_uuid(bytes, len);
    if (!problem && ((const guint8 *)bytes)[6] >> 4 != 1)
        problem = "it is not a version 1 (time-based) UUID";
    return problem;
}

/* Java's UUID.compareTo: two signed halves. */
static size_t flip_both_halves(const void *name, size_t len, void *out, size_t room)
{
    if (flip_sign(name, len, out, room) <= room)
        ((guint8 *)out)[8] ^= SIGN;
    return len;
}

/* Where the bytes of a version 1 UUID's time stand, most significant first. */
static const guint8 time_bytes[8] = {6, 7, 4, 5, 0, 1, 2, 3};

static size_t time_uuid_key(const void *name, size_t len, void *out, size_t room)
{
    const guint8 *uuid = name;
    guint8 *key = out;
    for (size_t i = 0; len <= room && i < 8; i++) {
        key[i] = uuid[time_bytes[i]];
        key[8 + i] = uuid[8 + i] ^ SIGN;
    }
    return len;
}

static size_t time_uuid_restore(const void *sort_key, size_t len, void *out, size_t room)
{
    const guint8 *key = sort_key;
    guint8 *uuid = out;
    for (size_t i = 0; len <= room && i < 8; i++) {
        uuid[time_bytes[i]] = key[i];
        uuid[8 + i] = key[8 + i] ^ SIGN;
    }
    return len;
}

#define COMPARATOR(...)                                                                            \
    (&(const ClnComparator){CLN_COMPARATOR_ABI, sizeof(ClnComparator), __VA_ARGS__})

const ClnComparator *const cln_builtin_comparators[] = {
    COMPARATOR("BytesType", copy),
    COMPARATOR("AsciiType", copy, validate_ascii),
    COMPARATOR("UTF8Type", copy, validate_utf8),
    COMPARATOR("LongType", flip_sign, validate_8_bytes, flip_sign),
    COMPARATOR("LexicalUUIDType", flip_both_halves, validate_uuid, flip_both_halves),
    COMPARATOR("TimeUUIDType", time_uuid_key, validate_time_uuid, time_uuid_restore),
    NULL,
};
