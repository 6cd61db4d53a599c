#include "dry.h"

#include "client/cql/control.h"

const ClnMember *dry_add_node(ClnRing *ring, guint number, const char *data_center,
                              const char *rack)
{
    ClnAddress address = {.port = 9042};
    g_snprintf(address.ip, sizeof address.ip, "127.0.0.%u", number);
    g_autoptr(ClnPeer) peer = cln_peer_new(&address, NULL, 1);
    peer->state = CLN_PEER_UP;
    peer->is_member = TRUE;
    guint8 host_id[CLN_HOST_ID_SIZE] = {(guint8)(G_MAXUINT8 - number)};
    const ClnMember *member = cln_ring_add_member(
        ring, &(ClnMember){peer, cln_bytes(host_id, sizeof host_id), data_center, rack});
    cln_ring_add_token(ring, member, cln_bytes(&(guint8){(guint8)(10 * number)}, 1));
    return member;
}

ClnPeer *dry_node(const Dry *dry, guint number)
{
    return dry->worker.ring->all.peers[DRY_NODES - number];
}

guint dry_number_of(const ClnPeer *peer)
{
    return peer ? (guint)g_ascii_strtoull(strrchr(peer->address.ip, '.') + 1, NULL, 10) : 0;
}

Dry *dry_new(void)
{
    Dry *dry = g_new0(Dry, 1);
    dry->driver.options = (ClnDriverOptions){
        .user = "me", .password = "word", .timeout_ms = DRY_TIMEOUT_MS, .most_answer_bytes = 100};
    dry->driver.facts =
        (ClnClusterFacts){"", "", "here", cln_partitioner_find("ByteOrdered", NULL)};
    dry->driver.control = cln_control_new(&dry->driver);
    dry->worker.driver = &dry->driver;
    g_assert_cmpint(uv_loop_init(&dry->worker.uv), ==, 0);
    ClnRing *ring = dry->worker.ring = cln_ring_new("here");
    for (guint number = 1; number <= DRY_NODES; number++)
        dry_add_node(ring, number, number < DRY_NODES ? "here" : "there", "rack");
    cln_ring_sort(ring);
    cln_ring_add_keyspace(ring, "two", TRUE, 2);
    return dry;
}

void dry_free(Dry *dry)
{
    g_assert_cmpuint(dry->done, ==, dry->started);
    while (dry->worker.links.head) {
        ClnLink *link = dry->worker.links.head->data;
        g_assert_cmpuint(link->sent + link->waiting.length + link->parked.length, ==, 0);
        g_assert_cmpuint(link->preparing->len, ==, 0);
        cln_link_close(link);
    }
    for (guint number = 1; number <= DRY_NODES; number++)
        g_assert_cmpuint(dry_node(dry, number)->pools->quiet_links, ==, 0);
    uv_run(&dry->worker.uv, UV_RUN_DEFAULT);
    g_assert_cmpint(uv_loop_close(&dry->worker.uv), ==, 0);
    cln_ring_unref(dry->worker.ring);
    cln_control_free(dry->driver.control);
    g_free(dry);
}

static void count_done(gpointer data)
{
    ((Dry *)data)->done++;
}

void dry_start(Dry *dry, ClnExchange *exchange)
{
    exchange->worker = &dry->worker;
    exchange->done = count_done;
    exchange->data = dry;
    dry->started++;
    cln_flights_start(exchange);
}

void dry_expire(Dry *dry, ClnExchange *exchange)
{
    dry->driver.is_closing = TRUE;
    if (exchange->pending)
        cln_flights_expire(exchange);
    dry->driver.is_closing = FALSE;
}
