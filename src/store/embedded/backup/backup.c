/* Starts and stops the threads of a backup, and has two of them: the one that runs the archiver,
 * and the one that watches it. The last never touches the backup's folder, and so never hangs. */
#include "base/error.h"
#include "base/files.h"
#include "store/embedded/backup/private.h"

#define TICK_US (G_TIME_SPAN_SECOND / 4)
#define RETRY_US G_TIME_SPAN_SECOND
#define WATCH_US G_TIME_SPAN_SECOND
#define TOO_FAR_BEHIND_US (5 * G_TIME_SPAN_SECOND)
#define STOP_WAIT_US (5 * G_TIME_SPAN_SECOND)

static void backup_clear(gpointer data)
{
    ClnBackup *backup = data;
    const ClnBackupPlaces *places = &backup->places;
    const char *strings[] = {places->dir,
                             places->data,
                             places->log,
                             places->store_id,
                             backup->checkpoint_path,
                             backup->archiver_failure,
                             backup->base_failure};
    for (gsize i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free((char *)strings[i]);
    g_mutex_clear(&backup->mutex);
    g_cond_clear(&backup->changed);
}

static gpointer end_thread(ClnBackup *backup)
{
    g_mutex_lock(&backup->mutex);
    backup->threads_running--;
    g_cond_broadcast(&backup->changed);
    g_mutex_unlock(&backup->mutex);
    g_atomic_rc_box_release_full(backup, backup_clear);
    return NULL;
}

static gboolean find_log_end(ClnBackup *backup, ClnLogPosition *end)
{
    ClnDb *db = cln_backup_hold_db(backup);
    if (!db)
        return FALSE;
    *end = cln_db_log_position(db);
    cln_backup_release_db(backup);
    return TRUE;
}

/* Archiving */

/* Under the mutex. */
static void publish_step(ClnBackup *backup, ClnArchiver *archiver, const GError *error)
{
    if (archiver->generation != backup->generation ||
        (archiver->is_caught_up && !backup->is_connected)) {
        backup->is_connected = FALSE;
        g_cond_broadcast(&backup->changed);
    }
    backup->generation = archiver->generation;
    backup->timeline = archiver->timeline;
    backup->is_connected = archiver->is_caught_up || (backup->is_connected && archiver->timeline);
    backup->synced = archiver->synced;
    backup->bytes_written += archiver->bytes_written;
    archiver->bytes_written = 0;
    cln_backup_record_outcome(&backup->archiver_failure, error);
}

static gpointer run_archiver(gpointer data)
{
    ClnBackup *backup = data;
    ClnArchiver archiver = {backup->places};
    gboolean is_last = FALSE;
    for (ClnLogPosition end; find_log_end(backup, &end);) {
        g_autoptr(GError) error = NULL;
        gint64 started = g_get_monotonic_time();
        cln_archiver_step(&archiver, end, is_last, &error);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
        publish_step(backup, &archiver, error);
        if (archiver.timeline)
            backup->synced_at = started - MAX(end.mark.time - archiver.synced.time, 0);
        if (!error && !archiver.is_caught_up)
            continue;
        if (is_last)
            break;
        while (cln_backup_wait(backup, started + (error ? RETRY_US : TICK_US)))
            continue;
        is_last = backup->is_stopping;
    }
    cln_archiver_detach(&archiver);
    return end_thread(backup);
}

static gpointer run_bases(gpointer backup)
{
    cln_backup_keep_bases(backup);
    return end_thread(backup);
}

/* Watching */

/* Under the mutex. How much a restore would lack. */
static gint64 lag_of(ClnBackup *backup)
{
    if (backup->based_generation && backup->based_generation == backup->generation)
        backup->restorable_at = backup->synced_at;
    return g_get_monotonic_time() - backup->restorable_at;
}

gboolean cln_backup_check(ClnBackup *backup, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    const char *failure =
        backup->archiver_failure ? backup->archiver_failure : backup->base_failure;
    if (failure)
        return cln_fail(error, CLN_ERROR_SYSTEM, "the backup is held up: %s", failure);
    gint64 lag = lag_of(backup);
    if (lag < TOO_FAR_BEHIND_US)
        return TRUE;
    if (backup->is_connected && backup->based_generation != backup->generation)
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "the backup is still copying the data files to %s (%.0f%%)",
                        backup->places.dir, 100 * backup->base_progress);
    return cln_fail(error, CLN_ERROR_SYSTEM,
                    "the backup is %" G_GINT64_FORMAT " s behind, since %s is slow",
                    lag / G_USEC_PER_SEC, backup->places.dir);
}

/* The backlog and the checkpoint of a base must not fill the store's disk, which would stop writes.
 * Each may take as much room as it leaves free. */
