#include "client/cql/driver.h"

#include <signal.h>

#include "base/error.h"
#include "client/cql/contact.h"
#include "client/cql/control.h"
#include "client/cql/in-flight.h"
#include "client/cql/io-thread.h"

enum {
    CORES_PER_IO_THREAD = 4,
    MIN_AGREEMENT_PAUSE_MS = 10,
    MAX_AGREEMENT_PAUSE_MS = 200,
};

/* Opening and closing */

static void keep_options(ClnDriver *driver, const ClnDriverOptions *options)
{
    guint count = g_strv_length((char **)options->contact_points);
    const char **contact_points = cln_arena_new(&driver->strings, const char *, count + 1);
    for (guint i = 0; i < count; i++)
        contact_points[i] = cln_keep_string(&driver->strings, options->contact_points[i]);
    driver->options = (ClnDriverOptions){contact_points,
                                         cln_keep_string(&driver->strings, options->data_center),
                                         cln_keep_string(&driver->strings, options->user),
                                         cln_keep_string(&driver->strings, options->password),
                                         .timeout_ms = options->timeout_ms,
                                         .max_response_bytes = options->max_response_bytes,
                                         .schema_changed = options->schema_changed,
                                         .data = options->data};
}

/* Checks the contact points, and adds those that are host names to @names. */
static gboolean check_contact_points(const char *const *texts, GStrvBuilder *names, GError **error)
{
    if (!texts || !*texts)
        return cln_invalid(error, "a cluster needs at least one contact point");
    for (; *texts; texts++) {
        g_autofree char *host = cln_contact_parse(*texts, &(int){0}, error);
        if (!host)
            return FALSE;
        if (!g_hostname_is_ip_address(host))
            g_strv_builder_add(names, host);
    }
    return TRUE;
}

/* Discovered nodes are known only by their IP addresses. But whoever holds a certificate for a
 * contact point's host name is already a trusted node, so @names are accepted from any node. */
static gboolean load_tls(ClnDriver *driver, const ClnDriverOptions *options, GStrvBuilder *names,
                         GError **error)
{
    if (!options->tls_ca_file)
        return TRUE;
    g_auto(GStrv) host_names = g_strv_builder_end(names);
    ClnTlsClientOptions files = {options->tls_ca_file, options->tls_certificate_file,
                                 options->tls_key_file, options->tls_skips_names,
                                 (const char *const *)host_names};
    driver->tls = cln_tls_new_client(&files, error);
    return driver->tls != NULL;
}

static gboolean start_io_threads(ClnDriver *driver, GError **error)
{
    for (guint i = 0; i < MAX(g_get_num_processors() / CORES_PER_IO_THREAD, 1); i++) {
        ClnIoThread *io = cln_io_thread_start(driver, i, error);
        if (!io)
            return FALSE;
        g_ptr_array_add(driver->io_threads, io);
    }
    return TRUE;
}

ClnDriver *cln_driver_open(const ClnDriverOptions *options, GError **error)
{
    g_assert(options->timeout_ms && options->max_response_bytes);
    g_autoptr(GStrvBuilder) host_names = g_strv_builder_new();
    if (!check_contact_points(options->contact_points, host_names, error))
        return NULL;
    signal(SIGPIPE, SIG_IGN);
    ClnDriver *driver = g_new0(ClnDriver, 1);
    keep_options(driver, options);
    driver->io_threads = g_ptr_array_new_with_free_func((GDestroyNotify)cln_io_thread_stop);
    cln_wakeup_init(&driver->control_wakeup);
    if (load_tls(driver, options, host_names, error) && start_io_threads(driver, error))
        driver->control = cln_control_start(driver, error);
    if (driver->control)
        return driver;
    cln_driver_close(driver);
    return NULL;
}

void cln_driver_interrupt(ClnDriver *driver)
{
    cln_wakeup_cancel(&driver->control_wakeup);
}

