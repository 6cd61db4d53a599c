#include "store/cluster/inventory.h"

#include <uuid.h>

#include "base/error.h"
#include "base/quoting.h"
#include "store/cluster/ask.h"

enum {
    MOST_FIELDS = 7,
};

typedef struct {
    ClnInventory *inventory;
    GHashTable *described; /* the layouts that have had a column */
} Taker;

gboolean cln_inventory_is_reserved(const char *keyspace)
{
    return g_str_equal(keyspace, "system") || g_str_has_prefix(keyspace, "system_");
}

const ClnLayout *cln_inventory_layout(const ClnInventory *inventory, const char *keyspace,
                                      const char *name)
{
    const ClnListedKeyspace *found = g_tree_lookup(inventory->keyspaces, keyspace);
    return found ? g_tree_lookup(found->layouts, name) : NULL;
}

/* Values */

static const char *text_of(const Taker *taker, ClnBytes value)
{
    return value.len ? (const char *)cln_arena_keep(&taker->inventory->arena, value).data : "";
}

static gboolean says(ClnBytes value, const char *text)
{
    return cln_bytes_equal(value, cln_bytes_of(text));
}

static gint32 int_of(ClnBytes value)
{
    return cln_native_take_int(&(ClnUnpacker){value});
}

static GTree *map_of(const Taker *taker, ClnBytes value)
{
    GTree *map = cln_properties_new();
    ClnUnpacker in = {value};
    for (gint32 left = cln_native_take_int(&in); left > 0 && !in.overrun; left--) {
        const char *key = text_of(taker, cln_native_take_bytes(&in));
        cln_properties_set(map, key, text_of(taker, cln_native_take_bytes(&in)));
    }
    return map;
}

static ClnLayout *layout_of(const Taker *taker, const ClnBytes *row)
{
    g_autofree char *keyspace = g_strndup((const char *)row[0].data, row[0].len);
    g_autofree char *name = g_strndup((const char *)row[1].data, row[1].len);
    return keyspace && name ? (ClnLayout *)cln_inventory_layout(taker->inventory, keyspace, name)
                            : NULL;
}

/* Rows */

