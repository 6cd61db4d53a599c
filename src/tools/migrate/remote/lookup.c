/* A lookup has three passes, to save calls. The first reads narrow rows (up to MAX_NARROW_COLUMNS
 * wanted columns) whole, many to a call. The second does that for narrow super columns. The third
 * asks for the remaining columns by name. */
#include "tools/migrate/remote/lookup.h"

#include "tools/migrate/remote/slices.h"

enum {
    MAX_NARROW_COLUMNS = 128,
    MAX_KEYS = 128,
    MAX_NAMES = 1024,
};

typedef struct {
    ClnRemoteConnection *connection;
    ClnMoveBatch *batch;
    ClnMoveColumn *wanted;
    guint count;
    ClnMoveBatch *found;
    GHashTable *by_path;       /* the wanted columns, by key, super column and name */
    GHashTable *complete_rows; /* the keys of rows that were read whole */
    ClnEntries entries;
    gboolean has_unmatched_counter; /* the last reply had a counter whose name was not asked for */
} ColumnLookup;

static void lookup_clear(ColumnLookup *lookup)
{
    g_clear_pointer(&lookup->found, cln_move_batch_free);
    g_hash_table_unref(lookup->by_path);
    g_hash_table_unref(lookup->complete_rows);
    cln_entries_clear(&lookup->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ColumnLookup, lookup_clear)

static guint hash_path(gconstpointer item)
{
    const ClnMoveColumn *column = item;
    return (cln_bytes_hash(column->key) * 1000003 + cln_bytes_hash(column->super)) * 1000003 +
           cln_bytes_hash(column->name);
}

static gboolean equal_paths(gconstpointer a, gconstpointer b)
{
    return cln_move_column_same_parent(a, b) &&
           cln_bytes_equal(((const ClnMoveColumn *)a)->name, ((const ClnMoveColumn *)b)->name);
}

/* Stores the entries at *@value that are wanted. A comparator may treat two byte strings as the
 * same name, so a counter can come back under another name than was asked for. If it were taken to
 * be missing, it would be added to again. So when the call asked for the single counter @only, any
 * answer counts as that counter. Otherwise @only is NULL. */
static gboolean take_entries(ColumnLookup *lookup, ClnValue *value, const ClnMoveColumn *parent,
                             const ClnMoveColumn *only, GError **error)
{
    gboolean is_counter = lookup->found->family->is_counter;
    lookup->has_unmatched_counter = FALSE;
    if (!cln_entries_read(&lookup->entries, value, lookup->found->family, parent, error))
        return FALSE;
    for (guint i = 0; i < lookup->entries.data->len; i++) {
        const ClnMoveColumn *column = &g_array_index(lookup->entries.data, ClnMoveColumn, i);
        const ClnMoveColumn *wanted =
            g_hash_table_lookup(lookup->by_path, is_counter && only ? only : column);
        lookup->has_unmatched_counter |= is_counter && !wanted;
        if (!wanted)
            continue;
        *cln_move_batch_at(lookup->found, (guint)(wanted - lookup->wanted)) =
            (ClnMoveColumn){wanted->key,       wanted->super,
                            wanted->name,      cln_arena_copy(&lookup->found->arena, column->value),
                            column->timestamp, column->expires_at,
                            column->expiry};
    }
    return TRUE;
}

/* Reads the next narrow rows, starting at the wanted column *@at, and advances *@at past them. */
static gboolean read_rows(ColumnLookup *lookup, guint *at, GError **error)
{
    ClnRemoteConnection *connection = lookup->connection;
    const ClnMoveColumn *wanted = lookup->wanted;
    const ClnMoveFamily *family = lookup->found->family;
    ClnBytes keys[MAX_KEYS];
    guint n_keys = 0, widest = 0;
    while (*at < lookup->count && n_keys < MAX_KEYS) {
        guint first = *at;
        while (*at < lookup->count && cln_bytes_equal(wanted[*at].key, wanted[first].key))
            ++*at;
        if (*at - first > MAX_NARROW_COLUMNS)
            continue;
        keys[n_keys++] = wanted[first].key;
        widest = MAX(widest, *at - first);
    }
    if (n_keys < 2)
        return TRUE;
    const ClnThriftRequest request = {CLN_METHOD_MULTIGET_SLICE,
                                      family->keyspace,
                                      family->name,
                                      .predicate.count = (gint32)widest + 1,
                                      .items = keys,
                                      .n_items = n_keys};
    ClnValue result;
    ClnItems rows;
    if (!cln_remote_try(connection, request, &result, NULL))
        return TRUE; /* the later passes make smaller calls, which succeed or report the cause */
    if (!cln_value_map(result, CLN_T_LIST, "rows", &rows, error))
        return FALSE;
    while (rows.left--) {
        const ClnMoveColumn parent = {cln_items_take_bytes(&rows)};
        if (!take_entries(lookup, &rows.at, &parent, NULL, error))
            return FALSE;
        if (lookup->entries.count > widest || lookup->has_unmatched_counter ||
            cln_slices_may_be_short(connection->remote, family))
            continue;
        ClnBytes *key = cln_arena_new(&lookup->found->arena, ClnBytes, 1);
        *key = cln_arena_copy(&lookup->found->arena, parent.key);
        g_hash_table_add(lookup->complete_rows, key);
    }
    return TRUE;
}

static ClnThriftRequest request_names(const ColumnLookup *lookup, const ClnMoveColumn *parent,
                                      const ClnBytes *names, guint count)
{
    const ClnSlicePredicate predicate = {.has_names = TRUE, .names = names, .n_names = count};
    return cln_slice_request(lookup->found->family, parent, predicate);
}

static gboolean is_unresolved(const ColumnLookup *lookup, guint at)
{
    return !cln_move_batch_at(lookup->found, at)->name.data && !lookup->wanted[at].is_left_out &&
           !g_hash_table_contains(lookup->complete_rows, &lookup->wanted[at].key);
}

/* Reads the next narrow super columns of the row at *@at, and advances *@at past them. */
static gboolean read_supers(ColumnLookup *lookup, guint *at, GError **error)
{
    ClnRemoteConnection *connection = lookup->connection;
    const ClnMoveColumn *wanted = lookup->wanted, row = {wanted[*at].key};
    ClnBytes names[MAX_KEYS];
    guint count = 0;
    while (*at < lookup->count && count < MAX_KEYS && cln_bytes_equal(wanted[*at].key, row.key)) {
        guint first = *at;
        while (*at < lookup->count && cln_move_column_same_parent(&wanted[first], &wanted[*at]))
            ++*at;
        if (*at - first <= MAX_NARROW_COLUMNS && is_unresolved(lookup, first))
            names[count++] = wanted[first].super;
    }
    if (count < 2)
        return TRUE;
    ClnValue result;
    return !cln_remote_try(connection, request_names(lookup, &row, names, count), &result, NULL) ||
           take_entries(lookup, &result, &row, NULL, error);
}

/* Asks by name for the @count columns from @first on, which have the same parent. Splits the call
 * in two if it is refused, or if a counter comes back under another name. */
static gboolean read_names(ColumnLookup *lookup, ClnMoveColumn *first, guint count, GError **error)
{
    ClnRemoteConnection *connection = lookup->connection;
    g_autoptr(GError) cause = NULL;
    ClnValue result;
    ClnBytes names[MAX_NAMES] = {0};
    for (guint i = 0; i < count; i++)
        names[i] = first[i].name;
    ClnThriftRequest request = request_names(lookup, first, names, count);
    request.allows_large_reply = count == 1;
    if (cln_remote_call(connection, request, &result, &cause)) {
        if (!take_entries(lookup, &result, first, count == 1 ? first : NULL, error))
            return FALSE;
        if (!lookup->has_unmatched_counter)
            return TRUE;
    }
    if (count > 1 && (!cause || cln_error_is(cause, CLN_ERROR_INVALID)))
        return read_names(lookup, first, count / 2, error) &&
               read_names(lookup, first + count / 2, count - count / 2, error);
    if (cln_error_is(cause, CLN_ERROR_INVALID) &&
        cln_move_batch_refuse(lookup->batch, first, cause))
        return TRUE;
    g_autofree char *path = cln_move_column_describe(lookup->found->family, first);
    g_prefix_error(&cause, "could not look for %s: ", path);
    return cln_remote_propagate(&cause, error);
}

ClnMoveBatch *cln_lookup(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                         ClnMoveBatch *batch, guint first, guint count, GError **error)
{
    ClnMoveColumn *wanted = cln_move_batch_at(batch, first);
    g_auto(ColumnLookup) lookup = {connection,
                                   batch,
                                   wanted,
                                   count,
                                   cln_move_batch_new(family),
                                   g_hash_table_new(hash_path, equal_paths),
                                   cln_bytes_table_new()};
    g_array_set_size(lookup.found->columns, count);
    for (guint i = count; i--;) {
        gboolean is_repeated = g_hash_table_contains(lookup.by_path, &wanted[i]);
        *cln_move_batch_at(lookup.found, i) = is_repeated ? wanted[i] : (ClnMoveColumn){0};
        if (!is_repeated && !wanted[i].is_left_out)
            g_hash_table_add(lookup.by_path, (gpointer)&wanted[i]);
    }
    for (guint at = 0; at < count;) {
        if (!read_rows(&lookup, &at, error))
            return NULL;
    }
    for (guint at = 0; family->is_super && at < count;) {
        if (!read_supers(&lookup, &at, error))
            return NULL;
    }
    for (guint at = 0, end; at < count; at = end) {
        end = at + 1;
        if (!is_unresolved(&lookup, at))
            continue;
        while (end < MIN(count, at + MAX_NAMES) && !wanted[end].is_left_out &&
               cln_move_column_same_parent(&wanted[at], &wanted[end]))
            end++;
        if (!read_names(&lookup, &wanted[at], end - at, error))
            return NULL;
    }
    return g_steal_pointer(&lookup.found);
}
