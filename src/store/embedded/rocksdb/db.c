#include "base/error.h"
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

const char *const cln_cf_names[CLN_CF_COUNT] = {"default", "heads", "pages",
                                                "marks",   "index", "values"};

/* The C API gives a status only as text. While RocksDB opens, it calls any failure to read a file
 * a corruption, and quotes the real cause after that. */
static ClnErrorCode classify(const char *status)
{
    if (g_str_has_prefix(status, "Result incomplete"))
        return CLN_ERROR_WOULD_BLOCK;
    gboolean is_damage = strstr(status, "IO error") ? strstr(status, "No such file") != NULL
                                                    : g_str_has_prefix(status, "Corruption");
    return is_damage ? CLN_ERROR_DAMAGED : CLN_ERROR_SYSTEM;
}

gboolean cln_db_check(char *status, const char *doing, GError **error)
{
    if (!status)
        return TRUE;
    /* RocksDB reports a missing table file under its LevelDB name, which it tries last. */
    g_autoptr(GString) text = g_string_new(status);
    g_string_replace(text, ".ldb:", ".sst:", 1);
    if (g_regex_match_simple("^Corruption: [^/]*blob[^/]*$", status, G_REGEX_CASELESS | G_REGEX_RAW,
                             0))
        g_string_append(text, " (a .blob file is damaged, and \"colonnade scrub\" names it)");
    g_set_error(error, CLN_ERROR, classify(status), "could not %s: %s", doing, text->str);
    rocksdb_free(status);
    return FALSE;
}

const ClnFolder *cln_db_folder(const ClnDb *db)
{
    return db->folder;
}

gboolean cln_db_has_cf(const ClnDb *db, ClnCf cf)
{
    return cf < db->n_cfs;
}

/* Before RocksDB 8.7, an iterator that honours range tombstones can lose an error as it steps into
 * the next file of a level, and then skips the rest of that level. */
rocksdb_readoptions_t *cln_db_read_options(void)
{
    rocksdb_readoptions_t *options = rocksdb_readoptions_create();
    rocksdb_readoptions_set_ignore_range_deletions(options, TRUE);
    return options;
}

/* Interrupting manual compactions */

void cln_db_interrupt(ClnDb *db)
{
    db->interruptions++;
    rocksdb_disable_manual_compaction(db->rocks);
}

void cln_db_end_interruption(ClnDb *db)
{
    rocksdb_enable_manual_compaction(db->rocks);
    db->interruptions--;
}

gboolean cln_db_is_interrupted(const ClnDb *db)
{
    return db->interruptions > 0;
}

/* Health */

/* RocksDB answers even an empty write with the background error that has stopped it. */
gboolean cln_db_check_background(ClnDb *db, GError **error)
{
    char *status = NULL;
    g_autoptr(GError) failure = NULL;
    rocksdb_writebatch_t *nothing = rocksdb_writebatch_create();
    rocksdb_writeoptions_t *options = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_no_slowdown(options, TRUE);
    rocksdb_writeoptions_disable_WAL(options, TRUE);
    rocksdb_write(db->rocks, options, nothing, &status);
    rocksdb_writeoptions_destroy(options);
    rocksdb_writebatch_destroy(nothing);
    return cln_db_check(status, "write", &failure) ||
           cln_error_is(failure, CLN_ERROR_WOULD_BLOCK) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "%s", failure->message);
}

gboolean cln_db_check_health(ClnDb *db, GError **error)
{
    return cln_log_check(db->log, error) && cln_db_check_background(db, error) &&
           cln_flusher_check(db, error);
}

/* Statistics */

guint64 cln_db_total_property(const ClnDb *db, const char *name)
{
    guint64 sum = 0;
    for (ClnCf cf = 0; cf < db->n_cfs; cf++)
        sum += cln_db_property(db, cf, name);
    return sum;
}

guint64 cln_db_sequence(const ClnDb *db)
{
    return db->sequence;
}

guint64 cln_db_logged_bytes(const ClnDb *db)
{
    return db->active_bytes;
}

gsize cln_db_write_buffer_size(const ClnDb *db)
{
    return db->budget.write_buffer;
}

guint64 cln_db_disk_bytes(const ClnDb *db)
{
    return cln_db_total_property(db, "rocksdb.total-sst-files-size") +
           cln_db_total_property(db, "rocksdb.total-blob-file-size");
}

void cln_db_report_metrics(ClnDb *db, ClnMetricFunc report, gpointer data)
{
    guint64 free_bytes =
        MIN(cln_files_free_bytes(db->folder->data), cln_files_free_bytes(db->folder->log));
    guint64 running = cln_db_property(db, 0, "rocksdb.num-running-compactions") +
                      cln_db_property(db, 0, "rocksdb.num-running-flushes");
    gsize unflushed = db->active_bytes + db->flusher.flushing_bytes;
    ClnCacheStats cache = cln_cache_stats(db->cache);
    const ClnMetric metrics[] = {
        {"disk_bytes", (double)cln_db_disk_bytes(db), "Size of the data files."},
        {"disk_free_bytes", (double)free_bytes,
         "Room left for the data or the log, whichever has less."},
        {"unflushed_bytes", (double)unflushed, "Memory in writes that are in no data file yet."},
        {"compactions_running", (double)running, "Compactions and flushes under way."},
        {"compaction_backlog_bytes",
         (double)cln_db_total_property(db, "rocksdb.estimate-pending-compaction-bytes"),
         "Estimated size of what waits for compaction."},
        {"writes_throttled", cln_flusher_is_behind(db),
         "1 while writes wait for a flush or for compaction."},
        {"cache_bytes", (double)cache.bytes, "Memory in cached rows and pages."},
        {"cache_capacity_bytes", (double)cache.capacity, "The most memory the cache takes."},
        {"cache_hits_total", (double)cache.hits, "Lookups that the cache answered."},
        {"cache_misses_total", (double)cache.misses, "Lookups that the cache did not answer."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        report(&metrics[i], data);
}

/* Verification and checkpoints */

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
    for (ClnCf cf = 0; cf < db->n_cfs; cf++) {
        g_autoptr(GError) failure = NULL;
        if (verify_cf(db, cf, progress, data, &failure))
            continue;
        if (cf != CLN_CF_VALUES || !cln_error_is(failure, CLN_ERROR_DAMAGED) ||
            cln_db_verify_blob_files(db, progress, data, error))
            g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    return TRUE;
}

/* RocksDB's files are consistent only between two flushes. */
gboolean cln_db_checkpoint(ClnDb *db, const char *path, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.running);
    if (!cln_db_flush_locked(db, error))
        return FALSE;
    char *status = NULL;
    rocksdb_checkpoint_t *checkpoint = rocksdb_checkpoint_object_create(db->rocks, &status);
    if (checkpoint) {
        rocksdb_checkpoint_create(checkpoint, path, 0, &status);
        rocksdb_checkpoint_object_destroy(checkpoint);
    }
    return cln_db_check(status, "make a snapshot", error);
}
