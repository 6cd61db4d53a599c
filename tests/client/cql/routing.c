/* Which node a request goes to: contact points, the system tables, replicas and back-off. */
#include "client/cql/backoff.h"
#include "client/cql/contact.h"
#include "client/cql/topology.h"
#include "mock-driver.h"
#include "protocol/native/response.h"

static void test_contacts(void)
{
    static const struct {
        const char *text, *host;
        int port;
    } cases[] = {
        {"db", "db", 9042},
        {"db:1", "db", 1},
        {"127.0.0.1:65535", "127.0.0.1", 65535},
        {"::1", "::1", 9042},
        {"[::1]", "::1", 9042},
        {"[::1]:7", "::1", 7},
        {""},
        {":1"},
        {"db:"},
        {"db:0"},
        {"db:65536"},
        {"db:x"},
        {"db:1:2"},
        {"[::1"},
        {"[::1]7"},
        {"[]:7"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        int port = 0;
        g_autofree char *host = cln_contact_parse(cases[i].text, &port, &error);
        g_assert_cmpstr(host, ==, cases[i].host);
        g_assert_cmpint(port, ==, cases[i].port);
        g_assert_cmpint(cln_error_is(error, CLN_ERROR_INVALID), ==, !host);
    }
    g_autoptr(GArray) found = cln_contact_resolve("127.0.0.2", 7, NULL);
    g_assert_cmpuint(found->len, ==, 1);
    g_assert_cmpstr(g_array_index(found, ClnAddress, 0).ip, ==, "127.0.0.2");
}

static void test_backoff(void)
{
    static const guint max_delays[][2] = {
        {1, 100}, {2, 200}, {6, 3200}, {7, 3200}, {G_MAXUINT, 3200}};
    for (gsize i = 0; i < G_N_ELEMENTS(max_delays); i++) {
        guint min = G_MAXUINT, max = 0;
        for (guint attempt = 0; attempt < 1000; attempt++) {
            guint ms = cln_backoff_ms(max_delays[i][0]);
            min = MIN(min, ms);
            max = MAX(max, ms);
        }
        g_assert_cmpuint(min, >=, max_delays[i][1] / 2);
        g_assert_cmpuint(max, <=, max_delays[i][1]);
        g_assert_cmpuint(max - min, >, max_delays[i][1] / 4);
    }
}

/* Replicas */

/* Returns the nodes' numbers as decimal digits: 136 for nodes 1, 3 and 6. */
static guint digits_of(ClnNodeList list)
{
    guint digits = 0;
    for (guint i = 0; i < list.count; i++)
        digits = digits * 10 + mock_number_of(list.nodes[i]);
    return digits;
}

static guint replicas(const ClnRing *ring, const char *keyspace, guint8 token)
{
    return digits_of(cln_ring_replicas(ring, keyspace, cln_bytes(&token, 1)));
}

static void test_replicas(void)
{
    static const char *const places[][2] = {{"here", "a"}, {"there", "a"}, {"here", "a"},
                                            {"here", "a"}, {"there", "b"}, {"here", "b"}};
    g_autoptr(ClnRing) ring = cln_ring_new("here");
    for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
        const ClnRingMember *member = mock_add_node(ring, i + 1, places[i][0], places[i][1]);
        cln_ring_add_token(ring, member, cln_bytes(&(guint8){(guint8)(10 * i + 12)}, 1));
    }
    cln_ring_sort(ring);
    for (guint factor = 1; factor <= 9; factor++) {
        cln_ring_add_keyspace(ring, (char[]){'s', (char)('0' + factor), 0}, FALSE, factor);
        cln_ring_add_keyspace(ring, (char[]){'n', (char)('0' + factor), 0}, TRUE, factor);
    }
    g_assert_cmpuint(digits_of(ring->local), ==, 6431);
    g_assert_cmpuint(replicas(ring, "other", 10), ==, 0);

    /* A token is the end of its range, and the ring wraps. */
    g_assert_cmpuint(replicas(ring, "s1", 32), ==, 3);
    g_assert_cmpuint(replicas(ring, "s1", 33), ==, 4);
    g_assert_cmpuint(replicas(ring, "s1", 63), ==, 1);
    /* Replicas in other data centers count, but are not returned. */
    g_assert_cmpuint(replicas(ring, "s1", 20), ==, 0);
    g_assert_cmpuint(replicas(ring, "s3", 10), ==, 13);
    g_assert_cmpuint(replicas(ring, "s9", 40), ==, 4613);

    g_assert_cmpuint(replicas(ring, "n1", 20), ==, 3);
    g_assert_cmpuint(replicas(ring, "n2", 10), ==, 16);
    g_assert_cmpuint(replicas(ring, "n3", 10), ==, 136);
    g_assert_cmpuint(replicas(ring, "n3", 40), ==, 461);
    g_assert_cmpuint(replicas(ring, "n9", 30), ==, 3461);
}

/* Routes */

/* Routes @request many times, and returns the chosen nodes as ascending digits. */
static guint routes(Mock *mock, ClnRequest request)
{
    g_autoptr(ClnStatement) statement = cln_statement_new(CLN_EMPTY, NULL);
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(&mock->driver);
    request.statements = &(ClnBoundStatement){statement};
    request.count = 1;
    request.key = cln_bytes("\x0f", 1);
    cln_request_group_add(group, &request);
    group->dispatcher = &mock->dispatcher;
    guint counts[MOCK_NODES + 1] = {0}, digits = 0;
    for (guint attempt = 0; attempt < 200; attempt++)
        counts[mock_number_of(cln_route(cln_request_group_get(group, 0), FALSE))]++;
    for (guint number = 1; number <= MOCK_NODES; number++)
        digits = counts[number] ? digits * 10 + number : digits;
    return digits;
}

