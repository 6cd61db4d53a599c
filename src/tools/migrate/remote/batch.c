#include "tools/migrate/remote/batch.h"

/* Sets the TTL of @out, or makes its value the amount to add to the counter @existing. @amount is
 * memory for that value. Returns FALSE if there is nothing to write. */
static gboolean prepare_column(const ClnMoveColumn *column, const ClnMoveColumn *existing,
                               gint64 now, guint8 amount[8], ClnColumn *out)
{
    *out = (ClnColumn){column->name, column->value, column->timestamp};
    if (existing) {
        guint64 difference = (guint64)cln_value_i64(column->value.data) -
                             (guint64)cln_value_i64(existing->value.data);
        cln_put_be(amount, difference, 8);
        out->value = cln_bytes(amount, 8);
        return difference || !existing->name.data;
    }
    if (column->expiry && column->expires_at > now)
        out->ttl = (gint32)(column->expires_at - now);
    return out->ttl || !column->expiry;
}

gboolean cln_batch_send(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                        const ClnMoveColumn *columns, guint *count, const ClnMoveBatch *existing,
                        GError **error)
{
    ClnMutationMap *map = &connection->mutations;
    map->has_counters = family->is_counter;
    g_autoptr(GHashTable) keys = cln_bytes_table_new();
    const ClnMoveColumn *last = NULL;
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; i < *count; i++) {
        const ClnMoveColumn *column = &columns[i];
        guint8 amount[8];
        ClnColumn write;
        if (column->is_left_out ||
            !prepare_column(column, existing ? cln_move_batch_at(existing, i) : NULL, now, amount,
                            &write))
            continue;
        gboolean is_new_row = !last || !cln_bytes_equal(last->key, column->key);
        if (is_new_row && !g_hash_table_add(keys, (gpointer)&column->key)) {
            *count = i;
            break;
        }
        if (is_new_row)
            cln_mutation_map_begin_row(map, column->key, family->name);
        if (column->super.data && (is_new_row || !cln_move_column_same_parent(last, column)))
            cln_mutation_map_begin_super(map, column->super);
        cln_mutation_map_add_column(map, &write);
        last = column;
    }
    if (!last)
        return TRUE;
    const ClnThriftRequest request = {CLN_METHOD_BATCH_MUTATE, family->keyspace,
                                      .encoded = cln_mutation_map_finish(map)};
    return cln_remote_try(connection, request, CLN_REMOTE_REPLY_MB, NULL, error);
}
