/* cores.h: finds how many cores the system lets this process use, and so how many event loops it
 * runs.
 * Threads: any. */
#pragma once

#include "config/config.h"

/* The lowest CPU quota of this process's cgroup and of those above it, rounded up to whole cores,
 * or G_MAXUINT if there is none. @root is as for cln_cgroup_folders. */
guint cln_cores_of_cgroup(const char *root);

/* The lower of that and the cores in the CPU affinity. It is found once, so that all which is sized
 * by it agrees. */
guint cln_usable_cores(void);

/* EventLoops, or its default. */
guint cln_config_event_loops(const ClnConfig *config);
