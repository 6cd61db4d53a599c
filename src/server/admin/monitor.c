#include "server/admin/monitor.h"

#include <math.h>

/* Counts of calls, for each family */

/* The counts at one moment, or with @seconds their growth in that time. */
struct ClnCallRates {
    GHashTable *by_family; /* of ClnCallStats, of which only the counts are used */
    gint64 time;           /* monotonic */
    double seconds;
};

/* No name has a line break. */
static char *key_of(const char *keyspace, const char *family)
{
    return g_strconcat(keyspace, "\n", family, NULL);
}

static ClnCallRates *counts_new(void)
{
    ClnCallRates counts = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           g_get_monotonic_time()};
    return g_memdup2(&counts, sizeof counts);
}

void cln_call_rates_free(ClnCallRates *rates)
{
    g_hash_table_unref(rates->by_family);
    g_free(rates);
}

static ClnCallRates *read_counts(ClnService *service)
{
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(service->store, &schema);
    ClnCallRates *counts = counts_new();
    g_autolist(ClnCallStats) all_stats = cln_call_metrics_read(service->metrics, schema);
    for (const GList *each = all_stats; each; each = each->next) {
        const ClnCallStats *stats = each->data;
        g_autofree char *key = key_of(stats->kind.keyspace, stats->kind.family);
        ClnCallStats *sum = g_hash_table_lookup(counts->by_family, key);
        if (!sum)
            g_hash_table_insert(counts->by_family, g_steal_pointer(&key),
                                sum = g_new0(ClnCallStats, 1));
        cln_call_stats_add(sum, stats);
    }
    return counts;
}

/* The counts of a family start again if it is dropped and created again. */
static void subtract(ClnCallStats *now, const ClnCallStats *before)
{
    ClnCallStats growth = {.microseconds = now->microseconds - before->microseconds};
    gboolean has_grown = now->microseconds >= before->microseconds;
    for (gsize i = 0; i < CLN_CALL_OUTCOMES; i++) {
        has_grown &= now->outcomes[i] >= before->outcomes[i];
        growth.outcomes[i] = now->outcomes[i] - before->outcomes[i];
    }
    for (gsize i = 0; i < CLN_LATENCY_BUCKETS; i++) {
        has_grown &= now->buckets[i] >= before->buckets[i];
        growth.buckets[i] = now->buckets[i] - before->buckets[i];
    }
    if (has_grown)
        *now = growth;
}

static ClnCallRates *growth_between(const ClnCallRates *before, const ClnCallRates *now)
{
    ClnCallRates *rates = counts_new();
    rates->seconds = (double)MAX(now->time - before->time, 1) / G_USEC_PER_SEC;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, now->by_family);
    for (gpointer key, stats; g_hash_table_iter_next(&iter, &key, &stats);) {
        ClnCallStats *growth = g_memdup2(stats, sizeof *growth);
        const ClnCallStats *earlier = g_hash_table_lookup(before->by_family, key);
        if (earlier)
            subtract(growth, earlier);
        g_hash_table_insert(rates->by_family, g_strdup(key), growth);
    }
    return rates;
}

/* In seconds. Calls that are slower than the last bucket count as its bound. */
static double percentile(const ClnCallStats *stats, double fraction)
{
    double rank = fraction * (double)cln_call_stats_count(stats);
    for (gsize i = 0; i < CLN_LATENCY_BUCKETS; i++) {
        double count = (double)stats->buckets[i], low = i ? (double)cln_latency_bounds[i - 1] : 0;
        if (rank <= count)
            return (low + ((double)cln_latency_bounds[i] - low) * rank / count) / G_USEC_PER_SEC;
        rank -= count;
    }
    return (double)cln_latency_bounds[CLN_LATENCY_BUCKETS - 1] / G_USEC_PER_SEC;
}

ClnCallRate cln_call_rate_of(const ClnCallRates *rates, const ClnFamily *family)
{
    ClnCallStats sum = {0};
    g_autofree char *key = family ? key_of(family->keyspace, family->name) : NULL;
    g_autoptr(GList) selected =
        family ? g_list_append(NULL, g_hash_table_lookup(rates->by_family, key))
               : g_hash_table_get_values(rates->by_family);
    for (const GList *each = selected; each && each->data; each = each->next)
        cln_call_stats_add(&sum, each->data);
    double calls = (double)cln_call_stats_count(&sum);
    if (!(calls > 0))
        return (ClnCallRate){0, 0, NAN, NAN};
    return (ClnCallRate){calls / rates->seconds,
                         (calls - (double)sum.outcomes[CLN_CALL_SERVED]) / rates->seconds,
                         (double)sum.microseconds / calls / G_USEC_PER_SEC, percentile(&sum, 0.99)};
}