static gint compare_names(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void take_keyspace(Taker *taker, const ClnBytes *row)
{
    const char *name = text_of(taker, row[0]);
    if (cln_inventory_is_reserved(name))
        return;
    ClnListedKeyspace *keyspace = cln_arena_new(&taker->inventory->arena, ClnListedKeyspace, 1);
    *keyspace = (ClnListedKeyspace){name, map_of(taker, row[1]), row[2].len && *row[2].data,
                                    g_tree_new_with_data(compare_names, NULL)};
    g_tree_insert(taker->inventory->keyspaces, (gpointer)name, keyspace);
}

static gboolean set_has(ClnBytes value, const char *text)
{
    ClnUnpacker in = {value};
    for (gint32 left = cln_native_take_int(&in); left > 0 && !in.overrun; left--) {
        if (says(cln_native_take_bytes(&in), text))
            return TRUE;
    }
    return FALSE;
}

/* Compact tables list the columns of a family's table, but only a standard family with a simple
 * comparator ("dense" alone) means the same by them. An ordinary table is "compound" alone. */
static const char *misfit_of_flags(ClnBytes flags)
{
    gboolean is_dense = set_has(flags, "dense"), is_compound = set_has(flags, "compound");
    if (set_has(flags, "super"))
        return "it is a compact table made from a super family";
    if (is_dense && is_compound)
        return "it is a compact table whose names are composites that may stop early";
    return is_dense || is_compound ? NULL : "it is a compact table with no clustering column";
}

static void take_table(Taker *taker, const ClnBytes *row)
{
    ClnListedKeyspace *keyspace =
        g_tree_lookup(taker->inventory->keyspaces, text_of(taker, row[0]));
    if (!keyspace)
        return;
    ClnLayout *layout = cln_arena_new(&taker->inventory->arena, ClnLayout, 1);
    *layout = (ClnLayout){keyspace->name,
                          text_of(taker, row[1]),
                          misfit_of_flags(row[5]),
                          .comment = text_of(taker, row[2]),
                          .gc_grace = int_of(row[3]),
                          .default_ttl = int_of(row[4])};
    g_tree_insert(keyspace->layouts, (gpointer)layout->name, layout);
}

/* Returns whether a family's table may have such a column, beside those that it has. */
static gboolean place_column(ClnLayout *layout, ClnLayoutColumn column, ClnBytes kind,
                             guint position)
{
    if (says(kind, "static")) {
        layout->has_guard = g_str_equal(column.name, CLN_GUARD_COLUMN);
        return layout->has_guard;
    }
    if (says(kind, "clustering")) {
        if (position >= G_N_ELEMENTS(layout->names))
            return FALSE;
        column.holds_sort_keys = layout->names[position].holds_sort_keys;
        layout->names[position] = column;
        layout->depth = MAX(layout->depth, position + 1);
        return TRUE;
    }
    for (guint level = 0; says(kind, "regular") && level < G_N_ELEMENTS(layout->names); level++) {
        if (g_str_equal(column.name, cln_spelling_columns[level]) &&
            column.type == cln_type_bytes())
            return layout->names[level].holds_sort_keys = TRUE;
    }
    ClnLayoutColumn *place = says(kind, "regular") ? &layout->value : &layout->key;
    gboolean was_free = !place->name;
    *place = column;
    return was_free;
}

static void take_column(Taker *taker, const ClnBytes *row)
{
    ClnLayout *layout = layout_of(taker, row);
    if (!layout)
        return;
    g_hash_table_add(taker->described, layout);
    if (layout->misfit)
        return;
    ClnArena *arena = &taker->inventory->arena;
    ClnLayoutColumn column = {text_of(taker, row[2]), cln_layout_read_type(text_of(taker, row[3])),
                              says(row[6], "desc")};
    if (!column.type)
        layout->misfit = cln_arena_printf(arena, "its column %s is of the type %s",
                                          CLN_QUOTE(row[2]), CLN_QUOTE(row[3]));
    else if (!place_column(layout, column, row[4], (guint)int_of(row[5])))
        layout->misfit = cln_arena_printf(arena, "it has a further column, %s", CLN_QUOTE(row[2]));
}

static void take_index(Taker *taker, const ClnBytes *row)
{
    ClnLayout *layout = layout_of(taker, row);
    if (!layout || !layout->value.name)
        return;
    g_autoptr(GTree) options = map_of(taker, row[3]);
    g_autoptr(GString) quoted = g_string_new(NULL);
    cln_append_quoted(quoted, layout->value.name, '"');
    const char *target = cln_properties_get(options, "target");
    if (!g_strcmp0(target, layout->value.name) || !g_strcmp0(target, quoted->str))
        layout->index = text_of(taker, row[2]);
}

static void take_version(Taker *taker, const ClnBytes *row)
{
    char text[UUID_STR_LEN] = "";
    if (row[0].len == sizeof(uuid_t))
        uuid_unparse_lower(row[0].data, text);
    g_free(taker->inventory->version);
    taker->inventory->version = g_strdup(text);
}

/* The version comes first, so that the rest is no older than it says. */
static const struct {
    const char *query;
    guint fields;
    void (*take)(Taker *taker, const ClnBytes *row);
} parts[] = {
    {"SELECT schema_version FROM system.local WHERE key = 'local'", 1, take_version},
    {"SELECT keyspace_name, replication, durable_writes FROM system_schema.keyspaces", 3,
     take_keyspace},
    {"SELECT keyspace_name, table_name, comment, gc_grace_seconds, default_time_to_live, flags "
     "FROM system_schema.tables",
     6, take_table},
    {"SELECT keyspace_name, table_name, column_name, type, kind, position, clustering_order "
     "FROM system_schema.columns",
     7, take_column},
    {"SELECT keyspace_name, table_name, index_name, options FROM system_schema.indexes", 4,
     take_index},
};

/* The whole */

/* A table that is being made or dropped may have no columns, and then counts as absent. */
static void settle_keyspace(const Taker *taker, ClnListedKeyspace *keyspace)
{
    g_autoptr(GTree) all = keyspace->layouts;
    keyspace->layouts = g_tree_new_with_data(compare_names, NULL);
    for (GTreeNode *at = g_tree_node_first(all); at; at = g_tree_node_next(at)) {
        ClnLayout *layout = g_tree_node_value(at);
        if (!layout->misfit && (!layout->key.name || !layout->names[0].name))
            layout->misfit = "it has no clustering column";
        if (!layout->misfit && !layout->value.name)
            layout->misfit = "it has no column for values";
        if (!layout->misfit && layout->depth == 1 && layout->names[1].holds_sort_keys)
            layout->misfit = "it has a further column, \"name2\"";
        if (g_hash_table_contains(taker->described, layout))
            g_tree_insert(keyspace->layouts, (gpointer)layout->name, layout);
    }
}

static void keyspace_clear(gpointer data)
{
    const ClnListedKeyspace *keyspace = data;
    g_tree_unref(keyspace->replication);
    g_tree_unref(keyspace->layouts);
}

static ClnInventory *take_parts(ClnDriver *driver, gsize count, GError **error)
{
    g_autoptr(ClnInventory) inventory = g_atomic_rc_box_new0(ClnInventory);
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
    inventory->version = g_strdup("");
    inventory->keyspaces = g_tree_new_full(compare_names, NULL, NULL, keyspace_clear);
    Taker taker = {inventory, described};
    for (gsize i = 0; i < count; i++) {
        g_autoptr(ClnExchange) exchange = cln_ask_about_schema(driver, parts[i].query, TRUE);
        ClnRows rows;
        if (!cln_ask_rows(exchange, 0, parts[i].fields, &rows, error)) {
            g_prefix_error(error, "cannot read the cluster's schema: ");
            return NULL;
        }
        for (ClnBytes row[MOST_FIELDS]; cln_rows_next(&rows, row);)
            parts[i].take(&taker, row);
    }
    for (GTreeNode *at = g_tree_node_first(inventory->keyspaces); at; at = g_tree_node_next(at))
        settle_keyspace(&taker, g_tree_node_value(at));
    return g_steal_pointer(&inventory);
}

char *cln_inventory_version(ClnDriver *driver, GError **error)
{
    g_autoptr(ClnInventory) inventory = take_parts(driver, 1, error);
    return inventory ? g_steal_pointer(&inventory->version) : NULL;
}

ClnInventory *cln_inventory_take(ClnDriver *driver, GError **error)
{
    return take_parts(driver, G_N_ELEMENTS(parts), error);
}

ClnInventory *cln_inventory_ref(ClnInventory *inventory)
{
    return g_atomic_rc_box_acquire(inventory);
}

static void inventory_clear(gpointer data)
{
    ClnInventory *inventory = data;
    g_tree_unref(inventory->keyspaces);
    cln_arena_clear(&inventory->arena);
    g_free(inventory->version);
}

void cln_inventory_unref(ClnInventory *inventory)
{
    g_atomic_rc_box_release_full(inventory, inventory_clear);
}
