/* sync.h: syncs the commit log (RocksDB's WAL) and the manifest, and records in the file SYNCED how
 * far both are durable.
 *
 * RocksDB mistakes corruption in its log or manifest for the torn write of a crash, and silently
 * drops the rest. SYNCED lets recovery tell the two apart. The files are synced here, and not by
 * RocksDB's SyncWAL, because that aborts on a full disk in builds with assertions.
 * Threads: one at a time. */
#pragma once

#include "store/embedded/log/folder.h"

/* What SYNCED says about the last time that the store was open. It starts as all zeros. */
typedef struct {
    gboolean has_synced_file;
    char *unclosed_log; /* the log's folder, or NULL after a clean shutdown */
    guint64 sequence;   /* RocksDB's sequence number, up to which the log was synced */
} ClnRecoveryInfo;

/* Reads SYNCED. Refuses a manifest that is truncated or changed, and a missing log folder. */
gboolean cln_recovery_info_read(ClnRecoveryInfo *recovery, const ClnFolder *folder, GError **error);
void cln_recovery_info_clear(ClnRecoveryInfo *recovery);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRecoveryInfo, cln_recovery_info_clear)

/* Refuses a log in @folder that has writes but is not the log that SYNCED names. */
gboolean cln_recovery_check_log(const ClnRecoveryInfo *recovery, const ClnFolder *folder,
                                GError **error);

/* Writes a SYNCED for the folder @path, whose log files lie beside its data, as in a snapshot. */
gboolean cln_recovery_set_log_inside(const char *path, GError **error);

typedef struct ClnLogSync ClnLogSync;

/* Records in SYNCED that the log is in use. Call it once RocksDB has opened. Borrows @folder. */
ClnLogSync *cln_log_sync_begin(const ClnFolder *folder, GError **error);
void cln_log_sync_free(ClnLogSync *log_sync);

/* Syncs everything written so far, which includes @sequence. A failure also sets errno. */
gboolean cln_log_sync_run(ClnLogSync *log_sync, guint64 sequence, GError **error);

/* Writes the position of the last successful sync to SYNCED. */
void cln_log_sync_save_position(ClnLogSync *log_sync);

/* Deletes the log and records a clean shutdown. RocksDB must have flushed everything and closed. */
void cln_log_sync_end(ClnLogSync *log_sync);
