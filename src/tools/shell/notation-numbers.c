#include <math.h>

#include "tools/shell/notation-private.h"

/* Integers of a fixed size */

static ClnShown show_number(gint64 number)
{
    return (ClnShown){CLN_FORM_NUMBER, g_strdup_printf("%" G_GINT64_FORMAT, number)};
}

const char *cln_parse_long(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_integer(text, 8, out) ? NULL : "a whole number that fits in 64 bits";
}

ClnShown cln_show_long(ClnBytes value)
{
    return value.len == 8 ? show_number((gint64)cln_load_be(value.data, 8)) : AS_HEX;
}

const char *cln_parse_int(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_integer(text, 4, out) ? NULL : "a whole number that fits in 32 bits";
}

ClnShown cln_show_int(ClnBytes value)
{
    return value.len == 4 ? show_number((gint32)cln_load_be(value.data, 4)) : AS_HEX;
}

const char *cln_parse_short(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_integer(text, 2, out) ? NULL : "a whole number that fits in 16 bits";
}

ClnShown cln_show_short(ClnBytes value)
{
    return value.len == 2 ? show_number((gint16)cln_load_be(value.data, 2)) : AS_HEX;
}

const char *cln_parse_byte(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_integer(text, 1, out) ? NULL : "a whole number that fits in 8 bits";
}

ClnShown cln_show_byte(ClnBytes value)
{
    return value.len == 1 ? show_number((gint8)value.data[0]) : AS_HEX;
}

/* Integers of any size */

/* Returns NULL where the digits would not give the same bytes back. */
static char *varint_digits(ClnBytes value)
{
    if (!value.len || (value.len > 1 && value.data[0] == (value.data[1] & 0x80 ? 0xff : 0)))
        return NULL;
    return cln_scalar_digits(value);
}

const char *cln_parse_integer(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_varint(text, out) ? NULL : "a whole number";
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
    return cln_scalar_decimal(text, out) ? NULL : "a number such as -12.50 or 125e3";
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

/* Floating point. */

static const char *parse_real(ClnBytes text, gsize width, ClnBuffer *out)
{
    g_autofree char *word = cln_scalar_word(text);
    char *end;
    double number;
    cln_buffer_append_be(out, cln_scalar_read_real(word, width, &end, &number), width);
    if (!*word || *end)
        return "a number such as -1.5 or 2e10, Infinity or NaN";
    return isinf(number) && strpbrk(word, G_CSET_DIGITS) ? "a number within its range" : NULL;
}

/* Finds the fewest digits that give the same bits back. */
static ClnShown show_real(guint64 bits, double number, gsize width)
{
    double again;
    if (!isfinite(number)) {
        const char *word = isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
        return cln_scalar_read_real(word, width, NULL, &again) == bits
                   ? (ClnShown){CLN_FORM_WORD, g_strdup(word)}
                   : AS_HEX;
    }
    /* With fewer, %g would write 100 as 1e+02. It drops trailing zeros by itself. */
    for (int digits = width == sizeof(float) ? FLT_DIG : DBL_DIG;; digits++) {
        g_autofree char *word = g_strdup_printf("%.*g", digits, number);
        if (cln_scalar_read_real(word, width, NULL, &again) == bits)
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
