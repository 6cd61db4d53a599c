/* tasks.h: the work that the janitor does, in steps short enough to hold row locks for. */
#pragma once

#include "store/embedded/core/state.h"

/* Takes one step of each chore, or fewer once *@stopping is set. Threads: one at a time. */
gboolean cln_maintenance_tasks_step(ClnEmbedded *store, const gint *stopping, gboolean *progressed,
                                    GError **error);