static void test_routes(void)
{
    g_autoptr(Mock) mock = mock_new();
    ClnRequest keyed = {.keyspace = "two"}, schema = {.is_schema_request = TRUE};
    ClnRequest serial = {.keyspace = "two", .options = {.serial_level = CLN_LEVEL_SERIAL}};
    ClnRequest local = {.options = {CLN_LEVEL_LOCAL_QUORUM}};
    g_assert_cmpuint(routes(mock, keyed), ==, 23);
    g_assert_cmpuint(routes(mock, serial), ==, 2);
    g_assert_cmpuint(routes(mock, local), ==, 123);
    g_assert_cmpuint(routes(mock, schema), ==, 4);
    mock_node(mock, 2)->state = CLN_NODE_DOWN;
    g_assert_cmpuint(routes(mock, keyed), ==, 3);
    g_assert_cmpuint(routes(mock, serial), ==, 3);
    mock_node(mock, 3)->state = CLN_NODE_DOWN;
    g_assert_cmpuint(routes(mock, keyed), ==, 1);
    mock_node(mock, 1)->state = CLN_NODE_DOWN;
    g_assert_cmpuint(routes(mock, keyed), ==, 4);
    g_assert_cmpuint(routes(mock, local), ==, 0);
    mock_node(mock, 4)->state = CLN_NODE_DOWN;
    g_assert_cmpuint(routes(mock, keyed), ==, 0);
    mock_node(mock, 1)->state = mock_node(mock, 2)->state = CLN_NODE_UP;
    g_assert_cmpuint(routes(mock, schema), ==, 2);
}

/* The system tables */

#define BYTES(literal) cln_bytes((literal), sizeof(literal) - 1)
#define ID(letter) BYTES(letter "123456789abcdef")
#define TOKEN(hex) BYTES("\0\0\0\1\0\0\0\2" hex)

static ClnBytes rows_of(ClnBuffer *out, guint columns, const ClnBytes *values, gsize size)
{
    cln_native_int(out, CLN_RESULT_ROWS);
    cln_response_write_metadata(&(ClnRowsMetadata){{NULL, columns}}, CLN_NATIVE_MAX_VERSION, out);
    cln_native_int(out, (gint64)(size / sizeof *values / columns));
    for (gsize i = 0; i < size / sizeof *values; i++)
        cln_native_bytes(out, values[i]);
    return cln_buffer_bytes(out);
}

static ClnClusterNode *new_node(const ClnAddress *address, gpointer data G_GNUC_UNUSED)
{
    return cln_cluster_node_new(address, NULL, 0);
}

/* Uses system.peers, which the tests on a real node never reach, because that has peers_v2. */
static void test_system_tables(void)
{
    ClnBytes dc = BYTES("dc"), rack = BYTES("rack"), gossip = BYTES("\x7f\0\0\3");
    ClnBytes local[] = {ID("a"),
                        dc,
                        rack,
                        TOKEN("10"),
                        BYTES("Name"),
                        BYTES("3.0"),
                        BYTES("ByteOrderedPartitioner")};
    ClnBytes peers[][6] = {
        {ID("b"), dc, rack, TOKEN("20"), gossip, BYTES("\x7f\0\0\2")},
        {ID("c"), dc, rack, TOKEN("30"), gossip, BYTES("\0\0\0\0")},
        {ID("d"), dc, rack, CLN_ABSENT, gossip, BYTES("\x7f\0\0\4")},
        {CLN_ABSENT, dc, rack, TOKEN("50"), gossip, BYTES("\x7f\0\0\5")},
        {ID("b"), dc, rack, TOKEN("60"), gossip, BYTES("\x7f\0\0\6")},
        {ID("g"), dc, rack, TOKEN("70"), gossip, BYTES("\x7f\0\0\2")},
    };
    ClnBytes keyspaces[] = {BYTES("app"), BYTES("\0\0\0\2\0\0\0\5class\0\0\0\x17"
                                                "NetworkTopologyStrategy\0\0\0\2dc\0\0\0\0012")};
    g_auto(ClnBuffer) a = {0};
    g_auto(ClnBuffer) b = {0};
    g_auto(ClnBuffer) c = {0};
    g_autoptr(ClnClusterNode) source = new_node(&(ClnAddress){"127.0.0.1", 7}, NULL);
    ClnSystemTables tables = {source, rows_of(&a, 7, local, sizeof local),
                              rows_of(&b, 6, (ClnBytes *)peers, sizeof peers),
                              rows_of(&c, 2, keyspaces, sizeof keyspaces), new_node};
    g_auto(ClnArena) arena = {0};
    ClnClusterInfo info;
    g_assert_true(cln_system_tables_read_info(&tables, &arena, &info, NULL));
    g_assert_cmpstr(info.cluster_name, ==, "Name");
    g_autoptr(ClnRing) ring = cln_system_tables_read_ring(&tables, &info, NULL);
    g_assert_cmpuint(digits_of(ring->local), ==, 123);
    g_assert_cmpstr(ring->local.nodes[2]->label, ==, "127.0.0.3:7");
    g_assert_cmpuint(replicas(ring, "app", 0x21), ==, 31);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/contacts", test_contacts);
    g_test_add_func("/backoff", test_backoff);
    g_test_add_func("/replicas", test_replicas);
    g_test_add_func("/routes", test_routes);
    g_test_add_func("/system-tables", test_system_tables);
    return g_test_run();
}
