#include "query/plan/table.h"

#include "base/error.h"
#include "model/scalar.h"
#include "protocol/native/types.h"
#include "query/syntax/ast.h"

typedef struct {
    ClnCqlTable *table;
    ClnArena *arena;
} Builder;

static ClnCqlLayout layout_of(const ClnFamily *family, gboolean as_cells)
{
    if (cln_family_is_table(family))
        return CLN_LAYOUT_TABLE;
    if (cln_family_is_super(family))
        return CLN_LAYOUT_SUPER;
    return as_cells || !family->columns->len || family->comparator->kind == CLN_TYPE_COMPOSITE
               ? CLN_LAYOUT_CELLS
               : CLN_LAYOUT_NAMED;
}

static ClnCqlColumn *add(ClnCqlTable *table, const char *name, const ClnType *type,
                         ClnColumnKind kind)
{
    ClnCqlColumn *column = &table->columns[table->count];
    *column = (ClnCqlColumn){name, cln_type_unreversed(type), kind, table->count++};
    for (; kind == CLN_COLUMN_CLUSTERING && type->kind == CLN_TYPE_REVERSED; type = type->base)
        column->is_descending = !column->is_descending;
    if (kind == CLN_COLUMN_PARTITION)
        column->position = table->n_partition++;
    else if (kind == CLN_COLUMN_CLUSTERING)
        column->position = table->n_clustering++;
    table->n_static += kind == CLN_COLUMN_STATIC;
    return column;
}

static void add_described(ClnCqlTable *table, const char *name, const ClnColumnDef *def)
{
    ClnCqlColumn *column = add(table, name, def->type, def->kind);
    column->def = def;
    column->is_multi_cell = def->is_multi_cell;
    if (!cln_column_is_key(def))
        column->cell = cln_buffer_bytes(&def->name);
}

static const char *keep_text(const Builder *builder, ClnBytes text)
{
    return (const char *)cln_arena_copy(builder->arena, text).data;
}

/* Tables that were made by CREATE TABLE */

static void add_table_columns(const Builder *builder)
{
    static const ClnColumnKind order[] = {CLN_COLUMN_PARTITION, CLN_COLUMN_CLUSTERING,
                                          CLN_COLUMN_STATIC, CLN_COLUMN_REGULAR};
    ClnCqlTable *table = builder->table;
    const GPtrArray *defs = table->family->columns;
    const ClnColumnDef **of_kind = cln_arena_new(builder->arena, const ClnColumnDef *, defs->len);
    for (gsize k = 0; k < G_N_ELEMENTS(order); k++) {
        guint count = 0;
        for (guint i = 0; i < defs->len; i++) {
            const ClnColumnDef *def = defs->pdata[i];
            if (def->kind == order[k])
                of_kind[cln_column_is_key(def) ? def->position : count] = def;
            count += def->kind == order[k];
        }
        for (guint i = 0; i < count; i++)
            add_described(table, keep_text(builder, cln_buffer_bytes(&of_kind[i]->name)),
                          of_kind[i]);
    }
    table->has_composite_key = table->n_partition > 1;
    table->has_composite_names = TRUE;
}

/* Thrift families and compact tables */

static guint count_components(const ClnType *type)
{
    return type->kind == CLN_TYPE_COMPOSITE ? type->count : 1;
}

/* Appends underscores to a generated name, such as "value", until no column in the family's column
 * metadata has it. The name is then the same with or without @as_cells. */
static const char *unused_name(const Builder *builder, const char *name)
{
    const ClnFamily *family = builder->table->family;
    while (layout_of(family, FALSE) == CLN_LAYOUT_NAMED &&
           cln_family_column(family, cln_bytes_of(name)))
        name = cln_arena_printf(builder->arena, "%s_", name);
    return name;
}

/* Returns the alias of a key column, or else its default name: "key", "key2" and so on for the
 * partition key, and "column1", "column2" for clustering columns. */
