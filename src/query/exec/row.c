#include "query/exec/row.h"

#include "base/error.h"
#include "model/table.h"

gboolean cln_cql_join_components(ClnBytes prefix, const ClnBytes *values, guint count, gint8 end,
                                 ClnArena *arena, ClnBytes *joined, GError **error)
{
    gsize size = prefix.len;
    for (guint i = 0; i < count; i++)
        size += values[i].len + CLN_CQL_COMPONENT_OVERHEAD;
    if (size > CLN_MAX_NAME_LEN)
        return cln_invalid(error,
                           "a partition key, or a row's clustering values with a column's name and "
                           "an element, come to %zu bytes, and the limit is %d",
                           size, CLN_MAX_NAME_LEN);
    guint8 *whole = cln_arena_take(arena, size), *at = whole;
    if (prefix.len)
        at = mempcpy(at, prefix.data, prefix.len);
    for (guint i = 0; i < count; i++)
        at = cln_cql_put_component(at, values[i]);
    if (size)
        whole[size - 1] = (guint8)end;
    *joined = cln_bytes(whole, size);
    return TRUE;
}

gboolean cln_cql_key_of(const ClnCqlTable *table, const ClnBytes *values, ClnArena *arena,
                        ClnBytes *key, GError **error)
{
    *key = *values;
    return !table->has_composite_key ||
           cln_cql_join_components(CLN_EMPTY, values, table->n_partition, 0, arena, key, error);
}

ClnBytes cln_cql_static_prefix(const ClnCqlTable *table, gint8 end, ClnArena *arena)
{
    g_auto(ClnBuffer) prefix = {0};
    cln_table_append_static(table->family, &prefix);
    prefix.data[prefix.len - 1] = (guint8)end;
    return cln_arena_copy(arena, cln_buffer_bytes(&prefix));
}

ClnBytes *cln_cql_sort_key(const ClnType *type, ClnBytes value, ClnArena *arena)
{
    g_auto(ClnBuffer) key = {0};
    cln_type_append_key(type, value, &key);
    ClnBytes *kept = cln_arena_new(arena, ClnBytes, 1);
    *kept = cln_arena_copy(arena, cln_buffer_bytes(&key));
    return kept;
}
