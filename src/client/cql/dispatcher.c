#include "client/cql/dispatcher.h"

#include "client/cql/retry-policy.h"

enum {
    MAX_RETRIES = 5,
    /* Per statement. A node with a small cache may evict a statement before it is executed. */
    MAX_REPREPARES = 4,
};

/* Completing requests */

static gboolean is_complete(const ClnInFlight *request)
{
    return request->result.data || request->error;
}

/* May free @group. A loop over a group's requests adds one to @pending to keep it alive. */
static void release(ClnRequestGroup *group)
{
    if (--group->pending)
        return;
    g_queue_unlink(&group->dispatcher->groups, &group->link);
    group->done(group->data);
}

static void fail(ClnInFlight *request, GError *error)
{
    ClnRequestGroup *group = request->group;
    if (request->may_have_run && error->code == CLN_ERROR_UNAVAILABLE)
        error->code = CLN_ERROR_TIMED_OUT;
    if (!group->is_internal) {
        group->dispatcher->unavailable += error->code == CLN_ERROR_UNAVAILABLE;
        group->dispatcher->timed_out += error->code == CLN_ERROR_TIMED_OUT;
    }
    request->error = error;
    release(group);
}

#define fail_with(request, code, ...) fail((request), g_error_new(CLN_ERROR, (code), __VA_ARGS__))

void cln_dispatcher_expire(ClnRequestGroup *group, guint64 elapsed_ms)
{
    if (elapsed_ms < group->min_timeout_ms)
        return;
    group->pending++;
    for (guint i = 0; i < cln_request_group_count(group); i++) {
        ClnInFlight *request = cln_request_group_get(group, i);
        if (is_complete(request) || elapsed_ms < request->timeout_ms)
            continue;
        const char *label = request->connection->node->label;
        request->may_have_run |= cln_node_connection_remove(request);
        if (cln_driver_is_closing(group->driver))
            fail_with(request, CLN_ERROR_UNAVAILABLE, "the connections to the cluster are closing");
        else
            fail_with(request, CLN_ERROR_UNAVAILABLE, "node %s did not answer within %u ms", label,
                      request->timeout_ms);
    }
    release(group);
}

/* Routing: token-aware, and preferring the local data center */

typedef struct {
    const ClnConnectionSet *connections;
    const ClnInFlight *request;
    ClnClusterNode *last_resort;
} Search;

/* While a pool backs off after a failure, only a connection that it already has may be used. */
static gboolean is_usable(const Search *search, const ClnClusterNode *node)
{
    const ClnConnectionPool *pool = &node->pools[search->connections->thread_index];
    if (node->state != CLN_NODE_UP)
        return FALSE;
    if (uv_now(search->connections->uv) >= pool->retry_at)
        return TRUE;
    const ClnNodeConnection *connection =
        cln_connection_pool_get(pool, search->request->session_keyspace);
    return connection && connection->state == CLN_CONNECTION_READY;
}

static ClnClusterNode *first_healthy(Search *search, ClnNodeList list, guint start)
{
    for (guint i = 0; i < list.count; i++) {
        ClnClusterNode *node = list.nodes[(start + i) % list.count];
        if (!is_usable(search, node))
            continue;
        if (node != search->request->last_node &&
            !node->pools[search->connections->thread_index].n_unresponsive)
            return node;
        if (!search->last_resort)
            search->last_resort = node;
    }
    return NULL;
}

static ClnClusterNode *lowest_host_id(const Search *search, const ClnRing *ring)
{
    for (guint i = 0; i < ring->all.count; i++) {
        if (is_usable(search, ring->all.nodes[i]))
            return ring->all.nodes[i];
    }
    return NULL;
}

static ClnNodeList replicas_of(const ClnInFlight *request, const ClnRing *ring)
{
    if (!request->routing_keyspace)
        return (ClnNodeList){0};
    ClnBytes token =
        cln_bytes(request->group->bodies.data + request->end, request->token_end - request->end);
    return cln_ring_replicas(ring, request->routing_keyspace, token);
}

/* Round robin could fall into step with a caller whose requests repeat a pattern. */
static guint next_random(ClnDispatcher *dispatcher)
{
    dispatcher->random = dispatcher->random * 1664525U + 1013904223U;
    return dispatcher->random >> 16;
}

ClnClusterNode *cln_route(const ClnInFlight *request, gboolean needs_other)
{
    ClnDispatcher *dispatcher = request->group->dispatcher;
    const ClnRing *ring = dispatcher->ring;
    Search search = {&dispatcher->connections, request};
    if (request->is_schema_request)
        return needs_other ? NULL : lowest_host_id(&search, ring);
    guint start = next_random(dispatcher);
    /* Paxos rounds for one row contend less if the same node coordinates all of them. */
    ClnClusterNode *node =
        first_healthy(&search, replicas_of(request, ring), request->is_serial ? 0 : start);
    if (!node)
        node = first_healthy(&search, ring->local, start);
    if (!node && !search.last_resort && !request->is_local)
        node = first_healthy(&search, ring->remote, start);
    return node || needs_other ? node : search.last_resort;
}

