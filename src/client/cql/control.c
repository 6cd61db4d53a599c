#include "client/cql/control.h"

#include "base/error.h"
#include "base/notice.h"
#include "client/cql/backoff.h"
#include "client/cql/census.h"
#include "client/cql/contact.h"
#include "client/cql/worker.h"

enum {
    /* Events come in bursts, and a node may send one before its tables have the change. */
    SETTLING_MS = 100,
    UNPROMPTED_CENSUS_MS = 60 * 1000,
};

struct ClnControl {
    ClnDriver *driver;
    GThread *thread;
    ClnPeer *asked;    /* NULL while there is no node to hear events from */
    GHashTable *hosts; /* the contact points' names, by the addresses that they have had */

    GMutex mutex;
    GCond cond;
    guint news;
    ClnRing *ring; /* only the thread changes it */
};

ClnControl *cln_control_new(ClnDriver *driver)
{
    ClnControl *control = g_new0(ClnControl, 1);
    control->driver = driver;
    control->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&control->mutex);
    g_cond_init(&control->cond);
    return control;
}

void cln_control_free(ClnControl *control)
{
    g_clear_pointer(&control->asked, cln_peer_unref);
    g_clear_pointer(&control->ring, cln_ring_unref);
    g_hash_table_unref(control->hosts);
    g_mutex_clear(&control->mutex);
    g_cond_clear(&control->cond);
    g_free(control);
}

/* News */

void cln_control_tell(ClnControl *control, ClnNews news)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&control->mutex);
    control->news |= news;
    g_cond_signal(&control->cond);
}

/* Returns which of the @wanted news has come within @ms, and forgets that. */
static guint await_news(ClnControl *control, guint wanted, guint ms)
{
    gint64 deadline = g_get_monotonic_time() + ms * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&control->mutex);
    while (!(control->news & wanted) && !control->driver->is_closing &&
           g_cond_wait_until(&control->cond, &control->mutex, deadline))
        continue;
    guint news = control->news & wanted;
    control->news &= ~wanted;
    return news;
}

/* The ring */

ClnRing *cln_control_ring(ClnControl *control)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&control->mutex);
    return cln_ring_ref(control->ring);
}

static void publish(ClnControl *control, ClnRing *ring)
{
    g_autoptr(ClnRing) before = control->ring;
    for (guint i = 0; i < ring->all.count; i++) {
        ClnPeer *peer = ring->all.peers[i];
        if (before && !peer->is_member)
            g_message("node %s has joined the cluster", peer->label);
        peer->is_member = TRUE;
    }
    for (guint i = 0; before && i < before->all.count; i++) {
        ClnPeer *peer = before->all.peers[i];
        peer->is_member = cln_ring_find(ring, &peer->address) == peer;
        if (!peer->is_member)
            g_message("node %s has left the cluster", peer->label);
    }
    const GPtrArray *workers = control->driver->workers;
    for (guint i = 0; i < workers->len; i++)
        cln_worker_set_ring(workers->pdata[i], ring);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&control->mutex);
    control->ring = cln_ring_ref(ring);
}

static ClnPeer *peer_at(const ClnAddress *address, gpointer data)
{
    const ClnControl *control = data;
    ClnPeer *known = control->ring ? cln_ring_find(control->ring, address) : NULL;
    return known ? cln_peer_ref(known)
                 : cln_peer_new(address, g_hash_table_lookup(control->hosts, address->ip),
                                control->driver->workers->len);
}

/* The first node to answer gives the facts, and every later one must be of that cluster. */
static gboolean check_facts(ClnControl *control, const ClnCensus *census, GError **error)
{
    ClnDriver *driver = control->driver;
    g_auto(ClnArena) texts = {0};
    ClnClusterFacts facts;
    if (!cln_census_read_facts(census, control->ring ? &texts : &driver->texts, &facts, error))
        return FALSE;
    if (!control->ring) {
        driver->facts = facts;
        if (driver->options.data_center)
            driver->facts.data_center = driver->options.data_center;
    }
    return (g_str_equal(facts.cluster_name, driver->facts.cluster_name) &&
            facts.partitioner == driver->facts.partitioner) ||
           cln_invalid(error, "it is of another cluster, %s with %s",
                       CLN_QUOTE_TEXT(facts.cluster_name), facts.partitioner->name);
}

