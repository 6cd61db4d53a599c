/* typos.h: fuzzy matching of names, to guess which one a user meant.
 * Threads: any. */
#pragma once

#include <glib.h>

enum {
    CLN_MAX_TYPO_DISTANCE =
        3, /* a name within this many edits of another is probably a typo for it */
};

/* Returns the Levenshtein distance, ignoring case. Only the first 64 bytes of @written count. */
guint cln_edit_distance(const char *written, const char *known);

/* Returns @name in lower case, without hyphens, underscores and dots. The caller frees it. */
char *cln_normalize_name(const char *name);

/* Like strcasestr, but independent of the locale. */
gboolean cln_contains_ignoring_case(const char *text, const char *part);
