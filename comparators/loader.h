/* loader.h: finds a comparator by the name that a user wrote, among the built-ins or on disk.
 * Threads: any. Ownership: comparators last as long as the process. */
#pragma once

#include <glib.h>

#include "builtin.h"

/* Whether @text has only the characters of a comparator's name or a Java class name. */
gboolean cln_comparator_is_name(const char *text);

/* Whether two comparator names are the same, ignoring case and the suffix "Type". The two lookups
 * below match names in the same way, and take a @name without a Java package. */
gboolean cln_comparator_names_match(const char *a, const char *b);

/* Returns the built-in comparator @name, or NULL. */
const ClnBuiltin *cln_comparator_builtin(const char *name);

/* Returns the path of NAME.so or libNAME.so in the first of @directories (ends with NULL; may be
 * NULL) that has one, or NULL. The caller frees it. */
char *cln_comparator_locate(const char *name, const char *const *directories);

/* Loads a plug-in, which runs its code. If it was built against an older header, the fields that
 * were added since are NULL. */
const ClnComparator *cln_comparator_load(const char *path, GError **error);
