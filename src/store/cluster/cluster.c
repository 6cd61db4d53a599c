/* Opening and closing the cluster store, and keeping its schema in step with the cluster's. */
#include "store/cluster/cluster.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/notice.h"
#include "protocol/native/response.h"
#include "store/cluster/ask.h"
#include "store/cluster/cas.h"
#include "store/cluster/ddl.h"
#include "store/cluster/fetch.h"
#include "store/cluster/scan.h"
#include "store/cluster/write.h"
#include "store/methods.h"

enum {
    RETRY_SECONDS = 1,
    LOOK_SECONDS = 60, /* for a change whose news was lost */
    MOST_PLANS = 1000, /* of one change; each but the last means that another server got further */
    PROBE_MS = 100,
    MOST_PROBES = 100,
};

typedef struct {
    ClnStore base;
    ClnDriver *driver;
    GStrv plugin_dirs;

    /* The schema is replaced under this and then the schema's own mutex. */
    GMutex altering;
    gboolean has_read_file; /* under @altering */

    GThread *watcher;
    GMutex mutex; /* for the rest */
    GCond news;
    gboolean has_news, is_closing;
} ClnCluster;

static ClnCluster *cluster_of(ClnStore *store)
{
    return (ClnCluster *)store;
}

ClnDriver *cln_cluster_driver(ClnStore *store)
{
    return cluster_of(store)->driver;
}

/* Reading the schema */

/* Under @altering. @known is as for cln_catalog_of_cluster. */
static gboolean load_beside(ClnCluster *cluster, const ClnSchema *known, GError **error)
{
    g_autoptr(ClnInventory) inventory = cln_inventory_take(cluster->driver, error);
    if (!inventory)
        return FALSE;
    ClnSchema *schema =
        cln_catalog_of_cluster(inventory, cln_driver_facts(cluster->driver)->partitioner, known,
                               (const char *const *)cluster->plugin_dirs);
    g_mutex_lock(&cluster->base.schema_mutex);
    schema = atomic_exchange(&cluster->base.schema, schema);
    g_mutex_unlock(&cluster->base.schema_mutex);
    g_clear_pointer(&schema, cln_schema_unref);
    return TRUE;
}

static gboolean load(ClnCluster *cluster, GError **error)
{
    return load_beside(cluster, cluster->has_read_file ? cluster->base.schema : NULL, error);
}

static gboolean has_version(ClnCluster *cluster, const char *version)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->base.schema_mutex);
    return g_str_equal(cluster->base.schema->version, version);
}

static gboolean fetch_schema(ClnStore *store, ClnWaitMode mode, GError **error)
{
    if (mode == CLN_NONBLOCKING)
        return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the schema is in the cluster");
    ClnCluster *cluster = cluster_of(store);
    g_autofree char *version = cln_inventory_version(cluster->driver, error);
    if (!version || has_version(cluster, version))
        return version != NULL;
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&cluster->altering);
    return has_version(cluster, version) || load(cluster, error);
}

static void note_news(gpointer data)
{
    ClnCluster *cluster = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
    cluster->has_news = TRUE;
    g_cond_signal(&cluster->news);
}

/* Returns FALSE once the store closes. */
static gboolean await_news(ClnCluster *cluster, gint64 seconds)
{
    gint64 end = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
    while (!cluster->has_news && !cluster->is_closing &&
           g_cond_wait_until(&cluster->news, &cluster->mutex, end))
        continue;
    cluster->has_news = FALSE;
    return !cluster->is_closing;
}

/* The node that has told of a change may not be the one that is read. */
static gpointer watch(gpointer data)
{
    ClnCluster *cluster = data;
    for (gint64 pause = LOOK_SECONDS; await_news(cluster, pause);) {
        cln_driver_await_agreement(cluster->driver, NULL);
        pause = fetch_schema(&cluster->base, CLN_BLOCKING, NULL) ? LOOK_SECONDS : RETRY_SECONDS;
    }
    return NULL;
}

/* Changing it */

/* An index that takes longer goes on filling, and its queries fail until it is whole. */
static void await_probe(ClnCluster *cluster, const char *probe)
{
    for (guint i = 0; i < MOST_PROBES; i++) {
        g_autoptr(ClnExchange) exchange = cln_ask_about_schema(cluster->driver, probe, TRUE);
        g_autoptr(GError) error = NULL;
        if (cln_exchange_answer(exchange, 0, &(ClnBytes){0}, &error) ||
            cln_error_is(error, CLN_ERROR_INVALID))
            return;
        g_usleep(PROBE_MS * G_TIME_SPAN_MILLISECOND);
    }
}

static gboolean run_step(ClnCluster *cluster, const ClnDdl *step, GError **error)
{
    g_autoptr(ClnExchange) exchange = cln_ask_about_schema(cluster->driver, step->text, FALSE);
    ClnUnpacker result = {0};
    if (!cln_exchange_answer(exchange, 0, &result.rest, error))
        return FALSE;
    return !step->is_creation || cln_native_take_int(&result) == CLN_RESULT_SCHEMA_CHANGE ||
           cln_fail(error, CLN_ERROR_STALE, "another server is changing the schema");
}

static void settle(ClnCluster *cluster)
{
    g_autoptr(GError) error = NULL;
    if (!cln_driver_await_agreement(cluster->driver, &error))
        CLN_NOTICE("%s", error->message);
}

