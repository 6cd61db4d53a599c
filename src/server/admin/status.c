#include "server/admin/status.h"

#include <math.h>

#include "base/json.h"
#include "base/time.h"

enum {
    MAX_LISTED_HOSTS = 10,
};

/* A whole number is written as one. */
static void set_number(json_t *object, const char *member, double value)
{
    json_object_set_new(object, member,
                        isnan(value)                         ? json_null()
                        : value == (double)(json_int_t)value ? json_integer((json_int_t)value)
                                                             : json_real(value));
}

/* A path, also one in a message, need not be UTF-8. */
static json_t *text_of(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static void set_rate(json_t *object, ClnCallRate rate)
{
    set_number(object, "calls_per_second", rate.calls_per_second);
    set_number(object, "errors_per_second", rate.errors_per_second);
    set_number(object, "mean_seconds", rate.mean);
    set_number(object, "p99_seconds", rate.p99);
}

static json_t *describe_problems(ClnStore *store)
{
    json_t *problems = json_array();
    g_autoptr(GError) refusal = NULL, backup = NULL;
    if (!cln_store_check_health(store, &refusal))
        json_array_append_new(problems, text_of(refusal->message));
    if (!cln_store_check_backup(store, &backup))
        json_array_append_new(problems, text_of(backup->message));
    return problems;
}

static void add_store_metric(const ClnMetric *metric, gpointer object)
{
    if (!metric->family)
        set_number(object, metric->name, metric->value);
}

static json_t *describe_clients(ClnLimits *limits, ClnStatusDetail detail)
{
    g_autoptr(GArray) hosts = cln_hosts_list(limits->hosts);
    json_t *clients =
        json_pack("{s:I, s:I, s:I}", "connections", (json_int_t)limits->connections, "limit",
                  (json_int_t)limits->max_connections, "addresses", (json_int_t)hosts->len);
    if (detail != CLN_STATUS_FULL)
        return clients;
    json_t *busiest = json_array();
    for (guint i = 0; i < MIN(hosts->len, MAX_LISTED_HOSTS); i++) {
        const ClnHostCount *host = &g_array_index(hosts, ClnHostCount, i);
        json_array_append_new(busiest, json_pack("{s:s, s:I}", "address", host->address.ip,
                                                 "connections", (json_int_t)host->connections));
    }
    json_object_set_new(clients, "most_connected", busiest);
    return clients;
}

static json_t *name_family(const ClnFamily *family)
{
    return json_pack("{s:s, s:s}", "keyspace", family->keyspace, "family", family->name);
}

static json_t *describe_families(ClnStore *store, const ClnSchema *schema,
                                 const ClnCallRates *rates)
{
    json_t *items = json_array();
    g_autoptr(GPtrArray) families = cln_schema_families(schema);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        json_t *item = name_family(family);
        ClnFamilySize size = {0};
        gboolean is_known = cln_store_estimate_size(store, family, &size);
        set_number(item, "rows", is_known ? (double)size.rows : NAN);
        set_number(item, "data_bytes", is_known ? (double)size.data_bytes : NAN);
        set_number(item, "disk_bytes", is_known ? (double)size.disk_bytes : NAN);
        set_rate(item, cln_call_rate_of(rates, family));
        json_array_append_new(items, item);
    }
    return items;
}

static json_t *describe_rows(ClnStore *store, const ClnSchema *schema, ClnRowRanking ranking)
{
    json_t *items = json_array();
    g_autoptr(GArray) rows = cln_store_list_rows(store, schema, ranking);
    for (guint i = 0; i < rows->len; i++) {
        const ClnRowStats *row = &g_array_index(rows, ClnRowStats, i);
        json_t *item = name_family(row->family);
        json_object_set_new(item, "key", cln_json_from_bytes(cln_buffer_bytes(&row->key)));
        json_object_set_new(item, "key_type", text_of(row->family->key_type->name));
        if (ranking == CLN_HOTTEST_ROWS) {
            set_number(item, "reads_per_second", row->reads_per_second);
            set_number(item, "writes_per_second", row->writes_per_second);
        } else {
            set_number(item, "data_bytes", (double)row->bytes);
        }
        json_array_append_new(items, item);
    }
    return items;
}

json_t *cln_status_gather(ClnMonitor *monitor, ClnStatusDetail detail)
{
    ClnService *service = cln_monitor_service(monitor);
    ClnStore *store = service->store;
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(store, &schema);
    g_autoptr(ClnCallRates) rates = cln_monitor_rates(monitor);
    gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    json_t *problems = describe_problems(store), *metrics = json_object();
    cln_store_report_metrics(store, add_store_metric, metrics);
    json_t *status = json_pack("{s:o, s:s, s:s, s:I, s:b, s:o}", "name",
                               text_of(service->config->cluster_name), "version", PACKAGE_VERSION,
                               "time", CLN_TIME_TEXT(now * G_USEC_PER_SEC), "uptime_seconds",
                               (json_int_t)(now - cln_monitor_start_time(monitor) / G_USEC_PER_SEC),
                               "healthy", !json_array_size(problems), "problems", problems);
    set_rate(status, cln_call_rate_of(rates, NULL));
    json_object_set_new(status, "clients", describe_clients(&service->limits, detail));
    json_object_set_new(status, "store", metrics);
    json_object_set_new(status, "families", describe_families(store, schema, rates));
    if (detail == CLN_STATUS_FULL) {
        json_object_set_new(status, "hottest_rows", describe_rows(store, schema, CLN_HOTTEST_ROWS));
        json_object_set_new(status, "largest_rows", describe_rows(store, schema, CLN_LARGEST_ROWS));
    }
    return status;
}
