/* The thread that takes a base when one is due, and deletes what the retention period lets go. It
 * decides from what it finds in the folder, so it needs no memory of earlier runs. */
#include "base/error.h"
#include "base/files.h"
#include "store/embedded/backup/base.h"
#include "store/embedded/backup/private.h"
#include "store/embedded/backup/retention.h"

#define MAX_BASE_AGE_US G_TIME_SPAN_DAY
#define MAX_PAUSE_US G_TIME_SPAN_MINUTE
#define MIN_PAUSE_US (G_TIME_SPAN_SECOND / 10)
#define MAX_RETRY_PAUSE_US (10 * G_TIME_SPAN_MINUTE)

enum {
    /* A base is due once the segments since the last are this many times its size. So bases add
     * at most a quarter to what is written, and a restore replays a bounded share. */
    LOG_PER_BASE = 4,
    MIN_LOG_PER_BASE = 1 << 30,
    /* With less room than this, the files of a base that has failed are in the segments' way. */
    MIN_FREE_BYTES = 128 << 20,
};

/* One look at the folder. */
typedef struct {
    ClnBackup *backup;
    guint timeline;
    guint64 generation;
    ClnCommitMark synced;
    guint64 bytes_done, bytes_to_do; /* of the base that is being taken */
} Pass;

static gboolean fail_as_stopped(GError **error)
{
    return cln_fail(error, CLN_ERROR_SYSTEM, "the server is stopping");
}

/* Taking a base */

static gboolean count_copied(gpointer data, gsize bytes, gboolean is_written, GError **error)
{
    Pass *pass = data;
    ClnBackup *backup = pass->backup;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    backup->bytes_written += is_written ? bytes : 0;
    return !backup->is_stopping || fail_as_stopped(error);
}

static void count_file(gpointer data, guint64 size)
{
    Pass *pass = data;
    pass->bytes_done += size;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pass->backup->mutex);
    pass->backup->base_progress = (double)pass->bytes_done / (double)pass->bytes_to_do;
}

static gboolean count_verified(gpointer data, gsize bytes G_GNUC_UNUSED, GError **error)
{
    return !g_atomic_int_get(&((Pass *)data)->backup->is_stopping) || fail_as_stopped(error);
}

static gboolean make_checkpoint(ClnBackup *backup, ClnBaseName *name, GError **error)
{
    ClnDb *db = cln_backup_hold_db(backup);
    if (!db)
        return fail_as_stopped(error);
    ClnCommitMark mark = {0};
    gboolean is_made = cln_db_checkpoint(db, backup->checkpoint_path, &mark, error);
    *name = (ClnBaseName){mark.sequence, mark.time};
    cln_backup_release_db(backup);
    return is_made;
}

/* A file's hash would also match if it was damaged before it was copied. Each file of the
 * checkpoint is either still in use, or a compaction has read it since, and checked it as this
 * does. */
static gboolean verify_data(Pass *pass, GError **error)
{
    ClnDb *db = cln_backup_hold_db(pass->backup);
    if (!db)
        return fail_as_stopped(error);
    gboolean is_sound = cln_db_verify(db, count_verified, pass, error);
    cln_backup_release_db(pass->backup);
    return is_sound;
}

/* Returns whether the timeline's segments reach @sequence. If the archiver has detached, they may
 * never. */
static gboolean await_segments(const Pass *pass, guint64 sequence)
{
    ClnBackup *backup = pass->backup;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    while (backup->timeline == pass->timeline && backup->synced.sequence < sequence &&
           !backup->is_stopping)
        cln_backup_wait(backup, g_get_monotonic_time() + MIN_PAUSE_US);
    return backup->timeline == pass->timeline && backup->synced.sequence >= sequence;
}

static gboolean take_base(Pass *pass, const ClnTimeline *timeline, const json_t *previous,
                          GError **error)
{
    ClnBackup *backup = pass->backup;
    const char *dir = backup->places.dir;
    ClnBaseName name = {0};
    json_auto_t *list = NULL;
    if (make_checkpoint(backup, &name, error)) {
        pass->bytes_to_do = MAX(cln_files_size(backup->checkpoint_path), 1);
        list = cln_base_store_files(dir, backup->checkpoint_path, previous,
                                    (ClnCopyProgress){count_copied, pass, count_file}, error);
    }
    cln_db_remove_checkpoint(backup->checkpoint_path);
    if (!list || !verify_data(pass, error) ||
        !(await_segments(pass, name.sequence) ||
          cln_fail(error, CLN_ERROR_SYSTEM, "the segments of %s lag behind its base", dir)) ||
        !cln_base_check_files(dir, list, error) ||
        !cln_base_publish(timeline->path, name, list, error))
        return FALSE;
    g_autofree char *size = g_format_size(cln_base_size(list));
    g_message("the backup has a new base, of %s", size);
    return TRUE;
}

/* Deciding */

/* Returns the list of the newest base that is whole, in any timeline, or NULL. Sets *@is_current if
 * that is the newest base of the last timeline. */
static json_t *read_newest_base(const char *dir, const GPtrArray *timelines, gboolean *is_current)
{
    for (guint i = timelines->len; i--;) {
        const ClnTimeline *timeline = timelines->pdata[i];
        guint count = timeline->bases->len;
        json_t *list =
            count ? cln_base_read(timeline->path, cln_timeline_base(timeline, count - 1), NULL)
                  : NULL;
        *is_current = list && i + 1 == timelines->len && cln_base_check_files(dir, list, NULL);
        if (list)
            return list;
    }
    return NULL;
}

