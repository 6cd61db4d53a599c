#include "store/embedded/maintenance/reclaimer.h"

#include "store/embedded/maintenance/dropped.h"
#include "store/embedded/maintenance/segments.h"
#include "store/embedded/maintenance/tasks.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rows/garbage.h"
#include "store/embedded/statistics/large-rows.h"

#define MIN_PAUSE_US (2 * G_TIME_SPAN_SECOND)
#define IDLE_CHECK_US (30 * G_TIME_SPAN_SECOND)
#define MERGE_CHECK_US (5 * G_TIME_SPAN_MINUTE)
#define AGE_CHECK_US G_TIME_SPAN_HOUR

enum {
    PAUSE_PER_PASS = 2, /* the pause after a pass is at least this many times as long as the pass */

    /* Blob files are collected when a third of them is garbage, or in a full compaction when a 32nd
     * is. A file counts as some garbage by itself, so that many tiny ones are merged. */
    BLOB_SHARE = 3,
    FULL_BLOB_SHARE = 32,
    GARBAGE_PER_BLOB_FILE = 64 * 1024,
    MIN_BLOB_GARBAGE = 1 << 20,
    /* A step collects the oldest quarter of the files, which bounds the room that it needs. */
    BLOB_FILES_SHARE = 4,
    MIN_BLOB_FILES_PER_STEP = 16,

    /* The log is emptied once the writes since the last check are a 64th of it or less. */
    IDLE_LOG_SHARE = 64,
    MIN_IDLE_LOG_BYTES = 1 << 20,
};

struct ClnReclaimer {
    ClnEmbedded *store;
    GThread *thread;
    GMutex mutex;
    GCond stopped;
    gboolean is_stopping; /* under @mutex */

    GMutex working;    /* held for each pass, and guards the rest */
    gint64 planned_at; /* when the segments were last looked at, in Unix seconds */
    gint64 next_idle_check, next_merge_check, next_age_check; /* in monotonic time */
    guint64 logged_bytes;                                     /* at the last idle check */
};

/* Garbage */

/* The choice of segments changes only when garbage falls due, and when it becomes quiet. */
static gboolean compact_segments(ClnReclaimer *reclaimer, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(reclaimer->store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    gint64 now = txn.now;
    gsize prefix_len = cln_key_of_meta(&key, CLN_META_GARBAGE).len;
    cln_garbage_key_start(&key, MIN(reclaimer->planned_at, now) - CLN_SEGMENT_QUIET_SECONDS);
    ClnRecord found;
    gboolean has_changed = cln_txn_next(&txn, &key, prefix_len, &found) &&
                           cln_precedes(found.key, cln_garbage_key_start(&key, now + 1));
    if (!cln_txn_check(&txn, error))
        return FALSE;
    cln_txn_end(&txn); /* its iterator would keep the old files */
    if (has_changed && !cln_segments_compact(reclaimer->store, FALSE, error))
        return FALSE;
    reclaimer->planned_at = now;
    return TRUE;
}

/* Collects one step of blob files, if they have enough garbage. Sets *@files to how many. */
static gboolean collect_blobs(ClnDb *db, gboolean compacts_all, guint64 *files, GError **error)
{
    ClnBlobStats blobs = cln_db_blob_stats(db);
    guint64 garbage = blobs.garbage_bytes + blobs.files * GARBAGE_PER_BLOB_FILE;
    gboolean is_worth_it = compacts_all
                               ? garbage * FULL_BLOB_SHARE > blobs.bytes
                               : garbage >= MIN_BLOB_GARBAGE && garbage * BLOB_SHARE >= blobs.bytes;
    *files = is_worth_it ? MAX(blobs.files / BLOB_FILES_SHARE, MIN_BLOB_FILES_PER_STEP) : 0;
    return !is_worth_it || cln_db_collect_blobs(db, *files, error);
}

/* Periodic checks */

static gboolean is_time(gint64 *next, gint64 period)
{
    gint64 now = g_get_monotonic_time();
    if (now < *next)
        return FALSE;
    *next = now + period;
    return TRUE;
}

/* Without more writes, the log would keep the last ones for ever, even if they have been deleted.
 */
static gboolean flush_if_idle(ClnReclaimer *reclaimer, GError **error)
{
    if (!is_time(&reclaimer->next_idle_check, IDLE_CHECK_US))
        return TRUE;
    ClnDb *db = reclaimer->store->db;
    guint64 logged = cln_db_logged_bytes(db), before = MIN(reclaimer->logged_bytes, logged);
    reclaimer->logged_bytes = logged;
    return logged < MIN_IDLE_LOG_BYTES || (logged - before) * IDLE_LOG_SHARE > logged ||
           (cln_db_check_health(db, error) && cln_db_flush(db, error));
}

static gboolean merge_small_files(ClnReclaimer *reclaimer, GError **error)
{
    gboolean merged = FALSE;
    if (is_time(&reclaimer->next_merge_check, MERGE_CHECK_US) &&
        !cln_segments_merge_small(reclaimer->store->db, &merged, error))
        return FALSE;
    if (merged)
        reclaimer->next_merge_check = 0;
    return TRUE;
}

/* Passes */

gboolean cln_reclaimer_run_once(ClnReclaimer *reclaimer, GError **error)
{
    ClnDb *db = reclaimer->store->db;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reclaimer->working);
    return cln_dropped_reclaim(reclaimer->store, error) && compact_segments(reclaimer, error) &&
           collect_blobs(db, FALSE, &(guint64){0}, error) && cln_db_compact_skipped(db, error) &&
           merge_small_files(reclaimer, error) && flush_if_idle(reclaimer, error) &&
           cln_large_rows_update(reclaimer->store->large_rows, error) &&
           (!is_time(&reclaimer->next_age_check, AGE_CHECK_US) ||
            cln_db_check_file_ages(db, error));
}

