#include "query/schema/create.h"

#include "base/error.h"
#include "model/table.h"
#include "query/plan/types.h"
#include "query/schema/options.h"

/* Columns */

static gboolean check_column(const ClnFamily *family, const ClnCqlClause *definition,
                             gboolean is_multi_cell, GError **error)
{
    const char *name = CLN_QUOTE_TEXT(definition->left->name);
    if (family->columns->len >= CLN_CQL_MAX_COLUMNS)
        return cln_invalid(error, "a table has at most %d columns", CLN_CQL_MAX_COLUMNS);
    if (cln_family_column(family, cln_bytes_of(definition->left->name)))
        return cln_invalid(error, "there is already a column %s", name);
    return cln_family_is_table(family) ||
           (!is_multi_cell && definition->op != CLN_CQL_DEFINE_STATIC) ||
           cln_invalid(error, "%s cannot be static or of many cells, because the table is compact",
                       name);
}

gboolean cln_cql_add_column(ClnFamily *family, const ClnCqlClause *definition,
                            const ClnKeyspace *keyspace, const char *const *plugin_dirs,
                            GError **error)
{
    gboolean is_multi_cell;
    const ClnType *type =
        cln_cql_find_type(definition->right, keyspace, plugin_dirs, &is_multi_cell, error);
    ClnColumnDef *column =
        type && check_column(family, definition, is_multi_cell, error)
            ? cln_family_add_column(family, cln_bytes_of(definition->left->name), type, error)
            : NULL;
    if (column) {
        column->kind =
            definition->op == CLN_CQL_DEFINE_STATIC ? CLN_COLUMN_STATIC : CLN_COLUMN_REGULAR;
        column->is_multi_cell = is_multi_cell;
    }
    return column != NULL;
}

/* The primary key */

static gboolean put_in_key(ClnFamily *table, const ClnCqlTerm *name, ClnColumnKind kind,
                           guint position, GError **error)
{
    ClnColumnDef *column = cln_family_column(table, cln_bytes_of(name->name));
    const char *problem = !column                     ? "it is not defined"
                          : cln_column_is_key(column) ? "it is there already"
                          : column->kind              ? "it is static"
                          : column->is_multi_cell     ? "it is not frozen"
                          : column->type->is_counter  ? "it is a counter"
                                                      : NULL;
    if (problem)
        return cln_invalid(error, "%s cannot be in the primary key: %s", CLN_QUOTE_TEXT(name->name),
                           problem);
    column->kind = kind;
    column->position = position;
    return TRUE;
}