/* Whether all segments after the commit @sequence are there. Sets *@bytes to their size. */
static gboolean has_segments_after(const ClnTimeline *timeline, guint64 sequence, guint64 *bytes)
{
    for (guint i = timeline->segments->len; i--;) {
        ClnSegmentName name = cln_timeline_segment(timeline, i);
        *bytes += name.size;
        if (!cln_timeline_seems_whole_at(timeline, i))
            return FALSE;
        if (name.sequence <= sequence)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_base_due(const Pass *pass, ClnBaseName last, guint64 base_size, guint64 log_size)
{
    const ClnBackup *backup = pass->backup;
    return pass->synced.sequence > last.sequence &&
           (log_size >= MAX(LOG_PER_BASE * base_size, MIN_LOG_PER_BASE) ||
            ABS(backup->clock() - last.time) >= MIN(backup->retention / 2, MAX_BASE_AGE_US));
}

static void publish_state(const Pass *pass, const GPtrArray *timelines, gboolean has_base)
{
    ClnBackup *backup = pass->backup;
    gint64 oldest = G_MAXINT64;
    for (guint i = 0; i < timelines->len; i++)
        oldest = MIN(oldest, cln_timeline_start(timelines->pdata[i]));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    backup->based_generation = has_base ? pass->generation : 0;
    backup->oldest_time = oldest < G_MAXINT64 ? oldest : 0;
}

/* Sets *@has_changed if the folder is worth another look at once. */
static gboolean attend(Pass *pass, gboolean may_take_base, gboolean *has_changed, GError **error)
{
    ClnBackup *backup = pass->backup;
    const char *dir = backup->places.dir;
    g_autoptr(GPtrArray) timelines = cln_timelines_read(dir, error);
    if (!timelines)
        return FALSE;
    const ClnTimeline *timeline = timelines->len ? timelines->pdata[timelines->len - 1] : NULL;
    if (!timeline || timeline->number != pass->timeline)
        return TRUE; /* The archiver will notice. */
    if (!cln_backup_exists(dir) && !cln_backup_write_id(dir, backup->places.store_id, error))
        return FALSE;
    gboolean has_base = FALSE;
    guint64 log_size = 0;
    json_auto_t *newest = read_newest_base(dir, timelines, &has_base);
    ClnBaseName last =
        has_base ? cln_timeline_base(timeline, timeline->bases->len - 1) : (ClnBaseName){0};
    has_base = has_base && has_segments_after(timeline, last.sequence, &log_size);
    publish_state(pass, timelines, has_base);

    if (has_base &&
        !cln_retention_prune(timelines, backup->clock(), backup->retention, has_changed, error))
        return FALSE;
    if (*has_changed)
        return cln_retention_sweep(dir, error);
    if (!may_take_base || (has_base && !is_base_due(pass, last, cln_base_size(newest), log_size)))
        return TRUE;
    *has_changed = take_base(pass, timeline, newest, error);
    /* The files of an attempt that has failed spare the next one their copying. */
    if (*has_changed || (!g_atomic_int_get(&backup->is_stopping) &&
                         cln_files_disk_space(dir).free < MIN_FREE_BYTES))
        cln_retention_sweep(dir, NULL);
    return *has_changed;
}

/* The thread */

/* Waits until the archiver is attached, and it is @until or there is news from it. Returns FALSE
 * to end the thread. */
static gboolean await_pass(Pass *pass, gboolean *is_connected, gint64 until, gint64 not_before)
{
    ClnBackup *backup = pass->backup;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
    for (; !backup->is_stopping; cln_backup_wait(backup, g_get_monotonic_time() + MIN_PAUSE_US)) {
        gboolean has_news =
            backup->generation != pass->generation || backup->is_connected != *is_connected;
        if (backup->timeline && g_get_monotonic_time() >= (has_news ? not_before : until)) {
            *pass = (Pass){backup, backup->timeline, backup->generation, backup->synced};
            *is_connected = backup->is_connected;
            return TRUE;
        }
    }
    return FALSE;
}

void cln_backup_keep_bases(ClnBackup *backup)
{
    Pass pass = {backup};
    gboolean is_connected = FALSE;
    gint64 until = 0, not_before = 0, retry_pause = 0;
    while (await_pass(&pass, &is_connected, until, not_before)) {
        g_autoptr(GError) error = NULL;
        gboolean has_changed = FALSE;
        attend(&pass, is_connected, &has_changed, &error);
        /* Each attempt flushes the memtable and may copy much, so they become rarer. */
        retry_pause = error ? CLAMP(2 * retry_pause, G_TIME_SPAN_SECOND, MAX_RETRY_PAUSE_US) : 0;
        gint64 pause = CLAMP(backup->retention / 8, MIN_PAUSE_US, MAX_PAUSE_US);
        not_before = g_get_monotonic_time() + MIN(retry_pause, MAX_PAUSE_US);
        until = g_get_monotonic_time() + (error ? retry_pause : has_changed ? 0 : pause);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backup->mutex);
        backup->base_progress = 0;
        if (!backup->is_stopping)
            cln_backup_record_outcome(&backup->base_failure, error);
    }
}
