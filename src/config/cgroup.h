/* cgroup.h: finds the files in which the kernel states this process's limits, in version 1 or 2 of
 * cgroups.
 * Ownership: the caller frees the results.
 * Threads: any. */
#pragma once

#include <glib.h>

/* Returns the folder of this process's cgroup for @controller, such as "memory", and the folders
 * of the cgroups above it, whose limits also apply. /proc and the cgroups are looked for under the
 * folder @root. */
GStrv cln_cgroup_folders(const char *root, const char *controller);

/* Returns the lines of the file @name in @folder, or none if it cannot be read. */
GStrv cln_cgroup_read_lines(const char *folder, const char *name);
