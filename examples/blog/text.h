/* text.h: titles, tags, dates and links. The caller frees every result. */
#pragma once

#include <glib.h>

/* In NFC, with each run of white space as one space, and none at the ends. @text is UTF-8. */
char *text_line(const char *text);
/* At most @limit characters of @text, and an ellipsis if there were more. */
char *text_shorten(const char *text, int limit);

/* The letters and digits of @title, in any script, joined by hyphens. Never empty. @attempt counts
 * from 1, and later ones get a suffix: "my-post", "my-post-2". */
char *text_slug(const char *title, int attempt);

/* Splits at commas, and trims. Leaves out empty and repeated tags. */
GStrv text_tags(const char *list);
/* The same, and also each tag untrimmed: another client may have indexed "a, b" under " b". */
GStrv text_tag_spellings(const char *list);

/* Formats Unix seconds, in UTC, for g_date_time_format(). */
char *text_date(gint64 seconds, const char *format);
#define DATE_FOR_PEOPLE "%-d %B %Y"
#define TIME_FOR_PEOPLE "%-d %B %Y, %H:%M UTC"
#define TIME_FOR_PROGRAMS "%Y-%m-%dT%H:%M:%SZ"

/* @prefix, then @name encoded, then "?from=" and the TimeUUID @from unless that is NULL. */
char *text_link(const char *prefix, const char *name, const char *from);
