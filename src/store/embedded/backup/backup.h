/* backup.h: the continuous backup of an open store. README.md says how it works.
 *
 * No client ever waits for it. What it has not taken yet stays in the backlog, beside the log.
 * Ownership: it borrows @db until it is stopped. Threads: any; it has three of its own. */
#pragma once

#include "store/embedded/backup/options.h"
#include "store/embedded/rocksdb/db.h"

typedef struct ClnBackup ClnBackup;

/* Never fails, and does not wait for the folder. */
ClnBackup *cln_backup_start(ClnDb *db, const ClnBackupOptions *options, const char *store_id,
                            gint64 (*clock)(void));

/* Call it after the last commit. It waits a few seconds at most for that to reach the folder. */
void cln_backup_stop(ClnBackup *backup);

/* Deletes what an earlier backup keeps in the folders of @db, for a store that now has none. */
void cln_backup_abandon(ClnDb *db);

/* As in store/admin.h. */
gboolean cln_backup_check(ClnBackup *backup, GError **error);
void cln_backup_report_metrics(ClnBackup *backup, ClnMetricFunc report, gpointer data);
