#include "client/cql/control.h"

#include "base/error.h"
#include "base/throttled-log.h"
#include "client/cql/backoff.h"
#include "client/cql/contact.h"
#include "client/cql/in-flight.h"
#include "client/cql/io-thread.h"
#include "client/cql/topology.h"

enum {
    /* Events come in bursts, and a node may send one before its tables have the change. */
    DEBOUNCE_MS = 100,
    REFRESH_INTERVAL_MS = 60 * 1000,
};

struct ClnControl {
    ClnDriver *driver;
    GThread *thread;
    ClnClusterNode *node; /* of the control connection; NULL while there is none */
    GHashTable *hosts;    /* maps each IP address that a contact point resolved to, to its name */

    GMutex mutex;
    ClnRing *ring; /* replaced under the mutex, and only by the control thread */
};

static guint wait_for(const ClnControl *control, guint reasons, guint ms)
{
    return cln_wakeup_wait(&control->driver->control_wakeup, reasons, ms);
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
        ClnClusterNode *node = ring->all.nodes[i];
        if (before && !node->is_member)
            g_message("node %s has joined the cluster", node->label);
        node->is_member = TRUE;
    }
    for (guint i = 0; before && i < before->all.count; i++) {
        ClnClusterNode *node = before->all.nodes[i];
        node->is_member = cln_ring_find(ring, &node->address) == node;
        if (!node->is_member)
            g_message("node %s has left the cluster", node->label);
    }
    const GPtrArray *io_threads = control->driver->io_threads;
    for (guint i = 0; i < io_threads->len; i++)
        cln_io_thread_set_ring(io_threads->pdata[i], ring);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&control->mutex);
    control->ring = cln_ring_ref(ring);
}

static ClnClusterNode *get_node(const ClnAddress *address, gpointer data)
{
    const ClnControl *control = data;
    ClnClusterNode *known = control->ring ? cln_ring_find(control->ring, address) : NULL;
    return known ? cln_cluster_node_ref(known)
                 : cln_cluster_node_new(address, g_hash_table_lookup(control->hosts, address->ip),
                                        control->driver->io_threads->len);
}

/* The first node that responds sets the cluster info. Later ones must be in the same cluster. */
static gboolean check_cluster(ClnControl *control, const ClnSystemTables *tables, GError **error)
{
    ClnDriver *driver = control->driver;
    g_auto(ClnArena) strings = {0};
    ClnClusterInfo info;
    if (!cln_system_tables_read_info(tables, control->ring ? &strings : &driver->strings, &info,
                                     error))
        return FALSE;
    if (!control->ring) {
        driver->info = info;
        if (driver->options.data_center)
            driver->info.data_center = driver->options.data_center;
    }
    return (g_str_equal(info.cluster_name, driver->info.cluster_name) &&
            info.partitioner == driver->info.partitioner) ||
           cln_invalid(error, "it is of another cluster, %s with %s",
                       CLN_QUOTE_TEXT(info.cluster_name), info.partitioner->name);
}

static gboolean update_ring(ClnControl *control, const ClnSystemTables *tables, GError **error)
{
    g_autoptr(ClnRing) ring =
        check_cluster(control, tables, error)
            ? cln_system_tables_read_ring(tables, &control->driver->info, error)
            : NULL;
    if (ring)
        publish(control, ring);
    else
        g_prefix_error(error, "node %s: ", tables->source->label);
    return ring != NULL;
}

static gboolean refresh_topology(ClnControl *control, ClnClusterNode *node, GError **error)
{
    g_autoptr(ClnRequestGroup) group = cln_request_group_new_internal(control->driver);
    g_autoptr(ClnRequestGroup) fallback = cln_request_group_new_internal(control->driver);
    cln_request_group_add_query(group, node, CLN_SELECT_LOCAL);
    cln_request_group_add_query(group, node, CLN_SELECT_KEYSPACES);
    cln_request_group_add_query(group, node, CLN_SELECT_PEERS_V2);
    cln_request_group_run(group);
    ClnSystemTables tables = {node, .get_node = get_node, .data = control};
    if (!cln_request_group_result(group, 0, &tables.local, error) ||
        !cln_request_group_result(group, 1, &tables.keyspaces, error))
        return FALSE;
    g_autoptr(GError) reason = NULL;
    if (cln_request_group_result(group, 2, &tables.peers, &reason))
        return update_ring(control, &tables, error);
    if (!cln_error_is(reason, CLN_ERROR_INVALID))
        return cln_fail(error, reason->code, "%s", reason->message);
    /* ScyllaDB has no system.peers_v2. */
    cln_request_group_add_query(fallback, node, CLN_SELECT_PEERS);
    cln_request_group_run(fallback);
    return cln_request_group_result(fallback, 0, &tables.peers, error) &&
           update_ring(control, &tables, error);
}

/* The control connection */

