/* Opening and closing the cluster store, and keeping its schema in step with the cluster's. */
#include "store/cluster/cluster.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/notice.h"
#include "protocol/native/response.h"
#include "store/cluster/ask.h"
#include "store/cluster/ddl.h"

enum {
    RETRY_SECONDS = 1,
    LOOK_SECONDS = 60, /* for a change whose news was lost */
    MOST_PLANS = 1000, /* of one change; each but the last means that another server got further */
    PROBE_MS = 100,
    MOST_PROBES = 100,
};

struct ClnCluster {
    ClnDriver *driver;
    GStrv plugin_dirs;

    /* The schema is replaced under both, taken in this order. */
    GMutex altering;
    GMutex mutex;
    ClnSchema *_Atomic schema;
    gboolean has_read_file; /* under @altering */

    GThread *watcher;
    GCond news; /* under @mutex, with these two */
    gboolean has_news, is_closing;
};

ClnDriver *cln_cluster_driver(ClnCluster *cluster)
{
    return cluster->driver;
}

gboolean cln_cluster_check_health(ClnCluster *cluster, GError **error)
{
    return cln_driver_stats(cluster->driver).nodes_up ||
           cln_fail(error, CLN_ERROR_UNAVAILABLE, "no node of the cluster can be reached");
}

/* Reading the schema */

void cln_cluster_refresh(ClnCluster *cluster, ClnSchema **schema)
{
    if (*schema == cluster->schema)
        return;
    g_clear_pointer(schema, cln_schema_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
    *schema = cln_schema_ref(cluster->schema);
}

/* Under @altering. @known is as for cln_catalog_of_cluster. */
static gboolean load_beside(ClnCluster *cluster, const ClnSchema *known, GError **error)
{
    g_autoptr(ClnInventory) inventory = cln_inventory_take(cluster->driver, error);
    if (!inventory)
        return FALSE;
    ClnSchema *schema =
        cln_catalog_of_cluster(inventory, cln_driver_facts(cluster->driver)->partitioner, known,
                               (const char *const *)cluster->plugin_dirs);
    g_mutex_lock(&cluster->mutex);
    schema = atomic_exchange(&cluster->schema, schema);
    g_mutex_unlock(&cluster->mutex);
    g_clear_pointer(&schema, cln_schema_unref);
    return TRUE;
}

static gboolean load(ClnCluster *cluster, GError **error)
{
    return load_beside(cluster, cluster->has_read_file ? cluster->schema : NULL, error);
}

static gboolean has_version(ClnCluster *cluster, const char *version)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
    return g_str_equal(cluster->schema->version, version);
}

gboolean cln_cluster_catch_up(ClnCluster *cluster, GError **error)
{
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
        pause = cln_cluster_catch_up(cluster, NULL) ? LOOK_SECONDS : RETRY_SECONDS;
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
    g_autoptr(ClnSchema) wanted = alter(cluster->schema, data, error);
    g_autoptr(GPtrArray) data_centers = cln_driver_data_centers(cluster->driver);
    g_autoptr(GArray) steps =
        wanted ? cln_ddl_plan(cluster->schema, wanted, data_centers, error) : NULL;
    if (!steps || (steps->len && !run_steps(cluster, steps, error)) ||
        !load_beside(cluster, wanted, error))
        return FALSE;
    cluster->has_read_file |= wanted->is_declaration;
    return TRUE;
}

gboolean cln_cluster_alter(ClnCluster *cluster, ClnAlterFunc alter, gpointer data, GError **error)
{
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

gboolean cln_cluster_add_guard(ClnCluster *cluster, const ClnSchema *schema,
                               const ClnFamily *family, GError **error)
{
    g_autoptr(GMutexLocker) one_at_a_time = g_mutex_locker_new(&cluster->altering);
    g_autofree char *text = cln_ddl_add_guard(cln_catalog_table(schema, family)->layout);
    g_autoptr(GError) cause = NULL;
    /* It is refused too where another has just added it. */
    if (run_step(cluster, &(ClnDdl){text}, &cause))
        settle(cluster);
    if (!load(cluster, error))
        return FALSE;
    const ClnLayout *layout = cln_inventory_layout(cln_catalog_inventory(cluster->schema),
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

/* Opening and closing */

ClnCluster *cln_cluster_open(const ClnStoreOptions *options, GError **error)
{
    ClnCluster *cluster = g_new0(ClnCluster, 1);
    cluster->plugin_dirs = g_strdupv((GStrv)options->plugin_dirs);
    g_mutex_init(&cluster->altering);
    g_mutex_init(&cluster->mutex);
    g_cond_init(&cluster->news);
    ClnDriverOptions driver_options = *options->cluster;
    driver_options.schema_changed = note_news;
    driver_options.data = cluster;
    cluster->driver = cln_driver_open(&driver_options, error);
    if (!cluster->driver || !load(cluster, error)) {
        cln_cluster_close(cluster);
        return NULL;
    }
    cluster->watcher = g_thread_new("schema", watch, cluster);
    return cluster;
}

void cln_cluster_close(ClnCluster *cluster)
{
    g_mutex_lock(&cluster->mutex);
    cluster->is_closing = TRUE;
    g_cond_signal(&cluster->news);
    g_mutex_unlock(&cluster->mutex);
    if (cluster->watcher) {
        cln_driver_interrupt(cluster->driver);
        g_thread_join(cluster->watcher);
    }
    g_clear_pointer(&cluster->driver, cln_driver_close);
    if (cluster->schema)
        cln_schema_unref(cluster->schema);
    g_cond_clear(&cluster->news);
    g_mutex_clear(&cluster->mutex);
    g_mutex_clear(&cluster->altering);
    g_strfreev(cluster->plugin_dirs);
    g_free(cluster);
}
