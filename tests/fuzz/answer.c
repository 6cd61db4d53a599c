/* The input is what a cluster's node sends, in pieces that end with 0xfe. After an "s", those are
 * the rows of its system tables. Otherwise they arrive on a connection with requests of each kind,
 * and an empty one is a pause. Every request must end exactly once. */
#include "../client/cql/dry.h"
#include "client/cql/census.h"
#include "protocol/native/rows.h"
#include "target.h"

enum {
    SEPARATOR = 0xfe,
    PAUSE_TICKS = 30,
};

static ClnPeer *new_peer(const ClnAddress *address, gpointer data G_GNUC_UNUSED)
{
    return cln_peer_new(address, NULL, 0);
}

static void read_census(ClnBytes input)
{
    g_autoptr(ClnPeer) asked = new_peer(&(ClnAddress){"127.0.0.1", 9042}, NULL);
    ClnCensus census = {asked, .peer_at = new_peer};
    census.local = take_field(&input, SEPARATOR);
    census.peers = take_field(&input, SEPARATOR);
    census.keyspaces = take_field(&input, SEPARATOR);
    g_auto(ClnArena) arena = {0};
    g_autoptr(GError) error = NULL;
    ClnClusterFacts facts;
    g_autoptr(ClnRing) ring = cln_census_read_facts(&census, &arena, &facts, &error)
                                  ? cln_census_read_ring(&census, &facts, &error)
                                  : NULL;
    if (!ring) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return;
    }
    g_assert_true(cln_ring_find(ring, &asked->address) == asked);
    ClnPeers replicas = cln_ring_replicas(ring, "k", input);
    g_assert_cmpuint(replicas.count, <=, ring->local.count);
    for (guint i = 0; i < replicas.count; i++)
        g_assert_true(cln_ring_find(ring, &replicas.peers[i]->address) == replicas.peers[i]);
}

static void add_requests(Dry *dry, ClnExchange *exchange, const char *session)
{
    g_autoptr(ClnStatement) first = cln_statement_new(cln_bytes_of("first"), session);
    g_autoptr(ClnStatement) second = cln_statement_new(cln_bytes_of("second"), session);
    ClnBoundStatement statements[] = {{first}, {second}};
    for (ClnSending sending = CLN_SEND_EXECUTE; sending <= CLN_SEND_PREPARE; sending++)
        cln_exchange_add(exchange,
                         &(ClnRequest){sending, statements, sending == CLN_SEND_BATCH ? 2 : 1,
                                       .options = {CLN_LEVEL_SERIAL}, .keyspace = "two",
                                       .key = CLN_EMPTY,
                                       .is_idempotent = sending != CLN_SEND_EXECUTE});
    cln_exchange_register(exchange, dry_node(dry, 1));
}

static void take_piece(ClnLink *link, ClnBytes piece)
{
    g_auto(ClnBuffer) out = {0};
    if (link->state == CLN_LINK_NEW)
        cln_greeting_start(link);
    if (link->state == CLN_LINK_READY)
        cln_streams_write(link, &out);
    cln_streams_read(link, piece);
    for (guint left = piece.len ? 0 : PAUSE_TICKS; left && link->state != CLN_LINK_CLOSED; left--)
        cln_pulse_tick(link);
}

static void check_answer(const ClnExchange *exchange, guint number)
{
    g_autoptr(GError) error = NULL;
    ClnBytes result;
    ClnRows rows;
    if (!cln_exchange_answer(exchange, number, &result, &error) ||
        !cln_rows_open(&rows, result, &error)) {
        g_assert_true(error->domain == CLN_ERROR && g_utf8_validate(error->message, -1, NULL));
        return;
    }
    g_autofree ClnBytes *values = g_new(ClnBytes, rows.columns);
    while (cln_rows_next(&rows, values))
        g_assert_false(rows.in.overrun);
}

static void read_frames(ClnBytes input, const char *session)
{
    g_autoptr(Dry) dry = dry_new();
    g_autoptr(ClnExchange) exchange = cln_exchange_new(&dry->driver);
    add_requests(dry, exchange, session);
    dry_start(dry, exchange);
    while (input.len && dry->worker.links.head)
        take_piece(dry->worker.links.head->data, take_field(&input, SEPARATOR));
    dry_expire(dry, exchange);
    for (guint i = 0; i < cln_exchange_count(exchange); i++)
        check_answer(exchange, i);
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
        read_census(cln_bytes(data + 1, size - 1));
    else if (size)
        read_frames(cln_bytes(data + 1, size - 1), *data == 'k' ? "k" : NULL);
    return 0;
}