/* A node that has just come back may lack a table, and would make a second one of its name. */
static gboolean run_steps(ClnCluster *cluster, const GArray *steps, GError **error)
{
    if (!cln_driver_await_agreement(cluster->driver, error))
        return FALSE;
    for (guint i = 0; i < steps->len; i++) {
        if (!run_step(cluster, &g_array_index(steps, ClnDdl, i), error))
            return FALSE;
    }
    settle(cluster);
    for (guint i = 0; i < steps->len; i++) {
        if (g_array_index(steps, ClnDdl, i).probe)
            await_probe(cluster, g_array_index(steps, ClnDdl, i).probe);
    }
    return TRUE;
}

static gboolean try_alter(ClnCluster *cluster, ClnAlterFunc alter, gpointer data, GError **error)
{
    if (!load(cluster, error))
        return FALSE;
    g_autoptr(ClnSchema) wanted = alter(cluster->base.schema, data, error);
    g_autoptr(GPtrArray) data_centers = cln_driver_data_centers(cluster->driver);
    g_autoptr(GArray) steps =
        wanted ? cln_ddl_plan(cluster->base.schema, wanted, data_centers, error) : NULL;
    if (!steps || (steps->len && !run_steps(cluster, steps, error)) ||
        !load_beside(cluster, wanted, error))
        return FALSE;
    cluster->has_read_file |= wanted->is_declaration;
    return TRUE;
}

static gboolean alter_schema(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error)
{
    ClnCluster *cluster = cluster_of(store);
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&cluster->altering);
    for (guint plans = 0; plans < MOST_PLANS; plans++) {
        GError *cause = NULL;
        if (try_alter(cluster, alter, data, &cause))
            return TRUE;
        if (!cln_error_is(cause, CLN_ERROR_STALE)) {
            g_propagate_error(error, cause);
            return FALSE;
        }
        g_error_free(cause);
    }
    return cln_fail(error, CLN_ERROR_TIMED_OUT, "the cluster's schema keeps changing");
}

gboolean cln_cluster_add_guard(ClnStore *store, const ClnSchema *schema, const ClnFamily *family,
                               GError **error)
{
    ClnCluster *cluster = cluster_of(store);
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&cluster->altering);
    g_autofree char *text = cln_ddl_add_guard(cln_catalog_table(schema, family)->layout);
    g_autoptr(GError) cause = NULL;
    /* It is refused too where another has just added it. */
    if (run_step(cluster, &(ClnDdl){text}, &cause))
        settle(cluster);
    if (!load(cluster, error))
        return FALSE;
    const ClnLayout *layout = cln_inventory_layout(cln_catalog_inventory(cluster->base.schema),
                                                   family->keyspace, family->name);
    if (layout && layout->has_guard)
        return TRUE;
    if (cause && !cln_error_is(cause, CLN_ERROR_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    return cln_family_refuse(family, error,
                             "a cas that expects an empty row needs %s, which failed: %s", text,
                             cause ? cause->message : "the table is gone");
}

/* The other methods */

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
    return cln_driver_stats(cln_cluster_driver(store)).nodes_up ||
           cln_fail(error, CLN_ERROR_UNAVAILABLE, "no node of the cluster can be reached");
}

static void report_metrics(ClnStore *store, ClnMetricFunc report, gpointer data)
{
    ClnDriverStats stats = cln_driver_stats(cln_cluster_driver(store));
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
    ClnCluster *cluster = cluster_of(store);
    g_mutex_lock(&cluster->mutex);
    cluster->is_closing = TRUE;
    g_cond_signal(&cluster->news);
    g_mutex_unlock(&cluster->mutex);
    if (cluster->watcher) {
        cln_driver_interrupt(cluster->driver);
        g_thread_join(cluster->watcher);
    }
    g_clear_pointer(&cluster->driver, cln_driver_close);
    cln_store_clear(store);
    g_cond_clear(&cluster->news);
    g_mutex_clear(&cluster->mutex);
    g_mutex_clear(&cluster->altering);
    g_strfreev(cluster->plugin_dirs);
    g_free(cluster);
    return TRUE;
}

static const ClnStoreMethods methods = {
    .close = close_store,
    .fetch_schema = fetch_schema,
    .alter = alter_schema,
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
    g_mutex_init(&cluster->altering);
    g_mutex_init(&cluster->mutex);
    g_cond_init(&cluster->news);
    ClnDriverOptions driver_options = *options;
    driver_options.schema_changed = note_news;
    driver_options.data = cluster;
    cluster->driver = cln_driver_open(&driver_options, error);
    if (!cluster->driver || !load(cluster, error)) {
        close_store(&cluster->base, NULL);
        return NULL;
    }
    const ClnClusterFacts *facts = cln_driver_facts(cluster->driver);
    cluster->base.info = (ClnStoreInfo){
        .location = g_strdup_printf("the cluster %s, version %s, through the data center %s",
                                    CLN_QUOTE_TEXT(facts->cluster_name), facts->release_version,
                                    CLN_QUOTE_TEXT(facts->data_center)),
        .data_center = g_strdup(facts->data_center),
        .is_replicated = TRUE,
    };
    cluster->watcher = g_thread_new("schema", watch, cluster);
    return &cluster->base;
}
