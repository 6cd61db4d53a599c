#include "store/cluster/system-schema.h"

#include <uuid.h>

#include "client/cql/topology.h"
#include "store/cluster/query.h"

enum {
    MAX_FIELDS = 7,
};

gboolean cln_system_schema_is_reserved(const char *keyspace)
{
    return g_str_equal(keyspace, "system") || g_str_has_prefix(keyspace, "system_");
}

const ClnLayout *cln_system_schema_layout(const ClnSystemSchema *snapshot, const char *keyspace,
                                          const char *name)
{
    const ClnKeyspaceMetadata *found = g_tree_lookup(snapshot->keyspaces, keyspace);
    return found ? g_tree_lookup(found->layouts, name) : NULL;
}

/* Values */

static const char *text_of(ClnSystemSchema *snapshot, ClnBytes value)
{
    return value.len ? (const char *)cln_arena_copy(&snapshot->arena, value).data : "";
}

static gboolean equals(ClnBytes value, const char *text)
{
    return cln_bytes_equal(value, cln_bytes_of(text));
}

static gint32 int_of(ClnBytes value)
{
    return cln_native_take_int(&(ClnUnpacker){value});
}

static ClnLayout *layout_of(ClnSystemSchema *snapshot, const ClnBytes *row)
{
    return (ClnLayout *)cln_system_schema_layout(snapshot, text_of(snapshot, row[0]),
                                                 text_of(snapshot, row[1]));
}

/* Rows */

