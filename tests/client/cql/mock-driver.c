#include "mock-driver.h"

const ClnRingMember *mock_add_node(ClnRing *ring, guint number, const char *data_center,
                                   const char *rack)
{
    ClnAddress address = {.port = 9042};
    g_snprintf(address.ip, sizeof address.ip, "127.0.0.%u", number);
    g_autoptr(ClnClusterNode) node = cln_cluster_node_new(&address, NULL, 1);
    node->state = CLN_NODE_UP;
    node->is_member = TRUE;
    guint8 host_id[CLN_HOST_ID_SIZE] = {(guint8)(G_MAXUINT8 - number)};
    const ClnRingMember *member = cln_ring_add_member(
        ring, &(ClnRingMember){node, cln_bytes(host_id, sizeof host_id), data_center, rack});
    cln_ring_add_token(ring, member, cln_bytes(&(guint8){(guint8)(10 * number)}, 1));
    return member;
}

ClnClusterNode *mock_node(const Mock *mock, guint number)
{
    return mock->dispatcher.ring->all.nodes[MOCK_NODES - number];
}

guint mock_number_of(const ClnClusterNode *node)
{
    return node ? (guint)g_ascii_strtoull(strrchr(node->address.ip, '.') + 1, NULL, 10) : 0;
}

Mock *mock_new(void)
{
    Mock *mock = g_new0(Mock, 1);
    mock->driver.options = (ClnDriverOptions){
        .user = "me", .password = "word", .timeout_ms = MOCK_TIMEOUT_MS, .max_response_bytes = 100};
    mock->driver.info = (ClnClusterInfo){"", "", "here", cln_partitioner_find("ByteOrdered", NULL)};
    cln_wakeup_init(&mock->driver.control_wakeup);
    g_assert_cmpint(uv_loop_init(&mock->uv), ==, 0);
    cln_dispatcher_init(&mock->dispatcher, &mock->driver, &mock->uv, CLN_PRIMARY_IO_THREAD);
    ClnRing *ring = mock->dispatcher.ring = cln_ring_new("here");
    for (guint number = 1; number <= MOCK_NODES; number++)
        mock_add_node(ring, number, number < MOCK_NODES ? "here" : "there", "rack");
    cln_ring_sort(ring);
    cln_ring_add_keyspace(ring, "two", TRUE, 2);
    return mock;
}

void mock_free(Mock *mock)
{
    g_assert_cmpuint(mock->done, ==, mock->started);
    for (GList *at = mock->dispatcher.connections.all.head; at; at = at->next) {
        const ClnNodeConnection *connection = at->data;
        g_assert_cmpuint(connection->n_sent + connection->queued.length +
                             connection->awaiting_prepare.length,
                         ==, 0);
        g_assert_cmpuint(connection->preparing->len, ==, 0);
    }
    cln_connection_set_clear(&mock->dispatcher.connections);
    for (guint number = 1; number <= MOCK_NODES; number++)
        g_assert_cmpuint(mock_node(mock, number)->pools->n_unresponsive, ==, 0);
    uv_run(&mock->uv, UV_RUN_DEFAULT);
    g_assert_cmpint(uv_loop_close(&mock->uv), ==, 0);
    cln_dispatcher_clear(&mock->dispatcher);
    cln_wakeup_clear(&mock->driver.control_wakeup);
    g_free(mock);
}

static void count_done(gpointer data)
{
    ((Mock *)data)->done++;
}

void mock_start(Mock *mock, ClnRequestGroup *group)
{
    group->done = count_done;
    group->data = mock;
    mock->started++;
    cln_dispatcher_start(&mock->dispatcher, group);
}

void mock_expire(ClnRequestGroup *group)
{
    if (group->pending)
        cln_dispatcher_expire(group, G_MAXUINT64);
}
