#include "tools/shell/types.h"

#include <uuid.h>

#include "model/composite.h"
#include "model/scalar.h"
#include "tools/shell/error.h"

const ClnType cln_shell_hex_type = {.name = "hex string"};

static gboolean is_type(const ClnType *type, const char *class_name)
{
    return !g_strcmp0(cln_type_unreversed(type)->name, class_name);
}

static gboolean is_written_in_hex(const ClnType *type)
{
    return type == &cln_shell_hex_type || cln_type_unreversed(type)->kind != CLN_TYPE_SIMPLE;
}

/* Names and functions */

static void generate_timestamp(ClnBuffer *out)
{
    cln_buffer_append_be(out, (guint64)(g_get_real_time() / G_TIME_SPAN_MILLISECOND), 8);
}

static void generate_uuid(ClnBuffer *out)
{
    uuid_generate_random(cln_buffer_extend(out, sizeof(uuid_t)));
}

static void generate_time_uuid(ClnBuffer *out)
{
    uuid_generate_time(cln_buffer_extend(out, sizeof(uuid_t)));
}

const ClnShellFunction cln_shell_functions[] = {
    {"ascii", "AsciiType"},
    {"utf8", "UTF8Type"},
    {"long", "LongType"},
    {"int", "Int32Type"},
    {"integer", "IntegerType"},
    {"decimal", "DecimalType"},
    {"float", "FloatType"},
    {"double", "DoubleType"},
    {"boolean", "BooleanType"},
    {"inet", "InetAddressType"},
    {"date", "TimestampType", generate_timestamp},
    {"uuid", "LexicalUUIDType", generate_uuid},
    {"timeuuid", "TimeUUIDType", generate_time_uuid},
    {"hex"},
    {NULL},
};

const ClnShellFunction *cln_shell_type_generator(const ClnType *type)
{
    for (const ClnShellFunction *each = cln_shell_functions; each->name; each++) {
        if (each->generate && is_type(type, each->class_name))
            return each;
    }
    return NULL;
}

const ClnType *cln_shell_type_find(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ClnShellFunction *each = cln_shell_functions; each->name; each++) {
        if (!g_ascii_strcasecmp(each->name, name))
            return each->class_name ? cln_type_builtin(each->class_name) : &cln_shell_hex_type;
        g_string_append(g_string_append(known, known->len ? ", " : ""), each->name);
    }
    const ClnType *type = cln_type_find(name, NULL, NULL);
    if (!type)
        g_set_error(error, CLN_SHELL_ERROR, CLN_SHELL_SYNTAX, "there is no type %s; use one of %s",
                    CLN_QUOTE_TEXT(name), known->str);
    return type;
}

const ClnType *cln_shell_type_of_class(const char *class_name)
{
    const ClnType *type = class_name ? cln_type_find(class_name, NULL, NULL) : NULL;
    return type ? type : cln_type_bytes();
}

/* From text */

/* Accepts all of ISO 8601, such as 2009-W36-2, as well as the forms that CQL has. */
static gboolean parse_period(ClnBytes text, ClnTimePeriod *out)
{
    g_autofree char *string = cln_scalar_string(text);
    gboolean is_day = !strpbrk(string, "Tt ");
    g_autofree char *iso = g_strconcat(string, is_day ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, utc);
    if (!time)
        return cln_text_parse_period(text, out);
    out->start = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    out->length = is_day ? G_TIME_SPAN_DAY : strpbrk(string, ".,") ? 1 : G_TIME_SPAN_SECOND;
    return TRUE;
}

static gboolean parse_timestamp(ClnBytes text, ClnLiteralRole role, ClnBuffer *out)
{
    ClnTimePeriod period;
    if (cln_scalar_integer(text, 8, out))
        return TRUE;
    if (!parse_period(text, &period))
        return FALSE;
    gint64 time = role == CLN_ROLE_HIGH ? period.start + period.length - 1 : period.start;
    cln_buffer_append_be(out, (guint64)cln_floor_divide(time, G_TIME_SPAN_MILLISECOND), 8);
    return TRUE;
}

