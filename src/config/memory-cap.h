/* memory-cap.h: finds how much memory the system lets this process have, and fits MemoryInMB and
 * MaxBufferedInMB to that.
 * Threads: any. */
#pragma once

#include "config/config.h"

typedef struct {
    const char *name; /* such as "the cgroup's memory limit"; NULL if there is no cap */
    guint64 mb;
    guint64 usable_mb; /* what that leaves for the two settings together */
} ClnMemoryCap;

/* The lowest memory limit of this process's cgroup and of those above it. @root is as for
 * cln_cgroup_folders. */
ClnMemoryCap cln_memory_cap_of_cgroup(const char *root);

/* The tightest of that, ulimit -d and ulimit -v, for a process of @n_threads. */
ClnMemoryCap cln_memory_cap_find(guint n_threads);

/* If the settings do not fit in @cap, lowers those that the file leaves out, and sets the
 * configuration's @memory_note. If they still do not fit, it adds a warning. */
void cln_config_fit_memory(ClnConfig *config, ClnMemoryCap cap);
