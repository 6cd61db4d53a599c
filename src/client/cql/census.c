#include "client/cql/census.h"

#include "base/error.h"
#include "base/properties.h"
#include "model/replication.h"
#include "protocol/native/rows.h"

/* The columns of the queries. */
enum {
    HOST_ID,
    DATA_CENTER,
    RACK,
    TOKENS,
    MEMBER_COLUMNS
};
enum {
    CLUSTER_NAME = MEMBER_COLUMNS,
    RELEASE_VERSION,
    PARTITIONER,
    LOCAL_COLUMNS
};
enum {
    GOSSIP_ADDRESS = MEMBER_COLUMNS,
    NATIVE_ADDRESS,
    NATIVE_PORT,
    PEER_COLUMNS
};
enum {
    KEYSPACE_NAME,
    REPLICATION,
    KEYSPACE_COLUMNS
};

static gboolean open_rows(ClnRows *rows, ClnBytes result, guint least, guint most, GError **error)
{
    return cln_rows_open(rows, result, error) &&
           ((rows->columns >= least && rows->columns <= most) ||
            cln_fail(error, CLN_ERROR_MALFORMED,
                     "a system table has other columns than asked for"));
}

static char *text_of(ClnBytes value)
{
    return value.len ? g_utf8_make_valid((const char *)value.data, (gssize)value.len)
                     : g_strdup("");
}

static gboolean names_member(const ClnBytes *row)
{
    return row[HOST_ID].len == CLN_HOST_ID_SIZE && row[DATA_CENTER].data;
}

static gboolean read_local(const ClnCensus *census, ClnBytes *row, GError **error)
{
    ClnRows rows;
    return open_rows(&rows, census->local, LOCAL_COLUMNS, LOCAL_COLUMNS, error) &&
           ((cln_rows_next(&rows, row) && names_member(row)) ||
            cln_fail(error, CLN_ERROR_MALFORMED, "system.local does not describe the node"));
}

static const char *keep_text(ClnArena *arena, ClnBytes value)
{
    g_autofree char *text = text_of(value);
    return (const char *)cln_arena_keep(arena, cln_bytes_of(text)).data;
}

gboolean cln_census_read_facts(const ClnCensus *census, ClnArena *arena, ClnClusterFacts *facts,
                               GError **error)
{
    ClnBytes row[LOCAL_COLUMNS] = {0};
    if (!read_local(census, row, error))
        return FALSE;
    *facts = (ClnClusterFacts){keep_text(arena, row[CLUSTER_NAME]),
                               keep_text(arena, row[RELEASE_VERSION]),
                               keep_text(arena, row[DATA_CENTER]),
                               cln_partitioner_find(keep_text(arena, row[PARTITIONER]), error)};
    return facts->partitioner != NULL;
}

/* Members */

static void add_member(ClnRing *ring, const ClnPartitioner *partitioner, ClnPeer *peer,
                       const ClnBytes *row)
{
    g_autofree char *data_center = text_of(row[DATA_CENTER]), *rack = text_of(row[RACK]);
    const ClnMember *member =
        cln_ring_add_member(ring, &(ClnMember){peer, row[HOST_ID], data_center, rack});
    g_auto(ClnBuffer) token = {0};
    ClnUnpacker in = {row[TOKENS]};
    for (gint32 left = cln_native_take_int(&in); member && left > 0 && !in.overrun; left--) {
        ClnBytes text = cln_native_take_bytes(&in);
        token.len = 0;
        if (text.data && !in.overrun && cln_partitioner_parse(partitioner, text, &token, NULL))
            cln_ring_add_token(ring, member, cln_buffer_bytes(&token));
    }
}

/* A node that listens on every address names none. The older table has no ports. */
static gboolean read_address(const ClnCensus *census, const ClnBytes *row, ClnAddress *address)
{
    gint32 port = cln_native_take_int(&(ClnUnpacker){row[NATIVE_PORT]});
    address->port = port > 0 && port <= G_MAXUINT16 ? port : census->asked->address.port;
    return cln_peer_read_ip(row[NATIVE_ADDRESS], address) ||
           (row[NATIVE_ADDRESS].data && cln_peer_read_ip(row[GOSSIP_ADDRESS], address));
}

static gboolean add_members(ClnRing *ring, const ClnCensus *census,
                            const ClnPartitioner *partitioner, GError **error)
{
    ClnBytes local[LOCAL_COLUMNS] = {0}, row[PEER_COLUMNS] = {0};
    ClnRows rows;
    if (!read_local(census, local, error) ||
        !open_rows(&rows, census->peers, NATIVE_PORT, PEER_COLUMNS, error))
        return FALSE;
    add_member(ring, partitioner, census->asked, local);
    while (cln_rows_next(&rows, row)) {
        ClnAddress address = {0};
        if (names_member(row) && row[TOKENS].len && read_address(census, row, &address)) {
            g_autoptr(ClnPeer) peer = census->peer_at(&address, census->data);
            add_member(ring, partitioner, peer, row);
        }
    }
    return TRUE;
}

/* Keyspaces */

static GTree *read_map(ClnBytes value)
{
    GTree *map = cln_properties_new();
    ClnUnpacker in = {value};
    for (gint32 left = cln_native_take_int(&in); left > 0 && !in.overrun; left--) {
        g_autofree char *key = text_of(cln_native_take_bytes(&in));
        g_autofree char *text = text_of(cln_native_take_bytes(&in));
        cln_properties_set(map, key, text);
    }
    return map;
}

/* Other strategies have no factor, and any node does for them. */
static void add_keyspace(ClnRing *ring, const char *data_center, const ClnBytes *row)
{
    g_autoptr(GTree) replication = read_map(row[REPLICATION]);
    const char *strategy = g_tree_lookup(replication, CLN_STRATEGY_KEY);
    gboolean is_by_data_center = strategy && cln_replication_is_by_data_center(strategy);
    const char *text = g_tree_lookup(replication, is_by_data_center ? data_center : CLN_FACTOR_KEY);
    /* Of "3/1", which has a transient copy, this takes the 3. */
    guint64 copies = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    g_autofree char *name = text_of(row[KEYSPACE_NAME]);
    if (copies)
        cln_ring_add_keyspace(ring, name, is_by_data_center, (guint)MIN(copies, G_MAXUINT));
}

ClnRing *cln_census_read_ring(const ClnCensus *census, const ClnClusterFacts *facts, GError **error)
{
    g_autoptr(ClnRing) ring = cln_ring_new(facts->data_center);
    ClnRows rows;
    if (!add_members(ring, census, facts->partitioner, error) ||
        !open_rows(&rows, census->keyspaces, KEYSPACE_COLUMNS, KEYSPACE_COLUMNS, error))
        return NULL;
    cln_ring_sort(ring);
    for (ClnBytes row[KEYSPACE_COLUMNS]; cln_rows_next(&rows, row);)
        add_keyspace(ring, facts->data_center, row);
    return g_steal_pointer(&ring);
}
