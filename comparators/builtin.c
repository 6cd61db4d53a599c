#include "builtin.h"

#include "base/bytes.h"
#include "numbers.h"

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
    return cln_is_utf8(cln_bytes(bytes, len)) ? NULL : "it is not UTF-8";
}

/* Signed integers: flipping the sign bit makes them sort as bytes, and flipping it again undoes
 * that. */

static size_t flip_sign(const void *name, size_t len, void *out, size_t room)
{
    if (copy(name, len, out, room) <= room)
        *(guint8 *)out ^= SIGN;
    return len;
}

static const char *validate_1_byte(const void *bytes G_GNUC_UNUSED, size_t len)
{
    return len == 1 ? NULL : "it is not 1 byte long";
}

static const char *validate_2_bytes(const void *bytes G_GNUC_UNUSED, size_t len)
{
    return len == 2 ? NULL : "it is not 2 bytes long";
}

static const char *validate_4_bytes(const void *bytes G_GNUC_UNUSED, size_t len)
{
    return len == 4 ? NULL : "it is not 4 bytes long";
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

/* A version 1 UUID has its time in three parts, the least significant first. */
static void put_time_in_order(guint8 *key, const guint8 *uuid)
{
    memcpy(key, uuid + 6, 2);
    memcpy(key + 2, uuid + 4, 2);
    memcpy(key + 4, uuid, 4);
}

static void put_time_back(guint8 *uuid, const guint8 *key)
{
    memcpy(uuid, key + 4, 4);
    memcpy(uuid + 4, key + 2, 2);
    memcpy(uuid + 6, key, 2);
}

/* Copies the second half of a UUID, whose bytes compare as signed. */
static void copy_node(guint8 *to, const guint8 *from)
{
    guint64 half = 0;
    memcpy(&half, from + 8, sizeof half);
    half ^= G_GUINT64_CONSTANT(0x8080808080808080);
    memcpy(to + 8, &half, sizeof half);
}

static size_t time_uuid_key(const void *name, size_t len, void *out, size_t room)
{
    const guint8 *uuid = name;
    guint8 *key = out;
    if (len <= room) {
        put_time_in_order(key, uuid);
        copy_node(key, uuid);
    }
    return len;
}

static size_t time_uuid_restore(const void *sort_key, size_t len, void *out, size_t room)
{
    const guint8 *key = sort_key;
    guint8 *uuid = out;
    if (len <= room) {
        put_time_back(uuid, key);
        copy_node(uuid, key);
    }
    return len;
}

/* UUIDType: the version comes first. Only in version 1 is it followed by the time. */

static size_t uuid_key(const void *name, size_t len, void *out, size_t room)
{
    const guint8 *uuid = name;
    guint8 *key = out;
    if (copy(name, len, out, room) > room)
        return len;
    if (uuid[6] >> 4 == 1) {
        put_time_in_order(key, uuid);
    } else {
        guint64 half = cln_load_be(uuid, 8);
        cln_put_be(key, (half & 0xf000) << 48 | half >> 16 << 12 | (half & 0xfff), 8);
    }
    return len;
}

static size_t uuid_restore(const void *sort_key, size_t len, void *out, size_t room)
{
    const guint8 *key = sort_key;
    guint8 *uuid = out;
    if (copy(key, len, out, room) > room)
        return len;
    if (key[0] >> 4 == 1) {
        put_time_back(uuid, key);
    } else {
        guint64 half = cln_load_be(key, 8);
        cln_put_be(uuid, half >> 12 << 16 | half >> 60 << 12 | (half & 0xfff), 8);
    }
    return len;
}

/* Floating point, in the order of Java's Double.compare: all NaNs are one, after infinity. */

static size_t float_key(const void *name, size_t len, void *out, size_t room)
{
    const guint64 sign = (guint64)SIGN << 8 * (len - 1);
    const guint64 infinity = len == 4 ? 0x7f800000 : 0x7ff0000000000000;
    const guint64 nan = len == 4 ? 0x7fc00000 : 0x7ff8000000000000;
    guint64 bits = cln_load_be(name, len);
    if ((bits & ~sign) > infinity)
        bits = nan;
    if (len <= room)
        cln_put_be(out, bits & sign ? ~bits : bits | sign, len);
    return len;
}

static size_t float_restore(const void *key, size_t len, void *out, size_t room)
{
    const guint64 sign = (guint64)SIGN << 8 * (len - 1), bits = cln_load_be(key, len);
    if (len <= room)
        cln_put_be(out, bits & sign ? bits ^ sign : ~bits, len);
    return len;
}

/* The rest */

static size_t boolean_key(const void *name, size_t len, void *out, size_t room)
{
    return copy(&(guint8){*(const guint8 *)name != 0}, len, out, room);
}

static const char *validate_address(const void *bytes G_GNUC_UNUSED, size_t len)
{
    return len == 4 || len == 16 ? NULL : "it is not 4 or 16 bytes long";
}

#define COMPARATOR(...)                                                                            \
    {                                                                                              \
        CLN_COMPARATOR_ABI, sizeof(ClnComparator), __VA_ARGS__                                     \
    }

const ClnBuiltin cln_builtins[] = {
    {COMPARATOR("BytesType", copy, NULL, copy)},
    {COMPARATOR("AsciiType", copy, validate_ascii, copy)},
    {COMPARATOR("UTF8Type", copy, validate_utf8, copy)},
    {COMPARATOR("LongType", flip_sign, validate_8_bytes, flip_sign), 8},
    {COMPARATOR("LexicalUUIDType", flip_both_halves, validate_uuid, flip_both_halves), UUID_SIZE},
    {COMPARATOR("TimeUUIDType", time_uuid_key, validate_time_uuid, time_uuid_restore), UUID_SIZE},
    {COMPARATOR("UUIDType", uuid_key, validate_uuid, uuid_restore), UUID_SIZE},
    {COMPARATOR("Int32Type", flip_sign, validate_4_bytes, flip_sign), 4},
    {COMPARATOR("ShortType", flip_sign, validate_2_bytes, flip_sign), 2},
    {COMPARATOR("ByteType", flip_sign, validate_1_byte, flip_sign), 1},
    {COMPARATOR("IntegerType", cln_integer_key, NULL, cln_integer_restore), 0, TRUE},
    {COMPARATOR("FloatType", float_key, validate_4_bytes, float_restore), 4, TRUE},
    {COMPARATOR("DoubleType", float_key, validate_8_bytes, float_restore), 8, TRUE},
    {COMPARATOR("DecimalType", cln_decimal_key, cln_decimal_validate, cln_decimal_restore), 0,
     TRUE},
    {COMPARATOR("BooleanType", boolean_key, validate_1_byte, copy), 1, TRUE},
    {COMPARATOR("TimestampType", flip_sign, validate_8_bytes, flip_sign), 8},
    {COMPARATOR("DateType", copy, validate_8_bytes, copy), 8},
    {COMPARATOR("SimpleDateType", copy, validate_4_bytes, copy), 4},
    {COMPARATOR("TimeType", copy, validate_8_bytes, copy), 8},
    {COMPARATOR("InetAddressType", copy, validate_address, copy)},
    {COMPARATOR("CounterColumnType", flip_sign, validate_8_bytes, flip_sign), 8},
    {COMPARATOR(NULL)},
};
