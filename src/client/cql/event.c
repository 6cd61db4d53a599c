#include "client/cql/event.h"

#include "client/cql/node.h"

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

static gboolean equals(ClnBytes text, const char *word)
{
    return cln_bytes_equal(text, cln_bytes_of(word));
}

ClnEvent cln_event_decode(ClnUnpacker *in)
{
    ClnBytes kind = cln_native_take_string(in), change = cln_native_take_string(in);
    if (equals(kind, kinds[SCHEMA]))
        return (ClnEvent){TRUE, equals(cln_native_take_string(in), "KEYSPACE")};
    ClnEvent event = {.changes_topology = equals(kind, kinds[TOPOLOGY])};
    if (equals(kind, kinds[STATUS]) &&
        cln_decode_inet(cln_unpack_bytes(in, cln_unpack_be(in, 1)), &event.address)) {
        event.address.port = cln_native_take_int(in);
        event.is_up = equals(change, "UP");
        event.is_down = equals(change, "DOWN");
        /* A node may come back at another address. */
        event.changes_topology = event.is_up;
    }
    return event;
}
