#include "server/admin/metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#define PREFIX "colonnade_"

/* The format */

static void describe(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Label values are printable, so only quotes and backslashes need escaping. */
static void add_label(GString *labels, const char *name, const char *value)
{
    g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            g_string_append_c(labels, '\\');
        g_string_append_c(labels, *value);
    }
    g_string_append_c(labels, '"');
}

/* A double holds every count up to 2^53, which is all that Prometheus keeps. */
static void sample(GString *out, const char *name, const char *labels, double value)
{
    g_string_append_printf(out, *labels ? "%s{%s} %.15g\n" : "%s%s %.15g\n", name, labels, value);
}

/* By Prometheus's convention, a counter's name ends in "_total". */
static const char *type_of(const char *name)
{
    return g_str_has_suffix(name, "_total") ? "counter" : "gauge";
}

static void single(GString *out, const char *name, double value, const char *help)
{
    describe(out, name, type_of(name), help);
    sample(out, name, "", value);
}

/* Calls */

/* Unless @name is NULL, the sample has that label too, with @value. */
static void sample_stats(GString *out, const char *metric, const ClnCallStats *stats,
                         const char *name, const char *value, double amount)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    add_label(labels, "api", stats->kind.api);
    add_label(labels, "method", stats->kind.method);
    add_label(labels, "keyspace", stats->kind.keyspace);
    add_label(labels, "family", stats->kind.family);
    if (name)
        add_label(labels, name, value);
    sample(out, metric, labels->str, amount);
}

static double calls_of(const ClnCallStats *stats)
{
    return (double)cln_call_stats_count(stats);
}

static void add_latencies(GString *out, const ClnCallStats *stats)
{
    guint64 calls = 0;
    for (gsize i = 0; i < CLN_LATENCY_BUCKETS; i++) {
        g_autofree char *bound = g_strdup_printf("%g", (double)cln_latency_bounds[i] / 1e6);
        calls += stats->buckets[i];
        sample_stats(out, PREFIX "call_seconds_bucket", stats, "le", bound, (double)calls);
    }
    sample_stats(out, PREFIX "call_seconds_bucket", stats, "le", "+Inf", calls_of(stats));
    sample_stats(out, PREFIX "call_seconds_sum", stats, NULL, NULL,
                 (double)stats->microseconds / 1e6);
    sample_stats(out, PREFIX "call_seconds_count", stats, NULL, NULL, calls_of(stats));
}

static void add_calls(GString *out, const GList *all_stats)
{
    describe(out, PREFIX "calls_total", "counter", "Calls answered, errors included.");
    for (const GList *each = all_stats; each; each = each->next)
        sample_stats(out, PREFIX "calls_total", each->data, NULL, NULL, calls_of(each->data));

    describe(out, PREFIX "call_errors_total", "counter",
             "Calls refused for the client's fault, or failed for the server's.");
    for (const GList *each = all_stats; each; each = each->next) {
        const ClnCallStats *stats = each->data;
        sample_stats(out, PREFIX "call_errors_total", stats, "fault", "client",
                     (double)stats->outcomes[CLN_CALL_REFUSED]);
        sample_stats(out, PREFIX "call_errors_total", stats, "fault", "server",
                     (double)stats->outcomes[CLN_CALL_FAILED]);
    }

    describe(out, PREFIX "call_seconds", "histogram",
             "Time from a whole request to a whole reply, without the network.");
    for (const GList *each = all_stats; each; each = each->next)
        add_latencies(out, each->data);
}

/* The store */

typedef struct {
    GString *out;
    const char *last_name;
} StoreMetrics;

static void add_store_metric(const ClnMetric *metric, gpointer data)
{
    StoreMetrics *metrics = data;
    g_autofree char *name = g_strconcat(PREFIX, metric->name, NULL);
    g_autoptr(GString) labels = g_string_new(NULL);
    if (g_strcmp0(metrics->last_name, metric->name) != 0)
        describe(metrics->out, name, type_of(name), metric->help);
    metrics->last_name = metric->name;
    if (metric->family) {
        add_label(labels, "keyspace", metric->family->keyspace);
        add_label(labels, "family", metric->family->name);
    }
    sample(metrics->out, name, labels->str, metric->value);
}

