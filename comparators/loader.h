/* loader.h: finds a comparator by the name that a user wrote, among the built-ins or on disk.
 * Threads: any. Ownership: comparators last as long as the process. */
#pragma once

#include <colonnade/comparator.h>
#include <glib.h>

/* In both lookups @name has no Java package, and letter case and a final "Type" do not matter. */

/* Returns NULL where there is none. */
const ClnComparator *cln_comparator_builtin(const char *name);

/* Returns the path of NAME.so or libNAME.so in the first of @directories (ends with NULL; may be
 * NULL) that has one, or NULL. The caller frees it. */
char *cln_comparator_locate(const char *name, const char *const *directories);

/* Loads a plug-in, which runs its code. Fields that it is too old to have are NULL. */
const ClnComparator *cln_comparator_load(const char *path, GError **error);
