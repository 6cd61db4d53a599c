/* What the database tells a monitor. */
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

gboolean cln_db_check_health(ClnDb *db, GError **error)
{
    return cln_log_check(db->log, error) && cln_db_check_background(db, error) &&
           cln_flusher_check(db, error);
}

void cln_db_report_metrics(ClnDb *db, ClnMetricFunc report, gpointer data)
{
    guint64 free_bytes = MIN(cln_files_disk_space(db->folder->data).free,
                             cln_files_disk_space(db->folder->log).free);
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
        {"writes_throttled", cln_flusher_is_behind(db) || db->throttle.bytes_per_second,
         "1 while writes wait for a flush, or are slowed for compaction."},
        {"cache_bytes", (double)cache.bytes, "Memory in cached rows and pages."},
        {"cache_capacity_bytes", (double)cache.capacity, "The most memory the cache takes."},
        {"cache_hits_total", (double)cache.hits, "Lookups that the cache answered."},
        {"cache_misses_total", (double)cache.misses, "Lookups that the cache did not answer."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        report(&metrics[i], data);
}