static gboolean take_census(ClnControl *control, const ClnCensus *census, GError **error)
{
    g_autoptr(ClnRing) ring = check_facts(control, census, error)
                                  ? cln_census_read_ring(census, &control->driver->facts, error)
                                  : NULL;
    if (ring)
        publish(control, ring);
    else
        g_prefix_error(error, "node %s: ", census->asked->label);
    return ring != NULL;
}

static gboolean census_from(ClnControl *control, ClnPeer *peer, GError **error)
{
    g_autoptr(ClnExchange) exchange = cln_exchange_new_own(control->driver);
    g_autoptr(ClnExchange) older = cln_exchange_new_own(control->driver);
    cln_exchange_ask(exchange, peer, CLN_CENSUS_LOCAL);
    cln_exchange_ask(exchange, peer, CLN_CENSUS_KEYSPACES);
    cln_exchange_ask(exchange, peer, CLN_CENSUS_PEERS);
    cln_exchange_run(exchange);
    ClnCensus census = {peer, .peer_at = peer_at, .data = control};
    if (!cln_exchange_answer(exchange, 0, &census.local, error) ||
        !cln_exchange_answer(exchange, 1, &census.keyspaces, error))
        return FALSE;
    g_autoptr(GError) reason = NULL;
    if (cln_exchange_answer(exchange, 2, &census.peers, &reason))
        return take_census(control, &census, error);
    if (!cln_error_is(reason, CLN_ERROR_INVALID))
        return cln_fail(error, reason->code, "%s", reason->message);
    /* ScyllaDB has only the older table. */
    cln_exchange_ask(older, peer, CLN_CENSUS_OLD_PEERS);
    cln_exchange_run(older);
    return cln_exchange_answer(older, 0, &census.peers, error) &&
           take_census(control, &census, error);
}

/* Choosing a node */

/* It registers first, so that whatever the census misses comes as an event. */
static gboolean listen_to(ClnControl *control, ClnPeer *peer, GError **error)
{
    g_autoptr(ClnExchange) exchange = cln_exchange_new_own(control->driver);
    cln_exchange_register(exchange, peer);
    cln_exchange_run(exchange);
    if (!cln_exchange_answer(exchange, 0, &(ClnBytes){0}, error) ||
        !census_from(control, peer, error))
        return FALSE;
    control->asked = cln_peer_ref(peer);
    return TRUE;
}

static gboolean listen_to_member(ClnControl *control, ClnPeers among)
{
    guint first = g_random_int() >> 1;
    for (guint i = 0; i < among.count && !control->driver->is_closing; i++) {
        ClnPeer *peer = among.peers[(first + i) % among.count];
        g_autoptr(GError) error = NULL;
        if (peer->state == CLN_PEER_UP && listen_to(control, peer, &error))
            return TRUE;
        if (error && peer->state == CLN_PEER_UP && !control->driver->is_closing)
            CLN_NOTICE("cannot follow the cluster's changes: %s", error->message);
    }
    return FALSE;
}

/* Adds @reason to those in *@all, which is invalid once any of them is. */
static void add_reason(GError **all, GError *reason)
{
    if (*all) {
        g_prefix_error(&reason, "%s; ", (*all)->message);
        reason->code = (*all)->code == CLN_ERROR_INVALID ? CLN_ERROR_INVALID : reason->code;
        g_error_free(*all);
    }
    if (reason->code != CLN_ERROR_INVALID)
        reason->code = CLN_ERROR_UNAVAILABLE;
    *all = reason;
}

