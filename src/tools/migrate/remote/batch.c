#include "tools/migrate/remote/batch.h"

/* A batch_mutate. In each of its lists, the count stands at an offset. */
typedef struct {
    ClnBuffer *out;
    const ClnMoveFamily *family;
    const ClnMoveColumn *last;
    struct {
        gsize at, count;
    } rows, mutations, columns;
    GHashTable *keys;
} Batch;

static void close_super(Batch *batch)
{
    if (!batch->last || !batch->last->super.data)
        return;
    cln_wire_set_count(batch->out, batch->columns.at, batch->columns.count);
    cln_buffer_append_be(batch->out, CLN_T_STOP, 3); /* of it, its entry and its mutation */
}

static void open_row(Batch *batch, ClnBytes key)
{
    cln_wire_set_count(batch->out, batch->rows.at, ++batch->rows.count);
    cln_wire_bytes(batch->out, key);
    cln_wire_set_count(batch->out, cln_wire_map(batch->out, CLN_T_LIST), 1);
    cln_wire_bytes(batch->out, cln_bytes_of(batch->family->name));
    batch->mutations.at = cln_wire_list(batch->out, CLN_T_STRUCT, 0);
    batch->mutations.count = 0;
}

static void open_mutation(Batch *batch, ClnBytes super)
{
    cln_wire_set_count(batch->out, batch->mutations.at, ++batch->mutations.count);
    cln_wire_field(batch->out, CLN_T_STRUCT, 1);
    cln_wire_field(batch->out, CLN_T_STRUCT,
                   (batch->family->is_counter ? 3 : 1) + (super.data != NULL));
    if (!super.data)
        return;
    cln_wire_bytes_field(batch->out, 1, super);
    cln_wire_field(batch->out, CLN_T_LIST, 2);
    batch->columns.at = cln_wire_list(batch->out, CLN_T_STRUCT, 0);
    batch->columns.count = 0;
}

/* @number is a column's TTL, or what to add to a counter. Returns FALSE for a key that the batch
 * has left behind, since a map would keep only one of the two. */
static gboolean add(Batch *batch, const ClnMoveColumn *column, gint64 number)
{
    gboolean is_new_row = !batch->last || !cln_bytes_equal(batch->last->key, column->key);
    if (is_new_row && !g_hash_table_add(batch->keys, (gpointer)&column->key))
        return FALSE;
    if (is_new_row || !column->super.data || !cln_move_column_same_parent(batch->last, column)) {
        close_super(batch);
        if (is_new_row)
            open_row(batch, column->key);
        open_mutation(batch, column->super);
    }
    cln_wire_bytes_field(batch->out, 1, column->name);
    if (batch->family->is_counter) {
        cln_wire_number_field(batch->out, 2, CLN_T_I64, number);
    } else {
        cln_wire_bytes_field(batch->out, 2, column->value);
        cln_wire_number_field(batch->out, 3, CLN_T_I64, column->timestamp);
        if (number)
            cln_wire_number_field(batch->out, 4, CLN_T_I32, number);
    }
    cln_buffer_append_be(batch->out, CLN_T_STOP, column->super.data ? 1 : 3);
    batch->columns.count++;
    batch->last = column;
    return TRUE;
}

/* Returns FALSE where there is nothing to write. @present is only for a counter. */
static gboolean find_number(const ClnMoveColumn *column, const ClnMoveColumn *present, gint64 now,
                            gint64 *out)
{
    if (present) {
        *out = (gint64)((guint64)cln_value_i64(column->value.data) -
                        (guint64)cln_value_i64(present->value.data));
        return *out || !present->name.data;
    }
    *out = column->expiry && column->expires_at > now ? column->expires_at - now : 0;
    return *out || !column->expiry;
}

gboolean cln_batch_send(ClnRemoteLink *link, const ClnMoveFamily *family, const ClnMoveColumn *data,
                        guint *count, const ClnMoveBatch *present, GError **error)
{
    guint16 id;
    g_autoptr(GHashTable) keys = cln_bytes_table_new();
    Batch batch = {cln_remote_begin_rows(link, family->keyspace, "batch_mutate", &id), family,
                   .keys = keys};
    cln_wire_field(batch.out, CLN_T_MAP, id);
    batch.rows.at = cln_wire_map(batch.out, CLN_T_MAP);
    gint64 now = cln_now_in_seconds(), number;
    for (guint i = 0; i < *count; i++) {
        if (!data[i].is_left_out &&
            find_number(&data[i], present ? cln_move_batch_at(present, i) : NULL, now, &number) &&
            !add(&batch, &data[i], number))
            *count = i;
    }
    close_super(&batch);
    cln_wire_number_field(batch.out, id + 1, CLN_T_I32, link->remote->level);
    return !batch.last || cln_remote_try(link, CLN_T_STOP, NULL, error);
}
