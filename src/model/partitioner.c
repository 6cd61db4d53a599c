#include "model/partitioner.h"

/* The functions that replace MD5_Init allocate, and count references that all threads share. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>

#include "base/error.h"
#include "model/scalar.h"

#define DHT_PACKAGE "org.apache.cassandra.dht."

/* RandomPartitioner: the absolute value of the key's MD5, so 0 to 2^127. */

__extension__ typedef unsigned __int128 UInt128;

enum {
    MD5_SIZE = 16,
};

#define MAX_MD5_TOKEN ((UInt128)1 << 127)

static UInt128 load_uint128(const guint8 *at)
{
    return (UInt128)cln_load_be(at, 8) << 64 | cln_load_be(at + 8, 8);
}

static void append_uint128(ClnBuffer *out, UInt128 value)
{
    cln_buffer_append_be(out, (guint64)(value >> 64), 8);
    cln_buffer_append_be(out, (guint64)value, 8);
}

static void md5_token(ClnBytes key, ClnBuffer *out)
{
    MD5_CTX state;
    guint8 digest[MD5_SIZE];
    MD5_Init(&state);
    MD5_Update(&state, key.data, key.len);
    MD5_Final(digest, &state);
    UInt128 value = load_uint128(digest);
    append_uint128(out, value >= MAX_MD5_TOKEN ? -value : value);
}

static void format_md5_token(ClnBytes token, ClnBuffer *out)
{
    char digits[40], *first = digits + sizeof digits;
    UInt128 value = token.len ? load_uint128(token.data) : 0;
    do {
        *--first = (char)('0' + (int)(value % 10));
    } while (value /= 10);
    cln_buffer_append(out, cln_bytes(first, (gsize)(digits + sizeof digits - first)));
}

static const char *parse_md5_token(ClnBytes text, ClnBuffer *out)
{
    const char *expected = "a decimal number from 0 to 2^127";
    if (cln_bytes_equal(text, cln_bytes_of("-1"))) /* the minimum token since Cassandra 1.0 */
        return NULL;
    UInt128 value = 0;
    for (gsize i = 0; i < text.len; i++) {
        if (!g_ascii_isdigit(text.data[i]) || value > MAX_MD5_TOKEN / 10)
            return expected;
        value = value * 10 + (UInt128)(text.data[i] - '0');
    }
    if (!text.len || value > MAX_MD5_TOKEN)
        return expected;
    append_uint128(out, value);
    return NULL;
}

/* Murmur3Partitioner: a signed 64-bit number, stored with its sign bit flipped so that it sorts as
 * bytes. No key hashes to the minimum, which is stored as the empty token. */

enum {
    MURMUR3_SIZE = 8,
    WORD = 8,
    BLOCK = 2 * WORD,
};

#define SIGN_BIT ((guint64)1 << 63)

static const guint64 C1 = 0x87c37b91114253d5, C2 = 0x4cf5ad432745937f;

static guint64 rotate(guint64 word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static guint64 scramble_low(guint64 word)
{
    return rotate(word * C1, 31) * C2;
}

static guint64 scramble_high(guint64 word)
{
    return rotate(word * C2, 33) * C1;
}

static guint64 avalanche(guint64 word)
{
    word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
    word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
    return word ^ word >> 33;
}

/* Returns the first half of MurmurHash3 x64 128 with seed 0, as Cassandra computes it. Cassandra
 * sign-extends the bytes after the last whole block, so a library's MurmurHash3 would give
 * different tokens. */
static gint64 murmur3(ClnBytes key)
{
    guint64 low = 0, high = 0;
    ClnBytes rest = key;
    for (; rest.len >= BLOCK; rest = cln_bytes_after(rest, BLOCK)) {
        low =
            (rotate(low ^ scramble_low(cln_load_le(rest.data, WORD)), 27) + high) * 5 + 0x52dce729;
        high = (rotate(high ^ scramble_high(cln_load_le(rest.data + WORD, WORD)), 31) + low) * 5 +
               0x38495ab5;
    }
    guint64 tail[2] = {0};
    for (gsize i = 0; i < rest.len; i++)
        tail[i / WORD] ^= (guint64)(gint64)(gint8)rest.data[i] << (i % WORD * 8);
    low ^= scramble_low(tail[0]) ^ key.len;
    high ^= scramble_high(tail[1]) ^ key.len;
    low += high;
    high += low;
    return (gint64)(avalanche(low) + avalanche(high));
}

static void murmur3_token(ClnBytes key, ClnBuffer *out)
{
    gint64 hash = murmur3(key);
    cln_buffer_append_be(out, (guint64)(hash == G_MININT64 ? G_MAXINT64 : hash) ^ SIGN_BIT,
                         MURMUR3_SIZE);
}

static void format_murmur3_token(ClnBytes token, ClnBuffer *out)
{
    guint64 stored = token.len ? cln_load_be(token.data, MURMUR3_SIZE) : 0;
    char text[24];
    g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, (gint64)(stored ^ SIGN_BIT));
    cln_buffer_append(out, cln_bytes_of(text));
}

