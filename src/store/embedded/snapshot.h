/* snapshot.h: full backups of an embedded store, for `colonnade snapshot` and `colonnade restore`,
 * which run outside the server. Each call either finishes durably or leaves nothing that could be
 * mistaken for a complete copy. Threads: any; the calls block. */
#pragma once

#include <glib.h>

typedef struct {
    guint files;
    guint64 bytes;
    gboolean was_running; /* whether a server was using the store that was copied */
} ClnSnapshotStats;

/* Copies the store in @data_dir, as of one moment, to the folder @to, which is new or empty. */
gboolean cln_snapshot_take(const char *data_dir, const char *to, ClnSnapshotStats *out,
                           GError **error);

/* Restores the snapshot @from, and verifies it on the way. Refuses directories that already hold a
 * store or a log. @log_dir may be NULL. */
gboolean cln_snapshot_restore(const char *from, const char *data_dir, const char *log_dir,
                              ClnSnapshotStats *out, GError **error);
