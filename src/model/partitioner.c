#include "model/partitioner.h"

#include "base/error.h"
#include "model/collation.h"
#include "model/murmur3.h"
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
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[MD5_SIZE];
    gsize size = sizeof digest;
    g_checksum_update(checksum, key.data, (gssize)key.len);
    g_checksum_get_digest(checksum, digest, &size);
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
};

#define SIGN_BIT ((guint64)1 << 63)

static void murmur3_token(ClnBytes key, ClnBuffer *out)
{
    gint64 hash = cln_murmur3(key);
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
    g_autofree char *digits = g_strndup((const char *)text.data, text.len);
    gint64 value;
    if (!text.len || strlen(digits) != text.len ||
        !g_ascii_string_to_signed(digits, 10, G_MININT64, G_MAXINT64, &value, NULL))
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
    {NAMED("CollatingOrderPreservingPartitioner"), .token_of = cln_collation_key,
     .format = format_hex, .parse = parse_hex},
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
    g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "there is no partitioner %s; use one of %s",
                CLN_QUOTE_TEXT(text), known->str);
    return NULL;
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

int cln_partitioner_compare(const ClnPartitioner *partitioner, ClnBytes a, ClnBytes b)
{
    g_auto(ClnBuffer) token_a = {0};
    g_auto(ClnBuffer) token_b = {0};
    partitioner->token_of(a, &token_a);
    partitioner->token_of(b, &token_b);
    int order = cln_bytes_compare(cln_buffer_bytes(&token_a), cln_buffer_bytes(&token_b));
    return order ? order : cln_bytes_compare(a, b);
}
