#include "tools/migrate/remote/slices.h"

void cln_entries_clear(ClnEntries *entries)
{
    g_clear_pointer(&entries->data, g_array_unref);
}

static void add_column(ClnEntries *entries, ClnBytes key, ClnBytes super, const ClnColumn *found)
{
    ClnMoveColumn column = {key, super, found->name, found->value.data ? found->value : CLN_EMPTY,
                            found->timestamp};
    if (found->ttl > 0) {
        column.expiry = CLN_EXPIRY_UPPER_BOUND;
        column.ttl = found->ttl;
        column.expires_at = cln_now_in_seconds() + found->ttl;
    }
    g_array_append_val(entries->data, column);
}

/* All later steps read a counter's value as 8 bytes. */
static gboolean check_counters(const ClnEntries *entries, const ClnMoveFamily *family,
                               GError **error)
{
    for (guint i = 0; i < entries->data->len; i++) {
        const ClnMoveColumn *column = &g_array_index(entries->data, ClnMoveColumn, i);
        if (column->value.len == sizeof(gint64))
            continue;
        g_autofree char *path = cln_move_column_describe(family, column);
        return cln_fail(
            error, CLN_ERROR_MALFORMED,
            "%s is in a family of counters, but is not one; name the family with --exclude", path);
    }
    return TRUE;
}

gboolean cln_entries_read(ClnEntries *entries, ClnValue *value, const ClnMoveFamily *family,
                          const ClnMoveColumn *parent, GError **error)
{
    ClnItems items;
    if (!cln_value_list(*value, CLN_T_STRUCT, "a slice", &items, error))
        return FALSE;
    GArray *data = entries->data ? g_array_set_size(entries->data, 0)
                                 : g_array_new(FALSE, FALSE, sizeof(ClnMoveColumn));
    *entries = (ClnEntries){data, items.left};
    for (ClnThriftEntry entry; items.left--;) {
        if (!cln_thrift_read_entry(&items.at, &entry, error))
            return FALSE;
        entries->last = entry.column.name;
        if (!entry.is_super)
            add_column(entries, parent->key, parent->super, &entry.column);
        for (ClnColumn column; entry.is_super && entry.subcolumns.left--;) {
            if (!cln_thrift_read_column(&entry.subcolumns.at, entry.is_counter, &column, error))
                return FALSE;
            add_column(entries, parent->key, entry.column.name, &column);
        }
    }
    *value = items.at;
    return !family->is_counter || check_counters(entries, family, error);
}