gboolean cln_reclaimer_compact_all(ClnReclaimer *reclaimer, GError **error)
{
    ClnDb *db = reclaimer->store->db;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reclaimer->working);
    if (!cln_maintenance_finish_tasks(reclaimer->store->maintenance, error) ||
        !cln_dropped_reclaim(reclaimer->store, error) ||
        !cln_segments_compact(reclaimer->store, TRUE, error))
        return FALSE;
    /* It collects each of today's files at most once, since clients may keep adding garbage. */
    guint64 step = 1;
    for (guint64 left = cln_db_blob_stats(db).files; left && step; left -= MIN(step, left)) {
        if (!collect_blobs(db, TRUE, &step, error))
            return FALSE;
    }
    return cln_db_flush(db, error);
}

/* The thread */

/* Returns FALSE once the thread is to end. */
static gboolean pause_for(ClnReclaimer *reclaimer, gint64 microseconds)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reclaimer->mutex);
    gint64 until = g_get_monotonic_time() + microseconds;
    while (!reclaimer->is_stopping &&
           g_cond_wait_until(&reclaimer->stopped, &reclaimer->mutex, until))
        continue;
    return !reclaimer->is_stopping;
}

static gpointer run(gpointer data)
{
    ClnReclaimer *reclaimer = data;
    gboolean was_failing = FALSE;
    for (gint64 took = 0; pause_for(reclaimer, MAX(PAUSE_PER_PASS * took, MIN_PAUSE_US));) {
        g_autoptr(GError) error = NULL;
        gint64 started = g_get_monotonic_time();
        if (!cln_reclaimer_run_once(reclaimer, &error) && !was_failing &&
            !cln_db_is_interrupted(reclaimer->store->db))
            g_warning(CLN_MAINTENANCE_HELD_UP "%s", error->message);
        was_failing = error != NULL;
        took = g_get_monotonic_time() - started;
    }
    return NULL;
}

ClnReclaimer *cln_reclaimer_start(ClnEmbedded *store)
{
    ClnReclaimer *reclaimer = g_new0(ClnReclaimer, 1);
    reclaimer->store = store;
    reclaimer->next_age_check = g_get_monotonic_time() + AGE_CHECK_US;
    g_mutex_init(&reclaimer->mutex);
    g_mutex_init(&reclaimer->working);
    g_cond_init(&reclaimer->stopped);
    reclaimer->thread = g_thread_new("reclaimer", run, reclaimer);
    return reclaimer;
}

void cln_reclaimer_stop(ClnReclaimer *reclaimer)
{
    g_mutex_lock(&reclaimer->mutex);
    reclaimer->is_stopping = TRUE;
    g_cond_signal(&reclaimer->stopped);
    g_mutex_unlock(&reclaimer->mutex);
    g_thread_join(reclaimer->thread);
    g_mutex_clear(&reclaimer->mutex);
    g_mutex_clear(&reclaimer->working);
    g_cond_clear(&reclaimer->stopped);
    g_free(reclaimer);
}
