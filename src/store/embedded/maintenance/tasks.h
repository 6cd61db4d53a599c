/* tasks.h: the maintenance thread, which runs suggested compactions and these tasks: deferred
 * deletes, index builds, purges of dropped columns, and freeing the space of dropped families and
 * indexes. Each task is a record in CLN_CF_META that is committed together with its cause, so it
 * survives a crash. Tasks run in short steps, because a step holds row locks.
 * Ownership: it borrows @store until it is stopped. Threads: any. */
#pragma once

#include "store/embedded/core/state.h"

typedef struct ClnMaintenance ClnMaintenance;

ClnMaintenance *cln_maintenance_start(ClnEmbedded *store);
void cln_maintenance_stop(ClnMaintenance *maintenance);

/* Tells the thread that a new task has been committed. */
void cln_maintenance_wake(ClnMaintenance *maintenance);

/* Asks for the keys that begin with @prefix to be compacted. The request is not stored. It is
 * ignored if another is pending, or during the pause that follows each, which is ten times as long
 * as that compaction took. */
void cln_maintenance_suggest_compaction(ClnMaintenance *maintenance, ClnBytes prefix);

/* Blocking. Runs the tasks on the caller's thread, until none is left that can proceed. */
gboolean cln_maintenance_finish_tasks(ClnMaintenance *maintenance, GError **error);