static gint compare_names(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void load_keyspace(ClnSystemSchema *snapshot, const ClnBytes *row)
{
    const char *name = text_of(snapshot, row[0]);
    if (cln_system_schema_is_reserved(name))
        return;
    ClnKeyspaceMetadata *keyspace = cln_arena_new(&snapshot->arena, ClnKeyspaceMetadata, 1);
    *keyspace = (ClnKeyspaceMetadata){name, cln_decode_text_map(row[1]), row[2].len && *row[2].data,
                                      g_tree_new_with_data(compare_names, NULL)};
    g_tree_insert(snapshot->keyspaces, (gpointer)name, keyspace);
}

static gboolean set_has(ClnBytes value, const char *text)
{
    ClnUnpacker in = {value};
    for (gint32 left = cln_native_take_int(&in); left > 0 && !in.overrun; left--) {
        if (equals(cln_native_take_bytes(&in), text))
            return TRUE;
    }
    return FALSE;
}

/* Returns why a table with these flags is unsupported, or NULL. An ordinary table is only
 * "compound". A COMPACT STORAGE table has the same columns as a family's table, but they mean the
 * same only if it is just "dense": a standard family with a simple comparator. */
static const char *check_flags(ClnBytes flags)
{
    gboolean is_dense = set_has(flags, "dense"), is_compound = set_has(flags, "compound");
    if (set_has(flags, "super"))
        return "it is a compact table made from a super family";
    if (is_dense && is_compound)
        return "it is a compact table whose names are composites that may stop early";
    return is_dense || is_compound ? NULL : "it is a compact table with no clustering column";
}

static void load_table(ClnSystemSchema *snapshot, const ClnBytes *row)
{
    ClnKeyspaceMetadata *keyspace = g_tree_lookup(snapshot->keyspaces, text_of(snapshot, row[0]));
    if (!keyspace)
        return;
    ClnLayout *layout = cln_arena_new(&snapshot->arena, ClnLayout, 1);
    *layout = (ClnLayout){keyspace->name,
                          text_of(snapshot, row[1]),
                          check_flags(row[5]),
                          .comment = text_of(snapshot, row[2]),
                          .gc_grace = int_of(row[3]),
                          .default_ttl = int_of(row[4])};
    g_tree_insert(keyspace->layouts, (gpointer)layout->name, layout);
}

/* Gives @column its role in @layout. Returns FALSE if that role is taken or unsupported. */
static gboolean assign_column(ClnLayout *layout, ClnLayoutColumn column, ClnBytes kind,
                              guint position)
{
    if (equals(kind, "static")) {
        layout->has_guard = g_str_equal(column.name, CLN_GUARD_COLUMN);
        return layout->has_guard;
    }
    if (equals(kind, "clustering")) {
        if (position >= G_N_ELEMENTS(layout->names))
            return FALSE;
        column.holds_sort_keys = layout->names[position].holds_sort_keys;
        layout->names[position] = column;
        layout->depth = MAX(layout->depth, position + 1);
        return TRUE;
    }
    for (guint level = 0; equals(kind, "regular") && level < G_N_ELEMENTS(layout->names); level++) {
        if (g_str_equal(column.name, cln_name_columns[level]) && column.type == cln_type_bytes())
            return layout->names[level].holds_sort_keys = TRUE;
    }
    ClnLayoutColumn *slot = equals(kind, "regular") ? &layout->value : &layout->key;
    gboolean was_free = !slot->name;
    *slot = column;
    return was_free;
}

static void load_column(ClnSystemSchema *snapshot, const ClnBytes *row)
{
    ClnLayout *layout = layout_of(snapshot, row);
    if (!layout)
        return;
    layout->has_columns = TRUE;
    if (layout->unsupported)
        return;
    ClnArena *arena = &snapshot->arena;
    ClnLayoutColumn column = {text_of(snapshot, row[2]),
                              cln_layout_read_type(text_of(snapshot, row[3])),
                              equals(row[6], "desc")};
    if (!column.type)
        layout->unsupported = cln_arena_printf(arena, "its column %s is of the type %s",
                                               CLN_QUOTE(row[2]), CLN_QUOTE(row[3]));
    else if (!assign_column(layout, column, row[4], (guint)int_of(row[5])))
        layout->unsupported =
            cln_arena_printf(arena, "it has a further column, %s", CLN_QUOTE(row[2]));
}

static void load_index(ClnSystemSchema *snapshot, const ClnBytes *row)
{
    ClnLayout *layout = layout_of(snapshot, row);
    if (!layout || !layout->value.name)
        return;
    g_autoptr(GTree) options = cln_decode_text_map(row[3]);
    g_autoptr(GString) quoted = g_string_new(NULL);
    cln_layout_append(quoted, layout, 0, "$v");
    const char *target = cln_properties_get(options, "target");
    if (!g_strcmp0(target, layout->value.name) || !g_strcmp0(target, quoted->str))
        layout->index = text_of(snapshot, row[2]);
}

static void load_version(ClnSystemSchema *snapshot, const ClnBytes *row)
{
    char *text = cln_arena_alloc(&snapshot->arena, UUID_STR_LEN);
    if (row[0].len == sizeof(uuid_t))
        uuid_unparse_lower(row[0].data, text);
    snapshot->version = text;
}

/* The version is read first, so that the rest is at least as new as that version. */
static const struct {
    const char *query;
    guint fields;
    void (*load)(ClnSystemSchema *snapshot, const ClnBytes *row);
} queries[] = {
    {"SELECT schema_version FROM system.local WHERE key = 'local'", 1, load_version},
    {"SELECT keyspace_name, replication, durable_writes FROM system_schema.keyspaces", 3,
     load_keyspace},
    {"SELECT keyspace_name, table_name, comment, gc_grace_seconds, default_time_to_live, flags "
     "FROM system_schema.tables",
     6, load_table},
    {"SELECT keyspace_name, table_name, column_name, type, kind, position, clustering_order "
     "FROM system_schema.columns",
     7, load_column},
    {"SELECT keyspace_name, table_name, index_name, options FROM system_schema.indexes", 4,
     load_index},
};

/* The snapshot */

/* Checks each table once all its columns are known. A table that is being created or dropped may
 * have none, and is left out. */
static void finish_keyspace(ClnKeyspaceMetadata *keyspace)
{
    g_autoptr(GTree) all = keyspace->layouts;
    keyspace->layouts = g_tree_new_with_data(compare_names, NULL);
    for (GTreeNode *at = g_tree_node_first(all); at; at = g_tree_node_next(at)) {
        ClnLayout *layout = g_tree_node_value(at);
        if (!layout->unsupported && (!layout->key.name || !layout->names[0].name))
            layout->unsupported = "it has no clustering column";
        if (!layout->unsupported && !layout->value.name)
            layout->unsupported = "it has no column for values";
        if (!layout->unsupported && layout->depth == 1 && layout->names[1].holds_sort_keys)
            layout->unsupported = "it has a further column, \"name2\"";
        if (layout->has_columns)
            g_tree_insert(keyspace->layouts, (gpointer)layout->name, layout);
    }
}

static void keyspace_clear(gpointer data)
{
    const ClnKeyspaceMetadata *keyspace = data;
    g_tree_unref(keyspace->replication);
    g_tree_unref(keyspace->layouts);
}

static ClnSystemSchema *run_queries(ClnDriver *driver, gsize count, GError **error)
{
    g_autoptr(ClnSystemSchema) snapshot = g_new0(ClnSystemSchema, 1);
    snapshot->version = "";
    snapshot->keyspaces = g_tree_new_full(compare_names, NULL, NULL, keyspace_clear);
    for (gsize i = 0; i < count; i++) {
        g_autoptr(ClnRequestGroup) group = cln_cluster_query_schema(driver, queries[i].query, TRUE);
        ClnRows rows;
        if (!cln_request_group_rows(group, 0, queries[i].fields, &rows, error)) {
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autoptr */
            g_prefix_error(error, "cannot read the cluster's schema: ");
            return NULL;
        }
        for (ClnBytes row[MAX_FIELDS]; cln_rows_next(&rows, row);)
            queries[i].load(snapshot, row);
    }
    for (GTreeNode *at = g_tree_node_first(snapshot->keyspaces); at; at = g_tree_node_next(at))
        finish_keyspace(g_tree_node_value(at));
    return g_steal_pointer(&snapshot);
}

char *cln_system_schema_read_version(ClnDriver *driver, GError **error)
{
    g_autoptr(ClnSystemSchema) snapshot = run_queries(driver, 1, error);
    return snapshot ? g_strdup(snapshot->version) : NULL;
}

ClnSystemSchema *cln_system_schema_read(ClnDriver *driver, GError **error)
{
    return run_queries(driver, G_N_ELEMENTS(queries), error);
}

void cln_system_schema_free(ClnSystemSchema *snapshot)
{
    g_tree_unref(snapshot->keyspaces);
    cln_arena_clear(&snapshot->arena);
    g_free(snapshot);
}
