/* snapshot.h: full backups of an embedded store, for `colonnade snapshot` and `colonnade restore`,
 * which run outside the server. Taking one either finishes durably or leaves nothing that could be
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

/* Refuses a folder that is not a whole snapshot, or is of a newer format. */
gboolean cln_snapshot_check(const char *from, GError **error);

/* Copies the snapshot @from to the empty folder @to, and verifies it on the way. For restore.h. */
gboolean cln_snapshot_copy_back(const char *from, const char *to, ClnSnapshotStats *out,
                                GError **error);
