#include "client/cql/topology.h"

#include "base/error.h"
#include "base/properties.h"
#include "client/cql/driver-private.h"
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

static gboolean open_rows(ClnRows *rows, ClnBytes result, guint min_columns, guint max_columns,
                          GError **error)
{
    return cln_rows_open(rows, result, error) &&
           ((rows->columns >= min_columns && rows->columns <= max_columns) ||
            cln_fail(error, CLN_ERROR_MALFORMED,
                     "a system table has other columns than asked for"));
}

static gboolean describes_member(const ClnBytes *row)
{
    return row[HOST_ID].len == CLN_HOST_ID_SIZE && row[DATA_CENTER].data;
}

static gboolean read_local(const ClnSystemTables *tables, ClnBytes *row, GError **error)
{
    ClnRows rows;
    return open_rows(&rows, tables->local, LOCAL_COLUMNS, LOCAL_COLUMNS, error) &&
           ((cln_rows_next(&rows, row) && describes_member(row)) ||
            cln_fail(error, CLN_ERROR_MALFORMED, "system.local does not describe the node"));
}

static const char *keep_text(ClnArena *arena, ClnBytes value)
{
    g_autofree char *text = cln_bytes_to_utf8(value);
    return cln_keep_string(arena, text);
}

gboolean cln_system_tables_read_info(const ClnSystemTables *tables, ClnArena *arena,
                                     ClnClusterInfo *info, GError **error)
{
    ClnBytes row[LOCAL_COLUMNS] = {0};
    if (!read_local(tables, row, error))
        return FALSE;
    *info =
        (ClnClusterInfo){keep_text(arena, row[CLUSTER_NAME]),
                         keep_text(arena, row[RELEASE_VERSION]), keep_text(arena, row[DATA_CENTER]),
                         cln_partitioner_find(keep_text(arena, row[PARTITIONER]), error)};
    return info->partitioner != NULL;
}

/* Members */

static void add_member(ClnRing *ring, const ClnPartitioner *partitioner, ClnClusterNode *node,
                       const ClnBytes *row)
{
    g_autofree char *data_center = cln_bytes_to_utf8(row[DATA_CENTER]),
                    *rack = cln_bytes_to_utf8(row[RACK]);
    const ClnRingMember *member =
        cln_ring_add_member(ring, &(ClnRingMember){node, row[HOST_ID], data_center, rack});
    g_auto(ClnBuffer) token = {0};
    ClnUnpacker in = {row[TOKENS]};
    for (gint32 left = cln_native_take_int(&in); member && left > 0 && !in.overrun; left--) {
        ClnBytes text = cln_native_take_bytes(&in);
        token.len = 0;
        if (text.data && !in.overrun && cln_partitioner_parse(partitioner, text, &token, NULL))
            cln_ring_add_token(ring, member, cln_buffer_bytes(&token));
    }
}

/* A node that listens on all interfaces reports a wildcard, so its gossip address is used instead.
 * system.peers has no port column, so the port is assumed to be the source's. */
static gboolean read_address(const ClnSystemTables *tables, const ClnBytes *row,
                             ClnAddress *address)
{
    gint32 port = cln_native_take_int(&(ClnUnpacker){row[NATIVE_PORT]});
    address->port = port > 0 && port <= G_MAXUINT16 ? port : tables->source->address.port;
    return cln_decode_inet(row[NATIVE_ADDRESS], address) ||
           (row[NATIVE_ADDRESS].data && cln_decode_inet(row[GOSSIP_ADDRESS], address));
}

static gboolean add_members(ClnRing *ring, const ClnSystemTables *tables,
                            const ClnPartitioner *partitioner, GError **error)
{
    ClnBytes local[LOCAL_COLUMNS] = {0}, row[PEER_COLUMNS] = {0};
    ClnRows rows;
    if (!read_local(tables, local, error) ||
        !open_rows(&rows, tables->peers, NATIVE_PORT, PEER_COLUMNS, error))
        return FALSE;
    add_member(ring, partitioner, tables->source, local);
    while (cln_rows_next(&rows, row)) {
        ClnAddress address = {0};
        if (describes_member(row) && row[TOKENS].len && read_address(tables, row, &address)) {
            g_autoptr(ClnClusterNode) node = tables->get_node(&address, tables->data);
            add_member(ring, partitioner, node, row);
        }
    }
    return TRUE;
}

/* Keyspaces */

GTree *cln_decode_text_map(ClnBytes value)
{
    GTree *map = cln_properties_new();
    ClnUnpacker in = {value};
    for (gint32 left = cln_native_take_int(&in); left > 0 && !in.overrun; left--) {
        g_autofree char *key = cln_bytes_to_utf8(cln_native_take_bytes(&in));
        g_autofree char *text = cln_bytes_to_utf8(cln_native_take_bytes(&in));
        cln_properties_set(map, key, text);
    }
    return map;
}

/* A keyspace without a replication factor is not added, so its requests go to any node. */
static void add_keyspace(ClnRing *ring, const char *data_center, const ClnBytes *row)
{
    g_autoptr(GTree) replication = cln_decode_text_map(row[REPLICATION]);
    const char *strategy = g_tree_lookup(replication, CLN_STRATEGY_KEY);
    gboolean is_by_data_center = strategy && cln_replication_is_by_data_center(strategy);
    const char *text = g_tree_lookup(replication, is_by_data_center ? data_center : CLN_FACTOR_KEY);
    /* Transient replication is written as "3/1", which this reads as 3. */
    guint64 factor = text ? g_ascii_strtoull(text, NULL, 10) : 0;
    g_autofree char *name = cln_bytes_to_utf8(row[KEYSPACE_NAME]);
    if (factor)
        cln_ring_add_keyspace(ring, name, is_by_data_center, (guint)MIN(factor, G_MAXUINT));
}

ClnRing *cln_system_tables_read_ring(const ClnSystemTables *tables, const ClnClusterInfo *info,
                                     GError **error)
{
    g_autoptr(ClnRing) ring = cln_ring_new(info->data_center);
    ClnRows rows;
    if (!add_members(ring, tables, info->partitioner, error) ||
        !open_rows(&rows, tables->keyspaces, KEYSPACE_COLUMNS, KEYSPACE_COLUMNS, error))
        return NULL;
    cln_ring_sort(ring);
    for (ClnBytes row[KEYSPACE_COLUMNS]; cln_rows_next(&rows, row);)
        add_keyspace(ring, info->data_center, row);
    return g_steal_pointer(&ring);
}
