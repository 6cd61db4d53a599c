/* restore.h: `colonnade restore`, which puts a snapshot or a continuous backup into a data
 * directory that holds no data. It runs outside the server. Unless it says otherwise, a failure
 * leaves nothing that a server would start on. Threads: any; the calls block. */
#pragma once

#include "store/embedded/backup/recovery.h"
#include "store/embedded/snapshot.h"

typedef struct {
    const char *from;
    gint64 until; /* Unix microseconds, or CLN_RESTORE_ALL, which a snapshot needs */
    const char *data_dir;
    const char *log_dir; /* may be NULL */
    ClnRestoreReporter reporter;
} ClnRestoreRequest;

typedef struct {
    gboolean is_snapshot;
    ClnSnapshotStats snapshot;
    ClnRecoveryStats backup;
} ClnRestoreStats;

gboolean cln_restore(const ClnRestoreRequest *request, ClnRestoreStats *out, GError **error);

/* Returns an array of ClnRestoreSpan, the oldest first, which the caller frees. */
GArray *cln_restore_list_spans(const char *dir, GError **error);
