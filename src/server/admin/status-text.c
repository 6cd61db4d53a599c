#include "server/admin/status-text.h"

#include <math.h>

#include "base/json.h"
#include "base/time.h"

/* Figures */

static void format_count(double value, ClnFigureText *out)
{
    if (value < 10 && value != floor(value)) {
        g_snprintf(out->text, sizeof out->text, "%.1f", value);
        return;
    }
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%.0f", value);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    g_strlcpy(out->text, digits->str, sizeof out->text);
}

typedef struct {
    const char *name;
    double size;
} Scale;

/* Uses the last of @scales that is not larger than @value. They end with one that has no name. */
static void format_scaled(double value, const Scale *scales, ClnFigureText *out)
{
    while (scales[1].name && value >= scales[1].size)
        scales++;
    value /= scales->size;
    g_snprintf(out->text, sizeof out->text, "%.*f %s", value < 9.95 && value != floor(value), value,
               scales->name);
}

const char *cln_figure_format(double value, ClnUnit unit, ClnFigureText *out)
{
    static const Scale bytes[] = {{"B", 1},    {"kB", 1e3},  {"MB", 1e6},
                                  {"GB", 1e9}, {"TB", 1e12}, {NULL}};
    static const Scale seconds[] = {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60},
                                    {"h", 3600},  {"d", 86400}, {NULL}};
    if (isnan(value))
        g_strlcpy(out->text, "-", sizeof out->text);
    else if (unit == CLN_UNIT_COUNT)
        format_count(value, out);
    else if (unit == CLN_UNIT_SECONDS && !(value > 0))
        g_strlcpy(out->text, "0 s", sizeof out->text);
    else
        format_scaled(value, unit == CLN_UNIT_BYTES ? bytes : seconds, out);
    return out->text;
}

double cln_status_number(const json_t *object, const char *member)
{
    const json_t *value = json_object_get(object, member);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

#define COUNT(object, member) CLN_FIGURE(cln_status_number(object, member), CLN_UNIT_COUNT)
#define BYTES(object, member) CLN_FIGURE(cln_status_number(object, member), CLN_UNIT_BYTES)
#define SECONDS(object, member) CLN_FIGURE(cln_status_number(object, member), CLN_UNIT_SECONDS)

/* The summary */

G_GNUC_PRINTF(3, 4)
static void add_topic(ClnTextTable *table, const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *phrase = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cln_text_table_add(table, topic, phrase, NULL);
}

static void add_calls(ClnTextTable *table, const json_t *status)
{
    const json_t *clients = json_object_get(status, "clients");
    if (cln_status_number(status, "calls_per_second") > 0)
        add_topic(table, "Calls", "%s a second, %s of them errors; mean %s, p99 %s",
                  COUNT(status, "calls_per_second"), COUNT(status, "errors_per_second"),
                  SECONDS(status, "mean_seconds"), SECONDS(status, "p99_seconds"));
    else
        add_topic(table, "Calls", "none in the last few seconds");
    add_topic(table, "Clients", "%s of %s connections, from %s %s", COUNT(clients, "connections"),
              COUNT(clients, "limit"), COUNT(clients, "addresses"),
              cln_status_number(clients, "addresses") == 1 ? "address" : "addresses");
}

static void add_backup(ClnTextTable *table, const json_t *store)
{
    double oldest = cln_status_number(store, "backup_oldest_timestamp_seconds");
    if (isnan(oldest))
        add_topic(table, "Backup", "none is configured");
    else if (oldest > 0)
        add_topic(table, "Backup", "%s behind; reaches back to %s",
                  SECONDS(store, "backup_lag_seconds"),
                  CLN_TIME_TEXT((gint64)ceil(oldest) * G_USEC_PER_SEC));
    else
        add_topic(table, "Backup", "has no data yet, %s after its start",
                  SECONDS(store, "backup_lag_seconds"));
}

static void add_embedded(ClnTextTable *table, const json_t *store)
{
    double hits = cln_status_number(store, "cache_hits_total");
    add_topic(table, "Disk", "%s in data files, %s still in the log; %s free",
              BYTES(store, "disk_bytes"), BYTES(store, "unflushed_bytes"),
              BYTES(store, "disk_free_bytes"));
    add_topic(table, "Compaction", "%s running, %s waiting%s", COUNT(store, "compactions_running"),
              BYTES(store, "compaction_backlog_bytes"),
              cln_status_number(store, "writes_throttled") > 0 ? "; writes are slowed down" : "");
    add_topic(table, "Cache", "%s of %s; %.0f%% hits since the start", BYTES(store, "cache_bytes"),
              BYTES(store, "cache_capacity_bytes"),
              100 * hits / MAX(hits + cln_status_number(store, "cache_misses_total"), 1));
    add_backup(table, store);
}

ClnTextTable *cln_status_summary(const json_t *status)
{
    ClnTextTable *table = cln_text_table_new();
    const json_t *store = json_object_get(status, "store");
    add_topic(table, "Server", "version %s, up for %s", cln_json_get_string(status, "version"),
              SECONDS(status, "uptime_seconds"));
    add_calls(table, status);
    if (json_object_get(store, "cluster_nodes"))
        add_topic(table, "Cluster", "%s of %s nodes are up", COUNT(store, "cluster_nodes_up"),
                  COUNT(store, "cluster_nodes"));
    else
        add_embedded(table, store);
    return table;
}

/* Families */

static gint compare_families(gconstpointer left, gconstpointer right)
{
    static const char *const members[] = {"calls_per_second", "data_bytes"};
    gint order = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(members) && !order; i++) {
        double a = json_number_value(json_object_get(*(const json_t *const *)left, members[i]));
        double b = json_number_value(json_object_get(*(const json_t *const *)right, members[i]));
        order = (a < b) - (a > b);
    }
    return order;
}

ClnTextTable *cln_status_families(const json_t *status, guint limit)
{
    g_autoptr(GPtrArray) families = g_ptr_array_new();
    for (guint i = 0; i < cln_json_count(status, "families"); i++)
        g_ptr_array_add(families, cln_json_at(status, "families", i));
    g_ptr_array_sort(families, compare_families);
    ClnTextTable *table = cln_text_table_new();
    cln_text_table_add(table, "Family", "Rows", "Data", "On disk", "Calls/s", "Errors/s", "Mean",
                       "p99", NULL);
    for (guint i = 0; i < MIN(families->len, limit); i++) {
        const json_t *family = families->pdata[i];
        g_autofree char *name = g_strconcat(cln_json_get_string(family, "keyspace"), ".",
                                            cln_json_get_string(family, "family"), NULL);
        cln_text_table_add(table, name, COUNT(family, "rows"), BYTES(family, "data_bytes"),
                           BYTES(family, "disk_bytes"), COUNT(family, "calls_per_second"),
                           COUNT(family, "errors_per_second"), SECONDS(family, "mean_seconds"),
                           SECONDS(family, "p99_seconds"), NULL);
    }
    if (families->len > limit) {
        g_autofree char *rest = g_strdup_printf("and %u more", families->len - limit);
        cln_text_table_add(table, rest, NULL);
    }
    return table;
}
