#include "model/text-form.h"

#include <arpa/inet.h>
#include <math.h>
#include <uuid.h>

#include "base/escape.h"
#include "model/scalar.h"

#define NANOSECONDS_PER_SECOND G_GINT64_CONSTANT(1000000000)
#define NANOSECONDS_PER_DAY (G_TIME_SPAN_DAY * 1000)

enum {
    SCALE_SIZE = 4,        /* of a decimal */
    MAX_LEADING_ZEROS = 6, /* a decimal that needs more gets an exponent */
};

static ClnTextKind append_text(GString *out, const char *text, ClnTextKind kind)
{
    g_string_append(out, text);
    return kind;
}

/* Text and bytes */

gboolean cln_text_parse_hex(ClnBytes text, ClnBuffer *out)
{
    return text.len % 2 == 0 && cln_buffer_append_from_hex(out, text);
}

static gboolean parse_string(ClnBytes text, gsize size G_GNUC_UNUSED, ClnBuffer *out)
{
    cln_buffer_append(out, text);
    return TRUE;
}

static ClnTextKind format_string(ClnBytes value, GString *out)
{
    g_string_append_len(out, (const char *)value.data, (gssize)value.len);
    return CLN_TEXT_STRING;
}

static ClnTextKind format_bytes(ClnBytes value, GString *out)
{
    return cln_is_text(value) ? format_string(value, out) : CLN_TEXT_NONE;
}

/* Integers */

static ClnTextKind format_integer(ClnBytes value, GString *out)
{
    g_autofree char *digits = cln_scalar_digits(value);
    return append_text(out, digits, CLN_TEXT_NUMBER);
}

static gboolean parse_varint(ClnBytes text, gsize size G_GNUC_UNUSED, ClnBuffer *out)
{
    return cln_scalar_varint(text, out);
}

/* Whether a varint has no needless leading byte. 0x0001 has one: its digits would parse to 0x01. */
static gboolean is_shortest(ClnBytes varint)
{
    return varint.len == 1 || varint.data[0] != (varint.data[1] & 0x80 ? 0xff : 0);
}

static ClnTextKind format_varint(ClnBytes value, GString *out)
{
    return is_shortest(value) ? format_integer(value, out) : CLN_TEXT_NONE;
}

/* A decimal is its scale, which is how many digits follow the point, and then all its digits as a
 * varint. So 12.50 is 2 and 1250. */

static gboolean parse_decimal(ClnBytes text, gsize size G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *digits = cln_scalar_string(text);
    gint64 exponent = 0;
    char *e = strpbrk(digits, "eE");
    if (e &&
        !g_ascii_string_to_signed(e + 1, 10, -(gint64)G_MAXUINT32, G_MAXUINT32, &exponent, NULL))
        return FALSE;
    if (e)
        *e = '\0';
    char *point = strchr(digits, '.');
    gsize places = point ? strspn(point + 1, G_CSET_DIGITS) : 0;
    gint64 scale = (gint64)places - exponent;
    if ((point && point[places + 1]) || scale < G_MININT32 || scale > G_MAXINT32)
        return FALSE;
    if (point)
        memmove(point, point + 1, places + 1);
    cln_buffer_append_be(out, (guint64)scale, SCALE_SIZE);
    return cln_scalar_varint(cln_bytes_of(digits), out);
}

static ClnTextKind format_decimal(ClnBytes value, GString *out)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    if (value.len <= SCALE_SIZE ||
        format_varint(cln_bytes_after(value, SCALE_SIZE), digits) == CLN_TEXT_NONE)
        return CLN_TEXT_NONE;
    gint64 scale = (gint32)cln_load_be(value.data, SCALE_SIZE);
    gssize sign = *digits->str == '-';
    if (scale < 0 || scale > (gint64)digits->len - sign + MAX_LEADING_ZEROS) {
        g_string_append_printf(digits, "e%" G_GINT64_FORMAT, -scale);
    } else if (scale) {
        while ((gint64)digits->len - sign <= scale)
            g_string_insert_c(digits, sign, '0');
        g_string_insert_c(digits, (gssize)digits->len - scale, '.');
    }
    return append_text(out, digits->str, CLN_TEXT_NUMBER);
}

/* Floating point. The program never sets LC_NUMERIC, so the decimal point is always ".". */

typedef union {
    float number;
    guint32 bits;
} FloatBits;

typedef union {
    double number;
    guint64 bits;
} DoubleBits;

