#include "base/time.h"

#include "base/bytes.h"
#include "base/error.h"

const char *cln_time_format(gint64 time, ClnTimeText *out)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) moment = g_date_time_add(epoch, time);
    g_autofree char *text = moment ? g_date_time_format_iso8601(moment) : NULL;
    g_strlcpy(out->text, text ? text : "an impossible time", sizeof out->text);
    return out->text;
}

/* GLib wants seconds, capital letters, and no space before the zone. */
static char *normalize(const char *text)
{
    g_autofree char *upper = g_strstrip(g_ascii_strup(text, -1));
    g_autoptr(GRegex) parts =
        g_regex_new("^(.*[T ]\\d\\d:\\d\\d)(?:(:\\d\\d(?:[.,]\\d+)?))? ?(?:(UTC)|(Z|[-+].*))?$",
                    G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) split = g_regex_split(parts, upper, 0);
    const char *part[5] = {"", "", "", "", ""};
    for (guint i = 0; i < G_N_ELEMENTS(part) && split[i]; i++)
        part[i] = split[i];
    if (!*part[1])
        return g_steal_pointer(&upper);
    return g_strconcat(part[1], *part[2] ? part[2] : ":00", *part[3] ? "Z" : part[4], NULL);
}

static gint64 microseconds_of(GDateTime *moment)
{
    return g_date_time_to_unix(moment) * G_USEC_PER_SEC + g_date_time_get_microsecond(moment);
}

/* How many moments the local clocks show as @shown, which counts as if they showed UTC. */
static guint count_moments(GTimeZone *zone, gint64 shown)
{
    gint standard = g_time_zone_find_interval(zone, G_TIME_TYPE_STANDARD, shown);
    gint summer = g_time_zone_find_interval(zone, G_TIME_TYPE_DAYLIGHT, shown);
    return standard < 0 ? 0 : 1 + (standard != summer);
}

gboolean cln_time_parse(const char *text, gint64 *out, GError **error)
{
    g_autofree char *normal = g_utf8_validate(text, -1, NULL) ? normalize(text) : g_strdup("");
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc(), local = g_time_zone_new_local();
    g_autoptr(GDateTime) zoned = g_date_time_new_from_iso8601(normal, NULL);
    g_autoptr(GDateTime) shown = g_date_time_new_from_iso8601(normal, utc);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(normal, local);
    if (!moment || !shown)
        return cln_invalid(error,
                           "%s is not a date with a time; write it in ISO 8601, such as "
                           "2027-01-04T14:05:00Z or 2027-01-04T15:05+01:00",
                           CLN_QUOTE_TEXT(text));
    if (!zoned && count_moments(local, g_date_time_to_unix(shown)) != 1)
        return cln_invalid(error,
                           "the local clocks were changed at %s; add a zone, such as Z or +01:00",
                           CLN_QUOTE_TEXT(text));
    *out = microseconds_of(moment);
    return TRUE;
}
