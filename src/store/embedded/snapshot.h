/* snapshot.h: whole copies of an embedded store, made and put back by a process other than the
 * server's. Each call either finishes durably or leaves nothing that passes for a copy. */
#pragma once

#include <glib.h>

typedef struct {
    guint files;
    guint64 bytes;
    gboolean was_running; /* the store that was copied */
} ClnCopied;

/* Copies the store in @data_dir, as of one moment, to the folder @to, which is new or empty. */
gboolean cln_snapshot_take(const char *data_dir, const char *to, ClnCopied *out, GError **error);

/* Checks the snapshot @from while copying it. Refuses directories that hold a store or a log.
 * @log_dir may be NULL. */
gboolean cln_snapshot_restore(const char *from, const char *data_dir, const char *log_dir,
                              ClnCopied *out, GError **error);
