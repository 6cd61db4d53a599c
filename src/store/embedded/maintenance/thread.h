/* thread.h: the thread that finishes large deletes, builds indexes, and frees the space of what
 * was dropped. Each chore is a record, committed with its cause, so it survives a kill. */
#pragma once

#include "store/embedded/core/state.h"

typedef struct ClnMaintenance ClnMaintenance;

ClnMaintenance *cln_maintenance_start(ClnEmbedded *store);
void cln_maintenance_stop(ClnMaintenance *maintenance);

/* Says that there is a new chore. */
void cln_maintenance_wake(ClnMaintenance *maintenance);

/* Asks for the keys that begin with @prefix to be compacted. Such wishes are not stored, and are
 * dropped while they take more than their share of the time. */
void cln_maintenance_suggest_compaction(ClnMaintenance *maintenance, ClnBytes prefix);

/* Does the chores on the caller's thread, until none is left that can be done. */
gboolean cln_maintenance_finish_tasks(ClnMaintenance *maintenance, GError **error);
