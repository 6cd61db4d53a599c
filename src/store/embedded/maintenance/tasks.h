/* tasks.h: the maintenance thread, which changes rows in the background. Its tasks are deferred
 * deletes, index builds and purges of dropped columns. Each is a record in CLN_CF_META that is
 * committed together with its cause, so it survives a crash. It also records the runs of expired
 * pages that reads report. All of this runs in short steps, because a step holds row locks.
 * Ownership: it borrows @store until it is stopped. Threads: any. */
#pragma once

#include "store/embedded/core/state.h"

/* Begins the warning for a failure of background work. */
#define CLN_MAINTENANCE_HELD_UP "background work is held up, and will be tried again: "

typedef struct ClnMaintenance ClnMaintenance;

ClnMaintenance *cln_maintenance_start(ClnEmbedded *store);
void cln_maintenance_stop(ClnMaintenance *maintenance);

/* Tells the thread that a new task has been committed. */
void cln_maintenance_wake(ClnMaintenance *maintenance);

/* Hands the thread the runs of expired pages that the reads of @txn have found, if any. */
void cln_maintenance_report_runs(ClnMaintenance *maintenance, const ClnTxn *txn);

/* Returns a reference to a schema that is at least as new as every task committed so far. */
ClnSchema *cln_maintenance_schema(ClnEmbedded *store);

/* Blocking. Runs the tasks on the caller's thread, until none is left that can proceed. */
gboolean cln_maintenance_finish_tasks(ClnMaintenance *maintenance, GError **error);

/* The same, for only the purges of one family's dropped columns. */
gboolean cln_maintenance_finish_purges(ClnMaintenance *maintenance, guint32 family_id,
                                       GError **error);