/* Like strtod(), but returns the bits of the nearest float or double, as @size says. */
static guint64 scan_real(const char *text, gsize size, char **end)
{
    return size == sizeof(float) ? (FloatBits){strtof(text, end)}.bits
                                 : (DoubleBits){strtod(text, end)}.bits;
}

static gboolean parse_real(ClnBytes text, gsize size, ClnBuffer *out)
{
    g_autofree char *string = cln_scalar_string(text);
    char *end;
    cln_buffer_append_be(out, scan_real(string, size, &end), size);
    return *string && !*end;
}

static ClnTextKind format_real(ClnBytes value, GString *out)
{
    gboolean is_float = value.len == sizeof(float);
    guint64 bits = cln_load_be(value.data, value.len);
    double number =
        is_float ? (FloatBits){.bits = (guint32)bits}.number : (DoubleBits){.bits = bits}.number;
    if (!isfinite(number)) {
        /* Many bit patterns are NaN, and the word stands for only one of them. */
        const char *word = isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
        return scan_real(word, value.len, NULL) == bits ? append_text(out, word, CLN_TEXT_WORD)
                                                        : CLN_TEXT_NONE;
    }
    /* Find the fewest digits that give the same bits back. %g drops trailing zeros itself, and
     * starting at a lower precision would write 100 as 1e+02. */
    for (int precision = is_float ? FLT_DIG : DBL_DIG;; precision++) {
        g_autofree char *digits = g_strdup_printf("%.*g", precision, number);
        if (scan_real(digits, value.len, NULL) == bits)
            return append_text(out, digits, CLN_TEXT_NUMBER);
    }
}

/* Booleans, UUIDs and addresses */

static gboolean parse_boolean(ClnBytes text, gsize size G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *word = cln_scalar_string(text);
    gboolean is_true = !g_ascii_strcasecmp(word, "true");
    cln_buffer_append_byte(out, (guint8)is_true);
    return is_true || !g_ascii_strcasecmp(word, "false");
}

static ClnTextKind format_boolean(ClnBytes value, GString *out)
{
    if (value.data[0] > 1)
        return CLN_TEXT_NONE;
    return append_text(out, value.data[0] ? "true" : "false", CLN_TEXT_BOOLEAN);
}

static gboolean parse_uuid(ClnBytes text, gsize size, ClnBuffer *out)
{
    const char *start = (const char *)text.data;
    return uuid_parse_range(start, start + text.len, cln_buffer_extend(out, size)) == 0;
}

static ClnTextKind format_uuid(ClnBytes value, GString *out)
{
    char text[UUID_STR_LEN];
    uuid_unparse_lower(value.data, text);
    return append_text(out, text, CLN_TEXT_WORD);
}

static gboolean parse_address(ClnBytes text, gsize size G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *address = cln_scalar_string(text);
    if (strchr(address, ':'))
        return inet_pton(AF_INET6, address, cln_buffer_extend(out, 16)) == 1;
    return inet_pton(AF_INET, address, cln_buffer_extend(out, 4)) == 1;
}

static ClnTextKind format_address(ClnBytes value, GString *out)
{
    char text[INET6_ADDRSTRLEN];
    inet_ntop(value.len == 4 ? AF_INET : AF_INET6, value.data, text, sizeof text);
    return append_text(out, text, value.len == 4 ? CLN_TEXT_WORD : CLN_TEXT_QUOTED);
}

/* Dates and times. Each may also be written as the number that is stored. */

#define DAY "(?<year>\\d{4})-(?<month>\\d\\d?)-(?<day>\\d\\d?)"
#define CLOCK "(?<hour>\\d\\d?):(?<minute>\\d\\d?)(:(?<second>\\d\\d?)(\\.(?<fraction>\\d{1,9}))?)?"
#define ZONE " ?(Z|UTC|GMT|(?<sign>[-+])(?<hours>[01]\\d)(:?(?<minutes>[0-5]\\d))?)"

/* Returns NULL unless @text matches @pattern, which the first call compiles into *@regex. */
static GMatchInfo *match(GRegex **regex, const char *pattern, ClnBytes text)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex,
                          g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL));
    g_autoptr(GMatchInfo) info = NULL;
    if (!g_regex_match_full(*regex, (const char *)text.data, (gssize)text.len, 0, 0, &info, NULL))
        return NULL;
    return g_steal_pointer(&info);
}

/* These two return 0 for a field that was left out. */
static gint field(const GMatchInfo *info, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(info, name);
    return digits ? (gint)g_ascii_strtoll(digits, NULL, 10) : 0;
}

