/* private.h: the state that the threads of a continuous backup share. */
#pragma once

#include "store/embedded/backup/archiver.h"
#include "store/embedded/backup/backup.h"

/* The subfolder of the store's in which it hard-links the files for a base. */
#define CLN_BASE_CHECKPOINT_FOLDER "backup-files"

/* A thread that hangs in the backup's folder cannot be waited for. So each holds a reference to
 * this, and may use the database only between cln_backup_hold_db and cln_backup_release_db. */
struct ClnBackup {
    ClnBackupPlaces places; /* owns these strings */
    char *checkpoint_path;
    gint64 retention; /* in microseconds */
    gint64 (*clock)(void);
    GThread *threads[3];

    GMutex mutex; /* guards the rest, and nothing blocks under it */
    GCond changed;
    ClnDb *db; /* NULL once the backup has stopped */
    guint db_users;
    gint is_stopping; /* may also be read atomically, without the mutex */
    guint threads_running;

    /* From the archiver. */
    guint timeline;        /* 0 while it is detached */
    guint64 generation;    /* as in ClnArchiver */
    gboolean is_connected; /* it has caught up since, so the timeline is of this store's history */
    ClnCommitMark synced;
    gint64 synced_at; /* the time of that, on the monotonic clock */
    char *archiver_failure;

    /* From the thread that takes bases. */
    guint64 based_generation; /* the last whose timeline was seen to have a base */
    gint64 oldest_time;       /* that can be restored; 0 until that is known */
    double base_progress;     /* from 0 to 1 while a base is taken, and otherwise 0 */
    char *base_failure;

    gint64 restorable_at; /* the last @synced_at that had a base, or else when the backup started */
    guint64 bytes_written;
    guint64 backlog_bytes;
};

/* state.c */

/* Returns NULL if the backup has stopped. Otherwise the caller must release it. */
ClnDb *cln_backup_hold_db(ClnBackup *backup);
void cln_backup_release_db(ClnBackup *backup);

/* Under the mutex. Waits for @changed, and returns FALSE at the monotonic time @until, or when the
 * backup is stopping. */
gboolean cln_backup_wait(ClnBackup *backup, gint64 until);

/* Under the mutex. Sets *@failure to the message of @error or to NULL, and logs a new one. */
void cln_backup_record_outcome(char **failure, const GError *error);

/* bases.c: the thread that takes bases and applies the retention period. */
void cln_backup_keep_bases(ClnBackup *backup);
