/* time.h: moments, which are Unix microseconds, as text in ISO 8601.
 * Threads: any. */
#pragma once

#include <glib.h>

typedef struct {
    char text[40];
} ClnTimeText;

/* Writes @time in UTC, as in 2027-01-04T14:06:19.250000Z, and returns that. A whole second has no
 * fraction. The macro's result lasts until the end of the enclosing block. */
const char *cln_time_format(gint64 time, ClnTimeText *out);
#define CLN_TIME_TEXT(time) cln_time_format((time), &(ClnTimeText){{0}})

/* Parses a date and a time of day. Without a zone it is local time, unless the clocks were changed
 * then, so that it occurred twice or never. */
gboolean cln_time_parse(const char *text, gint64 *out, GError **error);
