#include <signal.h>

#include "base/error.h"
#include "client/cql/contact.h"
#include "client/cql/control.h"
#include "client/cql/worker.h"
#include "protocol/native/rows.h"

enum {
    CORES_FOR_EACH_WORKER = 4,
    FIRST_AGREEMENT_PAUSE_MS = 10,
    LONGEST_AGREEMENT_PAUSE_MS = 200,
};

/* Opening */

static gboolean check_options(const ClnDriverOptions *options, GError **error)
{
    g_assert(options->timeout_ms && options->most_answer_bytes);
    if (!options->contact_points || !*options->contact_points)
        return cln_invalid(error, "a cluster needs at least one contact point");
    for (const char *const *text = options->contact_points; *text; text++) {
        g_autofree char *host = cln_contact_parse(*text, &(int){0}, error);
        if (!host)
            return FALSE;
    }
    return TRUE;
}

static const char *keep(ClnDriver *driver, const char *text)
{
    return text ? (const char *)cln_arena_keep(&driver->texts, cln_bytes_of(text)).data : NULL;
}

static void keep_options(ClnDriver *driver, const ClnDriverOptions *options)
{
    guint count = g_strv_length((char **)options->contact_points);
    const char **contact_points = cln_arena_new(&driver->texts, const char *, count + 1);
    for (guint i = 0; i < count; i++)
        contact_points[i] = keep(driver, options->contact_points[i]);
    driver->options = (ClnDriverOptions){contact_points,
                                         keep(driver, options->data_center),
                                         keep(driver, options->user),
                                         keep(driver, options->password),
                                         .timeout_ms = options->timeout_ms,
                                         .most_answer_bytes = options->most_answer_bytes,
                                         .schema_changed = options->schema_changed,
                                         .data = options->data};
}

/* Other nodes are known only by their addresses. But whoever holds the certificate of a contact
 * point is a node already, so such a certificate is good for any of them. */
static GStrv list_host_names(const ClnDriverOptions *options)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *const *text = options->contact_points; *text; text++) {
        g_autofree char *host = cln_contact_parse(*text, &(int){0}, NULL);
        if (!g_hostname_is_ip_address(host))
            g_strv_builder_add(names, host);
    }
    return g_strv_builder_end(names);
}

static gboolean load_tls(ClnDriver *driver, const ClnDriverOptions *options, GError **error)
{
    if (!options->tls_ca_file)
        return TRUE;
    g_auto(GStrv) host_names = list_host_names(options);
    ClnTlsClientOptions files = {options->tls_ca_file, options->tls_certificate_file,
                                 options->tls_key_file, options->tls_skips_names,
                                 (const char *const *)host_names};
    driver->tls = cln_tls_new_client(&files, error);
    return driver->tls != NULL;
}

static gboolean start_workers(ClnDriver *driver, GError **error)
{
    for (guint i = 0; i < MAX(g_get_num_processors() / CORES_FOR_EACH_WORKER, 1); i++) {
        ClnWorker *worker = cln_worker_start(driver, i, error);
        if (!worker)
            return FALSE;
        g_ptr_array_add(driver->workers, worker);
    }
    return TRUE;
}

ClnDriver *cln_driver_open(const ClnDriverOptions *options, GError **error)
{
    if (!check_options(options, error))
        return NULL;
    signal(SIGPIPE, SIG_IGN);
    ClnDriver *driver = g_new0(ClnDriver, 1);
    keep_options(driver, options);
    driver->workers = g_ptr_array_new_with_free_func((GDestroyNotify)cln_worker_stop);
    driver->control = cln_control_new(driver);
    if (load_tls(driver, options, error) && start_workers(driver, error) &&
        cln_control_start(driver->control, error))
        return driver;
    cln_driver_close(driver);
    return NULL;
}

void cln_driver_interrupt(ClnDriver *driver)
{
    driver->is_closing = TRUE;
}

void cln_driver_close(ClnDriver *driver)
{
    cln_driver_interrupt(driver);
    cln_control_stop(driver->control);
    g_ptr_array_unref(driver->workers);
    cln_control_free(driver->control);
    g_clear_pointer(&driver->tls, cln_tls_free);
    cln_arena_clear(&driver->texts);
    g_free(driver);
}

