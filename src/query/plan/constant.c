#include "query/plan/constant.h"

#include "model/text-form.h"
#include "protocol/native/types.h"

/* Sets of token kinds. */
enum {
    STRING = 1 << CLN_TERM_STRING,
    INTEGER = 1 << CLN_TERM_INTEGER,
    NUMBER = INTEGER | 1 << CLN_TERM_FLOAT,
    BOOLEAN = 1 << CLN_TERM_BOOLEAN,
    UUID = 1 << CLN_TERM_UUID,
    HEX = 1 << CLN_TERM_HEX,
};

static const struct {
    guint tokens; /* the kinds of constant that the type accepts */
    const char *advice;
} rules[CLN_NATIVE_SCALARS] = {
    [CLN_NATIVE_CUSTOM] = {STRING | HEX, "text in single quotes, or 0x and hex digits"},
    [CLN_NATIVE_ASCII] = {STRING, "ASCII text in single quotes"},
    [CLN_NATIVE_TEXT] = {STRING, "text in single quotes"},
    [CLN_NATIVE_BLOB] = {HEX, "0x and two hex digits for each byte, or textAsBlob('...')"},
    [CLN_NATIVE_BOOLEAN] = {BOOLEAN, "true or false, without quotes"},
    [CLN_NATIVE_TINYINT] = {INTEGER, "a whole number that fits in 8 bits, without quotes"},
    [CLN_NATIVE_SMALLINT] = {INTEGER, "a whole number that fits in 16 bits, without quotes"},
    [CLN_NATIVE_INT] = {INTEGER, "a whole number that fits in 32 bits, without quotes"},
    [CLN_NATIVE_BIGINT] = {INTEGER, "a whole number that fits in 64 bits, without quotes"},
    [CLN_NATIVE_COUNTER] = {INTEGER, "a whole number that fits in 64 bits, without quotes"},
    [CLN_NATIVE_VARINT] = {INTEGER, "a whole number without quotes"},
    [CLN_NATIVE_DECIMAL] = {NUMBER, "a number without quotes"},
    [CLN_NATIVE_FLOAT] = {NUMBER, "a number without quotes, NaN or Infinity"},
    [CLN_NATIVE_DOUBLE] = {NUMBER, "a number without quotes, NaN or Infinity"},
    [CLN_NATIVE_UUID] = {UUID, "8-4-4-4-12 hex digits without quotes, or uuid()"},
    [CLN_NATIVE_TIMEUUID] = {UUID, "a version 1 UUID without quotes, now() or minTimeuuid()"},
    [CLN_NATIVE_INET] = {STRING, "an IP address in single quotes"},
    [CLN_NATIVE_TIMESTAMP] =
        {STRING | INTEGER, "a time such as '2013-11-20 14:05:09+0000', or milliseconds since 1970"},
    [CLN_NATIVE_DATE] = {STRING | INTEGER, "a day such as '2013-11-20'"},
    [CLN_NATIVE_TIME] = {STRING | INTEGER, "a time of day such as '14:05:09.123'"},
};

static gboolean read_hex(ClnBytes text, const ClnType *type, ClnBuffer *out)
{
    gsize start = out->len;
    return cln_text_parse_hex(cln_bytes_after(text, strlen("0x")), out) &&
           !cln_type_check(type, cln_bytes_after(cln_buffer_bytes(out), start));
}

gboolean cln_cql_parse_value(ClnBytes text, const ClnType *type, ClnBuffer *out)
{
    static const guint8 mapped[12] = {[10] = 0xff, 0xff};
    ClnScalarId id = cln_native_scalar_of(type);
    /* As in Cassandra, '' is the empty value of these two types. */
    if (!text.len && (id == CLN_NATIVE_TIMESTAMP || id == CLN_NATIVE_INET))
        return TRUE;
    if (id != CLN_NATIVE_INET)
        return cln_text_parse(type, text, out);
    /* As in Java, an IPv4-mapped address such as ::ffff:192.0.2.1 is stored as the IPv4 address. */
    g_auto(ClnBuffer) address = {0};
    if (!cln_text_parse(type, text, &address))
        return FALSE;
    ClnBytes bytes = cln_buffer_bytes(&address);
    gboolean is_mapped = cln_bytes_has_prefix(bytes, cln_bytes(mapped, sizeof mapped));
    cln_buffer_append(out, cln_bytes_after(bytes, is_mapped ? sizeof mapped : 0));
    return TRUE;
}

static gboolean read_token(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out)
{
    ClnBytes text = constant->text;
    if (constant->kind == CLN_TERM_HEX)
        return read_hex(text, type, out);
    /* Java has only one NaN, so its sign is dropped. */
    if (constant->kind == CLN_TERM_FLOAT && !g_ascii_strcasecmp((const char *)text.data, "-nan"))
        text = cln_bytes_after(text, 1);
    return cln_cql_parse_value(text, type, out);
}

const char *cln_cql_read_constant(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out)
{
    if (cln_type_has_elements(type))
        return "its members in brackets";
    ClnScalarId id = cln_native_scalar_of(type);
    gboolean is_allowed = (rules[id].tokens & 1U << constant->kind) != 0;
    return is_allowed && read_token(constant, type, out) ? NULL : rules[id].advice;
}
