/* The input is what a cluster's node sends, in chunks that end with 0xfe. After an "s", those are
 * the rows of its system tables. Otherwise they arrive on a connection with requests of each kind,
 * and an empty one is a pause. Every request must end exactly once. */
#include "../client/cql/mock-driver.h"
#include "client/cql/topology.h"
#include "protocol/native/rows.h"
#include "target.h"

enum {
    SEPARATOR = 0xfe,
    PAUSE_TICKS = 30,
};

static ClnClusterNode *new_node(const ClnAddress *address, gpointer data G_GNUC_UNUSED)
{
    return cln_cluster_node_new(address, NULL, 0);
}

static void read_system_tables(ClnBytes input)
{
    g_autoptr(ClnClusterNode) source = new_node(&(ClnAddress){"127.0.0.1", 9042}, NULL);
    ClnSystemTables tables = {source, .get_node = new_node};
    tables.local = take_field(&input, SEPARATOR);
    tables.peers = take_field(&input, SEPARATOR);
    tables.keyspaces = take_field(&input, SEPARATOR);
    g_auto(ClnArena) arena = {0};
    g_autoptr(GError) error = NULL;
    ClnClusterInfo info;
    g_autoptr(ClnRing) ring = cln_system_tables_read_info(&tables, &arena, &info, &error)
                                  ? cln_system_tables_read_ring(&tables, &info, &error)
                                  : NULL;
    if (!ring) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return;
    }
    g_assert_true(cln_ring_find(ring, &source->address) == source);
    ClnNodeList replicas = cln_ring_replicas(ring, "k", input);
    g_assert_cmpuint(replicas.count, <=, ring->local.count);
    for (guint i = 0; i < replicas.count; i++)
        g_assert_true(cln_ring_find(ring, &replicas.nodes[i]->address) == replicas.nodes[i]);
}

static void add_requests(Mock *mock, ClnRequestGroup *group, const char *session_keyspace)
{
    g_autoptr(ClnStatement) first = cln_statement_new(cln_bytes_of("first"), session_keyspace);
    g_autoptr(ClnStatement) second = cln_statement_new(cln_bytes_of("second"), session_keyspace);
    ClnBoundStatement statements[] = {{first}, {second}};
    for (ClnRequestKind kind = CLN_SEND_EXECUTE; kind <= CLN_SEND_PREPARE; kind++)
        cln_request_group_add(group, &(ClnRequest){kind, statements, kind == CLN_SEND_BATCH ? 2 : 1,
                                                   .options = {CLN_LEVEL_SERIAL}, .keyspace = "two",
                                                   .key = CLN_EMPTY,
                                                   .is_idempotent = kind != CLN_SEND_EXECUTE});
    cln_request_group_add_register(group, mock_node(mock, 1));
}

static void take_chunk(ClnNodeConnection *connection, ClnBytes chunk)
{
    g_auto(ClnBuffer) out = {0};
    if (connection->state == CLN_CONNECTION_NEW)
        cln_node_connection_start_handshake(connection);
    if (connection->state == CLN_CONNECTION_READY)
        cln_node_connection_encode(connection, &out);
    cln_node_connection_decode(connection, chunk);
    for (guint left = chunk.len ? 0 : PAUSE_TICKS;
         left && connection->state != CLN_CONNECTION_CLOSED; left--)
        cln_node_connection_tick(connection);
}

static void check_result(const ClnRequestGroup *group, guint number)
{
    g_autoptr(GError) error = NULL;
    ClnBytes result;
    ClnRows rows;
    if (!cln_request_group_result(group, number, &result, &error) ||
        !cln_rows_open(&rows, result, &error)) {
        g_assert_true(error->domain == CLN_ERROR && g_utf8_validate(error->message, -1, NULL));
        return;
    }
    g_autofree ClnBytes *values = g_new(ClnBytes, rows.columns);
    while (cln_rows_next(&rows, values))
        g_assert_false(rows.in.overrun);
}

static void read_frames(ClnBytes input, const char *session_keyspace)
{
    g_autoptr(Mock) mock = mock_new();
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(&mock->driver);
    add_requests(mock, group, session_keyspace);
    mock_start(mock, group);
    while (input.len && mock->dispatcher.connections.all.head)
        take_chunk(mock->dispatcher.connections.all.head->data, take_field(&input, SEPARATOR));
    mock_expire(group);
    for (guint i = 0; i < cln_request_group_count(group); i++)
        check_result(group, i);
}

static void ignore_log(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                       const char *message G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static guint handler;
    if (!handler)
        handler = g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_WARNING | G_LOG_LEVEL_MESSAGE,
                                    ignore_log, NULL);
    if (size && *data == 's')
        read_system_tables(cln_bytes(data + 1, size - 1));
    else if (size)
        read_frames(cln_bytes(data + 1, size - 1), *data == 'k' ? "k" : NULL);
    return 0;
}