/* The thread */

struct ClnMonitor {
    ClnService *service;
    gint64 start_time;
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond stopped;
    gboolean is_stopping;
    ClnCallRates *older, *newer; /* the counts at the last two samples */
    GArray *history;
};

static void take_store_metric(const ClnMetric *metric, gpointer data)
{
    ClnSample *sample = data;
    if (g_str_equal(metric->name, "disk_bytes"))
        sample->of[CLN_SERIES_DISK] = metric->value;
    else if (g_str_equal(metric->name, "backup_lag_seconds"))
        sample->of[CLN_SERIES_BACKUP_LAG] = metric->value;
}

/* Only this thread changes the counts, so it can read them without the mutex. */
static void take_sample(ClnMonitor *monitor)
{
    ClnService *service = monitor->service;
    ClnCallRates *now = read_counts(service);
    g_autoptr(ClnCallRates) rates = growth_between(monitor->newer, now);
    ClnCallRate all = cln_call_rate_of(rates, NULL);
    ClnSample sample = {{[CLN_SERIES_CALLS] = all.calls_per_second,
                         [CLN_SERIES_P99] = all.p99,
                         [CLN_SERIES_ERRORS] = all.errors_per_second,
                         [CLN_SERIES_CONNECTIONS] = (double)service->limits.connections,
                         [CLN_SERIES_DISK] = NAN,
                         [CLN_SERIES_BACKUP_LAG] = NAN}};
    if (service->config->metrics_port != CLN_PORT_OFF)
        cln_store_report_metrics(service->store, take_store_metric, &sample);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->mutex);
    cln_call_rates_free(monitor->older);
    monitor->older = monitor->newer;
    monitor->newer = now;
    if (monitor->history->len == CLN_HISTORY_SAMPLES)
        g_array_remove_index(monitor->history, 0);
    g_array_append_val(monitor->history, sample);
}

static gboolean await_next_sample(ClnMonitor *monitor)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->mutex);
    gint64 until = monitor->newer->time + CLN_SAMPLE_SECONDS * G_TIME_SPAN_SECOND;
    while (!monitor->is_stopping && g_cond_wait_until(&monitor->stopped, &monitor->mutex, until))
        continue;
    return !monitor->is_stopping;
}

static gpointer run(gpointer monitor)
{
    while (await_next_sample(monitor))
        take_sample(monitor);
    return NULL;
}

ClnMonitor *cln_monitor_start(ClnService *service)
{
    ClnMonitor *monitor = g_new(ClnMonitor, 1);
    *monitor =
        (ClnMonitor){service, g_get_real_time(), .older = counts_new(), .newer = counts_new(),
                     .history = g_array_new(FALSE, FALSE, sizeof(ClnSample))};
    g_mutex_init(&monitor->mutex);
    g_cond_init(&monitor->stopped);
    monitor->thread = g_thread_new("monitor", run, monitor);
    return monitor;
}

void cln_monitor_stop(ClnMonitor *monitor)
{
    g_mutex_lock(&monitor->mutex);
    monitor->is_stopping = TRUE;
    g_cond_signal(&monitor->stopped);
    g_mutex_unlock(&monitor->mutex);
    g_thread_join(monitor->thread);
    cln_call_rates_free(monitor->older);
    cln_call_rates_free(monitor->newer);
    g_array_unref(monitor->history);
    g_mutex_clear(&monitor->mutex);
    g_cond_clear(&monitor->stopped);
    g_free(monitor);
}

/* Reading */

ClnService *cln_monitor_service(const ClnMonitor *monitor)
{
    return monitor->service;
}

gint64 cln_monitor_start_time(const ClnMonitor *monitor)
{
    return monitor->start_time;
}

ClnCallRates *cln_monitor_rates(ClnMonitor *monitor)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->mutex);
    g_autoptr(ClnCallRates) now = read_counts(monitor->service);
    return growth_between(monitor->older, now);
}

GArray *cln_monitor_history(ClnMonitor *monitor)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->mutex);
    return g_array_copy(monitor->history);
}