static gint field_length(const GMatchInfo *info, const char *name)
{
    gint start = 0, end = 0;
    g_match_info_fetch_named_pos(info, name, &start, &end);
    return end - start;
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
    *nanoseconds = field(info, "fraction");
    for (gint digits = field_length(info, "fraction"); digits < 9; digits++)
        *nanoseconds *= 10;
    *nanoseconds += ((hour * 60 + minute) * 60 + second) * NANOSECONDS_PER_SECOND;
    return hour < 24 && minute < 60 && second < 60;
}

gboolean cln_text_parse_period(ClnBytes text, ClnTimePeriod *out)
{
    static GRegex *regex;
    g_autoptr(GMatchInfo) info = match(&regex, "^" DAY "([ T]" CLOCK ")?(" ZONE ")?$", text);
    gint64 days, nanoseconds;
    if (!info || !days_of(info, &days) || !nanoseconds_of(info, &nanoseconds))
        return FALSE;
    g_autofree char *sign = g_match_info_fetch_named(info, "sign");
    gint64 offset = (field(info, "hours") * 60 + field(info, "minutes")) * G_TIME_SPAN_MINUTE;
    gint64 local = days * G_TIME_SPAN_DAY + nanoseconds / 1000;
    out->start = g_strcmp0(sign, "-") ? local - offset : local + offset;
    out->length = field_length(info, "fraction") ? 1
                  : field_length(info, "second") ? G_TIME_SPAN_SECOND
                  : field_length(info, "minute") ? G_TIME_SPAN_MINUTE
                                                 : G_TIME_SPAN_DAY;
    return TRUE;
}

/* Parses a number from 0 to @max. */
static gboolean parse_count(ClnBytes text, gint64 max, gint64 *out)
{
    g_autofree char *digits = cln_scalar_string(text);
    return g_ascii_string_to_signed(digits, 10, 0, max, out, NULL);
}

/* Appends the day that is @days after 1 January 1970, if it lies in the years 1 to 9999. */
static gboolean append_day(gint64 days, GString *out)
{
    const gint64 first = -719162, last = 2932896;
    if (days < first || days > last)
        return FALSE;
    GDate date = {0};
    g_date_set_julian(&date, (guint32)(days - first + 1));
    g_string_append_printf(out, "%04d-%02d-%02d", g_date_get_year(&date), g_date_get_month(&date),
                           g_date_get_day(&date));
    return TRUE;
}

