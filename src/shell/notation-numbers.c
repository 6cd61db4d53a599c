#include <gmp.h>
#include <math.h>

#include "shell/notation-private.h"

#define DIGITS "0123456789"

/* Integers of a fixed size */

static gboolean parse_fixed(ClnBytes text, gsize width, ClnBuffer *out)
{
    g_autofree char *digits = terminated(text);
    gint64 most = G_MAXINT64 >> (64 - 8 * width), number;
    if (!g_ascii_string_to_signed(digits, 10, -most - 1, most, &number, NULL))
        return FALSE;
    cln_buffer_append_be(out, (guint64)number, width);
    return TRUE;
}

static ClnShown show_number(gint64 number)
{
    return (ClnShown){CLN_FORM_NUMBER, g_strdup_printf("%" G_GINT64_FORMAT, number)};
}

const char *cln_parse_long(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return parse_fixed(text, 8, out) ? NULL : "a whole number that fits in 64 bits";
}

ClnShown cln_show_long(ClnBytes value)
{
    return value.len == 8 ? show_number((gint64)cln_load_be(value.data, 8)) : AS_HEX;
}

const char *cln_parse_int(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return parse_fixed(text, 4, out) ? NULL : "a whole number that fits in 32 bits";
}

ClnShown cln_show_int(ClnBytes value)
{
    return value.len == 4 ? show_number((gint32)cln_load_be(value.data, 4)) : AS_HEX;
}

/* Integers of any size: two's complement, in the fewest bytes. ~n stands for a negative n. */

static gboolean append_varint(const char *digits, ClnBuffer *out)
{
    const char *magnitude = digits + (*digits == '-' || *digits == '+');
    if (!*magnitude || magnitude[strspn(magnitude, DIGITS)])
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

/* Returns NULL where the digits would not give the same bytes back. */
static char *varint_digits(ClnBytes value)
{
    if (!value.len || (value.len > 1 && value.data[0] == (value.data[1] & 0x80 ? 0xff : 0)))
        return NULL;
    mpz_t number, whole;
    mpz_inits(number, whole, NULL);
    mpz_import(number, value.len, 1, 1, 1, 0, value.data);
    if (value.data[0] & 0x80)
        mpz_setbit(whole, 8 * value.len);
    mpz_sub(number, number, whole);
    char *digits = g_malloc(mpz_sizeinbase(number, 10) + 2);
    mpz_get_str(digits, 10, number);
    mpz_clears(number, whole, NULL);
    return digits;
}

const char *cln_parse_integer(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *digits = terminated(text);
    return append_varint(digits, out) ? NULL : "a whole number";
}

ClnShown cln_show_integer(ClnBytes value)
{
    char *digits = varint_digits(value);
    return digits ? (ClnShown){CLN_FORM_NUMBER, digits} : AS_HEX;
}

/* Decimals: how many of the digits follow the point, then the digits as an integer. */

enum {
    SCALE_SIZE = 4,
    MOST_LEADING_ZEROS = 6,
};

const char *cln_parse_decimal(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    static const char expected[] = "a number such as -12.50 or 125e3";
    g_autofree char *digits = terminated(text);
    gint64 exponent = 0;
    char *mark = strpbrk(digits, "eE");
    if (mark &&
        !g_ascii_string_to_signed(mark + 1, 10, -(gint64)G_MAXUINT32, G_MAXUINT32, &exponent, NULL))
        return expected;
    if (mark)
        *mark = '\0';
    char *point = strchr(digits, '.');
    gsize places = point ? strspn(point + 1, DIGITS) : 0;
    gint64 scale = (gint64)places - exponent;
    if ((point && point[places + 1]) || scale < G_MININT32 || scale > G_MAXINT32)
        return expected;
    if (point)
        memmove(point, point + 1, places + 1);
    cln_buffer_append_be(out, (guint64)scale, SCALE_SIZE);
    return append_varint(digits, out) ? NULL : expected;
}

ClnShown cln_show_decimal(ClnBytes value)
{
    char *digits =
        value.len > SCALE_SIZE ? varint_digits(cln_bytes_after(value, SCALE_SIZE)) : NULL;
    if (!digits)
        return AS_HEX;
    gint64 scale = (gint32)cln_load_be(value.data, SCALE_SIZE);
    gssize sign = *digits == '-';
    GString *word = g_string_new(digits);
    g_free(digits);
    if (scale < 0 || scale > (gint64)word->len - sign + MOST_LEADING_ZEROS) {
        g_string_append_printf(word, "e%" G_GINT64_FORMAT, -scale);
    } else if (scale) {
        while ((gint64)word->len - sign <= scale)
            g_string_insert_c(word, sign, '0');
        g_string_insert_c(word, (gssize)word->len - scale, '.');
    }
    return (ClnShown){CLN_FORM_NUMBER, g_string_free(word, FALSE)};
}

/* Floating point. The program leaves LC_NUMERIC alone, so the point is always a point. */

/* Returns the bits of the nearest float or double, as @width says. */
static guint64 read_real(const char *word, gsize width, char **end, double *number)
{
    if (width == sizeof(float)) {
        union {
            float real;
            guint32 bits;
        } single = {strtof(word, end)};
        *number = single.real;
        return single.bits;
    }
    guint64 bits;
    *number = strtod(word, end);
    memcpy(&bits, number, sizeof bits);
    return bits;
}

static const char *parse_real(ClnBytes text, gsize width, ClnBuffer *out)
{
    g_autofree char *word = terminated(text);
    char *end;
    double number;
    cln_buffer_append_be(out, read_real(word, width, &end, &number), width);
    if (!*word || *end)
        return "a number such as -1.5 or 2e10, Infinity or NaN";
    return isinf(number) && strpbrk(word, DIGITS) ? "a number within its range" : NULL;
}

/* Finds the fewest digits that give the same bits back. */
static ClnShown show_real(guint64 bits, double number, gsize width)
{
    double again;
    if (!isfinite(number)) {
        const char *word = isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
        return read_real(word, width, NULL, &again) == bits
                   ? (ClnShown){CLN_FORM_WORD, g_strdup(word)}
                   : AS_HEX;
    }
    /* With fewer, %g would write 100 as 1e+02. It drops trailing zeros by itself. */
    for (int digits = width == sizeof(float) ? FLT_DIG : DBL_DIG;; digits++) {
        g_autofree char *word = g_strdup_printf("%.*g", digits, number);
        if (read_real(word, width, NULL, &again) == bits)
            return (ClnShown){CLN_FORM_NUMBER, g_steal_pointer(&word)};
    }
}

const char *cln_parse_float(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return parse_real(text, sizeof(float), out);
}

ClnShown cln_show_float(ClnBytes value)
{
    float number;
    if (value.len != sizeof number)
        return AS_HEX;
    guint32 bits = (guint32)cln_load_be(value.data, sizeof bits);
    memcpy(&number, &bits, sizeof number);
    return show_real(bits, number, sizeof number);
}

const char *cln_parse_double(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return parse_real(text, sizeof(double), out);
}

ClnShown cln_show_double(ClnBytes value)
{
    double number;
    if (value.len != sizeof number)
        return AS_HEX;
    guint64 bits = cln_load_be(value.data, sizeof bits);
    memcpy(&number, &bits, sizeof number);
    return show_real(bits, number, sizeof number);
}
