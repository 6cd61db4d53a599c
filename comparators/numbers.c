#include "numbers.h"

#include <gmp.h>

#include "base/buffer.h"

static size_t copy_out(const ClnBuffer *result, void *out, size_t room)
{
    if (result->len && result->len <= room)
        memcpy(out, result->data, result->len);
    return result->len;
}

/* The byte that sign-extends @integer: FF if it is negative, or else 00. */
static guint8 sign_extension(ClnBytes integer)
{
    return integer.data[0] & 0x80 ? 0xff : 0;
}

/* An integer's key is a header, and then its bytes without any leading sign extension. The header
 * is 0x80 plus the number of those bytes, or 0xff and a 32-bit number if there are many. For a
 * negative integer, the header is inverted. */

enum {
    SHORT_HEADER = 0x80,
    LONG_HEADER = 0xff,
    COUNT_SIZE = 4,
};

static void append_integer_key(ClnBytes integer, ClnBuffer *out)
{
    guint8 fill = sign_extension(integer);
    while (integer.len && integer.data[0] == fill)
        integer = cln_bytes_after(integer, 1);
    if (integer.len < LONG_HEADER - SHORT_HEADER) {
        cln_buffer_append_byte(out, (guint8)(SHORT_HEADER + integer.len) ^ fill);
    } else {
        cln_buffer_append_byte(out, LONG_HEADER ^ fill);
        cln_buffer_append_be(out, fill ? ~integer.len : integer.len, COUNT_SIZE);
    }
    cln_buffer_append(out, integer);
}

/* Appends the shortest two's complement form of @bytes sign-extended with @fill. */
static void append_integer(guint8 fill, ClnBytes bytes, ClnBuffer *out)
{
    if (!bytes.len || sign_extension(bytes) != fill)
        cln_buffer_append_byte(out, fill);
    cln_buffer_append(out, bytes);
}

size_t cln_integer_key(const void *name, size_t len, void *out, size_t room)
{
    g_auto(ClnBuffer) key = {0};
    append_integer_key(cln_bytes(name, len), &key);
    return copy_out(&key, out, room);
}

size_t cln_integer_restore(const void *key, size_t len, void *out, size_t room)
{
    ClnBytes bytes = cln_bytes(key, len);
    guint8 fill = (guint8)~sign_extension(bytes);
    gsize header = (bytes.data[0] ^ fill) == LONG_HEADER ? 1 + COUNT_SIZE : 1;
    g_auto(ClnBuffer) name = {0};
    append_integer(fill, cln_bytes_after(bytes, header), &name);
    return copy_out(&name, out, room);
}

/* A nonzero decimal is normalized to 0.DIGITS times ten to an exponent, with no zero at either end
 * of the digits. Its key is a sign byte, the key of the exponent, and a byte for each pair of
 * digits, which is their value plus one. For a negative number, a zero byte is appended and
 * everything after the sign byte is inverted. */

enum {
    SCALE_SIZE = 4,
    /* The limit also applies to values, since converting megabytes to digits takes seconds. */
    MAX_DECIMAL_SIZE = 65535,
    NEGATIVE = 1,
    ZERO,
    POSITIVE,
    MAX_RESTORED_ZEROS = 18, /* restore 1500 as 1500, and not as 15E2 */
};

const char *cln_decimal_validate(const void *bytes G_GNUC_UNUSED, size_t len)
{
    if (len > MAX_DECIMAL_SIZE)
        return "it is over 65,535 bytes long";
    return len > SCALE_SIZE ? NULL : "it is not a 4-byte scale followed by an integer";
}

/* Returns the digits of the absolute value, which are kept in @text. */
static char *digits_of(ClnBytes integer, ClnBuffer *text)
{
    g_auto(ClnBuffer) bytes = {0};
    cln_buffer_append(&bytes, integer);
    if (sign_extension(integer))
        cln_buffer_invert(&bytes, 0);
    mpz_t number;
    mpz_init(number);
    mpz_import(number, bytes.len, 1, 1, 0, 0, bytes.data);
    mpz_add_ui(number, number, sign_extension(integer) & 1);
    char *digits = (char *)cln_buffer_reserve(text, mpz_sizeinbase(number, 10) + 2);
    mpz_get_str(digits, 10, number);
    mpz_clear(number);
    return digits;
}