/* Resolves the names each time, because a cluster may come back at other addresses. */
static GArray *resolve_contacts(ClnControl *control, GError **reasons)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(ClnAddress));
    for (const char *const *text = control->driver->options.contact_points; *text; text++) {
        int port = 0;
        GError *reason = NULL;
        g_autofree char *host = cln_contact_parse(*text, &port, NULL);
        g_autoptr(GArray) found = cln_contact_resolve(host, port, &reason);
        if (!found) {
            add_reason(reasons, reason);
            continue;
        }
        g_array_append_vals(all, found->data, found->len);
        for (guint i = 0; i < found->len && !g_hostname_is_ip_address(host); i++)
            g_hash_table_insert(control->hosts, g_strdup(g_array_index(found, ClnAddress, i).ip),
                                g_strdup(host));
    }
    return all;
}

static gboolean listen_to_contact(ClnControl *control, GError **error)
{
    g_autoptr(GError) reasons = NULL;
    g_autoptr(GArray) addresses = resolve_contacts(control, &reasons);
    for (guint i = 0; i < addresses->len && !control->driver->is_closing; i++) {
        g_autoptr(ClnPeer) peer = peer_at(&g_array_index(addresses, ClnAddress, i), control);
        GError *reason = NULL;
        if (peer->is_member)
            continue;
        if (listen_to(control, peer, &reason))
            return TRUE;
        add_reason(&reasons, reason);
    }
    g_set_error(error, CLN_ERROR, reasons ? reasons->code : CLN_ERROR_UNAVAILABLE,
                "cannot connect to the cluster: %s",
                reasons ? reasons->message : "no contact point has an address");
    return FALSE;
}

/* The thread */

static void move(ClnControl *control)
{
    const ClnDriver *driver = control->driver;
    g_clear_pointer(&control->asked, cln_peer_unref);
    for (guint failures = 1; !driver->is_closing; failures++) {
        await_news(control, CLN_NEWS_DEAF | CLN_NEWS_STATE, 0);
        g_autoptr(ClnRing) ring = cln_ring_ref(control->ring);
        if (listen_to_member(control, ring->local) || listen_to_member(control, ring->remote) ||
            listen_to_contact(control, NULL))
            break;
        await_news(control, CLN_NEWS_STATE, cln_backoff_ms(failures));
    }
    if (control->asked && driver->options.schema_changed)
        driver->options.schema_changed(driver->options.data);
}

static gpointer run(gpointer data)
{
    ClnControl *control = data;
    for (;;) {
        guint news = await_news(control, CLN_NEWS_RING | CLN_NEWS_DEAF, UNPROMPTED_CENSUS_MS);
        await_news(control, 0, SETTLING_MS);
        news |= await_news(control, CLN_NEWS_RING | CLN_NEWS_DEAF, 0);
        if (control->driver->is_closing)
            return NULL;
        if (news & CLN_NEWS_DEAF || !census_from(control, control->asked, NULL))
            move(control);
    }
}

static gboolean check_data_center(const ClnControl *control, GError **error)
{
    const ClnMember *first = control->ring->members->pdata[0];
    return control->ring->local.count ||
           cln_invalid(error, "the cluster has no node in data center %s; node %s is in %s",
                       CLN_QUOTE_TEXT(control->driver->facts.data_center), first->peer->label,
                       CLN_QUOTE_TEXT(first->data_center));
}

gboolean cln_control_start(ClnControl *control, GError **error)
{
    if (!listen_to_contact(control, error) || !check_data_center(control, error))
        return FALSE;
    ClnPeers all = control->ring->all;
    for (guint i = 0; i < all.count; i++) {
        while (all.peers[i]->state == CLN_PEER_UNTRIED &&
               await_news(control, CLN_NEWS_STATE, cln_driver_patience_ms(control->driver)))
            continue;
    }
    control->thread = g_thread_new("control", run, control);
    return TRUE;
}

void cln_control_stop(ClnControl *control)
{
    cln_control_tell(control, CLN_NEWS_STATE);
    g_clear_pointer(&control->thread, g_thread_join);
}
