#include "store/cluster/table.h"

#include <stdatomic.h>

/* The guard's TTL. It outlasts any cas, but does not keep a deleted row in scans for long. */
#define GUARD_SECONDS "600"

enum {
    INITIAL_SUPER_WIDTH = 8,
};

ClnTable *cln_table_new(const ClnLayout *layout)
{
    ClnTable *table = g_new0(ClnTable, 1);
    table->layout = layout;
    table->super_width = INITIAL_SUPER_WIDTH;
    return table;
}

static void free_statements(ClnStatement *_Atomic *slots, gsize size)
{
    for (gsize i = 0; i < size / sizeof *slots; i++) {
        if (slots[i])
            cln_statement_unref(slots[i]);
    }
}

void cln_table_free(ClnTable *table)
{
    free_statements((gpointer)table->row_statements, sizeof table->row_statements);
    free_statements((gpointer)table->scan_statements, sizeof table->scan_statements);
    g_free(table);
}

/* Building statements */

typedef struct {
    GString *out;
    const ClnLayout *layout;
    guint level; /* which clustering column the statement restricts: 1 inside a super column */
} Builder;

static void append(const Builder *builder, const char *pattern)
{
    cln_layout_append(builder->out, builder->layout, builder->level, pattern);
}

static void append_select(const Builder *builder, gboolean with_values)
{
    const ClnLayout *layout = builder->layout;
    append(builder, "SELECT ");
    for (guint level = builder->level; level < layout->depth; level++) {
        gboolean has_name_column = layout->names[level].holds_sort_keys;
        if (!has_name_column || level + 1 < layout->depth)
            cln_layout_append(builder->out, layout, level, "$n, ");
        if (has_name_column)
            g_string_append_printf(builder->out, "%s, ", cln_name_columns[level]);
    }
    append(builder,
           with_values ? "WRITETIME($v), $v, TTL($v) FROM $K.$t" : "WRITETIME($v) FROM $K.$t");
}

static void append_operation(const Builder *builder, ClnTableOperation operation)
{
    static const char *const patterns[CLN_TABLE_OPERATIONS] = {
        [CLN_PUT_CELL] = "UPDATE $K.$t USING TTL ? AND TIMESTAMP ? SET $v = ?",
        [CLN_PUT_CELL_NOW] = "UPDATE $K.$t USING TTL ? SET $v = ?",
        [CLN_ADD_TO_CELL] = "UPDATE $K.$t SET $v = $v + ?",
        [CLN_DELETE_CELLS] = "DELETE FROM $K.$t",
        [CLN_EXPECT_CELL] = "UPDATE $K.$t SET $v = ?",
        [CLN_SELECT_GUARD] = "SELECT DISTINCT " CLN_GUARD_COLUMN " FROM $K.$t",
        [CLN_RENEW_GUARD] = "UPDATE $K.$t USING TTL " GUARD_SECONDS " SET " CLN_GUARD_COLUMN " = ?",
    };
    if (operation == CLN_SELECT_CELLS || operation == CLN_SELECT_NAMES)
        append_select(builder, operation == CLN_SELECT_CELLS);
    else
        append(builder, patterns[operation]);
    if (operation == CLN_DELETE_CELLS && !builder->layout->value.type->is_counter)
        append(builder, " USING TIMESTAMP ?");
    gboolean is_put = operation == CLN_PUT_CELL || operation == CLN_PUT_CELL_NOW;
    for (guint level = 0; is_put && level < builder->layout->depth; level++) {
        if (builder->layout->names[level].holds_sort_keys)
            g_string_append_printf(builder->out, ", %s = ?", cln_name_columns[level]);
    }
}

/* CQL's comparisons ignore the clustering order, so they are flipped for a descending column. */
static void append_where(const Builder *builder, ClnNameRestriction restriction)
{
    gboolean is_descending = builder->layout->names[builder->level].is_descending;
    append(builder, builder->level ? " WHERE $k = ? AND $s = ?" : " WHERE $k = ?");
    if (restriction >= CLN_RESTRICT_EQUAL) {
        append(builder, restriction == CLN_RESTRICT_EQUAL ? " AND $n = ?" : " AND $n IN ?");
        return;
    }
    if (restriction & CLN_RESTRICT_FROM)
        append(builder, is_descending ? " AND $n <= ?" : " AND $n >= ?");
    if (restriction & CLN_RESTRICT_TO)
        append(builder, is_descending ? " AND $n >= ?" : " AND $n <= ?");
}

/* If two threads build the same statement at once, both use the one that was cached first. */
static ClnStatement *cache_statement(ClnStatement *_Atomic *slot, const GString *text)
{
    ClnStatement *created = cln_statement_new(cln_bytes(text->str, text->len), NULL), *first = NULL;
    if (atomic_compare_exchange_strong(slot, &first, created))
        return created;
    cln_statement_unref(created);
    return first;
}

static guint level_of(const ClnBinding *binding)
{
    return binding->parent.super.data ? 1 : 0;
}

