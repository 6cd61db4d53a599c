#include "store/embedded/statistics/sizes.h"

#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/statistics/estimate.h"
#include "store/embedded/statistics/large-rows.h"

enum {
    TIME_SHARE = 100,
    MAX_CREDIT_US = G_USEC_PER_SEC,
    MIN_FAMILIES_TO_PRUNE = 64,
};

typedef struct {
    ClnFamilyEstimate estimate;
    gint64 made_at, took; /* in monotonic microseconds */
} CachedSize;

struct ClnSizes {
    ClnEmbedded *store;
    GMutex mutex;
    GHashTable *by_id; /* of CachedSize */
    guint prune_at;    /* a number of entries */
    gint64 total_took; /* over all entries, as is the next */
    guint64 total_large_bytes;
    gint64 credit, credited_at; /* the time that estimates may still take */
};

ClnSizes *cln_sizes_new(ClnEmbedded *store)
{
    ClnSizes *sizes = g_new0(ClnSizes, 1);
    sizes->store = store;
    sizes->by_id = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    sizes->credit = MAX_CREDIT_US;
    sizes->credited_at = g_get_monotonic_time();
    g_mutex_init(&sizes->mutex);
    return sizes;
}

void cln_sizes_free(ClnSizes *sizes)
{
    g_hash_table_unref(sizes->by_id);
    g_mutex_clear(&sizes->mutex);
    g_free(sizes);
}

static void subtract(ClnSizes *sizes, const CachedSize *cached)
{
    sizes->total_took -= cached->took;
    sizes->total_large_bytes -= cached->estimate.large_bytes;
}

static void forget_dropped(ClnSizes *sizes)
{
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(&sizes->store->base, &schema);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, sizes->by_id);
    for (gpointer id, cached; g_hash_table_iter_next(&iter, &id, &cached);) {
        if (cln_schema_find_by_id(schema, GPOINTER_TO_UINT(id)))
            continue;
        subtract(sizes, cached);
        g_hash_table_iter_remove(&iter);
    }
    sizes->prune_at = 2 * g_hash_table_size(sizes->by_id) + MIN_FAMILIES_TO_PRUNE;
}

/* After a failed read, the old estimate stays. */
static void renew(ClnSizes *sizes, const ClnFamily *family, const CachedSize *old)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(sizes->store, CLN_BLOCKING);
    CachedSize cached = {.made_at = g_get_monotonic_time()};
    cached.estimate =
        cln_estimate_family(&txn, family, cln_large_rows_offer, sizes->store->large_rows);
    cached.took = g_get_monotonic_time() - cached.made_at;
    sizes->credit -= cached.took;
    if (txn.error)
        return;
    if (old)
        subtract(sizes, old);
    else if (g_hash_table_size(sizes->by_id) >= sizes->prune_at)
        forget_dropped(sizes);
    sizes->total_took += cached.took;
    sizes->total_large_bytes += cached.estimate.large_bytes;
    g_hash_table_insert(sizes->by_id, GUINT_TO_POINTER(family->id),
                        g_memdup2(&cached, sizeof cached));
}

/* RocksDB does not tell which family a blob file's bytes belong to, so each gets its share. */
static guint64 blob_bytes_of(const ClnSizes *sizes, const ClnFamilyEstimate *estimate)
{
    if (!estimate->large_bytes)
        return 0;
    double stored = (double)cln_db_blob_stats(sizes->store->db).bytes;
    return (guint64)((double)estimate->large_bytes *
                     MIN(stored / (double)sizes->total_large_bytes, 1));
}

gboolean cln_sizes_get(ClnSizes *sizes, const ClnFamily *family, ClnFamilySize *out)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sizes->mutex);
    gint64 now = g_get_monotonic_time();
    sizes->credit = MIN(sizes->credit + (now - sizes->credited_at) / TIME_SHARE, MAX_CREDIT_US);
    sizes->credited_at = now;
    gpointer id = GUINT_TO_POINTER(family->id);
    const CachedSize *cached = g_hash_table_lookup(sizes->by_id, id);
    /* Waiting for as long as all estimates need gives each family its turn. */
    if (sizes->credit > 0 && (!cached || now - cached->made_at >= TIME_SHARE * sizes->total_took))
        renew(sizes, family, cached);
    cached = g_hash_table_lookup(sizes->by_id, id);
    if (!cached)
        return FALSE;
    *out = cached->estimate.size;
    out->disk_bytes += blob_bytes_of(sizes, &cached->estimate);
    return TRUE;
}
