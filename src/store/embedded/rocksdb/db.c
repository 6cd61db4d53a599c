#include <sys/statvfs.h>

#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

static gboolean is_busy(const char *status)
{
    return g_str_has_prefix(status, "Result incomplete");
}

gboolean cln_db_check(char *status, const char *doing, GError **error)
{
    if (!status)
        return TRUE;
    /* RocksDB reports a missing table file under its LevelDB name, which it tries last. */
    g_autoptr(GString) text = g_string_new(status);
    g_string_replace(text, ".ldb:", ".sst:", 1);
    g_set_error(error, CLN_ERROR, is_busy(status) ? CLN_ERROR_WOULD_BLOCK : CLN_ERROR_SYSTEM,
                "could not %s: %s", doing, text->str);
    rocksdb_free(status);
    return FALSE;
}

const ClnFolder *cln_db_folder(const ClnDb *db)
{
    return db->folder;
}

/* Before RocksDB 8.7, an iterator that honours range tombstones can lose an error as it steps into
 * the next file of a level, and then skips the rest of that level. */
rocksdb_readoptions_t *cln_db_read_options(void)
{
    rocksdb_readoptions_t *options = rocksdb_readoptions_create();
    rocksdb_readoptions_set_ignore_range_deletions(options, TRUE);
    return options;
}

/* Writing */

gboolean cln_db_check_synced(ClnDb *db, GError **error)
{
    if (G_LIKELY(!db->has_sync_failed))
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->failure_mutex);
    return cln_fail(error, CLN_ERROR_SYSTEM, "%s", db->sync_failure);
}

gboolean cln_db_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnWaitMode mode, GError **error)
{
    if (!cln_db_check_synced(db, error))
        return FALSE;
    char *status = NULL;
    rocksdb_write(db->rocks, mode == CLN_NONBLOCKING ? db->nonblocking_write : db->blocking_write,
                  batch, &status);
    if (!cln_db_check(status, "write", error))
        return FALSE;
    cln_db_after_write(db, batch);
    return TRUE;
}

gboolean cln_db_delete_range(ClnDb *db, ClnCf cf, ClnInterval keys, GError **error)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    rocksdb_writebatch_delete_range_cf(batch, db->cfs[cf], (const char *)keys.from.data,
                                       keys.from.len, (const char *)keys.to.data, keys.to.len);
    gboolean written = cln_db_write(db, batch, CLN_BLOCKING, error);
    rocksdb_writebatch_destroy(batch);
    return written;
}

/* Statistics and maintenance */

static guint64 free_bytes_in(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) ? 0 : (guint64)disk.f_bavail * disk.f_frsize;
}

static guint64 sum_of_cfs(const ClnDb *db, const char *property)
{
    guint64 sum = 0;
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++)
        sum += cln_db_property(db, cf, property);
    return sum;
}

guint64 cln_db_disk_bytes(const ClnDb *db)
{
    return sum_of_cfs(db, "rocksdb.total-sst-files-size");
}

void cln_db_report_metrics(ClnDb *db, ClnMetricFunc report, gpointer data)
{
    guint64 free_bytes = MIN(free_bytes_in(db->folder->data), free_bytes_in(db->folder->log));
    guint64 running = cln_db_property(db, 0, "rocksdb.num-running-compactions") +
                      cln_db_property(db, 0, "rocksdb.num-running-flushes");
    gboolean is_throttled = cln_db_property(db, 0, "rocksdb.actual-delayed-write-rate") ||
                            cln_db_property(db, 0, "rocksdb.is-write-stopped");
    ClnCacheStats cache = cln_cache_stats(db->cache);
    const ClnMetric metrics[] = {
        {"disk_bytes", (double)cln_db_disk_bytes(db), "Size of the data files."},
        {"disk_free_bytes", (double)free_bytes,
         "Room left for the data or the log, whichever has less."},
        {"unflushed_bytes", (double)sum_of_cfs(db, "rocksdb.cur-size-all-mem-tables"),
         "Memory in writes that are in no data file yet."},
        {"compactions_running", (double)running, "Compactions and flushes under way."},
        {"compaction_backlog_bytes",
         (double)sum_of_cfs(db, "rocksdb.estimate-pending-compaction-bytes"),
         "Estimated size of what waits for compaction."},
        {"writes_throttled", is_throttled, "1 while writes wait for compaction."},
        {"cache_bytes", (double)cache.bytes, "Memory in cached rows and pages."},
        {"cache_capacity_bytes", (double)cache.capacity, "The most memory the cache takes."},
        {"cache_hits_total", (double)cache.hits, "Lookups that the cache answered."},
        {"cache_misses_total", (double)cache.misses, "Lookups that the cache did not answer."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        report(&metrics[i], data);
}

static gboolean verify_cf(ClnDb *db, ClnCf cf, ClnVerifyProgressFunc progress, gpointer data,
                          GError **error)
{
    rocksdb_readoptions_t *options = cln_db_read_options();
    rocksdb_readoptions_set_fill_cache(options, FALSE);
    rocksdb_iterator_t *records = rocksdb_create_iterator_cf(db->rocks, options, db->cfs[cf]);
    gboolean continues = TRUE;
    for (rocksdb_iter_seek_to_first(records); continues && rocksdb_iter_valid(records);
         rocksdb_iter_next(records)) {
        gsize size = 0;
        rocksdb_iter_value(records, &size);
        continues = !progress || progress(data, size, error);
    }
    char *status = NULL;
    if (continues)
        rocksdb_iter_get_error(records, &status);
    rocksdb_iter_destroy(records);
    rocksdb_readoptions_destroy(options);
    return continues && cln_db_check(status, "read", error);
}

gboolean cln_db_verify(ClnDb *db, ClnVerifyProgressFunc progress, gpointer data, GError **error)
{
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        if (!verify_cf(db, cf, progress, data, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_db_checkpoint(ClnDb *db, const char *path, GError **error)
{
    char *status = NULL;
    rocksdb_checkpoint_t *checkpoint = rocksdb_checkpoint_object_create(db->rocks, &status);
    if (checkpoint) {
        rocksdb_checkpoint_create(checkpoint, path, 0, &status);
        rocksdb_checkpoint_object_destroy(checkpoint);
        cln_db_keep_memtable_nonempty(db);
    }
    return cln_db_check(status, "make a snapshot", error);
}

gboolean cln_db_flush(ClnDb *db, GError **error)
{
    char *status = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    for (ClnCf cf = 0; cf < CLN_CF_COUNT && !status; cf++)
        rocksdb_flush_cf(db->rocks, options, db->cfs[cf], &status);
    rocksdb_flushoptions_destroy(options);
    return cln_db_check(status, "write the data files", error);
}

void cln_db_compact(ClnDb *db, ClnCf cf, ClnInterval keys)
{
    rocksdb_compactoptions_t *options = rocksdb_compactoptions_create();
    rocksdb_compactoptions_set_exclusive_manual_compaction(options, FALSE);
    rocksdb_compact_range_cf_opt(db->rocks, db->cfs[cf], options, (const char *)keys.from.data,
                                 keys.from.len, (const char *)keys.to.data, keys.to.len);
    rocksdb_compactoptions_destroy(options);
}