static gboolean set_key(ClnFamily *table, const ClnCqlAst *ast, GError **error)
{
    if (ast->primary_keys.count != 1)
        return cln_invalid(error, "a table needs one PRIMARY KEY, and this one has %u",
                           ast->primary_keys.count);
    const ClnCqlTerm *key = ast->primary_keys.items[0], *partition = cln_cql_item(key, 0);
    for (guint i = 0; i < partition->items.count; i++) {
        if (!put_in_key(table, cln_cql_item(partition, i), CLN_COLUMN_PARTITION, i, error))
            return FALSE;
    }
    for (guint i = 1; i < key->items.count; i++) {
        if (!put_in_key(table, cln_cql_item(key, i), CLN_COLUMN_CLUSTERING, i - 1, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean set_order(ClnFamily *table, const ClnCqlList *orderings, GError **error)
{
    for (guint i = 0; i < orderings->count; i++) {
        const ClnCqlClause *ordering = orderings->items[i];
        ClnColumnDef *column = cln_family_column(table, cln_bytes_of(ordering->left->name));
        if (!column || column->kind != CLN_COLUMN_CLUSTERING || column->position != i)
            return cln_invalid(
                error,
                "CLUSTERING ORDER takes the clustering columns from the first on, and "
                "%s is not number %u of them",
                CLN_QUOTE_TEXT(ordering->left->name), i + 1);
        const ClnType *type = ordering->op == CLN_CQL_DESCENDING
                                  ? cln_type_reversed(column->type, error)
                                  : column->type;
        if (!type)
            return FALSE;
        column->type = type;
    }
    return TRUE;
}

static gboolean check_values(ClnFamily *table, GError **error)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const ClnColumnDef *column = table->columns->pdata[i];
        if (column->type->is_counter)
            table->value_type = column->type;
        if (column->kind == CLN_COLUMN_STATIC && !cln_table_clustering_count(table))
            return cln_invalid(error,
                               "%s cannot be static, because without a clustering column a "
                               "partition has one row",
                               CLN_QUOTE(cln_buffer_bytes(&column->name)));
    }
    return cln_family_check(table, error);
}

/* COMPACT STORAGE turns the table into a family that a Thrift client could have made. */

static GStrv names_in_key(const ClnFamily *table, ClnColumnKind kind)
{
    GStrv names = g_new0(char *, table->columns->len + 1);
    for (guint i = 0; i < table->columns->len; i++) {
        const ClnColumnDef *column = table->columns->pdata[i];
        if (column->kind == kind)
            names[column->position] = g_strndup((const char *)column->name.data, column->name.len);
    }
    return names;
}

static gboolean add_compact_column(ClnFamily *family, const ClnColumnDef *column, GError **error)
{
    ClnBytes name = cln_buffer_bytes(&column->name);
    if (cln_column_is_key(column))
        return cln_type_unreversed(column->type)->kind != CLN_TYPE_COMPOSITE ||
               cln_invalid(error, "%s is a composite; give each of its parts a column",
                           CLN_QUOTE(name));
    if (column->kind == CLN_COLUMN_STATIC || column->is_multi_cell)
        return cln_invalid(error,
                           "with COMPACT STORAGE, %s can be neither static nor of many cells",
                           CLN_QUOTE(name));
    if (!*family->aliases.name)
        return cln_family_add_column(family, name, column->type, error) != NULL;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a compact table has its aliases */
    if (*family->aliases.value)
        return cln_invalid(error,
                           "with COMPACT STORAGE and a clustering column, a row is one cell, so "
                           "only one column can be outside the primary key");
    g_free(family->aliases.value);
    family->aliases.value = g_strndup((const char *)name.data, name.len);
    family->value_type = column->type;
    return TRUE;
}

static ClnFamily *make_compact(const ClnFamily *table, GError **error)
{
    g_autoptr(ClnFamily) family = cln_family_new(table->keyspace, table->name);
    guint depth = cln_table_clustering_count(table);
    family->key_type = table->key_type;
    family->value_type = table->value_type;
    family->aliases =
        (ClnAliases){names_in_key(table, CLN_COLUMN_PARTITION),
                     names_in_key(table, CLN_COLUMN_CLUSTERING), depth ? g_strdup("") : NULL};
    /* The table's comparator has the clustering types first, and then UTF8Type for column names.
     * Without clustering columns, that is what remains. */
    family->comparator = depth > 1 ? cln_type_composite(table->comparator->parts, depth, error)
                                   : table->comparator->parts[0];
    for (guint i = 0; family->comparator && i < table->columns->len; i++) {
        if (!add_compact_column(family, table->columns->pdata[i], error))
            return NULL;
    }
    if (!depth && !family->columns->len)
        g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID,
                    "with COMPACT STORAGE, a table needs a column outside its partition key");
    return family->comparator && (depth || family->columns->len) ? g_steal_pointer(&family) : NULL;
}

ClnFamily *cln_cql_read_table(const ClnCqlAst *ast, const ClnKeyspace *keyspace,
                              const char *const *plugin_dirs, GError **error)
{
    g_autoptr(ClnFamily) table = cln_family_new(keyspace->name, ast->name);
    table->comparator =
        cln_type_find("CompositeType(UTF8Type,ColumnToCollectionType())", NULL, error);
    if (!table->comparator)
        return NULL;
    for (guint i = 0; i < ast->clauses.count; i++) {
        if (!cln_cql_add_column(table, ast->clauses.items[i], keyspace, plugin_dirs, error))
            return NULL;
    }
    if (!set_key(table, ast, error) || !set_order(table, &ast->orderings, error) ||
        !cln_table_derive_types(table, error) || !check_values(table, error))
        return NULL;
    g_autoptr(ClnFamily) family =
        ast->is_compact ? make_compact(table, error) : g_steal_pointer(&table);
    return family && cln_cql_read_table_options(&ast->options, family, error)
               ? g_steal_pointer(&family)
               : NULL;
}