static void protect_disk(ClnBackup *backup, ClnLogPosition end)
{
    const ClnBackupPlaces *places = &backup->places;
    guint64 backlog = cln_backlog_size(places->log, end.file - 1);
    if (backlog > cln_files_disk_space(places->log).free) {
        g_warning("the disk is short of room, so the backup will lack the commits that have waited "
                  "for it");
        cln_backlog_delete(places->log, end.file - 1);
        backlog = 0;
    }
    if (cln_files_unshared_size(backup->checkpoint_path) > cln_files_disk_space(places->data).free)
        cln_files_remove_folder(backup->checkpoint_path);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    backup->backlog_bytes = backlog;
}

static gpointer run_watch(gpointer data)
{
    ClnBackup *backup = data;
    gboolean had_problem = FALSE;
    for (ClnLogPosition end; find_log_end(backup, &end);) {
        protect_disk(backup, end);
        g_autoptr(GError) problem = NULL;
        cln_backup_check(backup, &problem);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
        if (problem && !had_problem && !backup->archiver_failure && !backup->base_failure)
            g_warning("%s", problem->message);
        else if (!problem && had_problem)
            g_message("the backup has caught up");
        had_problem = problem != NULL;
        for (gint64 until = g_get_monotonic_time() + WATCH_US; cln_backup_wait(backup, until);)
            continue;
        if (backup->is_stopping)
            break;
    }
    return end_thread(backup);
}

void cln_backup_report_metrics(ClnBackup *backup, ClnMetricFunc report, gpointer data)
{
    gboolean is_healthy = cln_backup_check(backup, NULL);
    g_mutex_lock(&backup->mutex);
    const ClnMetric metrics[] = {
        {"backup_healthy", is_healthy, "0 while the backup fails, or is seconds behind."},
        {"backup_lag_seconds", (double)lag_of(backup) / G_USEC_PER_SEC,
         "Age of the newest moment that the backup can restore."},
        {"backup_oldest_timestamp_seconds", (double)backup->oldest_time / G_USEC_PER_SEC,
         "The oldest such moment, or 0."},
        {"backup_backlog_bytes", (double)backup->backlog_bytes,
         "Old files of the commit log that wait for the backup."},
        {"backup_written_bytes_total", (double)backup->bytes_written,
         "Commits and data files written to the backup."},
    };
    g_mutex_unlock(&backup->mutex);
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        report(&metrics[i], data);
}

/* Starting and stopping */

static char *checkpoint_path_of(const ClnFolder *folder)
{
    return g_build_filename(folder->data, CLN_BASE_CHECKPOINT_FOLDER, NULL);
}

void cln_backup_abandon(ClnDb *db)
{
    g_autofree char *checkpoint = checkpoint_path_of(cln_db_folder(db));
    cln_db_remove_checkpoint(checkpoint);
    cln_backlog_remove(cln_db_folder(db)->log);
}

ClnBackup *cln_backup_start(ClnDb *db, const ClnBackupOptions *options, const char *store_id,
                            gint64 (*clock)(void))
{
    const ClnFolder *folder = cln_db_folder(db);
    ClnBackup *backup = g_atomic_rc_box_new(ClnBackup);
    *backup = (ClnBackup){
        {g_strdup(options->dir), g_strdup(folder->data), g_strdup(folder->log), g_strdup(store_id)},
        checkpoint_path_of(folder),
        options->retention_seconds * G_TIME_SPAN_SECOND,
        clock,
        .db = db,
        .threads_running = 3,
        .restorable_at = g_get_monotonic_time(),
    };
    g_mutex_init(&backup->mutex);
    g_cond_init(&backup->changed);
    cln_db_remove_checkpoint(backup->checkpoint_path);
    backup->threads[0] = g_thread_new("backup", run_archiver, g_atomic_rc_box_acquire(backup));
    backup->threads[1] = g_thread_new("backup-bases", run_bases, g_atomic_rc_box_acquire(backup));
    backup->threads[2] = g_thread_new("backup-watch", run_watch, g_atomic_rc_box_acquire(backup));
    return backup;
}

void cln_backup_stop(ClnBackup *backup)
{
    guint64 last_commit = cln_db_sequence(backup->db);
    g_mutex_lock(&backup->mutex);
    g_atomic_int_set(&backup->is_stopping, TRUE);
    g_cond_broadcast(&backup->changed);
    gint64 until = g_get_monotonic_time() + STOP_WAIT_US;
    while (backup->threads_running && g_cond_wait_until(&backup->changed, &backup->mutex, until))
        continue;
    backup->db = NULL;
    while (backup->db_users)
        g_cond_wait(&backup->changed, &backup->mutex);
    gboolean have_ended = !backup->threads_running;
    if (!backup->timeline || backup->synced.sequence != last_commit ||
        backup->based_generation != backup->generation)
        g_warning("the backup lacks the latest writes, until the server runs again");
    g_mutex_unlock(&backup->mutex);
    for (gsize i = 0; i < G_N_ELEMENTS(backup->threads); i++) {
        if (have_ended)
            g_thread_join(backup->threads[i]);
        else
            g_thread_unref(backup->threads[i]);
    }
    g_atomic_rc_box_release_full(backup, backup_clear);
}
