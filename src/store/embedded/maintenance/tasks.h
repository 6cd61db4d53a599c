/* tasks.h: the tasks of the maintenance thread: deferred deletes, index builds, purges of dropped
 * columns, and freeing the space of dropped families and indexes. Each task is a record in
 * CLN_CF_META that is committed together with its cause, so it survives a crash. Tasks run in short
 * steps, because a step holds row locks. Threads: one at a time. */
#pragma once

#include "store/embedded/core/state.h"

/* Takes one step of each task, or of fewer once *@stopping is set. Sets *@progressed if any task
 * could take one. */
gboolean cln_maintenance_tasks_step(ClnEmbedded *store, const gint *stopping, gboolean *progressed,
                                    GError **error);
