/* Flushing, which moves commits from the memtables to RocksDB's files:
 *
 * 1. The active memtable is frozen, and a new one starts together with a new log file.
 * 2. The log is synced. RocksDB writes its CFs one by one, so after a crash it may have any part of
 *    these commits, and only a replay of all of them makes that whole.
 * 3. The frozen memtable is copied to RocksDB's, and freed.
 * 4. RocksDB writes its files, and last the record that says which commits they have.
 * 5. The old log file is deleted.
 *
 * After a failure, the next flush goes on at the step that failed. A step may be repeated, since a
 * change has the same effect however often it is applied. */
#include "base/error.h"
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

#define TICK_US G_TIME_SPAN_SECOND
/* The throttle is to be lifted soon after a compaction ends. */
#define THROTTLED_TICK_US (50 * G_TIME_SPAN_MILLISECOND)

/* Room. A memtable takes twice its size while it is copied. */

static gboolean has_room(const ClnDb *db)
{
    gsize active = db->active_bytes;
    return active + MAX(active, db->flusher.flushing_bytes) <= db->budget.memtables;
}

static void set_flushing_bytes(ClnDb *db, gsize bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.mutex);
    db->flusher.flushing_bytes = bytes;
    g_cond_broadcast(&db->flusher.progressed);
}

gboolean cln_flusher_await_room(ClnDb *db, ClnWaitMode mode, GError **error)
{
    ClnFlusher *flusher = &db->flusher;
    if (G_LIKELY(has_room(db) && !flusher->failure))
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flusher->mutex);
    while (!flusher->failure && !has_room(db)) {
        if (mode == CLN_NONBLOCKING)
            return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the memtables are full");
        g_cond_wait(&flusher->progressed, &flusher->mutex);
    }
    return !flusher->failure || cln_fail(error, CLN_ERROR_SYSTEM, "%s", flusher->failure);
}

gboolean cln_flusher_is_behind(const ClnDb *db)
{
    return !has_room(db);
}

/* The steps */

/* Returns the old view, which may be freed once the readers have left it. */
static ClnMemtableView *replace_view(ClnDb *db, ClnMemtable *active, ClnMemtable *frozen)
{
    ClnMemtableView view = {active, frozen, db->view->number + 1};
    return atomic_exchange(&db->view, g_memdup2(&view, sizeof view));
}

/* While the log is replayed, there is none to write. */
static gboolean freeze(ClnDb *db, GError **error)
{
    if (db->log && !cln_log_rotate_and_lock(db->log, error))
        return FALSE;
    ClnMemtable *frozen = db->active;
    db->active = cln_memtable_new();
    g_autofree ClnMemtableView *old = replace_view(db, db->active, frozen);
    db->active_bytes = 0;
    set_flushing_bytes(db, 2 * frozen->arena.size);
    if (db->log) {
        db->flusher.frozen_at = cln_log_time(db->log);
        cln_log_unlock(db->log);
    }
    cln_rcu_synchronize(&db->rcu);
    return TRUE;
}

static gboolean copy_frozen(ClnDb *db, GError **error)
{
    ClnMemtable *frozen = db->view->frozen;
    if (db->log && !cln_log_sync(db->log, error))
        return FALSE;
    /* The copy stops at each snapshot, and waits for the reads that have not seen it pinned. */
    for (guint64 *copied = &db->flusher.copied; *copied < frozen->sequence;) {
        guint64 next_snapshot = cln_db_pin_snapshots(db, *copied);
        ClnCommits commits = {*copied, MIN(next_snapshot, frozen->sequence)};
        cln_rcu_synchronize(&db->rcu);
        if (!cln_db_copy_commits(db, frozen, commits, error))
            return FALSE;
        *copied = commits.up_to;
    }
    gsize size = frozen->arena.size;
    g_autofree ClnMemtableView *old = replace_view(db, db->view->active, NULL);
    cln_rcu_synchronize(&db->rcu);
    cln_memtable_free(frozen);
    set_flushing_bytes(db, size);
    return TRUE;
}

static gboolean write_cf(ClnDb *db, ClnCf cf, GError **error)
{
    char *status = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    db->flusher.awaits_rocksdb = TRUE;
    rocksdb_flush_cf(db->rocks, options, db->cfs[cf], &status);
    db->flusher.awaits_rocksdb = FALSE;
    rocksdb_flushoptions_destroy(options);
    return cln_db_check(status, "write the data files", error) && cln_db_await_flush(db, cf, error);
}

