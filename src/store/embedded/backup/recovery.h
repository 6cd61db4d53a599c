/* recovery.h: builds a store's files from a backup: it copies a base, and replays the commits that
 * follow it.
 * Threads: any. The call blocks. */
#pragma once

#include "store/embedded/backup/plan.h"

/* Either function may be NULL. */
typedef struct {
    /* Is called often. @total is 0 where it is not known. */
    void (*progress)(const char *stage, guint64 done, guint64 total);
    void (*warn)(const char *message);
} ClnRestoreReporter;

typedef struct {
    gint64 time; /* the moment that was restored */
    guint64 base_bytes;
    guint64 commits, commit_bytes; /* that were replayed */
} ClnRecoveryStats;

/* Fills the empty folder @to with the data as of @until, as if a server had stopped cleanly then.
 * After a failure, it leaves files there, but no subfolder. */
gboolean cln_backup_recover(const char *dir, gint64 until, const char *to,
                            const ClnRestoreReporter *reporter, ClnRecoveryStats *out,
                            GError **error);
