#include "client/cql/event.h"

#include "client/cql/peer.h"

enum {
    TOPOLOGY,
    STATUS,
    SCHEMA,
    KINDS
};

static const char *const kinds[KINDS] = {"TOPOLOGY_CHANGE", "STATUS_CHANGE", "SCHEMA_CHANGE"};

void cln_event_write_kinds(ClnBuffer *out)
{
    cln_native_short(out, KINDS);
    for (guint i = 0; i < KINDS; i++)
        cln_native_text(out, kinds[i]);
}

static gboolean is(ClnBytes text, const char *word)
{
    return cln_bytes_equal(text, cln_bytes_of(word));
}

ClnEvent cln_event_take(ClnUnpacker *in)
{
    ClnBytes kind = cln_native_take_string(in), change = cln_native_take_string(in);
    if (is(kind, kinds[SCHEMA]))
        return (ClnEvent){TRUE, is(cln_native_take_string(in), "KEYSPACE")};
    ClnEvent event = {.changes_ring = is(kind, kinds[TOPOLOGY])};
    if (is(kind, kinds[STATUS]) &&
        cln_peer_read_ip(cln_unpack_bytes(in, cln_unpack_be(in, 1)), &event.address)) {
        event.address.port = cln_native_take_int(in);
        event.is_up = is(change, "UP");
        event.is_down = is(change, "DOWN");
        /* A node may come back at another address. */
        event.changes_ring = event.is_up;
    }
    return event;
}
