/* The embedded store's metrics. docs/operations.md lists them. */
#include "store/embedded/private.h"

void cln_embedded_count_ignored(ClnEmbedded *store, const ClnFamily *family, guint count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->ignored_mutex);
    gpointer id = GUINT_TO_POINTER(family->id);
    gsize total = GPOINTER_TO_SIZE(g_hash_table_lookup(store->ignored, id)) + count;
    g_hash_table_insert(store->ignored, id, GSIZE_TO_POINTER(total));
}

static gsize ignored_writes(ClnEmbedded *store, const ClnFamily *family)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->ignored_mutex);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(store->ignored, GUINT_TO_POINTER(family->id)));
}

void cln_embedded_report_metrics(ClnStore *base, ClnMetricFunc report, gpointer data)
{
    ClnEmbedded *store = cln_embedded_of(base);
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(base, &schema);
    g_autoptr(GPtrArray) families = cln_schema_families(schema);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        report(&(ClnMetric){"ignored_writes_total", (double)ignored_writes(store, family),
                            "Columns dropped on arrival, since a later timestamp was there first.",
                            family},
               data);
    }

    ClnDbStats stats = cln_db_stats(store->db);
    const ClnMetric metrics[] = {
        {"disk_bytes", (double)stats.disk_bytes, "Size of the data files."},
        {"disk_free_bytes", (double)stats.disk_free_bytes,
         "Room left for the data or the log, whichever has less."},
        {"unflushed_bytes", (double)stats.unflushed_bytes,
         "Memory in writes that are in no data file yet."},
        {"compactions_running", (double)stats.compactions_running,
         "Compactions and flushes under way."},
        {"compaction_backlog_bytes", (double)stats.compaction_backlog,
         "Estimated size of what waits for compaction."},
        {"writes_throttled", stats.is_throttled, "1 while writes wait for compaction."},
        {"cache_bytes", (double)stats.cache.bytes, "Memory in cached rows and pages."},
        {"cache_capacity_bytes", (double)stats.cache.capacity, "The most memory the cache takes."},
        {"cache_hits_total", (double)stats.cache.hits, "Lookups that the cache answered."},
        {"cache_misses_total", (double)stats.cache.misses,
         "Lookups that the cache did not answer."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        report(&metrics[i], data);
}