static ClnStatement *row_statement(const ClnBinding *binding, ClnTableOperation operation,
                                   gboolean reversed)
{
    ClnTable *table = binding->table;
    ClnStatement *_Atomic *slot =
        &table
             ->row_statements[operation][binding->restriction][level_of(binding)][reversed ? 1 : 0];
    if (G_LIKELY(*slot))
        return *slot;
    g_autoptr(GString) out = g_string_new(NULL);
    Builder builder = {out, table->layout, level_of(binding)};
    append_operation(&builder, operation);
    append_where(&builder, binding->restriction);
    if (reversed)
        append(&builder,
               table->layout->names[0].is_descending ? " ORDER BY $s ASC" : " ORDER BY $s DESC");
    if (operation == CLN_EXPECT_CELL)
        append(&builder, " IF $v = ?");
    if (operation == CLN_RENEW_GUARD)
        append(&builder, " IF " CLN_GUARD_COLUMN " = ?");
    return cache_statement(slot, out);
}

ClnStatement *cln_table_scan(ClnTable *table, ClnScanKind kind, gboolean has_start,
                             gboolean includes_start, gboolean has_end)
{
    ClnStatement *_Atomic *slot = &table->scan_statements[kind][has_start][includes_start][has_end];
    if (*slot)
        return *slot;
    const char *terms[] = {!has_start       ? NULL
                           : includes_start ? "TOKEN($k) >= ?"
                                            : "TOKEN($k) > ?",
                           has_end ? "TOKEN($k) <= ?" : NULL,
                           kind >= CLN_SCAN_BY_NAME ? "$n = ?" : NULL,
                           kind == CLN_SCAN_BY_VALUE ? "$v = ?" : NULL};
    g_autoptr(GString) out = g_string_new(NULL);
    Builder builder = {out, table->layout};
    append(&builder,
           kind == CLN_SCAN_ALL ? "SELECT DISTINCT $k FROM $K.$t" : "SELECT $k FROM $K.$t");
    for (gsize i = 0, n_terms = 0; i < G_N_ELEMENTS(terms); i++) {
        if (terms[i]) {
            append(&builder, n_terms++ ? " AND " : " WHERE ");
            append(&builder, terms[i]);
        }
    }
    append(&builder, kind == CLN_SCAN_ALL ? "" : " ALLOW FILTERING");
    return cache_statement(slot, out);
}

/* Binding values */

static ClnBytes clustering_at(const ClnBinding *binding, guint level, ClnBytes name)
{
    if (!binding->table->layout->names[level].holds_sort_keys)
        return name;
    const ClnFamily *family = binding->parent.family;
    g_auto(ClnBuffer) key = {0};
    cln_type_append_key(level ? family->subcomparator : family->comparator, name, &key);
    return cln_arena_copy(binding->arena, cln_buffer_bytes(&key));
}

ClnBinding cln_binding_start(ClnTable *table, ClnParent parent, ClnArena *arena)
{
    ClnBinding binding = {table, parent, .arena = arena};
    if (parent.super.data)
        binding.super = clustering_at(&binding, 0, parent.super);
    cln_binding_restart(&binding);
    return binding;
}

void cln_binding_restart(ClnBinding *binding)
{
    binding->bound =
        (ClnBoundValues){cln_arena_new(binding->arena, ClnBytes, CLN_MAX_BOUND_VALUES)};
}

void cln_bind_number(ClnBinding *binding, gint64 number, gsize width)
{
    guint8 *bytes = cln_arena_alloc(binding->arena, width);
    cln_put_be(bytes, (guint64)number, width);
    cln_bind(binding, cln_bytes(bytes, width));
}

void cln_bind_original_names(ClnBinding *binding, ClnBytes name)
{
    const ClnLayout *layout = binding->table->layout;
    for (guint level = 0; level < layout->depth; level++) {
        if (layout->names[level].holds_sort_keys)
            cln_bind(binding, level < level_of(binding) ? binding->parent.super : name);
    }
}

ClnBytes cln_binding_clustering(const ClnBinding *binding, ClnBytes name)
{
    return clustering_at(binding, level_of(binding), name);
}

static void bind_parent(ClnBinding *binding, ClnBytes key)
{
    cln_bind(binding, key);
    if (binding->parent.super.data)
        cln_bind(binding, binding->super);
}

void cln_bind_range(ClnBinding *binding, ClnBytes key, ClnRange names)
{
    bind_parent(binding, key);
    binding->restriction = CLN_RESTRICT_NONE;
    if (names.low.len) {
        cln_bind(binding, cln_binding_clustering(binding, names.low));
        binding->restriction = CLN_RESTRICT_FROM;
    }
    if (cln_range_is_one_name(names)) {
        binding->restriction = CLN_RESTRICT_EQUAL;
    } else if (names.high.len) {
        cln_bind(binding, cln_binding_clustering(binding, names.high));
        binding->restriction |= CLN_RESTRICT_TO;
    }
}

void cln_bind_list(ClnBinding *binding, ClnBytes key, const ClnRange *names, guint count)
{
    g_auto(ClnBuffer) list = {0};
    cln_native_int(&list, count);
    for (guint i = 0; i < count; i++)
        cln_native_bytes(&list, cln_binding_clustering(binding, names[i].low));
    bind_parent(binding, key);
    cln_bind(binding, cln_arena_copy(binding->arena, cln_buffer_bytes(&list)));
    binding->restriction = CLN_RESTRICT_IN;
}

ClnBoundStatement cln_binding_end(const ClnBinding *binding, ClnTableOperation operation,
                                  gboolean reversed)
{
    return (ClnBoundStatement){row_statement(binding, operation, reversed), binding->bound};
}