/* Sending and retrying */

static void send_to(ClnInFlight *request, ClnClusterNode *node)
{
    ClnConnectionSet *set = &request->group->dispatcher->connections;
    request->last_node = node;
    cln_node_connection_add(cln_connection_set_get(set, node, request->session_keyspace), request);
}

static void start_request(ClnInFlight *request)
{
    ClnClusterNode *node = request->pinned_node ? request->pinned_node : cln_route(request, FALSE);
    if (node)
        send_to(request, node);
    else if (request->is_local && !request->is_schema_request)
        fail_with(request, CLN_ERROR_UNAVAILABLE, "no node of data center %s is up",
                  CLN_QUOTE_TEXT(request->group->driver->info.data_center));
    else
        fail_with(request, CLN_ERROR_UNAVAILABLE, "no node of the cluster is up");
}

void cln_dispatcher_start(ClnDispatcher *dispatcher, ClnRequestGroup *group)
{
    guint count = cln_request_group_count(group);
    dispatcher->requests += group->is_internal ? 0 : count;
    g_queue_push_tail_link(&dispatcher->groups, &group->link);
    group->dispatcher = dispatcher;
    group->started_at = uv_now(dispatcher->connections.uv);
    group->pending = 1;
    for (guint i = 0; i < count; i++) {
        ClnInFlight *request = cln_request_group_get(group, i);
        if (!is_complete(request)) {
            group->pending++;
            start_request(request);
        }
    }
    release(group);
}

static void retry_on(ClnInFlight *request, ClnClusterNode *node)
{
    request->retries++;
    request->group->dispatcher->retries++;
    send_to(request, node);
}

static gboolean retry(ClnInFlight *request, gboolean needs_other)
{
    if (request->pinned_node || request->retries >= MAX_RETRIES)
        return FALSE;
    ClnClusterNode *node = cln_route(request, needs_other);
    if (node)
        retry_on(request, node);
    return node != NULL;
}

/* If no statement has @id, another request has since prepared it again and got a new id. */
static gboolean reprepare(ClnInFlight *request, ClnClusterNode *node, ClnBytes id)
{
    if (request->reprepares++ >= MAX_REPREPARES * request->n_ids)
        return FALSE;
    for (guint i = 0; i < request->n_ids && !request->unprepared; i++) {
        if (cln_statement_has_id(request->ids[i].statement, id))
            request->unprepared = request->ids[i].statement;
    }
    send_to(request, node);
    return TRUE;
}

static gboolean retry_as_decided(ClnInFlight *request, ClnClusterNode *node,
                                 const ClnRetryDecision *decision)
{
    if (decision->action == CLN_RETRY_AFTER_PREPARE)
        return reprepare(request, node, decision->unprepared_id);
    if (decision->action == CLN_RETRY_NEXT_NODE_ONCE) {
        if (request->has_retried_once)
            return FALSE;
        request->has_retried_once = TRUE;
    }
    return decision->action != CLN_RETRY_NEVER && retry(request, TRUE);
}

/* The connections' handlers */

static void on_result(ClnInFlight *request, ClnClusterNode *node, ClnBytes result)
{
    ClnRequestGroup *group = request->group;
    GError *error = NULL;
    ClnStatement *prepared = g_steal_pointer(&request->unprepared);
    if (prepared && !cln_statement_take_id(prepared, result)) {
        fail_with(request, CLN_ERROR_SYSTEM, "node %s gave a statement no id", node->label);
    } else if (prepared && request->opcode != CLN_OP_PREPARE) {
        send_to(request, node);
    } else if (!cln_request_group_admit(group, result.len, 0, &error)) {
        fail(request, error);
    } else {
        group->response_bytes_left -= result.len;
        request->result = cln_arena_copy(&group->arena, result);
        release(group);
    }
}

static void on_error(ClnInFlight *request, ClnClusterNode *node, ClnUnpacker *in)
{
    GError *error = NULL;
    gboolean was_preparing = g_steal_pointer(&request->unprepared) != NULL;
    ClnRetryDecision decision = cln_retry_decide(in, request->is_idempotent || was_preparing,
                                                 request->is_conditional, &error);
    request->may_have_run |= decision.may_have_run && !was_preparing;
    if (retry_as_decided(request, node, &decision)) {
        g_error_free(error);
        return;
    }
    if (error->code != CLN_ERROR_INVALID)
        g_prefix_error(&error, "node %s: ", node->label);
    fail(request, error);
}

static void on_aborted(ClnInFlight *request, gboolean may_have_run, const GError *reason)
{
    request->may_have_run |= may_have_run;
    if ((request->is_idempotent || !may_have_run) && retry(request, FALSE))
        return;
    /* A rejected login or certificate is CLN_ERROR_INVALID only for the driver's own requests. */
    fail_with(request, request->pinned_node ? reason->code : CLN_ERROR_UNAVAILABLE, "%s",
              reason->message);
}

