/* synced.h: syncs the log, and keeps a note of how much is on the disk.
 *
 * RocksDB takes damage in its log or its manifest for the torn end that a crash leaves, and goes on
 * without the rest. The note tells the two apart. And its own call to sync the log aborts, in
 * builds with assertions, once a write has found the disk full. Threads: one at a time. */
#pragma once

#include "store/embedded/folder.h"

#define CLN_SYNCED_FILE "SYNCED"

/* What the last run has noted. */
typedef struct {
    gboolean is_noted;
    char *left_log;   /* where its log is, unless it closed */
    guint64 sequence; /* RocksDB's number of a write that it had synced */
} ClnLastRun;

/* Refuses a manifest that is cut short or changed, and a log whose folder is missing. */
gboolean cln_last_run_read(ClnLastRun *run, const ClnFolder *folder, GError **error);
void cln_last_run_clear(ClnLastRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnLastRun, cln_last_run_clear)

/* Refuses writes in @folder's log that the last run did not leave there. */
gboolean cln_last_run_check_log(const ClnLastRun *run, const ClnFolder *folder, GError **error);

/* Notes that the folder @path has a log among its own files, as a snapshot does. */
gboolean cln_last_run_leave_log(const char *path, GError **error);

typedef struct ClnSynced ClnSynced;

/* For a database that has just been opened. Notes that its log is in use. Borrows @folder. */
ClnSynced *cln_synced_begin(const ClnFolder *folder, GError **error);
void cln_synced_free(ClnSynced *synced);

/* Syncs all that has been written, which reaches at least to @sequence. Leaves the cause of a
 * failure in errno too. */
gboolean cln_synced_advance(ClnSynced *synced, guint64 sequence, GError **error);

/* Notes how far that came. */
void cln_synced_note(ClnSynced *synced);

/* Removes the log and notes so, once all of it is in data files and RocksDB has closed. */
void cln_synced_end(ClnSynced *synced);
