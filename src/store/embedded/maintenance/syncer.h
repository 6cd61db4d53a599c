/* syncer.h: the thread that syncs the commit log, periodically and on request.
 * Ownership: it borrows @db, and each write until that completes. Threads: any. */
#pragma once

#include "store/embedded/rocksdb/db.h"

typedef struct ClnSyncer ClnSyncer;

ClnSyncer *cln_syncer_start(ClnDb *db, guint period_ms);
/* Completes the writes that are still waiting, and frees @syncer. */
void cln_syncer_stop(ClnSyncer *syncer);

/* Calls @done, on the syncer's thread, once the next sync has made @write durable or has failed.
 * @write must be in the log already. All writes that wait at the same time share one fsync. */
void cln_syncer_request(ClnSyncer *syncer, ClnWrite *write, ClnWriteDoneFunc done, gpointer data);

/* Blocking. Returns after the next sync. */
gboolean cln_syncer_wait(ClnSyncer *syncer, GError **error);