/* As the end of a range, a time stands for the first or the last TimeUUID of its period. */
static const char *parse_time_uuid(const ClnType *type, ClnBytes text, ClnLiteralRole role,
                                   ClnBuffer *out)
{
    ClnTimePeriod period;
    if (cln_text_parse(type, text, out))
        return NULL;
    if (role == CLN_ROLE_EXACT)
        return "a version 1 (time-based) UUID, or timeuuid() for a new one";
    if (!parse_period(text, &period))
        return "a version 1 (time-based) UUID, a date such as 2009-09-01, or a time such as "
               "'2009-09-01T12:30:00Z'";
    gint64 first = (period.start - CLN_UUID_EPOCH) * CLN_TICKS_PER_MICROSECOND;
    gint64 last = first + period.length * CLN_TICKS_PER_MICROSECOND - 1;
    if (role == CLN_ROLE_LOW)
        cln_scalar_time_uuid(first, CLN_LOWEST_NODE, out);
    else
        cln_scalar_time_uuid(last, CLN_HIGHEST_NODE, out);
    return NULL;
}

/* Refuses digits that round to an infinity, such as 1e39 for a float. */
static const char *parse_real(const ClnType *type, ClnBytes text, ClnBuffer *out)
{
    gsize start = out->len;
    if (!cln_text_parse(type, text, out))
        return cln_text_expected(type);
    g_autofree char *typed = cln_scalar_string(text);
    g_autoptr(GString) result = g_string_new(NULL);
    cln_text_format(type, cln_bytes_after(cln_buffer_bytes(out), start), result);
    gboolean overflowed = strstr(result->str, "Infinity") && strpbrk(typed, G_CSET_DIGITS);
    return overflowed ? "a number within its range" : NULL;
}

/* A date may also be its four bytes in hex without 0x, or empty. So, unlike in CQL, a number of
 * exactly eight digits is not a count of days. */
static gboolean is_date_in_hex(ClnBytes text)
{
    g_autofree char *digits = cln_scalar_string(text);
    return !text.len || (text.len == 8 && strspn(digits, "0123456789abcdefABCDEF") == 8);
}

const char *cln_shell_parse_value(const ClnType *type, ClnBytes text, ClnLiteralRole role,
                                  ClnBuffer *out)
{
    if (is_written_in_hex(type) || (is_type(type, "SimpleDateType") && is_date_in_hex(text)))
        return cln_text_parse_hex(text, out)
                   ? NULL
                   : "two hex digits for each byte, or put text in quotes";
    if (is_type(type, "TimestampType") || is_type(type, "DateType"))
        return parse_timestamp(text, role, out) ? NULL : cln_text_expected(type);
    if (is_type(type, "TimeUUIDType"))
        return parse_time_uuid(type, text, role, out);
    if (is_type(type, "FloatType") || is_type(type, "DoubleType"))
        return parse_real(type, text, out);
    /* CQL allows only as many nanoseconds as a day has, but Thrift can store any. */
    if (is_type(type, "TimeType") && cln_scalar_integer(text, 8, out))
        return NULL;
    return cln_text_parse(type, text, out) ? NULL : cln_text_expected(type);
}

/* To text */

ClnTextKind cln_shell_format_value(const ClnType *type, ClnBytes value, GString *out)
{
    return is_written_in_hex(type) ? CLN_TEXT_NONE : cln_text_format(type, value, out);
}

const ClnType *cln_shell_type_composite(const ClnType *type)
{
    type = cln_type_unreversed(type);
    return type->kind == CLN_TYPE_COMPOSITE || type->kind == CLN_TYPE_DYNAMIC ? type : NULL;
}

GArray *cln_shell_value_components(const ClnType *type, ClnBytes value)
{
    ClnComponentReader reader = {cln_shell_type_composite(type), value};
    if (!reader.type)
        return NULL;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(ClnComponent));
    ClnComponent component = {0};
    while (cln_composite_next(&reader, &component))
        g_array_append_val(parts, component);
    if (reader.problem || !parts->len || component.end != CLN_EOC_EXACT)
        return NULL;
    return g_steal_pointer(&parts);
}

char *cln_shell_value_time(const ClnType *type, ClnBytes value)
{
    g_autoptr(GArray) parts = cln_shell_value_components(type, value);
    for (guint i = 0; parts && i < parts->len; i++) {
        const ClnComponent *component = &g_array_index(parts, ClnComponent, i);
        char *time = cln_shell_value_time(component->type, component->value);
        if (time)
            return time;
    }
    gboolean is_version_1 = value.len == sizeof(uuid_t) && value.data[6] >> 4 == 1;
    if (!is_version_1 || !(is_type(type, "TimeUUIDType") || is_type(type, "UUIDType")))
        return NULL;
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(CLN_UUID_EPOCH / G_USEC_PER_SEC);
    g_autoptr(GDateTime) time =
        g_date_time_add(epoch, cln_scalar_tick_of(value.data) / CLN_TICKS_PER_MICROSECOND);
    return g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%fZ");
}
