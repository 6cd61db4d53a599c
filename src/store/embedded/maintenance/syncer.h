/* syncer.h: the thread that syncs the commit log, on request and once in every period. */
#pragma once

#include "store/embedded/rocksdb/db.h"

typedef struct ClnSyncer ClnSyncer;

ClnSyncer *cln_syncer_start(ClnDb *db, guint period_ms);
/* Answers those who still wait. */
void cln_syncer_stop(ClnSyncer *syncer);

/* Completes @write, which is in the log, after the next sync and on the syncer's thread. All who
 * wait at the same time share one fsync. */
void cln_syncer_request(ClnSyncer *syncer, ClnWrite *write, ClnWriteDoneFunc done, gpointer data);

/* Blocking. Returns after the next sync. */
gboolean cln_syncer_wait(ClnSyncer *syncer, GError **error);
