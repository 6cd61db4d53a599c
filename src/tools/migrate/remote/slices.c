#include "tools/migrate/remote/slices.h"

#include "protocol/thrift/columns.h"

void cln_slices_put_parent(ClnBuffer *out, guint16 id, const ClnMoveFamily *family, ClnBytes super)
{
    cln_wire_field(out, CLN_T_STRUCT, id);
    cln_wire_bytes_field(out, 3, cln_bytes_of(family->name));
    if (super.data)
        cln_wire_bytes_field(out, 4, super);
    cln_wire_stop(out);
}

void cln_slices_put_range(ClnBuffer *out, guint16 id, ClnBytes start, guint count)
{
    cln_wire_field(out, CLN_T_STRUCT, id);
    cln_wire_field(out, CLN_T_STRUCT, 2);
    cln_wire_bytes_field(out, 1, start);
    cln_wire_bytes_field(out, 2, CLN_EMPTY);
    cln_wire_number_field(out, 3, CLN_T_BOOL, FALSE);
    cln_wire_number_field(out, 4, CLN_T_I32, count);
    cln_wire_stop(out);
    cln_wire_stop(out);
}

ClnBuffer *cln_slices_begin(ClnRemoteLink *link, const ClnMoveFamily *family,
                            const ClnMoveColumn *parent, guint16 *id)
{
    ClnBuffer *out = cln_remote_begin_rows(link, family->keyspace, "get_slice", id);
    cln_wire_bytes_field(out, (*id)++, parent->key);
    cln_slices_put_parent(out, (*id)++, family, parent->super);
    return out;
}

/* Results */

void cln_entries_clear(ClnEntries *entries)
{
    g_clear_pointer(&entries->data, g_array_unref);
}

static gboolean read_column(ClnEntries *entries, ClnValue *value, gboolean is_counter,
                            const ClnMoveColumn *parent, GError **error)
{
    ClnStruct found;
    if (!cln_value_struct(value, is_counter ? &cln_counter_spec : &cln_column_spec, &found, error))
        return FALSE;
    if (!is_counter && !found.field[3])
        return cln_fail(error, CLN_ERROR_MALFORMED, "a column of a slice has no timestamp");
    ClnMoveColumn column = {
        parent->key, parent->super, entries->last = cln_value_bytes(found.field[1]),
        is_counter ? cln_bytes(found.field[2], 8) : cln_value_bytes_or_empty(found.field[2]),
        cln_value_i64(found.field[3])};
    gint32 ttl = cln_value_i32(found.field[4], 0);
    if (ttl > 0) {
        column.expiry = CLN_EXPIRY_UPPER_BOUND;
        column.ttl = ttl;
        column.expires_at = cln_now_in_seconds() + ttl;
    }
    g_array_append_val(entries->data, column);
    return TRUE;
}

static gboolean read_super(ClnEntries *entries, ClnValue value, gboolean is_counter, ClnBytes key,
                           GError **error)
{
    ClnStruct found;
    ClnItems columns;
    if (!cln_value_struct(&value, &cln_super_spec, &found, error) ||
        !cln_value_list(found.field[2], CLN_T_STRUCT, "a super column", &columns, error))
        return FALSE;
    const ClnMoveColumn parent = {key, cln_value_bytes(found.field[1])};
    while (columns.left--) {
        if (!read_column(entries, &columns.at, is_counter, &parent, error))
            return FALSE;
    }
    entries->last = parent.super;
    return TRUE;
}

gboolean cln_entries_read(ClnEntries *entries, ClnValue *value, const ClnMoveColumn *parent,
                          GError **error)
{
    ClnItems items;
    if (!cln_value_list(*value, CLN_T_STRUCT, "a slice", &items, error))
        return FALSE;
    GArray *data = entries->data ? g_array_set_size(entries->data, 0)
                                 : g_array_new(FALSE, FALSE, sizeof(ClnMoveColumn));
    *entries = (ClnEntries){data, items.left};
    for (ClnStruct found; items.left--;) {
        if (!cln_value_struct(&items.at, &cln_entry_spec, &found, error))
            return FALSE;
        gboolean is_counter = found.field[3] || found.field[4];
        ClnValue column = found.field[is_counter ? 3 : 1], super = found.field[is_counter ? 4 : 2];
        if (!column && !super)
            return cln_fail(error, CLN_ERROR_MALFORMED, "an entry of a slice holds nothing");
        if (!(column ? read_column(entries, &column, is_counter, parent, error)
                     : read_super(entries, super, is_counter, parent->key, error)))
            return FALSE;
    }
    *value = items.at;
    return TRUE;
}