static void add_sizes(StoreMetrics *metrics, ClnStore *store, const ClnSchema *schema)
{
    static const struct {
        const char *name, *help;
        gsize offset;
    } figures[] = {
        {"family_rows", "Estimated number of rows.", offsetof(ClnFamilySize, rows)},
        {"family_data_bytes", "Estimated size of the live columns.",
         offsetof(ClnFamilySize, data_bytes)},
        {"family_disk_bytes", "Estimated share of the data files.",
         offsetof(ClnFamilySize, disk_bytes)},
    };
    g_autoptr(GPtrArray) families = cln_schema_families(schema);
    g_autofree ClnFamilySize *sizes = g_new(ClnFamilySize, families->len);
    for (guint i = 0; i < families->len; i++) {
        if (!cln_store_estimate_size(store, families->pdata[i], &sizes[i]))
            families->pdata[i] = NULL;
    }
    for (gsize f = 0; f < G_N_ELEMENTS(figures); f++) {
        for (guint i = 0; i < families->len; i++) {
            if (families->pdata[i])
                add_store_metric(
                    &(ClnMetric){figures[f].name,
                                 (double)G_STRUCT_MEMBER(guint64, &sizes[i], figures[f].offset),
                                 figures[f].help, families->pdata[i]},
                    metrics);
        }
    }
}

/* Connections and the process */

static void add_connections(GString *out, const ClnLimits *limits)
{
    single(out, PREFIX "connections", (double)limits->connections, "Clients connected.");
    single(out, PREFIX "connections_limit", limits->max_connections, "The most that may be.");
    single(out, PREFIX "connections_accepted_total", (double)limits->accepted,
           "Connections accepted.");
    single(out, PREFIX "tls_failures_total", (double)limits->tls_failures,
           "Connections lost to a failure of TLS.");
    ClnBudgetUsage usage = cln_budget_usage(limits->budget);
    single(out, PREFIX "buffered_bytes", (double)usage.reserved,
           "Memory reserved for requests and replies.");
    single(out, PREFIX "memory_waiting", usage.waiting, "Requests that are waiting for memory.");
    single(out, PREFIX "memory_waits_total", (double)usage.waits,
           "Times that a request has had to wait for memory.");
    describe(out, PREFIX "limit_refusals_total", "counter", "Times that a client passed a limit.");
    for (ClnLimit limit = 0; limit < CLN_LIMITS; limit++) {
        g_autoptr(GString) labels = g_string_new(NULL);
        add_label(labels, "setting", cln_limit_names[limit]);
        sample(out, PREFIX "limit_refusals_total", labels->str, (double)limits->exceeded[limit]);
    }
}

static void add_process(GString *out)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    single(out, "process_cpu_seconds_total",
           (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
           "CPU time, in the process and in the kernel.");
    g_autofree char *sizes = NULL; /* in pages: virtual, resident and more */
    const char *resident =
        g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL) ? strchr(sizes, ' ') : NULL;
    if (resident)
        single(out, "process_resident_memory_bytes",
               g_ascii_strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE), "Resident memory.");
    describe(out, PREFIX "build_info", "gauge", "Always 1.");
    sample(out, PREFIX "build_info", "version=\"" PACKAGE_VERSION "\"", 1);
}

char *cln_metrics_render(ClnService *service)
{
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(service->store, &schema);
    g_autolist(ClnCallStats) all_stats = cln_call_metrics_read(service->metrics, schema);
    GString *out = g_string_new(NULL);
    add_calls(out, all_stats);
    add_connections(out, &service->limits);
    single(out, PREFIX "writable", cln_store_check_health(service->store, NULL),
           "0 while the store refuses writes.");
    cln_store_report_metrics(service->store, add_store_metric, &(StoreMetrics){out});
    add_sizes(&(StoreMetrics){out}, service->store, schema);
    add_process(out);
    return g_string_free(out, FALSE);
}
