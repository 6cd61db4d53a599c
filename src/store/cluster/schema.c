/* Keeps the store's schema in step with the cluster's, and runs schema changes. */
#include "base/error.h"
#include "base/throttled-log.h"
#include "protocol/native/response.h"
#include "store/cluster/cluster-private.h"
#include "store/cluster/ddl.h"
#include "store/cluster/query.h"

enum {
    SCHEMA_CHANGED = 1, /* the only reason to wake the watcher */
    RETRY_MS = 1000,
    POLL_MS = 60 * 1000, /* in case an event was missed */
    MAX_PLANS = 1000,    /* for one change, which is replanned after each lost race */
    PROBE_MS = 100,
    MAX_PROBES = 100,
};

/* Reading the schema */

/* The caller holds @ddl_mutex. @previous is as for cln_catalog_of_cluster. */
static gboolean load_with(ClnCluster *cluster, const ClnSchema *previous, GError **error)
{
    ClnSystemSchema *snapshot = cln_system_schema_read(cluster->driver, error);
    if (!snapshot)
        return FALSE;
    ClnSchema *schema =
        cln_catalog_of_cluster(snapshot, cln_driver_cluster_info(cluster->driver)->partitioner,
                               previous, (const char *const *)cluster->plugin_dirs);
    cln_store_publish_schema(&cluster->base, schema);
    return TRUE;
}

static gboolean load(ClnCluster *cluster, GError **error)
{
    return load_with(cluster, cluster->has_applied_file ? cluster->base.schema : NULL, error);
}

static gboolean has_version(ClnCluster *cluster, const char *version)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->base.schema_mutex);
    return g_str_equal(cluster->base.schema->version, version);
}

gboolean cln_cluster_fetch_schema(ClnStore *store, ClnWaitMode mode, GError **error)
{
    if (mode == CLN_NONBLOCKING)
        return cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the schema is in the cluster");
    ClnCluster *cluster = cln_cluster_of(store);
    g_autofree char *version = cln_system_schema_read_version(cluster->driver, error);
    if (!version || has_version(cluster, version))
        return version != NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->ddl_mutex);
    return has_version(cluster, version) || load(cluster, error);
}

void cln_cluster_on_schema_changed(gpointer cluster)
{
    cln_wakeup_signal(&((ClnCluster *)cluster)->schema_wakeup, SCHEMA_CHANGED);
}

static gpointer watch(gpointer data)
{
    ClnCluster *cluster = data;
    for (guint pause_ms = POLL_MS;;) {
        cln_wakeup_wait(&cluster->schema_wakeup, SCHEMA_CHANGED, pause_ms);
        if (cluster->schema_wakeup.is_cancelled)
            return NULL;
        /* The node that sent the event may not be the node that the schema is read from. */
        cln_driver_await_schema_agreement(cluster->driver, NULL);
        pause_ms =
            cln_cluster_fetch_schema(&cluster->base, CLN_BLOCKING, NULL) ? POLL_MS : RETRY_MS;
    }
}

gboolean cln_cluster_watch_schema(ClnCluster *cluster, GError **error)
{
    if (!load(cluster, error))
        return FALSE;
    cluster->schema_watcher = g_thread_new("schema", watch, cluster);
    return TRUE;
}

/* Changing the schema */

/* Waits up to about 10 s for a new index. If its build takes longer, its queries fail meanwhile. */
static void await_probe(ClnCluster *cluster, const char *probe)
{
    for (guint i = 0; i < MAX_PROBES; i++) {
        g_autoptr(ClnRequestGroup) group = cln_cluster_query_schema(cluster->driver, probe, TRUE);
        g_autoptr(GError) error = NULL;
        if (cln_request_group_result(group, 0, &(ClnBytes){0}, &error) ||
            cln_error_is(error, CLN_ERROR_INVALID))
            return;
        g_usleep(PROBE_MS * G_TIME_SPAN_MILLISECOND);
    }
}

static gboolean run_step(ClnCluster *cluster, const ClnDdl *step, GError **error)
{
    g_autoptr(ClnRequestGroup) group = cln_cluster_query_schema(cluster->driver, step->text, FALSE);
    ClnUnpacker result = {0};
    if (!cln_request_group_result(group, 0, &result.rest, error))
        return FALSE;
    return !step->is_creation || cln_native_take_int(&result) == CLN_RESULT_SCHEMA_CHANGE ||
           cln_fail(error, CLN_ERROR_STALE, "another server is changing the schema");
}

static void await_agreement(ClnCluster *cluster)
{
    g_autoptr(GError) error = NULL;
    if (!cln_driver_await_schema_agreement(cluster->driver, &error))
        CLN_WARN_THROTTLED("%s", error->message);
}

/* Schema agreement comes first, because a node that has just come back may not know a table yet,
 * and would create a second one with the same name. */
static gboolean run_steps(ClnCluster *cluster, const GArray *steps, GError **error)
{
    if (!cln_driver_await_schema_agreement(cluster->driver, error))
        return FALSE;
    for (guint i = 0; i < steps->len; i++) {
        if (!run_step(cluster, &g_array_index(steps, ClnDdl, i), error))
            return FALSE;
    }
    await_agreement(cluster);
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
        !load_with(cluster, wanted, error))
        return FALSE;
    cluster->has_applied_file |= wanted->is_declaration;
    return TRUE;
}

gboolean cln_cluster_alter(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error)
{
    ClnCluster *cluster = cln_cluster_of(store);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->ddl_mutex);
    for (guint plans = 0; plans < MAX_PLANS; plans++) {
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

gboolean cln_cluster_add_guard(ClnStore *store, const ClnFamily *family, GError **error)
{
    ClnCluster *cluster = cln_cluster_of(store);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->ddl_mutex);
    g_autoptr(GString) text = g_string_new(NULL);
    cln_layout_append(text, &(ClnLayout){family->keyspace, family->name}, 0,
                      "ALTER TABLE $K.$t ADD " CLN_GUARD_COLUMN " timeuuid STATIC");
    g_autoptr(GError) cause = NULL;
    /* This also fails if another server has just added the column, so check the schema after. */
    if (run_step(cluster, &(ClnDdl){text->str}, &cause))
        await_agreement(cluster);
    if (!load(cluster, error))
        return FALSE;
    const ClnLayout *layout = cln_system_schema_layout(
        cln_catalog_system_schema(cluster->base.schema), family->keyspace, family->name);
    if (layout && layout->has_guard)
        return TRUE;
    if (cause && !cln_error_is(cause, CLN_ERROR_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    return cln_family_refuse(family, error,
                             "a cas that expects an empty row needs %s, which failed: %s",
                             text->str, cause ? cause->message : "the table is gone");
}