void cln_driver_close(ClnDriver *driver)
{
    cln_driver_interrupt(driver);
    g_clear_pointer(&driver->control, cln_control_stop);
    g_ptr_array_unref(driver->io_threads);
    cln_wakeup_clear(&driver->control_wakeup);
    g_clear_pointer(&driver->tls, cln_tls_free);
    cln_arena_clear(&driver->strings);
    g_free(driver);
}

/* Cluster info and statistics */

const ClnClusterInfo *cln_driver_cluster_info(const ClnDriver *driver)
{
    return &driver->info;
}

GPtrArray *cln_driver_data_centers(ClnDriver *driver)
{
    g_autoptr(ClnRing) ring = cln_control_ring(driver->control);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ring->members->len; i++)
        g_ptr_array_add(names,
                        g_strdup(((const ClnRingMember *)ring->members->pdata[i])->data_center));
    return names;
}

ClnDriverStats cln_driver_stats(ClnDriver *driver)
{
    g_autoptr(ClnRing) ring = cln_control_ring(driver->control);
    ClnDriverStats stats = {ring->all.count};
    for (guint i = 0; i < ring->all.count; i++)
        stats.nodes_up += ring->all.nodes[i]->state == CLN_NODE_UP;
    for (guint i = 0; i < driver->io_threads->len; i++)
        cln_io_thread_add_stats(driver->io_threads->pdata[i], &stats);
    return stats;
}

/* Schema agreement */

/* Asks each node for its own version, because the gossiped versions lag by seconds. */
static gboolean check_agreement(ClnDriver *driver, GError **error)
{
    g_autoptr(ClnRing) ring = cln_control_ring(driver->control);
    g_autoptr(ClnRequestGroup) group = cln_request_group_new_internal(driver);
    for (guint i = 0; i < ring->all.count; i++) {
        if (ring->all.nodes[i]->state == CLN_NODE_UP)
            cln_request_group_add_query(
                group, ring->all.nodes[i],
                "SELECT schema_version FROM system.local WHERE key = 'local'");
    }
    cln_request_group_run(group);
    ClnBytes first = CLN_ABSENT, version = CLN_ABSENT;
    for (guint i = 0; i < cln_request_group_count(group); i++) {
        ClnRows rows;
        if (!cln_request_group_rows(group, i, 1, &rows, error))
            return FALSE;
        if (!cln_rows_next(&rows, i ? &version : &first))
            return cln_fail(error, CLN_ERROR_MALFORMED, "a node does not say which version it has");
        if (i && !cln_bytes_equal(version, first))
            return cln_fail(error, CLN_ERROR_TIMED_OUT, "nodes %s and %s differ",
                            cln_request_group_get(group, 0)->pinned_node->label,
                            cln_request_group_get(group, i)->pinned_node->label);
    }
    return cln_request_group_count(group) || cln_fail(error, CLN_ERROR_TIMED_OUT, "no node is up");
}

gboolean cln_driver_await_schema_agreement(ClnDriver *driver, GError **error)
{
    /* Long enough for a node that stops responding meanwhile to be marked down. */
    guint timeout_ms = 2 * MIN(cln_driver_internal_timeout_ms(driver), G_MAXUINT / 2);
    gint64 deadline = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    for (gulong pause_ms = MIN_AGREEMENT_PAUSE_MS;;
         pause_ms = MIN(2 * pause_ms, MAX_AGREEMENT_PAUSE_MS)) {
        g_autoptr(GError) reason = NULL;
        if (check_agreement(driver, &reason))
            return TRUE;
        if (g_get_monotonic_time() >= deadline || cln_driver_is_closing(driver))
            return cln_fail(error, CLN_ERROR_TIMED_OUT,
                            "the cluster has not agreed on its schema within %u ms: %s", timeout_ms,
                            reason->message);
        g_usleep(pause_ms * G_TIME_SPAN_MILLISECOND);
    }
}
