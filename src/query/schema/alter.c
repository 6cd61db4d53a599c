/* ALTER TABLE, CREATE INDEX and DROP INDEX. Each changes a copy of one family. */
#include "base/error.h"
#include "model/table.h"
#include "query/plan/table.h"
#include "query/schema/create.h"
#include "query/schema/ddl-private.h"
#include "query/schema/options.h"

static const ClnCqlTable *table_of(const ClnCqlDdl *ddl, const ClnFamily *family)
{
    return cln_cql_table_of(family, FALSE, &ddl->exec->arena);
}

static ClnFamily *copy_named(const ClnCqlDdl *ddl, GError **error)
{
    const ClnFamily *family = cln_keyspace_find(ddl->keyspace, cln_bytes_of(ddl->ast->name), error);
    return family ? cln_family_copy(family) : NULL;
}

/* Columns */

static gboolean add_columns(const ClnCqlDdl *ddl, ClnFamily *family, GError **error)
{
    const ClnCqlTable *table = table_of(ddl, family);
    const ClnCqlList *added = &ddl->ast->clauses;
    if (table->layout > CLN_LAYOUT_NAMED)
        return cln_invalid(error,
                           "a row of this compact table is one cell, so it cannot gain a column");
    for (guint i = 0; i < added->count; i++) {
        const ClnCqlClause *clause = added->items[i];
        const char *name = CLN_QUOTE_TEXT(clause->left->name);
        if (cln_cql_column(table, clause->left->name, NULL))
            return cln_invalid(error, "there is already a column %s", name);
        if (clause->op == CLN_CQL_DEFINE_STATIC && !table->n_clustering)
            return cln_invalid(error, "%s cannot be static, because there is no clustering column",
                               name);
        if (!cln_cql_add_column(family, clause, ddl->keyspace, ddl->plugin_dirs, error))
            return FALSE;
    }
    return cln_family_check(family, error) ||
           cln_cql_set_error_code(error, CLN_NATIVE_CONFIG_ERROR);
}

static gboolean drop_columns(const ClnCqlDdl *ddl, ClnFamily *family, GError **error)
{
    const ClnCqlList *names = &ddl->ast->columns;
    if (!cln_family_is_table(family))
        return cln_invalid(error, "a compact table cannot lose a column");
    for (guint i = 0; i < names->count; i++) {
        const char *name = ((const ClnCqlTerm *)names->items[i])->name;
        ClnColumnDef *column = cln_family_column(family, cln_bytes_of(name));
        if (!column)
            return cln_cql_column(table_of(ddl, family), name, error) != NULL;
        if (cln_column_is_key(column))
            return cln_invalid(error,
                               "%s is a part of the primary key, which is fixed; make a new table",
                               CLN_QUOTE_TEXT(name));
        if (column->index_name)
            return cln_invalid(error, "%s has the index %s; drop that first", CLN_QUOTE_TEXT(name),
                               CLN_QUOTE_TEXT(column->index_name));
        cln_family_drop_column(family, column);
    }
    return TRUE;
}

static GStrv names_with(const ClnCqlColumn *columns, guint count, const ClnCqlColumn *renamed,
                        const char *name)
{
    GStrv names = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = g_strdup(&columns[i] == renamed ? name : columns[i].name);
    return names;
}

static void set_alias(ClnFamily *family, const ClnCqlTable *table, const ClnCqlColumn *column,
                      const char *name)
{
    ClnAliases old = family->aliases;
    family->aliases =
        (ClnAliases){names_with(table->columns, table->n_partition, column, name),
                     names_with(cln_cql_clustering(table, 0), table->n_clustering, column, name),
                     g_strdup(cln_cql_is_key(column) ? old.value : name)};
    g_strfreev(old.key);
    g_strfreev(old.name);
    g_free(old.value);
}

static gboolean rename_column(ClnFamily *family, const ClnCqlClause *renaming, GError **error)
{
    g_auto(ClnArena) arena = {0};
    const ClnCqlTable *table = cln_cql_table_of(family, FALSE, &arena);
    const ClnCqlColumn *column = cln_cql_column(table, renaming->left->name, error);
    const char *name = renaming->right->name;
    if (!column)
        return FALSE;
    if (cln_cql_column(table, name, NULL))
        return cln_invalid(error, "there is already a column %s", CLN_QUOTE_TEXT(name));
    if (column->def && (!cln_cql_is_key(column) || column->def->index_name))
        return cln_invalid(error, "%s cannot be renamed, because %s", CLN_QUOTE_COLUMN(column),
                           column->def->index_name ? "it has an index" : "its cells hold its name");
    if (!column->def) {
        set_alias(family, table, column, name);
        return TRUE;
    }
    if (family->dropped && g_strv_contains((const char *const *)family->dropped, name))
        return cln_invalid(error, "a column %s has been dropped; choose another name",
                           CLN_QUOTE_TEXT(name));
    ClnColumnDef *renamed =
        cln_family_add_column(family, cln_bytes_of(name), column->def->type, error);
    if (renamed) {
        renamed->kind = column->kind;
        renamed->position = column->position;
        g_ptr_array_remove(family->columns, (gpointer)column->def);
    }
    return renamed != NULL;
}