/* What it knows */

const ClnClusterFacts *cln_driver_facts(const ClnDriver *driver)
{
    return &driver->facts;
}

GPtrArray *cln_driver_data_centers(ClnDriver *driver)
{
    g_autoptr(ClnRing) ring = cln_control_ring(driver->control);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ring->members->len; i++)
        g_ptr_array_add(names, g_strdup(((const ClnMember *)ring->members->pdata[i])->data_center));
    return names;
}

ClnDriverStats cln_driver_stats(ClnDriver *driver)
{
    g_autoptr(ClnRing) ring = cln_control_ring(driver->control);
    ClnDriverStats stats = {ring->all.count};
    for (guint i = 0; i < ring->all.count; i++)
        stats.nodes_up += ring->all.peers[i]->state == CLN_PEER_UP;
    for (guint i = 0; i < driver->workers->len; i++) {
        const ClnWorker *worker = driver->workers->pdata[i];
        stats.requests += worker->requests;
        stats.retries += worker->retries;
        stats.unavailable += worker->unavailable;
        stats.timed_out += worker->timed_out;
    }
    return stats;
}

/* Agreement */

static gboolean read_version(const ClnExchange *exchange, guint number, ClnBytes *version,
                             GError **error)
{
    ClnBytes result;
    ClnRows rows;
    return cln_exchange_answer(exchange, number, &result, error) &&
           cln_rows_open(&rows, result, error) &&
           ((rows.columns == 1 && cln_rows_next(&rows, version)) ||
            cln_fail(error, CLN_ERROR_MALFORMED, "a node does not say which version it has"));
}

/* Each node is asked for its own version, because what they gossip lags by seconds. */
static gboolean check_agreement(ClnDriver *driver, GError **error)
{
    g_autoptr(ClnRing) ring = cln_control_ring(driver->control);
    g_autoptr(ClnExchange) exchange = cln_exchange_new_own(driver);
    for (guint i = 0; i < ring->all.count; i++) {
        if (ring->all.peers[i]->state == CLN_PEER_UP)
            cln_exchange_ask(exchange, ring->all.peers[i],
                             "SELECT schema_version FROM system.local WHERE key = 'local'");
    }
    cln_exchange_run(exchange);
    ClnBytes first = CLN_ABSENT, version = CLN_ABSENT;
    for (guint i = 0; i < cln_exchange_count(exchange); i++) {
        if (!read_version(exchange, i, i ? &version : &first, error))
            return FALSE;
        if (i && !cln_bytes_equal(version, first))
            return cln_fail(error, CLN_ERROR_TIMED_OUT, "nodes %s and %s differ",
                            cln_exchange_flight(exchange, 0)->only_peer->label,
                            cln_exchange_flight(exchange, i)->only_peer->label);
    }
    return cln_exchange_count(exchange) || cln_fail(error, CLN_ERROR_TIMED_OUT, "no node is up");
}

gboolean cln_driver_await_agreement(ClnDriver *driver, GError **error)
{
    /* Long enough to outlast a node that falls silent meanwhile. */
    guint patience_ms = 2 * MIN(cln_driver_patience_ms(driver), G_MAXUINT / 2);
    gint64 deadline = g_get_monotonic_time() + patience_ms * G_TIME_SPAN_MILLISECOND;
    for (gulong pause_ms = FIRST_AGREEMENT_PAUSE_MS;;
         pause_ms = MIN(2 * pause_ms, LONGEST_AGREEMENT_PAUSE_MS)) {
        g_autoptr(GError) reason = NULL;
        if (check_agreement(driver, &reason))
            return TRUE;
        if (g_get_monotonic_time() >= deadline || driver->is_closing)
            return cln_fail(error, CLN_ERROR_TIMED_OUT,
                            "the cluster has not agreed on its schema within %u ms: %s",
                            patience_ms, reason->message);
        g_usleep(pause_ms * G_TIME_SPAN_MILLISECOND);
    }
}
