/* sync.h: syncs the log, and keeps a note of how much is on the disk.
 *
 * RocksDB takes damage in its log or its manifest for the torn end that a crash leaves, and goes on
 * without the rest. The note tells the two apart. And its own call to sync the log aborts, in
 * builds with assertions, once a write has found the disk full. Threads: one at a time. */
#pragma once

#include "store/embedded/log/folder.h"

#define CLN_SYNCED_FILE "SYNCED"

/* What the last run has noted. */
typedef struct {
    gboolean has_synced_file;
    char *unclosed_log; /* where its log is, unless it closed */
    guint64 sequence;   /* RocksDB's number of a write that it had synced */
} ClnRecoveryInfo;

/* Refuses a manifest that is cut short or changed, and a log whose folder is missing. */
gboolean cln_recovery_info_read(ClnRecoveryInfo *recovery, const ClnFolder *folder, GError **error);
void cln_recovery_info_clear(ClnRecoveryInfo *recovery);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRecoveryInfo, cln_recovery_info_clear)

/* Refuses writes in @folder's log that the last run did not leave there. */
gboolean cln_recovery_check_log(const ClnRecoveryInfo *recovery, const ClnFolder *folder,
                                GError **error);

/* Notes that the folder @path has a log among its own files, as a snapshot does. */
gboolean cln_recovery_set_log_inside(const char *path, GError **error);

typedef struct ClnLogSync ClnLogSync;

/* For a database that has just been opened. Notes that its log is in use. Borrows @folder. */
ClnLogSync *cln_log_sync_begin(const ClnFolder *folder, GError **error);
void cln_log_sync_free(ClnLogSync *log_sync);

/* Syncs all that has been written, which reaches at least to @sequence. Leaves the cause of a
 * failure in errno too. */
gboolean cln_log_sync_run(ClnLogSync *log_sync, guint64 sequence, GError **error);

/* Notes how far that came. */
void cln_log_sync_save_position(ClnLogSync *log_sync);

/* Removes the log and notes so, once all of it is in data files and RocksDB has closed. */
void cln_log_sync_end(ClnLogSync *log_sync);
