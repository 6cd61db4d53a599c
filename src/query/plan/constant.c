#include "query/plan/constant.h"

#include "model/scalar.h"
#include "protocol/native/types.h"

#define NANOSECONDS_PER_SECOND G_GINT64_CONSTANT(1000000000)

typedef gboolean (*Reader)(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out);

static gboolean is_number(const ClnCqlTerm *constant)
{
    return constant->kind == CLN_TERM_INTEGER || constant->kind == CLN_TERM_FLOAT;
}

static gboolean read_text(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                          ClnBuffer *out)
{
    cln_buffer_append(out, constant->text);
    return constant->kind == CLN_TERM_STRING;
}

static gboolean read_hex(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                         ClnBuffer *out)
{
    return constant->kind == CLN_TERM_HEX && constant->text.len % 2 == 0 &&
           cln_buffer_append_unhexed(out, cln_bytes_after(constant->text, strlen("0x")));
}

static gboolean read_custom(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out)
{
    return (constant->kind == CLN_TERM_HEX ? read_hex : read_text)(constant, type, out);
}

static gboolean read_integer(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out)
{
    return constant->kind == CLN_TERM_INTEGER &&
           (type->key_size ? cln_scalar_integer(constant->text, type->key_size, out)
                           : cln_scalar_varint(constant->text, out));
}

static gboolean read_decimal(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                             ClnBuffer *out)
{
    return is_number(constant) && cln_scalar_decimal(constant->text, out);
}

static gboolean read_real(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out)
{
    if (!is_number(constant))
        return FALSE;
    const char *word = (const char *)constant->text.data;
    /* Java has one NaN. */
    word += !g_ascii_strcasecmp(word, "-nan");
    cln_buffer_append_be(out, cln_scalar_read_real(word, type->key_size, NULL, &(double){0}),
                         type->key_size);
    return TRUE;
}

static gboolean read_boolean(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                             ClnBuffer *out)
{
    cln_buffer_append_byte(out, g_ascii_tolower((char)*constant->text.data) == 't');
    return constant->kind == CLN_TERM_BOOLEAN;
}

static gboolean read_uuid(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                          ClnBuffer *out)
{
    const guint8 *text = constant->text.data;
    for (gsize i = 0; constant->kind == CLN_TERM_UUID && i < constant->text.len; i += 2) {
        i += text[i] == '-';
        cln_buffer_append_unhexed(out, cln_bytes(text + i, 2));
    }
    return constant->kind == CLN_TERM_UUID;
}

/* An IPv4 address in IPv6's clothes is that address, as in Java. */
static gboolean read_address(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                             ClnBuffer *out)
{
    static const guint8 mapped[12] = {[10] = 0xff, 0xff};
    g_auto(ClnBuffer) address = {0};
    if (constant->kind != CLN_TERM_STRING || !cln_scalar_address(constant->text, &address))
        return FALSE;
    ClnBytes bytes = cln_buffer_bytes(&address);
    gboolean is_mapped = cln_bytes_has_prefix(bytes, cln_bytes(mapped, sizeof mapped));
    cln_buffer_append(out, cln_bytes_after(bytes, is_mapped ? sizeof mapped : 0));
    return TRUE;
}

/* Dates and times */

#define DAY "(?<year>\\d{4})-(?<month>\\d\\d?)-(?<day>\\d\\d?)"
#define CLOCK "(?<hour>\\d\\d?):(?<minute>\\d\\d?)(:(?<second>\\d\\d?)(\\.(?<fraction>\\d{1,9}))?)?"
#define ZONE " ?(Z|UTC|GMT|(?<sign>[-+])(?<hours>[01]\\d)(:?(?<minutes>[0-5]\\d))?)"

/* Returns NULL where @constant is no string of that @pattern, which is compiled into *@regex. */
static GMatchInfo *match(GRegex **regex, const char *pattern, const ClnCqlTerm *constant)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex,
                          g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL));
    g_autoptr(GMatchInfo) info = NULL;
    return constant->kind == CLN_TERM_STRING &&
                   g_regex_match_full(*regex, (const char *)constant->text.data,
                                      (gssize)constant->text.len, 0, 0, &info, NULL)
               ? g_steal_pointer(&info)
               : NULL;
}

/* What was left out is 0. */
static gint field(const GMatchInfo *info, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(info, name);
    return digits ? (gint)g_ascii_strtoll(digits, NULL, 10) : 0;
}

static gboolean days_of(const GMatchInfo *info, gint64 *days)
{
    g_autoptr(GDateTime) day =
        g_date_time_new_utc(field(info, "year"), field(info, "month"), field(info, "day"), 0, 0, 0);
    *days = day ? g_date_time_to_unix(day) * G_USEC_PER_SEC / G_TIME_SPAN_DAY : 0;
    return day != NULL;
}

static gboolean nanoseconds_of(const GMatchInfo *info, gint64 *nanoseconds)
{
    gint hour = field(info, "hour"), minute = field(info, "minute"), second = field(info, "second");
    g_autofree char *fraction = g_match_info_fetch_named(info, "fraction");
    *nanoseconds = field(info, "fraction");
    for (gsize digits = fraction ? strlen(fraction) : 0; digits < 9; digits++)
        *nanoseconds *= 10;
    *nanoseconds += ((hour * 60 + minute) * 60 + second) * NANOSECONDS_PER_SECOND;
    return hour < 24 && minute < 60 && second < 60;
}