static const char *name_component(const Builder *builder, ClnColumnKind kind, guint position)
{
    const ClnAliases *aliases = &builder->table->family->aliases;
    GStrv names = kind == CLN_COLUMN_PARTITION ? aliases->key : aliases->name;
    if (names && position < g_strv_length(names))
        return names[position];
    const char *name =
        kind == CLN_COLUMN_PARTITION && !position
            ? "key"
            : cln_arena_printf(builder->arena, "%s%u",
                               kind == CLN_COLUMN_PARTITION ? "key" : "column", position + 1);
    return unused_name(builder, name);
}

static void add_component(const Builder *builder, const ClnType *type, ClnColumnKind kind)
{
    ClnCqlTable *table = builder->table;
    guint position = kind == CLN_COLUMN_PARTITION ? table->n_partition : table->n_clustering;
    add(table, name_component(builder, kind, position), type, kind);
}

/* Adds a column for each component of @type. Returns whether it is a composite. */
static gboolean add_components(const Builder *builder, const ClnType *type, ClnColumnKind kind)
{
    gboolean is_split = type->kind == CLN_TYPE_COMPOSITE;
    for (guint i = 0; i < count_components(type); i++)
        add_component(builder, is_split ? type->parts[i] : type, kind);
    return is_split;
}

/* Returns a cell's CQL name: its text if printable, the digits of a number, or else hex. */
static const char *name_of_cell(const Builder *builder, ClnBytes name)
{
    const ClnType *type = builder->table->family->comparator;
    ClnScalarId id = cln_native_scalar_of(type);
    if (cln_type_may_be_text(type) && cln_bytes_are_printable(name))
        return keep_text(builder, name);
    if (id == CLN_NATIVE_INT || id == CLN_NATIVE_BIGINT || id == CLN_NATIVE_VARINT) {
        g_autofree char *digits = cln_scalar_digits(name);
        return keep_text(builder, cln_bytes_of(digits));
    }
    g_auto(ClnBuffer) hex = {0};
    cln_buffer_append_hex(&hex, name);
    return keep_text(builder, cln_buffer_bytes(&hex));
}

static void add_value(const Builder *builder)
{
    const ClnFamily *family = builder->table->family;
    const ClnType *type = family->value_type;
    for (guint i = 0; i < family->columns->len; i++) {
        if (!cln_type_equal(((ClnColumnDef *)family->columns->pdata[i])->type, family->value_type))
            type = cln_native_type(CLN_NATIVE_BLOB);
    }
    const char *alias = family->aliases.value;
    if (!alias || *alias)
        add(builder->table, alias ? alias : unused_name(builder, "value"), type,
            CLN_COLUMN_REGULAR);
}

static void add_family_columns(const Builder *builder)
{
    ClnCqlTable *table = builder->table;
    const ClnFamily *family = table->family;
    table->has_composite_key = add_components(builder, family->key_type, CLN_COLUMN_PARTITION);
    if (table->layout == CLN_LAYOUT_NAMED) {
        for (guint i = 0; i < family->columns->len; i++) {
            const ClnColumnDef *def = family->columns->pdata[i];
            add_described(table, name_of_cell(builder, cln_buffer_bytes(&def->name)), def);
        }
        return;
    }
    if (table->layout == CLN_LAYOUT_SUPER) {
        add_component(builder, family->comparator, CLN_COLUMN_CLUSTERING);
        add_component(builder, family->subcomparator, CLN_COLUMN_CLUSTERING);
    } else {
        table->has_composite_names =
            add_components(builder, family->comparator, CLN_COLUMN_CLUSTERING);
    }
    add_value(builder);
}

/* Finding columns */

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const ClnCqlColumn *const *)a)->name, (*(const ClnCqlColumn *const *)b)->name);
}

static int compare_cells(const void *a, const void *b)
{
    return cln_bytes_compare((*(const ClnCqlColumn *const *)a)->cell,
                             (*(const ClnCqlColumn *const *)b)->cell);
}