static gboolean write_files(ClnDb *db, GError **error)
{
    for (ClnCf cf = CLN_CF_META + 1; cf < CLN_CF_COUNT; cf++) {
        if (!write_cf(db, cf, error))
            return FALSE;
    }
    g_auto(ClnBuffer) key = {0};
    cln_key_of_meta(&key, CLN_META_FLUSHED);
    guint8 value[8];
    cln_put_be(value, db->flusher.copied, sizeof value);
    char *status = NULL;
    rocksdb_put_cf(db->rocks, db->unlogged, db->cfs[CLN_CF_META], CLN_ROCKSDB_KEY(key),
                   (const char *)value, sizeof value, &status);
    if (!cln_db_check(status, "write the data files", error) || !write_cf(db, CLN_CF_META, error))
        return FALSE;
    set_flushing_bytes(db, 0);
    return !db->log || cln_log_delete_old_files(db->log, error);
}

/* Finishes a flush that has begun. RocksDB clears a background error only while no flush runs, and
 * even one that it refuses runs for a second. So none is started until the error is gone. */
static gboolean finish(ClnDb *db, GError **error)
{
    return cln_db_check_background(db, error) && (!db->view->frozen || copy_frozen(db, error)) &&
           (!db->flusher.flushing_bytes || write_files(db, error));
}

gboolean cln_db_flush_locked(ClnDb *db, GError **error)
{
    return finish(db, error) &&
           (db->sequence == db->flusher.copied || (freeze(db, error) && finish(db, error)));
}

gboolean cln_db_flush(ClnDb *db, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.running);
    return cln_db_flush_locked(db, error);
}

/* RocksDB's files are consistent only between two flushes. */
gboolean cln_db_checkpoint(ClnDb *db, const char *path, ClnCommitMark *out, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.running);
    /* This time stays if there is nothing to freeze. */
    db->flusher.frozen_at = cln_log_position(db->log).mark.time;
    if (!cln_db_flush_locked(db, error))
        return FALSE;
    *out = (ClnCommitMark){db->flusher.copied, .time = db->flusher.frozen_at};
    char *status = NULL;
    rocksdb_checkpoint_t *checkpoint = rocksdb_checkpoint_object_create(db->rocks, &status);
    if (checkpoint) {
        rocksdb_checkpoint_create(checkpoint, path, 0, &status);
        rocksdb_checkpoint_object_destroy(checkpoint);
    }
    return cln_db_check(status, "make a snapshot", error);
}

/* RocksDB builds a checkpoint under another name. */
void cln_db_remove_checkpoint(const char *path)
{
    g_autofree char *unfinished = g_strconcat(path, ".tmp", NULL);
    cln_files_remove_folder(path);
    cln_files_remove_folder(unfinished);
}

/* The thread */

/* Also repairs the log, and notices an error in one of RocksDB's compactions. */
static gboolean attend(ClnDb *db, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.running);
    return (cln_log_check(db->log, NULL) || cln_log_sync(db->log, error)) &&
           (cln_db_is_memtable_full(db) ? cln_db_flush_locked : finish)(db, error);
}

static void record_outcome(ClnFlusher *flusher, const GError *error)
{
    if (error && !flusher->failure)
        g_warning("%s", error->message);
    else if (!error && flusher->failure)
        g_message("writes are taken again");
    g_free(atomic_exchange(&flusher->failure, error ? g_strdup(error->message) : NULL));
    g_cond_broadcast(&flusher->progressed);
}

static gpointer run(gpointer data)
{
    ClnDb *db = data;
    ClnFlusher *flusher = &db->flusher;
    for (;;) {
        g_autoptr(GError) error = NULL;
        attend(db, &error);
        cln_db_balance_caches(db);
        cln_throttle_adjust(db);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flusher->mutex);
        record_outcome(flusher, error);
        gint64 tick = db->throttle.bytes_per_second && !error ? THROTTLED_TICK_US : TICK_US;
        gint64 next_tick = g_get_monotonic_time() + tick;
        while (!flusher->is_stopping && (error || !cln_db_is_memtable_full(db)) &&
               g_cond_wait_until(&flusher->wanted, &flusher->mutex, next_tick))
            continue;
        if (flusher->is_stopping)
            return NULL;
    }
}

void cln_flusher_start(ClnDb *db)
{
    db->flusher.thread = g_thread_new("flusher", run, db);
}

void cln_flusher_wake(ClnDb *db)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.mutex);
    g_cond_signal(&db->flusher.wanted);
}

void cln_flusher_stop(ClnDb *db)
{
    g_mutex_lock(&db->flusher.mutex);
    db->flusher.is_stopping = TRUE;
    g_cond_signal(&db->flusher.wanted);
    g_mutex_unlock(&db->flusher.mutex);
    g_thread_join(g_steal_pointer(&db->flusher.thread));
}

gboolean cln_flusher_check(ClnDb *db, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.mutex);
    return !db->flusher.failure || cln_fail(error, CLN_ERROR_SYSTEM, "%s", db->flusher.failure);
}