static gboolean read_timestamp(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                               ClnBuffer *out)
{
    static GRegex *regex;
    if ((constant->kind == CLN_TERM_INTEGER || constant->kind == CLN_TERM_STRING) &&
        cln_scalar_integer(constant->text, 8, out))
        return TRUE;
    g_autoptr(GMatchInfo) info = match(&regex, "^" DAY "([ T]" CLOCK ")?(" ZONE ")?$", constant);
    gint64 days, nanoseconds;
    if (!info || !days_of(info, &days) || !nanoseconds_of(info, &nanoseconds))
        return FALSE;
    g_autofree char *sign = g_match_info_fetch_named(info, "sign");
    gint64 offset = (field(info, "hours") * 60 + field(info, "minutes")) * (gint64)60000;
    gint64 time = days * CLN_MILLISECONDS_PER_DAY + nanoseconds / 1000000;
    cln_buffer_append_be(out, (guint64)(g_strcmp0(sign, "-") ? time - offset : time + offset), 8);
    return TRUE;
}

/* A number, in quotes or not, from 0 up to but without @limit. */
static gboolean read_raw(const ClnCqlTerm *constant, gint64 limit, gint64 *number)
{
    g_autofree char *digits = cln_scalar_word(constant->text);
    return (constant->kind == CLN_TERM_INTEGER || constant->kind == CLN_TERM_STRING) &&
           g_ascii_string_to_signed(digits, 10, 0, limit - 1, number, NULL);
}

static gboolean read_date(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                          ClnBuffer *out)
{
    static GRegex *regex;
    g_autoptr(GMatchInfo) info = match(&regex, "^" DAY "$", constant);
    gint64 days = 0;
    gboolean is_read =
        info ? days_of(info, &days) : read_raw(constant, 2 * CLN_CQL_EPOCH_DAY, &days);
    cln_buffer_append_be(out, (guint64)(info ? days + CLN_CQL_EPOCH_DAY : days), 4);
    return is_read;
}

static gboolean read_time(const ClnCqlTerm *constant, const ClnType *type G_GNUC_UNUSED,
                          ClnBuffer *out)
{
    static GRegex *regex;
    g_autoptr(GMatchInfo) info = match(&regex, "^" CLOCK "$", constant);
    gint64 time = 0;
    gboolean is_read =
        info ? nanoseconds_of(info, &time) : read_raw(constant, G_TIME_SPAN_DAY * 1000, &time);
    cln_buffer_append_be(out, (guint64)time, 8);
    return is_read;
}

#define REAL "a number without quotes, NaN or Infinity"

static const struct {
    Reader read;
    const char *advice;
} readers[CLN_NATIVE_SCALARS] = {
    [CLN_NATIVE_CUSTOM] = {read_custom, "text in single quotes, or 0x and hex digits"},
    [CLN_NATIVE_ASCII] = {read_text, "ASCII text in single quotes"},
    [CLN_NATIVE_TEXT] = {read_text, "text in single quotes"},
    [CLN_NATIVE_BLOB] = {read_hex, "0x and two hex digits for each byte, or textAsBlob('...')"},
    [CLN_NATIVE_BOOLEAN] = {read_boolean, "true or false, without quotes"},
    [CLN_NATIVE_TINYINT] = {read_integer, "a whole number that fits in 8 bits, without quotes"},
    [CLN_NATIVE_SMALLINT] = {read_integer, "a whole number that fits in 16 bits, without quotes"},
    [CLN_NATIVE_INT] = {read_integer, "a whole number that fits in 32 bits, without quotes"},
    [CLN_NATIVE_BIGINT] = {read_integer, "a whole number that fits in 64 bits, without quotes"},
    [CLN_NATIVE_COUNTER] = {read_integer, "a whole number that fits in 64 bits, without quotes"},
    [CLN_NATIVE_VARINT] = {read_integer, "a whole number without quotes"},
    [CLN_NATIVE_DECIMAL] = {read_decimal, "a number without quotes"},
    [CLN_NATIVE_FLOAT] = {read_real, REAL},
    [CLN_NATIVE_DOUBLE] = {read_real, REAL},
    [CLN_NATIVE_UUID] = {read_uuid, "8-4-4-4-12 hex digits without quotes, or uuid()"},
    [CLN_NATIVE_TIMEUUID] = {read_uuid, "a version 1 UUID without quotes, now() or minTimeuuid()"},
    [CLN_NATIVE_INET] = {read_address, "an IP address in single quotes"},
    [CLN_NATIVE_TIMESTAMP] =
        {read_timestamp, "a time such as '2013-11-20 14:05:09+0000', or milliseconds since 1970"},
    [CLN_NATIVE_DATE] = {read_date, "a day such as '2013-11-20'"},
    [CLN_NATIVE_TIME] = {read_time, "a time of day such as '14:05:09.123'"},
};

const char *cln_cql_read_constant(const ClnCqlTerm *constant, const ClnType *type, ClnBuffer *out)
{
    if (cln_type_has_members(type))
        return "its members in brackets";
    ClnScalarId id = cln_native_scalar_of(type);
    gsize start = out->len;
    /* As in Cassandra, no text is the empty value of a type that is written in quotes. */
    if (constant->kind == CLN_TERM_STRING && !constant->text.len &&
        (id == CLN_NATIVE_TIMESTAMP || id == CLN_NATIVE_INET))
        return NULL;
    gboolean is_read = readers[id].read(constant, type, out) &&
                       !cln_type_check(type, cln_bytes_after(cln_buffer_bytes(out), start));
    return is_read ? NULL : readers[id].advice;
}
