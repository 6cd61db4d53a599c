/* spelling.h: how far a name is from the one that was perhaps meant. */
#pragma once

#include <glib.h>

enum {
    CLN_LIKELY_SLIP = 3, /* at most this far away, a name was probably meant to be the other */
};

/* The number of characters to add, drop or change. Letter case does not matter, and only the
 * start of a very long name does. */
guint cln_spelling_distance(const char *written, const char *known);

/* Returns @name in lower case and without its hyphens, underscores and dots. The caller frees it.
 */
char *cln_spelling_simplify(const char *name);

/* Letter case does not matter. */
gboolean cln_spelling_contains(const char *text, const char *part);
