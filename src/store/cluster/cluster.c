#include "store/cluster/cluster.h"

#include "base/error.h"
#include "store/cluster/cluster-private.h"

ClnDriver *cln_cluster_driver(ClnStore *store)
{
    return cln_cluster_of(store)->driver;
}

static gboolean refuse_row_locks(ClnStore *store G_GNUC_UNUSED, ClnWrite *write G_GNUC_UNUSED,
                                 const ClnTarget *rows G_GNUC_UNUSED, gsize n_rows G_GNUC_UNUSED,
                                 ClnModifyFunc modify G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED,
                                 GError **error)
{
    return cln_invalid(error, "the rows of a cluster cannot be locked");
}

static gint64 timestamp(ClnStore *store G_GNUC_UNUSED)
{
    return g_get_real_time();
}

static gboolean check_health(ClnStore *store, GError **error)
{
    return cln_driver_stats(cln_cluster_of(store)->driver).nodes_up ||
           cln_fail(error, CLN_ERROR_UNAVAILABLE, "no node of the cluster can be reached");
}

static void report_metrics(ClnStore *store, ClnMetricFunc report, gpointer data)
{
    ClnDriverStats stats = cln_driver_stats(cln_cluster_of(store)->driver);
    const ClnMetric metrics[] = {
        {"cluster_nodes", stats.nodes, "Nodes that are known."},
        {"cluster_nodes_up", stats.nodes_up, "Nodes that are up."},
        {"cluster_requests_total", (double)stats.requests, "Requests to the cluster."},
        {"cluster_retries_total", (double)stats.retries, "Times that a request was sent again."},
        {"cluster_unavailable_total", (double)stats.unavailable, "Requests that no node ran."},
        {"cluster_timeouts_total", (double)stats.timed_out, "Requests that got no answer in time."},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        report(&metrics[i], data);
}

/* Opening and closing */

static gboolean close_store(ClnStore *store, GError **error G_GNUC_UNUSED)
{
    ClnCluster *cluster = cln_cluster_of(store);
    cln_wakeup_cancel(&cluster->schema_wakeup);
    if (cluster->schema_watcher) {
        cln_driver_interrupt(cluster->driver);
        g_thread_join(cluster->schema_watcher);
    }
    g_clear_pointer(&cluster->driver, cln_driver_close);
    cln_store_clear(store);
    cln_wakeup_clear(&cluster->schema_wakeup);
    g_mutex_clear(&cluster->ddl_mutex);
    g_strfreev(cluster->plugin_dirs);
    g_free(cluster);
    return TRUE;
}

static const ClnStoreMethods methods = {
    .close = close_store,
    .fetch_schema = cln_cluster_fetch_schema,
    .alter = cln_cluster_alter,
    .read = cln_cluster_read,
    .scan = cln_cluster_scan,
    .write = cln_cluster_write,
    .cas = cln_cluster_cas,
    .read_modify_write = refuse_row_locks,
    .timestamp = timestamp,
    .admin = {.check_health = check_health, .report_metrics = report_metrics},
};

ClnStore *cln_cluster_open(const ClnDriverOptions *options, const char *const *plugin_dirs,
                           GError **error)
{
    ClnCluster *cluster = g_new0(ClnCluster, 1);
    cln_store_init(&cluster->base, &methods);
    cluster->plugin_dirs = g_strdupv((GStrv)plugin_dirs);
    g_mutex_init(&cluster->ddl_mutex);
    cln_wakeup_init(&cluster->schema_wakeup);
    ClnDriverOptions driver_options = *options;
    driver_options.schema_changed = cln_cluster_on_schema_changed;
    driver_options.data = cluster;
    cluster->driver = cln_driver_open(&driver_options, error);
    if (!cluster->driver || !cln_cluster_watch_schema(cluster, error)) {
        close_store(&cluster->base, NULL);
        return NULL;
    }
    const ClnClusterInfo *info = cln_driver_cluster_info(cluster->driver);
    cluster->base.info = (ClnStoreInfo){
        .location = g_strdup_printf("the cluster %s, version %s, through the data center %s",
                                    CLN_QUOTE_TEXT(info->cluster_name), info->release_version,
                                    CLN_QUOTE_TEXT(info->data_center)),
        .data_center = g_strdup(info->data_center),
        .is_replicated = TRUE,
    };
    return &cluster->base;
}
