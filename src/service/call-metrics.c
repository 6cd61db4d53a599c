#include "service/call-metrics.h"

const gint64 cln_latency_bounds[CLN_LATENCY_BUCKETS] = {
    25,    50,    100,   250,    500,    1000,   2500,    5000,
    10000, 25000, 50000, 100000, 250000, 500000, 1000000, 10000000,
};

/* One thread's statistics. Only cln_call_metrics_read ever contends for the mutex. */
typedef struct {
    const ClnCallMetrics *metrics;
    GMutex mutex;
    GHashTable *all_stats;
} Shard;

struct ClnCallMetrics {
    GMutex mutex;
    GPtrArray *shards;
};

/* Hash tables of ClnCallStats. The key is the ClnCallKind that each starts with. */

static guint hash_kind(gconstpointer data)
{
    const ClnCallKind *kind = data;
    return g_direct_hash(kind->method) ^
           (g_str_hash(kind->keyspace) * 31 + g_str_hash(kind->family));
}

static int compare_kinds(gconstpointer left, gconstpointer right)
{
    const ClnCallKind *a = left, *b = right;
    const char *const pairs[][2] = {{a->api, b->api},
                                    {a->method, b->method},
                                    {a->keyspace, b->keyspace},
                                    {a->family, b->family}};
    int order = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(pairs) && !order; i++)
        order = pairs[i][0] == pairs[i][1] ? 0 : strcmp(pairs[i][0], pairs[i][1]);
    return order;
}

static gboolean kinds_equal(gconstpointer a, gconstpointer b)
{
    return !compare_kinds(a, b);
}

void cln_call_stats_free(ClnCallStats *stats)
{
    g_free((char *)stats->kind.keyspace);
    g_free((char *)stats->kind.family);
    g_free(stats);
}

static ClnCallStats *stats_for(GHashTable *all_stats, const ClnCallKind *kind)
{
    ClnCallStats *stats = g_hash_table_lookup(all_stats, kind);
    if (!stats) {
        stats = g_new(ClnCallStats, 1);
        *stats = (ClnCallStats){
            {kind->api, kind->method, g_strdup(kind->keyspace), g_strdup(kind->family)}};
        g_hash_table_add(all_stats, stats);
    }
    return stats;
}

/* Recording */

static void shard_free(gpointer data)
{
    Shard *shard = data;
    g_mutex_clear(&shard->mutex);
    g_hash_table_unref(shard->all_stats);
    g_free(shard);
}

ClnCallMetrics *cln_call_metrics_new(void)
{
    ClnCallMetrics *metrics = g_new0(ClnCallMetrics, 1);
    g_mutex_init(&metrics->mutex);
    metrics->shards = g_ptr_array_new_with_free_func(shard_free);
    return metrics;
}

void cln_call_metrics_free(ClnCallMetrics *metrics)
{
    g_mutex_clear(&metrics->mutex);
    g_ptr_array_unref(metrics->shards);
    g_free(metrics);
}

static Shard *own_shard(ClnCallMetrics *metrics)
{
    static _Thread_local Shard *shard;
    if (shard && shard->metrics == metrics)
        return shard;
    shard = g_new(Shard, 1);
    shard->metrics = metrics;
    shard->all_stats =
        g_hash_table_new_full(hash_kind, kinds_equal, (GDestroyNotify)cln_call_stats_free, NULL);
    g_mutex_init(&shard->mutex);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&metrics->mutex);
    g_ptr_array_add(metrics->shards, shard);
    return shard;
}

void cln_call_metrics_record(ClnCallMetrics *metrics, const ClnCallKind *kind,
                             ClnCallOutcome outcome, gint64 microseconds)
{
    Shard *shard = own_shard(metrics);
    gsize bucket = 0;
    while (bucket < CLN_LATENCY_BUCKETS && microseconds > cln_latency_bounds[bucket])
        bucket++;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    ClnCallStats *stats = stats_for(shard->all_stats, kind);
    stats->outcomes[outcome]++;
    stats->microseconds += (guint64)microseconds;
    if (bucket < CLN_LATENCY_BUCKETS)
        stats->buckets[bucket]++;
}

/* Reading */

static gboolean is_dropped(const ClnCallKind *kind, const ClnSchema *schema)
{
    return *kind->family && !cln_schema_find_family(schema, kind->keyspace, kind->family);
}

guint64 cln_call_stats_count(const ClnCallStats *stats)
{
    guint64 calls = 0;
    for (gsize i = 0; i < CLN_CALL_OUTCOMES; i++)
        calls += stats->outcomes[i];
    return calls;
}

void cln_call_stats_add(ClnCallStats *sum, const ClnCallStats *stats)
{
    for (gsize i = 0; i < CLN_CALL_OUTCOMES; i++)
        sum->outcomes[i] += stats->outcomes[i];
    for (gsize i = 0; i < CLN_LATENCY_BUCKETS; i++)
        sum->buckets[i] += stats->buckets[i];
    sum->microseconds += stats->microseconds;
}

static void add_shard(GHashTable *sums, Shard *shard, const ClnSchema *schema)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, shard->all_stats);
    for (gpointer stats; g_hash_table_iter_next(&iter, &stats, NULL);) {
        if (is_dropped(stats, schema))
            g_hash_table_iter_remove(&iter);
        else
            cln_call_stats_add(stats_for(sums, stats), stats);
    }
}

GList *cln_call_metrics_read(ClnCallMetrics *metrics, const ClnSchema *schema)
{
    g_autoptr(GHashTable) sums = g_hash_table_new(hash_kind, kinds_equal);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&metrics->mutex);
    for (guint i = 0; i < metrics->shards->len; i++)
        add_shard(sums, metrics->shards->pdata[i], schema);
    return g_list_sort(g_hash_table_get_keys(sums), compare_kinds);
}
