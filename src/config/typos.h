/* typos.h: fuzzy matching of names, to guess which one a user meant.
 * Threads: any. */
#pragma once

#include <glib.h>

enum {
    /* A name within this many edits of another is probably a typo for it. */
    CLN_MAX_TYPO_DISTANCE = 3,
};

/* Returns the Levenshtein distance, ignoring case. Only the first 64 bytes of @written count. */
guint cln_edit_distance(const char *written, const char *known);

/* Like strcasestr, but independent of the locale. */
gboolean cln_contains_ignoring_case(const char *text, const char *part);