static void append_integer_of(const char *digits, gboolean negative, ClnBuffer *out)
{
    mpz_t number;
    mpz_init_set_str(number, digits, 10);
    mpz_sub_ui(number, number, negative ? 1 : 0);
    g_auto(ClnBuffer) bytes = {0};
    mpz_export(cln_buffer_reserve(&bytes, mpz_sizeinbase(number, 256)), &bytes.len, 1, 1, 0, 0,
               number);
    mpz_clear(number);
    if (negative)
        cln_buffer_invert(&bytes, 0);
    append_integer(negative ? 0xff : 0, cln_buffer_bytes(&bytes), out);
}

size_t cln_decimal_key(const void *name, size_t len, void *out, size_t room)
{
    ClnBytes unscaled = cln_bytes_after(cln_bytes(name, len), SCALE_SIZE);
    g_auto(ClnBuffer) text = {0};
    char *digits = digits_of(unscaled, &text);
    g_auto(ClnBuffer) key = {0};
    if (digits[0] == '0') {
        cln_buffer_append_byte(&key, ZERO);
        return copy_out(&key, out, room);
    }
    cln_buffer_append_byte(&key, sign_extension(unscaled) ? NEGATIVE : POSITIVE);

    gsize count = strlen(digits);
    guint8 exponent[8];
    cln_put_be(exponent, (guint64)((gint64)count - (gint32)cln_load_be(name, SCALE_SIZE)), 8);
    append_integer_key(cln_bytes(exponent, sizeof exponent), &key);

    while (digits[count - 1] == '0')
        count--;
    for (gsize i = 0; i < count; i += 2) {
        int pair = 10 * (digits[i] - '0') + (i + 1 < count ? digits[i + 1] - '0' : 0);
        cln_buffer_append_byte(&key, (guint8)(1 + pair));
    }
    if (sign_extension(unscaled)) {
        cln_buffer_append_byte(&key, 0);
        cln_buffer_invert(&key, 1);
    }
    return copy_out(&key, out, room);
}

static gint64 take_exponent(ClnBytes *key)
{
    guint8 fill = (guint8)~sign_extension(*key);
    gsize count = (gsize)(key->data[0] ^ fill) - SHORT_HEADER;
    guint64 exponent = fill ? G_MAXUINT64 : 0;
    for (gsize i = 1; i <= count; i++)
        exponent = exponent << 8 | key->data[i];
    *key = cln_bytes_after(*key, 1 + count);
    return (gint64)exponent;
}

size_t cln_decimal_restore(const void *key, size_t len, void *out, size_t room)
{
    guint8 sign = *(const guint8 *)key;
    g_auto(ClnBuffer) name = {0};
    if (sign == ZERO) {
        cln_buffer_append_be(&name, 0, SCALE_SIZE + 1);
        return copy_out(&name, out, room);
    }
    g_auto(ClnBuffer) plain = {0};
    cln_buffer_append(&plain, cln_bytes(key, sign == NEGATIVE ? len - 1 : len));
    if (sign == NEGATIVE)
        cln_buffer_invert(&plain, 1);
    ClnBytes pairs = cln_bytes_after(cln_buffer_bytes(&plain), 1);
    gint64 exponent = take_exponent(&pairs);

    g_autoptr(GString) digits = g_string_sized_new(2 * pairs.len);
    for (gsize i = 0; i < pairs.len; i++) {
        g_string_append_c(digits, (char)('0' + (pairs.data[i] - 1) / 10));
        g_string_append_c(digits, (char)('0' + (pairs.data[i] - 1) % 10));
    }
    if (digits->str[digits->len - 1] == '0')
        g_string_truncate(digits, digits->len - 1);
    gint64 scale = (gint64)digits->len - exponent;
    for (gint64 min_scale = scale >= -MAX_RESTORED_ZEROS ? 0 : G_MININT32; scale < min_scale;
         scale++)
        g_string_append_c(digits, '0');

    cln_buffer_append_be(&name, (guint64)scale, SCALE_SIZE);
    append_integer_of(digits->str, sign == NEGATIVE, &name);
    return copy_out(&name, out, room);
}
