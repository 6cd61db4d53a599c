#include <uuid.h>

#include "tools/shell/notation-private.h"

/* Reads a day, a second or a microsecond: when it starts and how long it is, in microseconds. */
static gboolean parse_time(const char *text, gint64 *start, gint64 *span)
{
    gboolean is_day = !strpbrk(text, "Tt ");
    g_autofree char *whole = g_strconcat(text, is_day ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, utc);
    if (!time)
        return FALSE;
    *start = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    *span = is_day ? G_TIME_SPAN_DAY : strpbrk(text, ".,") ? 1 : G_TIME_SPAN_SECOND;
    return TRUE;
}

/* Dates: milliseconds since 1970 */

const char *cln_parse_date(ClnBytes text, ClnRole role, ClnBuffer *out)
{
    if (!cln_parse_long(text, role, out))
        return NULL;
    g_autofree char *word = cln_scalar_word(text);
    gint64 start, span;
    if (!parse_time(word, &start, &span))
        return "a date such as 2009-09-01, a time such as '2009-09-01T12:30:00Z', or milliseconds "
               "since 1970";
    gint64 time = role == CLN_ROLE_HIGH ? start + span - 1 : start;
    cln_buffer_append_be(out, (guint64)cln_floor_divide(time, G_TIME_SPAN_MILLISECOND), 8);
    return NULL;
}

ClnShown cln_show_date(ClnBytes value)
{
    if (value.len != 8)
        return AS_HEX;
    gint64 milliseconds = (gint64)cln_load_be(value.data, 8);
    gint64 seconds = cln_floor_divide(milliseconds, 1000);
    /* Only the years 1 to 9999 have a date. */
    if (seconds < G_GINT64_CONSTANT(-62135596800) || seconds > G_GINT64_CONSTANT(253402300799))
        return cln_show_long(value);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *rest = g_date_time_format(time, "%m-%dT%H:%M:%S");
    return (ClnShown){CLN_FORM_QUOTED, g_strdup_printf("%04d-%s.%03dZ", g_date_time_get_year(time),
                                                       rest, (int)(milliseconds - seconds * 1000))};
}

void cln_generate_date(ClnBuffer *out)
{
    cln_buffer_append_be(out, (guint64)(g_get_real_time() / G_TIME_SPAN_MILLISECOND), 8);
}

/* UUIDs */

const char *cln_parse_uuid(ClnBytes text, ClnRole role G_GNUC_UNUSED, ClnBuffer *out)
{
    g_autofree char *word = cln_scalar_word(text);
    uuid_t uuid;
    if (uuid_parse(word, uuid))
        return "a UUID, as 8-4-4-4-12 hex digits, or uuid() for a new one";
    cln_buffer_append(out, cln_bytes(uuid, sizeof uuid));
    return NULL;
}

ClnShown cln_show_uuid(ClnBytes value)
{
    if (value.len != sizeof(uuid_t))
        return AS_HEX;
    char *word = g_malloc(UUID_STR_LEN);
    uuid_unparse_lower(value.data, word);
    return (ClnShown){CLN_FORM_WORD, word};
}

void cln_generate_uuid(ClnBuffer *out)
{
    uuid_generate_random(cln_buffer_extend(out, sizeof(uuid_t)));
}

static gboolean is_time_based(const guint8 *uuid)
{
    return uuid[6] >> 4 == 1;
}

static gboolean parse_tick(const char *text, ClnRole role, gint64 *out)
{
    gint64 start, span;
    if (!parse_time(text, &start, &span))
        return FALSE;
    start -= CLN_UUID_EPOCH;
    *out = role == CLN_ROLE_LOW ? start * CLN_TICKS_PER_MICROSECOND
                                : (start + span) * CLN_TICKS_PER_MICROSECOND - 1;
    return TRUE;
}

const char *cln_parse_time_uuid(ClnBytes text, ClnRole role, ClnBuffer *out)
{
    if (!cln_parse_uuid(text, role, out))
        return is_time_based(out->data + out->len - sizeof(uuid_t))
                   ? NULL
                   : "a version 1 (time-based) UUID";
    if (role == CLN_ROLE_EXACT)
        return "a time-based UUID, or timeuuid() for a new one";
    g_autofree char *word = cln_scalar_word(text);
    gint64 tick;
    if (!parse_tick(word, role, &tick))
        return "a time-based UUID, a date such as 2009-09-01, or a time such as "
               "'2009-09-01T12:30:00Z'";
    cln_scalar_time_uuid(tick, role == CLN_ROLE_LOW ? CLN_LOWEST_NODE : CLN_HIGHEST_NODE, out);
    return NULL;
}

ClnShown cln_show_time_uuid(ClnBytes value)
{
    if (value.len != sizeof(uuid_t) || !is_time_based(value.data))
        return AS_HEX;
    ClnShown shown = cln_show_uuid(value);
    gint64 tick = cln_scalar_tick_of(value.data);
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(CLN_UUID_EPOCH / G_USEC_PER_SEC);
    g_autoptr(GDateTime) time =
        g_date_time_add(epoch, (GTimeSpan)(tick / CLN_TICKS_PER_MICROSECOND));
    shown.time = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S.%fZ");
    return shown;
}

void cln_generate_time_uuid(ClnBuffer *out)
{
    uuid_generate_time(cln_buffer_extend(out, sizeof(uuid_t)));
}

ClnShown cln_show_any_uuid(ClnBytes value)
{
    return value.len == sizeof(uuid_t) && is_time_based(value.data) ? cln_show_time_uuid(value)
                                                                    : cln_show_uuid(value);
}