gboolean cln_cql_alter_table(ClnCqlDdl *ddl, GError **error)
{
    const ClnCqlAst *ast = ddl->ast;
    g_autoptr(ClnFamily) family = copy_named(ddl, error);
    gboolean is_altered = family != NULL;
    if (family && ast->kind == CLN_CQL_ADD_COLUMNS)
        is_altered = add_columns(ddl, family, error);
    else if (family && ast->kind == CLN_CQL_DROP_COLUMNS)
        is_altered = drop_columns(ddl, family, error);
    else if (family && ast->kind == CLN_CQL_SET_OPTIONS)
        is_altered = cln_cql_read_table_options(&ast->options, family, error);
    for (guint i = 0; is_altered && ast->kind == CLN_CQL_RENAME_COLUMNS && i < ast->clauses.count;
         i++)
        is_altered = rename_column(family, ast->clauses.items[i], error);
    return is_altered && (!cln_family_is_table(family) || cln_table_derive_types(family, error)) &&
           cln_change_update_family(ddl->draft, family, error);
}

/* Indexes */

/* Returns why @column cannot have an index of the kind @kind, or NULL if it can. @kind is "keys"
 * for KEYS(column) and so on, or "" for a plain index. */
static const char *check_index_kind(const ClnCqlTable *table, const ClnCqlColumn *column,
                                    const char *kind)
{
    gboolean is_collection = cln_type_is_collection(column->type);
    if (!column->def)
        return "in a compact table, only a named column outside the primary key can have one";
    if (column->kind == CLN_COLUMN_PARTITION && table->n_partition == 1)
        return "it is the partition key, which finds rows without one";
    if (g_str_equal(kind, "entries"))
        return "ENTRIES is not supported; index its KEYS or its VALUES";
    if (column->is_multi_cell && !is_collection)
        return "it is a user type that is not frozen";
    if (is_collection && !column->is_multi_cell)
        return g_str_equal(kind, "full") ? NULL : "it is frozen, so write FULL(column)";
    if (!*kind || (is_collection && g_str_equal(kind, "values")) ||
        (column->type->kind == CLN_TYPE_MAP && g_str_equal(kind, "keys")))
        return NULL;
    return "KEYS is for maps, VALUES for collections, and FULL for frozen collections";
}

static const ClnFamily *find_index(const ClnKeyspace *keyspace, const char *name, guint *ordinal)
{
    g_autoptr(GPtrArray) families = cln_keyspace_families_with_index(keyspace, name);
    for (guint f = 0; f < families->len; f++) {
        const ClnFamily *family = families->pdata[f];
        for (*ordinal = 0; *ordinal < family->columns->len; ++*ordinal) {
            if (!g_strcmp0(((const ClnColumnDef *)family->columns->pdata[*ordinal])->index_name,
                           name))
                return family;
        }
    }
    return NULL;
}

gboolean cln_cql_create_index(ClnCqlDdl *ddl, GError **error)
{
    const ClnCqlAst *ast = ddl->ast;
    const ClnCqlTerm *target = ast->columns.items[0];
    const char *kind = target->kind == CLN_TERM_CALL ? target->name : "";
    g_autoptr(ClnFamily) family = copy_named(ddl, error);
    const ClnCqlTable *table = family ? table_of(ddl, family) : NULL;
    const ClnCqlColumn *column =
        table ? cln_cql_column(table, (*kind ? cln_cql_item(target, 0) : target)->name, error)
              : NULL;
    if (!column)
        return FALSE;
    const char *problem = ast->columns.count > 1 ? "an index is of one column"
                                                 : check_index_kind(table, column, kind);
    if (problem)
        return cln_invalid(error, "%s cannot have this index: %s", CLN_QUOTE_COLUMN(column),
                           problem);
    if (ast->index_name && find_index(ddl->keyspace, ast->index_name, &(guint){0}))
        return cln_cql_no_op_or_fail(ddl, ast->if_not_exists, "secondary index", ast->index_name,
                                     TRUE, error);
    ClnColumnDef *def = (ClnColumnDef *)column->def;
    gboolean of_keys = g_str_equal(kind, "keys");
    ddl->is_no_op = def->index_name && ast->if_not_exists && def->indexes_keys == of_keys;
    if (def->index_name)
        return !ddl->is_no_op &&
               cln_invalid(error, "%s already has the index %s, and a column can have one",
                           CLN_QUOTE_COLUMN(column), CLN_QUOTE_TEXT(def->index_name));
    if (ast->index_name && !cln_change_check_name("an index", ast->index_name, error))
        return cln_cql_set_error_code(error, CLN_NATIVE_CONFIG_ERROR);
    cln_family_index_column(family, def, ast->index_name);
    def->indexes_keys = of_keys;
    return cln_change_update_family(ddl->draft, family, error);
}

gboolean cln_cql_drop_index(ClnCqlDdl *ddl, GError **error)
{
    const ClnCqlAst *ast = ddl->ast;
    guint ordinal = 0;
    const ClnFamily *old = find_index(ddl->keyspace, ast->name, &ordinal);
    if (!old)
        return cln_cql_no_op_or_fail(ddl, ast->if_exists, "index", ast->name, FALSE, error);
    ddl->changed = cln_arena_printf(&ddl->exec->arena, "%s", old->name);
    g_autoptr(ClnFamily) family = cln_family_copy(old);
    ClnColumnDef *column = family->columns->pdata[ordinal];
    g_clear_pointer(&column->index_name, g_free);
    column->indexes_keys = FALSE;
    return cln_change_update_family(ddl->draft, family, error);
}
