#include "service/meter.h"

const gint64 cln_meter_bounds[CLN_METER_BOUNDS] = {
    25,    50,    100,   250,    500,    1000,   2500,    5000,
    10000, 25000, 50000, 100000, 250000, 500000, 1000000, 10000000,
};

/* One thread's all_stats. Only a reader ever contends for the mutex. */
typedef struct {
    const ClnMeter *meter;
    GMutex mutex;
    GHashTable *all_stats;
} Shard;

struct ClnMeter {
    GMutex mutex;
    GPtrArray *shards;
};

/* Tables of all_stats */

static guint hash_kind(gconstpointer data)
{
    const ClnCallKind *kind = data;
    return g_direct_hash(kind->method) ^
           (g_str_hash(kind->keyspace) * 31 + g_str_hash(kind->family));
}

static int compare_kinds(const ClnCallKind *a, const ClnCallKind *b)
{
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

static void tally_free(gpointer data)
{
    ClnCallStats *stats = data;
    g_free((char *)stats->kind.keyspace);
    g_free((char *)stats->kind.family);
    g_free(stats);
}

static GHashTable *all_stats_new(GDestroyNotify free_stats)
{
    return g_hash_table_new_full(hash_kind, kinds_equal, free_stats, NULL);
}

static ClnCallStats *tally_for(GHashTable *all_stats, const ClnCallKind *kind)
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

ClnMeter *cln_meter_new(void)
{
    ClnMeter *meter = g_new0(ClnMeter, 1);
    g_mutex_init(&meter->mutex);
    meter->shards = g_ptr_array_new_with_free_func(shard_free);
    return meter;
}

void cln_meter_free(ClnMeter *meter)
{
    g_mutex_clear(&meter->mutex);
    g_ptr_array_unref(meter->shards);
    g_free(meter);
}

static Shard *own_shard(ClnMeter *meter)
{
    static _Thread_local Shard *shard;
    if (shard && shard->meter == meter)
        return shard;
    shard = g_new(Shard, 1);
    *shard = (Shard){meter, .all_stats = all_stats_new(tally_free)};
    g_mutex_init(&shard->mutex);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&meter->mutex);
    g_ptr_array_add(meter->shards, shard);
    return shard;
}

void cln_meter_record(ClnMeter *meter, const ClnCallKind *kind, ClnCallOutcome outcome,
                      gint64 microseconds)
{
    Shard *shard = own_shard(meter);
    gsize bucket = 0;
    while (bucket < CLN_METER_BOUNDS && microseconds > cln_meter_bounds[bucket])
        bucket++;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    ClnCallStats *stats = tally_for(shard->all_stats, kind);
    stats->outcomes[outcome]++;
    stats->microseconds += (guint64)microseconds;
    if (bucket < CLN_METER_BOUNDS)
        stats->buckets[bucket]++;
}

/* Reading */

static gboolean is_dropped(const ClnCallKind *kind, const ClnSchema *schema)
{
    if (!*kind->family)
        return FALSE;
    const ClnKeyspace *keyspace = cln_schema_find(schema, cln_bytes_of(kind->keyspace), NULL);
    return !keyspace || !cln_keyspace_find(keyspace, cln_bytes_of(kind->family), NULL);
}

static void add_stats(ClnCallStats *sum, const ClnCallStats *stats)
{
    for (gsize i = 0; i < CLN_CALL_OUTCOMES; i++)
        sum->outcomes[i] += stats->outcomes[i];
    for (gsize i = 0; i < CLN_METER_BOUNDS; i++)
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
            add_stats(tally_for(sums, stats), stats);
    }
}

static int compare_all_stats(gconstpointer a, gconstpointer b)
{
    return compare_kinds(&(*(ClnCallStats *const *)a)->kind, &(*(ClnCallStats *const *)b)->kind);
}

GPtrArray *cln_meter_read(ClnMeter *meter, const ClnSchema *schema)
{
    g_autoptr(GHashTable) sums = all_stats_new(NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&meter->mutex);
    for (guint i = 0; i < meter->shards->len; i++)
        add_shard(sums, meter->shards->pdata[i], schema);
    GPtrArray *all_stats = g_ptr_array_new_with_free_func(tally_free);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, sums);
    for (gpointer stats; g_hash_table_iter_next(&iter, &stats, NULL);)
        g_ptr_array_add(all_stats, stats);
    g_ptr_array_sort(all_stats, compare_all_stats);
    return all_stats;
}