/* Registers before it reads the topology, so that any later change arrives as an event. */
static gboolean connect_to(ClnControl *control, ClnClusterNode *node, GError **error)
{
    g_autoptr(ClnRequestGroup) group = cln_request_group_new_internal(control->driver);
    cln_request_group_add_register(group, node);
    cln_request_group_run(group);
    if (!cln_request_group_result(group, 0, &(ClnBytes){0}, error) ||
        !refresh_topology(control, node, error))
        return FALSE;
    control->node = cln_cluster_node_ref(node);
    return TRUE;
}

static gboolean connect_to_member(ClnControl *control, ClnNodeList list)
{
    guint first = g_random_int() >> 1;
    for (guint i = 0; i < list.count && !cln_driver_is_closing(control->driver); i++) {
        ClnClusterNode *node = list.nodes[(first + i) % list.count];
        g_autoptr(GError) error = NULL;
        if (node->state == CLN_NODE_UP && connect_to(control, node, &error))
            return TRUE;
        if (error && node->state == CLN_NODE_UP && !cln_driver_is_closing(control->driver))
            CLN_WARN_THROTTLED("cannot follow the cluster's changes: %s", error->message);
    }
    return FALSE;
}

/* Appends @reason, which it takes over, to *@all. The combined error is CLN_ERROR_INVALID if any
 * of its parts is, and otherwise CLN_ERROR_UNAVAILABLE. */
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

static gboolean connect_to_contact_point(ClnControl *control, GError **error)
{
    g_autoptr(GError) reasons = NULL;
    g_autoptr(GArray) addresses = resolve_contacts(control, &reasons);
    for (guint i = 0; i < addresses->len && !cln_driver_is_closing(control->driver); i++) {
        g_autoptr(ClnClusterNode) node =
            get_node(&g_array_index(addresses, ClnAddress, i), control);
        GError *reason = NULL;
        if (node->is_member)
            continue;
        if (connect_to(control, node, &reason))
            return TRUE;
        add_reason(&reasons, reason);
    }
    g_set_error(error, CLN_ERROR, reasons ? reasons->code : CLN_ERROR_UNAVAILABLE,
                "cannot connect to the cluster: %s",
                reasons ? reasons->message : "no contact point has an address");
    return FALSE;
}

/* The thread */

static void reconnect(ClnControl *control)
{
    const ClnDriver *driver = control->driver;
    g_clear_pointer(&control->node, cln_cluster_node_unref);
    for (guint failures = 1; !cln_driver_is_closing(driver); failures++) {
        wait_for(control, CLN_CONTROL_CONNECTION_LOST | CLN_NODE_STATE_CHANGED, 0);
        g_autoptr(ClnRing) ring = cln_ring_ref(control->ring);
        if (connect_to_member(control, ring->local) || connect_to_member(control, ring->remote) ||
            connect_to_contact_point(control, NULL))
            break;
        wait_for(control, CLN_NODE_STATE_CHANGED, cln_backoff_ms(failures));
    }
    if (control->node && driver->options.schema_changed)
        driver->options.schema_changed(driver->options.data);
}

static gpointer run(gpointer data)
{
    ClnControl *control = data;
    for (;;) {
        guint reasons = wait_for(control, CLN_TOPOLOGY_CHANGED | CLN_CONTROL_CONNECTION_LOST,
                                 REFRESH_INTERVAL_MS);
        wait_for(control, 0, DEBOUNCE_MS);
        reasons |= wait_for(control, CLN_TOPOLOGY_CHANGED | CLN_CONTROL_CONNECTION_LOST, 0);
        if (cln_driver_is_closing(control->driver))
            return NULL;
        if (reasons & CLN_CONTROL_CONNECTION_LOST ||
            !refresh_topology(control, control->node, NULL))
            reconnect(control);
    }
}

static gboolean check_data_center(const ClnControl *control, GError **error)
{
    const ClnRingMember *first = control->ring->members->pdata[0];
    return control->ring->local.count ||
           cln_invalid(error, "the cluster has no node in data center %s; node %s is in %s",
                       CLN_QUOTE_TEXT(control->driver->info.data_center), first->node->label,
                       CLN_QUOTE_TEXT(first->data_center));
}

ClnControl *cln_control_start(ClnDriver *driver, GError **error)
{
    ClnControl *control = g_new0(ClnControl, 1);
    control->driver = driver;
    control->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&control->mutex);
    if (!connect_to_contact_point(control, error) || !check_data_center(control, error)) {
        cln_control_stop(control);
        return NULL;
    }
    ClnNodeList all = control->ring->all;
    for (guint i = 0; i < all.count; i++) {
        while (all.nodes[i]->state == CLN_NODE_UNKNOWN &&
               wait_for(control, CLN_NODE_STATE_CHANGED, cln_driver_internal_timeout_ms(driver)))
            continue;
    }
    control->thread = g_thread_new("control", run, control);
    return control;
}

void cln_control_stop(ClnControl *control)
{
    g_clear_pointer(&control->thread, g_thread_join);
    g_clear_pointer(&control->node, cln_cluster_node_unref);
    g_clear_pointer(&control->ring, cln_ring_unref);
    g_hash_table_unref(control->hosts);
    g_mutex_clear(&control->mutex);
    g_free(control);
}
