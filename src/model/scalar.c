#include "model/scalar.h"

#include <gmp.h>

char *cln_scalar_string(ClnBytes text)
{
    gboolean is_string = text.len && !memchr(text.data, 0, text.len);
    return is_string ? g_strndup((const char *)text.data, text.len) : g_strdup("");
}

gboolean cln_scalar_integer(ClnBytes text, gsize width, ClnBuffer *out)
{
    g_autofree char *digits = cln_scalar_string(text);
    gint64 max = G_MAXINT64 >> (64 - 8 * width), number;
    if (!g_ascii_string_to_signed(digits, 10, -max - 1, max, &number, NULL))
        return FALSE;
    cln_buffer_append_be(out, (guint64)number, width);
    return TRUE;
}

/* GMP exports only magnitudes. So a negative n is exported as ~n, and its bytes are inverted. */
gboolean cln_scalar_varint(ClnBytes text, ClnBuffer *out)
{
    g_autofree char *digits = cln_scalar_string(text);
    const char *magnitude = digits + (*digits == '-' || *digits == '+');
    if (!*magnitude || magnitude[strspn(magnitude, G_CSET_DIGITS)])
        return FALSE;
    mpz_t number;
    mpz_init_set_str(number, digits + (*digits == '+'), 10);
    gboolean is_negative = mpz_sgn(number) < 0;
    if (is_negative)
        mpz_com(number, number);
    gsize bits = mpz_sizeinbase(number, 2), len = bits / 8 + 1;
    guint8 *bytes = memset(cln_buffer_extend(out, len), 0, len);
    mpz_export(bytes + len - (bits + 7) / 8, NULL, 1, 1, 1, 0, number);
    for (gsize i = 0; is_negative && i < len; i++)
        bytes[i] ^= 0xff;
    mpz_clear(number);
    return TRUE;
}

char *cln_scalar_digits(ClnBytes value)
{
    mpz_t number, whole;
    mpz_inits(number, whole, NULL);
    mpz_import(number, value.len, 1, 1, 1, 0, value.data);
    if (value.len && value.data[0] & 0x80)
        mpz_setbit(whole, 8 * value.len);
    mpz_sub(number, number, whole);
    char *digits = g_malloc(mpz_sizeinbase(number, 10) + 2);
    mpz_get_str(digits, 10, number);
    mpz_clears(number, whole, NULL);
    return digits;
}

void cln_scalar_time_uuid(gint64 tick, guint64 node, ClnBuffer *out)
{
    guint64 bits = (guint64)CLAMP(tick, 0, CLN_LAST_TICK);
    cln_buffer_append_be(out, bits, 4);
    cln_buffer_append_be(out, bits >> 32, 2);
    cln_buffer_append_be(out, bits >> 48 | 0x1000, 2);
    cln_buffer_append_be(out, node, 8);
}

gint64 cln_scalar_tick_of(const guint8 *uuid)
{
    return (gint64)((cln_load_be(uuid + 6, 2) & 0xfff) << 48 | cln_load_be(uuid + 4, 2) << 32 |
                    cln_load_be(uuid, 4));
}