static const char *parse_murmur3_token(ClnBytes text, ClnBuffer *out)
{
    g_autofree char *digits = cln_scalar_string(text);
    gint64 value;
    if (!g_ascii_string_to_signed(digits, 10, G_MININT64, G_MAXINT64, &value, NULL))
        return "a decimal number from -2^63 to 2^63 - 1";
    if (value != G_MININT64)
        cln_buffer_append_be(out, (guint64)value ^ SIGN_BIT, MURMUR3_SIZE);
    return NULL;
}

/* The order-preserving partitioners: a token is bytes, and its text is those bytes or their hex. */

static void copy(ClnBytes bytes, ClnBuffer *out)
{
    cln_buffer_append(out, bytes);
}

static void format_hex(ClnBytes token, ClnBuffer *out)
{
    cln_buffer_append_hex(out, token);
}

static const char *parse_verbatim(ClnBytes text, ClnBuffer *out)
{
    copy(text, out);
    return NULL;
}

static const char *parse_hex(ClnBytes text, ClnBuffer *out)
{
    return cln_buffer_append_from_hex(out, text) ? NULL : "hex digits";
}

/* CollatingOrderPreservingPartitioner: the key's collation key. For ASCII, it is exactly the key of
 * Java's en_US Collator. Other characters sort after "z", by their UTF-16 code units, and a byte
 * that is not UTF-8 counts as U+FFFD. */

enum {
    LEVELS = 3,
    BEYOND_ASCII = 0x8000, /* a primary weight above all those in the table */
    REPLACEMENT = 0xfffd,
};

/* The primary, secondary and tertiary weight of each character, listed in collation order. A
 * character that is not listed has no weight, and is ignored. */
static const guint8 weights[128][LEVELS] = {
    [' '] = {0, 1, 0},   ['\r'] = {0, 14, 0}, ['\t'] = {0, 15, 0}, ['\n'] = {0, 16, 0},
    ['\f'] = {0, 17, 0}, ['\v'] = {0, 18, 0}, ['-'] = {0, 109, 1}, ['_'] = {1, 0, 0},
    [','] = {3, 0, 0},   [';'] = {4, 0, 0},   [':'] = {5, 0, 0},   ['!'] = {6, 0, 0},
    ['?'] = {8, 0, 0},   ['/'] = {10, 0, 0},  ['.'] = {11, 0, 0},  ['`'] = {13, 0, 0},
    ['^'] = {14, 0, 0},  ['~'] = {16, 0, 0},  ['\''] = {19, 0, 0}, ['"'] = {20, 0, 0},
    ['('] = {23, 0, 0},  [')'] = {24, 0, 0},  ['['] = {25, 0, 0},  [']'] = {26, 0, 0},
    ['{'] = {27, 0, 0},  ['}'] = {28, 0, 0},  ['@'] = {33, 0, 0},  ['$'] = {39, 0, 0},
    ['*'] = {52, 0, 0},  ['\\'] = {53, 0, 0}, ['&'] = {54, 0, 0},  ['#'] = {55, 0, 0},
    ['%'] = {56, 0, 0},  ['+'] = {57, 0, 0},  ['<'] = {61, 0, 0},  ['='] = {62, 0, 0},
    ['>'] = {63, 0, 0},  ['|'] = {65, 0, 0},  ['0'] = {69, 0, 0},  ['1'] = {70, 0, 0},
    ['2'] = {71, 0, 0},  ['3'] = {72, 0, 0},  ['4'] = {73, 0, 0},  ['5'] = {74, 0, 0},
    ['6'] = {75, 0, 0},  ['7'] = {76, 0, 0},  ['8'] = {77, 0, 0},  ['9'] = {78, 0, 0},
    ['a'] = {82, 0, 0},  ['A'] = {82, 0, 1},  ['b'] = {83, 0, 0},  ['B'] = {83, 0, 1},
    ['c'] = {84, 0, 0},  ['C'] = {84, 0, 1},  ['d'] = {85, 0, 0},  ['D'] = {85, 0, 1},
    ['e'] = {87, 0, 0},  ['E'] = {87, 0, 1},  ['f'] = {88, 0, 0},  ['F'] = {88, 0, 1},
    ['g'] = {89, 0, 0},  ['G'] = {89, 0, 1},  ['h'] = {90, 0, 0},  ['H'] = {90, 0, 1},
    ['i'] = {91, 0, 0},  ['I'] = {91, 0, 1},  ['j'] = {92, 0, 0},  ['J'] = {92, 0, 1},
    ['k'] = {93, 0, 0},  ['K'] = {93, 0, 1},  ['l'] = {94, 0, 0},  ['L'] = {94, 0, 1},
    ['m'] = {95, 0, 0},  ['M'] = {95, 0, 1},  ['n'] = {96, 0, 0},  ['N'] = {96, 0, 1},
    ['o'] = {97, 0, 0},  ['O'] = {97, 0, 1},  ['p'] = {98, 0, 0},  ['P'] = {98, 0, 1},
    ['q'] = {99, 0, 0},  ['Q'] = {99, 0, 1},  ['r'] = {100, 0, 0}, ['R'] = {100, 0, 1},
    ['s'] = {101, 0, 0}, ['S'] = {101, 0, 1}, ['t'] = {102, 0, 0}, ['T'] = {102, 0, 1},
    ['u'] = {103, 0, 0}, ['U'] = {103, 0, 1}, ['v'] = {104, 0, 0}, ['V'] = {104, 0, 1},
    ['w'] = {105, 0, 0}, ['W'] = {105, 0, 1}, ['x'] = {106, 0, 0}, ['X'] = {106, 0, 1},
    ['y'] = {107, 0, 0}, ['Y'] = {107, 0, 1}, ['z'] = {108, 0, 0}, ['Z'] = {108, 0, 1},
};