static void append_clock(gint seconds, GString *out)
{
    g_string_append_printf(out, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static gboolean parse_timestamp(ClnBytes text, gsize size, ClnBuffer *out)
{
    ClnTimePeriod period;
    if (cln_scalar_integer(text, size, out))
        return TRUE;
    if (!cln_text_parse_period(text, &period))
        return FALSE;
    cln_buffer_append_be(out, (guint64)cln_floor_divide(period.start, 1000), size);
    return TRUE;
}

static ClnTextKind format_timestamp(ClnBytes value, GString *out)
{
    gint64 time = (gint64)cln_load_be(value.data, value.len);
    gint64 days = cln_floor_divide(time, CLN_MILLISECONDS_PER_DAY);
    if (!append_day(days, out))
        return format_integer(value, out);
    gint milliseconds = (gint)(time - days * CLN_MILLISECONDS_PER_DAY);
    g_string_append_c(out, 'T');
    append_clock(milliseconds / 1000, out);
    g_string_append_printf(out, ".%03dZ", milliseconds % 1000);
    return CLN_TEXT_QUOTED;
}

static gboolean parse_date(ClnBytes text, gsize size, ClnBuffer *out)
{
    static GRegex *regex;
    g_autoptr(GMatchInfo) info = match(&regex, "^" DAY "$", text);
    gint64 days = 0;
    gboolean is_valid = info ? days_of(info, &days) : parse_count(text, G_MAXUINT32, &days);
    cln_buffer_append_be(out, (guint64)(info ? days + CLN_CQL_EPOCH_DAY : days), size);
    return is_valid;
}

static ClnTextKind format_date(ClnBytes value, GString *out)
{
    gint64 days = (gint64)cln_load_be(value.data, value.len) - CLN_CQL_EPOCH_DAY;
    return append_day(days, out) ? CLN_TEXT_QUOTED : CLN_TEXT_NONE;
}

static gboolean parse_time(ClnBytes text, gsize size, ClnBuffer *out)
{
    static GRegex *regex;
    g_autoptr(GMatchInfo) info = match(&regex, "^" CLOCK "$", text);
    gint64 time = 0;
    gboolean is_valid =
        info ? nanoseconds_of(info, &time) : parse_count(text, NANOSECONDS_PER_DAY - 1, &time);
    cln_buffer_append_be(out, (guint64)time, size);
    return is_valid;
}

static ClnTextKind format_time(ClnBytes value, GString *out)
{
    gint64 time = (gint64)cln_load_be(value.data, value.len);
    if (time < 0 || time >= NANOSECONDS_PER_DAY)
        return CLN_TEXT_NONE;
    append_clock((gint)(time / NANOSECONDS_PER_SECOND), out);
    g_string_append_printf(out, ".%09d", (gint)(time % NANOSECONDS_PER_SECOND));
    return CLN_TEXT_QUOTED;
}

/* The table. A new built-in type gets a row here. */

typedef struct {
    const char *type_name;
    /* @size is that of the type's values, or 0 if it varies. The caller validates the result, and
     * discards what was appended by a call that failed. */
    gboolean (*parse)(ClnBytes text, gsize size, ClnBuffer *out);
    /* @value is valid, and is empty only if the type is parsed as a string. */
    ClnTextKind (*format)(ClnBytes value, GString *out);
    const char *expected;
} TextForm;

#define INTEGER(bits) cln_scalar_integer, format_integer, "a whole number that fits in " bits
#define REAL parse_real, format_real, "a number such as -1.5 or 2e10, Infinity or NaN"
#define UUID parse_uuid, format_uuid, "a UUID, as 8-4-4-4-12 hex digits, or uuid() for a new one"
#define TIMESTAMP                                                                                  \
    parse_timestamp, format_timestamp,                                                             \
        "a date such as '2009-09-01', a time such as '2009-09-01T12:30:00Z', or milliseconds "     \
        "since 1970"

static const TextForm forms[] = {
    {"BytesType", parse_string, format_bytes, "text"}, /* first, as the default */
    {"AsciiType", parse_string, format_string, "ASCII text"},
    {"UTF8Type", parse_string, format_string, "UTF-8 text"},
    {"ByteType", INTEGER("8 bits")},
    {"ShortType", INTEGER("16 bits")},
    {"Int32Type", INTEGER("32 bits")},
    {"LongType", INTEGER("64 bits")},
    {"CounterColumnType", INTEGER("64 bits")},
    {"IntegerType", parse_varint, format_varint, "a whole number"},
    {"DecimalType", parse_decimal, format_decimal, "a number such as -12.50 or 125e3"},
    {"FloatType", REAL},
    {"DoubleType", REAL},
    {"BooleanType", parse_boolean, format_boolean, "true or false"},
    {"UUIDType", UUID},
    {"LexicalUUIDType", UUID},
    {"TimeUUIDType", parse_uuid, format_uuid, "a version 1 (time-based) UUID"},
    {"InetAddressType", parse_address, format_address,
     "an IP address, such as '192.0.2.1' or '2001:db8::1'"},
    {"TimestampType", TIMESTAMP},
    {"DateType", TIMESTAMP},
    {"SimpleDateType", parse_date, format_date, "a day such as '2013-11-20'"},
    {"TimeType", parse_time, format_time, "a time of day such as '14:05:09.123'"},
};

/* Compares types and not their names, because a plug-in may have the name of a built-in. */
static const TextForm *form_of(const ClnType *type)
{
    static const ClnType *types[G_N_ELEMENTS(forms)];
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
            types[i] = cln_type_builtin(forms[i].type_name);
        g_once_init_leave(&is_ready, TRUE);
    }
    type = cln_type_unreversed(type);
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (types[i] == type)
            return &forms[i];
    }
    return &forms[0];
}

gboolean cln_text_parse(const ClnType *type, ClnBytes text, ClnBuffer *out)
{
    gsize start = out->len;
    if (form_of(type)->parse(text, cln_type_unreversed(type)->key_size, out) &&
        !cln_type_check(type, cln_bytes_after(cln_buffer_bytes(out), start)))
        return TRUE;
    out->len = start;
    return FALSE;
}

ClnTextKind cln_text_format(const ClnType *type, ClnBytes value, GString *out)
{
    const TextForm *form = form_of(type);
    if (cln_type_check(type, value) || (!value.len && form->parse != parse_string))
        return CLN_TEXT_NONE;
    return form->format(value, out);
}

const char *cln_text_expected(const ClnType *type)
{
    return form_of(type)->expected;
}
