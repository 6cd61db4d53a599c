/* synced.h: the file SYNCED, which says where the commit log is, and how far the log and RocksDB's
 * manifest are durable.
 *
 * A file that was damaged or cut short looks just like one whose last write a crash has torn, and a
 * missing one like one that was never written. Only a record elsewhere can tell them apart.
 * Threads: one at a time. */
#pragma once

#include "store/embedded/log/folder.h"

/* What SYNCED says about the last time that the store was open. It starts as all zeros. */
typedef struct {
    gboolean has_synced_file;
    char *unclosed_log; /* the log's folder, or NULL after a clean shutdown */
    guint64 sequence;   /* of the last commit that was synced */
} ClnRecoveryInfo;

/* Reads SYNCED. Refuses a manifest that is truncated or changed, and a missing log folder. */
gboolean cln_recovery_info_read(ClnRecoveryInfo *recovery, const ClnFolder *folder, GError **error);
void cln_recovery_info_clear(ClnRecoveryInfo *recovery);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRecoveryInfo, cln_recovery_info_clear)

/* Refuses a log in @folder that has writes but is not the log that SYNCED names. */
gboolean cln_recovery_check_log(const ClnRecoveryInfo *recovery, const ClnFolder *folder,
                                GError **error);

/* Refuses the store in the folder @data, if recovery has stopped at @sequence before the last
 * commit that was synced. */
gboolean cln_recovery_check_reached(const ClnRecoveryInfo *recovery, const char *data,
                                    guint64 sequence, GError **error);

/* Writes a SYNCED for the folder @path, whose log files lie beside its data, as in a snapshot. */
gboolean cln_recovery_set_log_inside(const char *path, GError **error);

typedef struct ClnSyncedFile ClnSyncedFile;

/* Records that the log is in use. Call it once RocksDB has opened. Borrows @folder. */
ClnSyncedFile *cln_synced_file_open(const ClnFolder *folder, GError **error);
void cln_synced_file_close(ClnSyncedFile *file);

/* Syncs the manifest, and records that the log is synced up to @sequence. A failure sets errno. */
gboolean cln_synced_file_advance(ClnSyncedFile *file, guint64 sequence, GError **error);

/* Records a clean shutdown. The log must have been deleted. */
void cln_synced_file_record_shutdown(ClnSyncedFile *file);