static void append_code_unit(gunichar unit, int level, ClnBuffer *out)
{
    if (level == 0) {
        cln_buffer_append_be(out, BEYOND_ASCII, 2);
        cln_buffer_append_be(out, MIN(unit + 1, G_MAXUINT16), 2);
    } else {
        cln_buffer_append_be(out, 1, 2);
    }
}

static void append_character(gunichar c, int level, ClnBuffer *out)
{
    if (c > G_MAXUINT16) {
        append_code_unit(0xd800 + ((c - 0x10000) >> 10), level, out);
        append_code_unit(0xdc00 + (c & 0x3ff), level, out);
    } else if (c >= G_N_ELEMENTS(weights)) {
        append_code_unit(c, level, out);
    } else {
        const guint8 *weight = weights[c];
        if (weight[0] || (level > 0 && (weight[1] || weight[2])))
            cln_buffer_append_be(out, weight[level] + 1U, 2);
    }
}

static void collation_key(ClnBytes text, ClnBuffer *out)
{
    for (int level = 0; level < LEVELS; level++) {
        if (level > 0)
            cln_buffer_append_be(out, 0, 2);
        for (ClnBytes rest = text; rest.len;) {
            gunichar c = cln_take_character(&rest);
            append_character(c < CLN_NOT_UTF8 ? c : REPLACEMENT, level, out);
        }
    }
}

#define NAMED(text) .name = (text), .class_name = DHT_PACKAGE text

static const ClnPartitioner partitioners[] = {
    {NAMED("RandomPartitioner"), .token_size = MD5_SIZE, .token_of = md5_token,
     .format = format_md5_token, .parse = parse_md5_token},
    {NAMED("Murmur3Partitioner"), .token_size = MURMUR3_SIZE, .token_of = murmur3_token,
     .format = format_murmur3_token, .parse = parse_murmur3_token},
    {NAMED("ByteOrderedPartitioner"), .token_is_key = TRUE, .token_of = copy, .format = format_hex,
     .parse = parse_hex},
    {NAMED("OrderPreservingPartitioner"), .token_is_key = TRUE, .token_of = copy, .format = copy,
     .parse = parse_verbatim},
    {NAMED("CollatingOrderPreservingPartitioner"), .token_of = collation_key, .format = format_hex,
     .parse = parse_hex},
};

const ClnPartitioner *cln_partitioner_default(void)
{
    return &partitioners[0];
}

const ClnPartitioner *cln_partitioner_find(const char *text, GError **error)
{
    const char *name = text;
    if (!g_ascii_strncasecmp(text, DHT_PACKAGE, strlen(DHT_PACKAGE)))
        name += strlen(DHT_PACKAGE);
    g_autofree char *in_full = g_strconcat(name, "Partitioner", NULL);
    g_autoptr(GString) known = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(partitioners); i++) {
        const char *each = partitioners[i].name;
        if (!g_ascii_strcasecmp(each, name) || !g_ascii_strcasecmp(each, in_full))
            return &partitioners[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", each);
    }
    return cln_invalid_null(error, "there is no partitioner %s; use one of %s",
                            CLN_QUOTE_TEXT(text), known->str);
}

gboolean cln_partitioner_parse(const ClnPartitioner *partitioner, ClnBytes text, ClnBuffer *out,
                               GError **error)
{
    const char *expected = partitioner->parse(text, out);
    return !expected || cln_invalid(error, "%s is not a token of %s, which takes %s",
                                    CLN_QUOTE(text), partitioner->name, expected);
}

void cln_partitioner_append_value(const ClnPartitioner *partitioner, ClnBytes token, ClnBuffer *out)
{
    g_auto(ClnBuffer) digits = {0};
    if (!partitioner->token_size) {
        cln_buffer_append(out, token);
        return;
    }
    partitioner->format(token, &digits);
    if (partitioner->token_size == MURMUR3_SIZE)
        cln_scalar_integer(cln_buffer_bytes(&digits), MURMUR3_SIZE, out);
    else
        cln_scalar_varint(cln_buffer_bytes(&digits), out);
}
