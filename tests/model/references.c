#include "references.h"

#include <gmp.h>
#include <math.h>

/* Reference orders */

static int as_unsigned_bytes(ClnBytes a, ClnBytes b)
{
    for (gsize i = 0; i < a.len && i < b.len; i++) {
        if (a.data[i] != b.data[i])
            return COMPARE(a.data[i], b.data[i]);
    }
    return COMPARE(a.len, b.len);
}

static guint64 number_at(ClnBytes name, gsize start, gsize width)
{
    guint64 value = 0;
    for (gsize i = start; i < start + width; i++)
        value = value * 256 + name.data[i];
    return value;
}

static int as_signed_longs(ClnBytes a, ClnBytes b)
{
    for (gsize at = 0; at < a.len; at += 8) {
        gint64 x = (gint64)number_at(a, at, 8), y = (gint64)number_at(b, at, 8);
        if (x != y)
            return COMPARE(x, y);
    }
    return 0;
}

/* RFC 4122: time_low, time_mid, then time_hi under the version. */
static guint64 uuid_time(ClnBytes uuid)
{
    return (number_at(uuid, 6, 2) & 0xfff) << 48 | number_at(uuid, 4, 2) << 32 |
           number_at(uuid, 0, 4);
}

static int as_time_uuids(ClnBytes a, ClnBytes b)
{
    int order = COMPARE(uuid_time(a), uuid_time(b));
    for (gsize i = 8; !order && i < 16; i++)
        order = COMPARE((gint8)a.data[i], (gint8)b.data[i]);
    return order;
}

static int as_uuids(ClnBytes a, ClnBytes b)
{
    int version = a.data[6] >> 4, order = COMPARE(version, b.data[6] >> 4);
    if (!order && version == 1)
        order = COMPARE(uuid_time(a), uuid_time(b));
    return order ? order : as_unsigned_bytes(a, b);
}

static void load_integer(mpz_t number, ClnBytes name)
{
    mpz_init_set_si(number, (gint8)name.data[0]);
    for (gsize i = 1; i < name.len; i++) {
        mpz_mul_ui(number, number, 256);
        mpz_add_ui(number, number, name.data[i]);
    }
}

/* Compares @a times ten to the power @shift with @b. */
static int compare_shifted(ClnBytes a, gint64 shift, ClnBytes b)
{
    mpz_t x, y;
    load_integer(x, a);
    load_integer(y, b);
    /* A byte holds less than three digits, so a greater shift changes nothing. */
    for (shift = MIN(shift, 3 * (gint64)b.len); shift > 0; shift--)
        mpz_mul_ui(x, x, 10);
    int order = sign(mpz_cmp(x, y));
    mpz_clears(x, y, NULL);
    return order;
}

static int as_integers(ClnBytes a, ClnBytes b)
{
    return compare_shifted(a, 0, b);
}

static int as_decimals(ClnBytes a, ClnBytes b)
{
    gint64 shift = (gint64)(gint32)number_at(b, 0, 4) - (gint32)number_at(a, 0, 4);
    return shift < 0 ? -as_decimals(b, a)
                     : compare_shifted(cln_bytes_after(a, 4), shift, cln_bytes_after(b, 4));
}

static double float_of(ClnBytes name)
{
    union {
        guint32 bits;
        float value;
    } narrow = {(guint32)number_at(name, 0, 4)};
    union {
        guint64 bits;
        double value;
    } wide = {number_at(name, 0, name.len)};
    return name.len == 4 ? narrow.value : wide.value;
}

static int as_floats(ClnBytes a, ClnBytes b)
{
    double x = float_of(a), y = float_of(b);
    if (isnan(x) || isnan(y))
        return COMPARE(!isnan(y), !isnan(x));
    return x != y ? COMPARE(x, y) : COMPARE(!signbit(x), !signbit(y));
}

static int as_booleans(ClnBytes a, ClnBytes b)
{
    return COMPARE(a.data[0] != 0, b.data[0] != 0);
}

/* Reference validity */

static gboolean has_scale_and_digits(ClnBytes name)
{
    return name.len >= 5;
}

static gboolean is_address(ClnBytes name)
{
    return name.len == 4 || name.len == 16;
}

static gboolean is_ascii(ClnBytes name)
{
    guint8 all = 0;
    for (gsize i = 0; i < name.len; i++)
        all |= name.data[i];
    return all < 0x80;
}