static const ClnCqlColumn **sort_columns(const Builder *builder, GCompareFunc compare)
{
    const ClnCqlTable *table = builder->table;
    const ClnCqlColumn **sorted = cln_arena_new(builder->arena, const ClnCqlColumn *, table->count);
    for (guint i = 0; i < table->count; i++)
        sorted[i] = &table->columns[i];
    qsort(sorted, table->count, sizeof *sorted, compare);
    return sorted;
}

static const ClnCqlColumn *search(const ClnCqlTable *table, const ClnCqlColumn **sorted,
                                  const ClnCqlColumn *like, GCompareFunc compare)
{
    const ClnCqlColumn **found = bsearch(&like, sorted, table->count, sizeof *sorted, compare);
    return found ? *found : NULL;
}

const ClnCqlColumn *cln_cql_column(const ClnCqlTable *table, const char *name, GError **error)
{
    const ClnCqlColumn *column =
        search(table, table->by_name, &(ClnCqlColumn){name}, compare_names);
    if (column || !error)
        return column;
    for (guint i = 0; i < table->count; i++) {
        if (!g_ascii_strcasecmp(table->columns[i].name, name))
            column = &table->columns[i];
    }
    g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "table %s has no column %s%s%s",
                CLN_QUOTE_TEXT(table->family->name), CLN_QUOTE_TEXT(name),
                column ? "; capitals are kept only in double quotes, and there is " : "",
                column ? CLN_QUOTE_COLUMN(column) : "");
    return NULL;
}

const ClnCqlColumn *cln_cql_column_of_cell(const ClnCqlTable *table, ClnBytes cell)
{
    return cell.len ? search(table, table->by_cell, &(ClnCqlColumn){.cell = cell}, compare_cells)
                    : NULL;
}

/* The regular columns form a ring, and every other column leads to where a row starts in it. */
static void link_columns(ClnCqlTable *table)
{
    guint last = table->count - 1,
          first = MIN(cln_cql_n_key_columns(table) + table->n_static, last);
    for (guint i = 0; i < table->count; i++) {
        table->columns[i].successors[0] = &table->columns[i >= first && i < last ? i + 1 : first];
        table->columns[i].successors[1] = &table->columns[i > first ? i - 1 : last];
    }
}

const ClnCqlTable *cln_cql_table_of(const ClnFamily *family, gboolean as_cells, ClnArena *arena)
{
    Builder builder = {cln_arena_new(arena, ClnCqlTable, 1), arena};
    guint max_count = family->columns->len;
    if (!cln_family_is_table(family))
        max_count += count_components(family->key_type) + count_components(family->comparator) + 2;
    *builder.table = (ClnCqlTable){family, layout_of(family, as_cells),
                                   cln_arena_new(arena, ClnCqlColumn, max_count)};
    if (cln_family_is_table(family))
        add_table_columns(&builder);
    else
        add_family_columns(&builder);
    link_columns(builder.table);
    builder.table->by_name = sort_columns(&builder, compare_names);
    builder.table->by_cell = sort_columns(&builder, compare_cells);
    return builder.table;
}

/* Primary keys */

void cln_cql_append_primary_key(GString *out, const ClnCqlColumn *const *columns, guint count,
                                guint n_partition)
{
    g_string_append(out, n_partition > 1 ? "PRIMARY KEY ((" : "PRIMARY KEY (");
    for (guint i = 0; i < count; i++) {
        g_string_append(out, i ? ", " : "");
        cln_cql_append_name(out, columns[i]->name);
        g_string_append(out, n_partition > 1 && i + 1 == n_partition ? ")" : "");
    }
    g_string_append_c(out, ')');
}

void cln_cql_append_table_key(GString *out, const ClnCqlTable *table)
{
    g_autofree const ClnCqlColumn **key = g_new(const ClnCqlColumn *, cln_cql_n_key_columns(table));
    for (guint i = 0; i < cln_cql_n_key_columns(table); i++)
        key[i] = &table->columns[i];
    cln_cql_append_primary_key(out, key, cln_cql_n_key_columns(table), table->n_partition);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
}