/* Requests that are safe to retry move to another node now, in case this one is dead. */
static void on_unresponsive(ClnNodeConnection *connection)
{
    g_autoptr(GPtrArray) requests = cln_node_connection_requests(connection, TRUE);
    for (guint i = 0; i < requests->len; i++) {
        ClnInFlight *request = requests->pdata[i];
        gboolean is_safe = request->is_idempotent || request->queue || request->unprepared;
        ClnClusterNode *other = is_safe && !request->pinned_node ? cln_route(request, TRUE) : NULL;
        if (other) {
            request->may_have_run |= cln_node_connection_remove(request);
            retry_on(request, other);
        }
    }
}

static gboolean equals(ClnBytes text, const char *word)
{
    return cln_bytes_equal(text, cln_bytes_of(word));
}

/* Status events can arrive late, so they do not set a node's state. An UP only ends the backoff,
 * and a DOWN only causes a heartbeat. */
static void on_status_change(const ClnDispatcher *dispatcher, ClnBytes change, ClnUnpacker *in)
{
    ClnAddress address = {0};
    if (!cln_decode_inet(cln_unpack_bytes(in, cln_unpack_be(in, 1)), &address))
        return;
    address.port = cln_native_take_int(in);
    ClnClusterNode *node = dispatcher->ring ? cln_ring_find(dispatcher->ring, &address) : NULL;
    ClnConnectionPool *pool = node ? &node->pools[dispatcher->connections.thread_index] : NULL;
    if (pool && equals(change, "UP"))
        pool->retry_at = pool->failures = 0;
    if (pool && equals(change, "DOWN") && pool->without_keyspace)
        cln_node_connection_send_heartbeat(pool->without_keyspace);
    /* A node may come back at another address. */
    if (equals(change, "UP"))
        cln_wakeup_signal(&dispatcher->connections.driver->control_wakeup, CLN_TOPOLOGY_CHANGED);
}

static void on_event(ClnUnpacker *in, gpointer data)
{
    const ClnDispatcher *dispatcher = data;
    ClnDriver *driver = dispatcher->connections.driver;
    ClnBytes kind = cln_native_take_string(in), change = cln_native_take_string(in);
    if (equals(kind, "STATUS_CHANGE")) {
        on_status_change(dispatcher, change, in);
    } else if (equals(kind, "TOPOLOGY_CHANGE")) {
        cln_wakeup_signal(&driver->control_wakeup, CLN_TOPOLOGY_CHANGED);
    } else if (equals(kind, "SCHEMA_CHANGE")) {
        if (equals(cln_native_take_string(in), "KEYSPACE")) /* its replication may be new */
            cln_wakeup_signal(&driver->control_wakeup, CLN_TOPOLOGY_CHANGED);
        if (driver->options.schema_changed)
            driver->options.schema_changed(driver->options.data);
    }
}

static const ClnConnectionHandlers handlers = {on_result, on_error,        on_aborted,
                                               fail,      on_unresponsive, on_event};

/* The dispatcher */

void cln_dispatcher_init(ClnDispatcher *dispatcher, ClnDriver *driver, uv_loop_t *uv,
                         guint thread_index)
{
    dispatcher->connections = (ClnConnectionSet){driver, uv, thread_index, &handlers, dispatcher};
    dispatcher->random = g_random_int();
}

void cln_dispatcher_clear(ClnDispatcher *dispatcher)
{
    cln_connection_set_clear(&dispatcher->connections);
    g_clear_pointer(&dispatcher->ring, cln_ring_unref);
}

static void connect_to_all_nodes(ClnDispatcher *dispatcher)
{
    ClnConnectionSet *set = &dispatcher->connections;
    const ClnRing *ring = dispatcher->ring;
    if (set->thread_index != CLN_PRIMARY_IO_THREAD || !ring)
        return;
    for (guint i = 0; i < ring->all.count; i++) {
        if (uv_now(set->uv) >= ring->all.nodes[i]->pools[set->thread_index].retry_at)
            cln_connection_set_get(set, ring->all.nodes[i], NULL);
    }
}

void cln_dispatcher_set_ring(ClnDispatcher *dispatcher, ClnRing *ring)
{
    g_clear_pointer(&dispatcher->ring, cln_ring_unref);
    dispatcher->ring = ring;
    connect_to_all_nodes(dispatcher);
}

/* A call in these loops may unlink its own element, but no other element of that list. */
void cln_dispatcher_tick(ClnDispatcher *dispatcher)
{
    const ClnConnectionSet *set = &dispatcher->connections;
    for (GList *at = dispatcher->groups.head, *next; at; at = next) {
        ClnRequestGroup *group = at->data;
        guint64 elapsed_ms = uv_now(set->uv) - group->started_at;
        next = at->next;
        cln_dispatcher_expire(group, cln_driver_is_closing(set->driver) ? G_MAXUINT64 : elapsed_ms);
    }
    for (GList *at = set->all.head, *next; at; at = next) {
        next = at->next;
        cln_node_connection_tick(at->data);
    }
    connect_to_all_nodes(dispatcher);
}