/* RFC 3629: the shortest form, no surrogate, nothing past U+10FFFF. */
static gboolean is_utf8(ClnBytes name)
{
    static const guint32 least[] = {0, 0x80, 0x800, 0x10000};
    for (gsize i = 0; i < name.len;) {
        guint32 c = name.data[i++];
        if (c < 0x80)
            continue;
        guint more = (c >= 0xc0) + (c >= 0xe0) + (c >= 0xf0);
        if (!more || c >= 0xf8 || i + more > name.len)
            return FALSE;
        c &= 0x3fU >> more;
        for (guint n = 0; n < more; n++, i++) {
            if (name.data[i] >> 6 != 2)
                return FALSE;
            c = c << 6 | (name.data[i] & 0x3fU);
        }
        if (c < least[more] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_version_1(ClnBytes uuid)
{
    return (uuid.data[6] & 0xf0) == 0x10;
}

/* Random names, made a unit at a time */

static void any_byte(ClnBuffer *name)
{
    append_edgy_bytes(name, 1);
}

static void ascii_byte(ClnBuffer *name)
{
    cln_buffer_append_byte(name, random_edgy_byte() & 0x7f);
}

static void utf8_character(ClnBuffer *name)
{
    static const gunichar edges[] = {0,      'A',    'a',    0x7f,   0x80,    0x7ff,   0x800,
                                     0xd7ff, 0xe000, 0xfffe, 0xffff, 0x10000, 0x10ffff};
    char *at = (char *)cln_buffer_reserve(name, 6);
    name->len += (gsize)g_unichar_to_utf8(edges[random_below(G_N_ELEMENTS(edges))], at);
}

static void time_uuid_byte(ClnBuffer *name)
{
    guint8 byte = random_edgy_byte();
    cln_buffer_append_byte(name, name->len == 6 ? 0x10 | (byte & 0x0f) : byte);
}

static void uuid_byte(ClnBuffer *name)
{
    (random_below(2) ? time_uuid_byte : any_byte)(name);
}

/* Often the start of an infinity, a NaN or a zero. */
static void float_byte(ClnBuffer *name)
{
    static const guint8 second[] = {0x00, 0x80, 0xc0, 0xf0, 0xf8};
    if (random_below(4))
        cln_buffer_append_byte(name, name->len == 1 ? second[random_below(sizeof second)]
                                     : name->len    ? 0
                                                    : random_edgy_byte());
    else
        any_byte(name);
}

/* Mostly scales near zero, so that digits decide, and digits that end in zeros. */
static void decimal_piece(ClnBuffer *name)
{
    static const guint8 round[] = {1, 10, 100, 0xf6, 0x9c};
    if (!name->len && random_below(4))
        cln_buffer_append_be(name, (guint64)random_below(7) - 3, 4);
    else
        cln_buffer_append_byte(name, random_below(2) ? round[random_below(sizeof round)]
                                                     : random_edgy_byte());
}

const Reference references[] = {
    {"BytesType", ANY_SIZE, as_unsigned_bytes, any_byte},
    {"AsciiType", ANY_SIZE, as_unsigned_bytes, ascii_byte, is_ascii},
    {"UTF8Type", ANY_SIZE, as_unsigned_bytes, utf8_character, is_utf8},
    {"LongType", 8, as_signed_longs, any_byte},
    {"LexicalUUIDType", 16, as_signed_longs, any_byte},
    {"TimeUUIDType", 16, as_time_uuids, time_uuid_byte, is_version_1},
    {"UUIDType", 16, as_uuids, uuid_byte},
    {"Int32Type", 4, as_integers, any_byte},
    {"ShortType", 2, as_integers, any_byte},
    {"ByteType", 1, as_integers, any_byte},
    {"IntegerType", ANY_SIZE, as_integers, any_byte, .has_synonyms = TRUE},
    {"FloatType", 4, as_floats, float_byte, .has_synonyms = TRUE},
    {"DoubleType", 8, as_floats, float_byte, .has_synonyms = TRUE},
    {"DecimalType", ANY_SIZE, as_decimals, decimal_piece, has_scale_and_digits, TRUE},
    {"BooleanType", 1, as_booleans, any_byte, .has_synonyms = TRUE},
    {"TimestampType", 8, as_integers, any_byte},
    {"DateType", 8, as_unsigned_bytes, any_byte},
    {"SimpleDateType", 4, as_unsigned_bytes, any_byte},
    {"TimeType", 8, as_unsigned_bytes, any_byte},
    {"InetAddressType", ANY_SIZE, as_unsigned_bytes, any_byte, is_address},
    {"CounterColumnType", 8, as_integers, any_byte},
};

const gsize reference_count = G_N_ELEMENTS(references);

gboolean is_valid(const Reference *reference, ClnBytes name)
{
    return (reference->size == ANY_SIZE || name.len == reference->size) &&
           (!reference->is_valid || reference->is_valid(name));
}

ClnBytes finish_name(const Reference *reference, ClnBuffer *name)
{
    while (reference->size == ANY_SIZE && name->len && !is_valid(reference, cln_buffer_bytes(name)))
        name->len--;
    gsize size = reference->size ? reference->size : name->len + random_below(5);
    if (reference->is_valid == is_address)
        size = name->len > 4 || random_below(2) ? 16 : 4;
    while (name->len < MAX(size, 1) || !is_valid(reference, cln_buffer_bytes(name)))
        reference->append_unit(name);
    return cln_buffer_bytes(name);
}
