#include "query/schema/deparse.h"

#include "model/replication.h"
#include "query/plan/types.h"
#include "query/schema/options.h"

#define INDENT "\n    "

static void append_qualified(GString *out, const char *keyspace, const char *name)
{
    cln_cql_append_name(out, keyspace);
    g_string_append_c(out, '.');
    cln_cql_append_name(out, name);
}

void cln_cql_append_create_keyspace(GString *out, const ClnKeyspace *keyspace)
{
    g_autoptr(GTree) replication = cln_replication_of(keyspace);
    g_autofree char *strategy =
        g_strdup(cln_properties_get(replication, CLN_STRATEGY_KEY) + strlen(CLN_LOCATOR_PACKAGE));
    cln_properties_set(replication, CLN_STRATEGY_KEY, strategy);
    g_string_append(out, "CREATE KEYSPACE ");
    cln_cql_append_name(out, keyspace->name);
    g_string_append(out, " WITH replication = ");
    cln_cql_append_map(out, replication);
    g_string_append_printf(out, " AND durable_writes = %s;",
                           keyspace->durable_writes ? "true" : "false");
}

static void append_definition(GString *out, const char *name, const ClnType *type,
                              gboolean is_multi_cell)
{
    g_string_append(out, INDENT);
    cln_cql_append_name(out, name);
    g_string_append_c(out, ' ');
    cln_cql_append_type(out, type, is_multi_cell);
}

void cln_cql_append_create_type(GString *out, const ClnType *type)
{
    g_string_append(out, "CREATE TYPE ");
    append_qualified(out, type->keyspace, type->user_name);
    for (guint i = 0; i < type->count; i++) {
        g_string_append(out, i ? "," : " (");
        append_definition(out, type->labels[i], type->parts[i], FALSE);
    }
    g_string_append(out, "\n);");
}

static void append_table_options(GString *out, const ClnCqlTable *table)
{
    static const char separator[] = INDENT "AND ";
    g_autoptr(GString) options = g_string_new(NULL);
    if (table->layout != CLN_LAYOUT_TABLE)
        g_string_append_printf(options, "%sCOMPACT STORAGE", separator);
    for (guint i = 0; i < table->n_clustering; i++) {
        const ClnCqlColumn *column = cln_cql_clustering(table, i);
        g_string_append_printf(options, "%s%s", i ? "," : separator,
                               i ? " " : "CLUSTERING ORDER BY (");
        cln_cql_append_name(options, column->name);
        g_string_append_printf(options, " %s%s", column->is_descending ? "DESC" : "ASC",
                               i + 1 < table->n_clustering ? "" : ")");
    }
    cln_cql_append_table_options(options, table->family, separator);
    g_string_append_printf(out, " WITH %s;", options->str + strlen(separator));
}

void cln_cql_append_create_table(GString *out, const ClnCqlTable *table)
{
    if (table->layout == CLN_LAYOUT_SUPER)
        g_string_append(
            out, "-- A super column family. CQL alone would make it one of composite names.\n");
    g_string_append(out, "CREATE TABLE ");
    append_qualified(out, table->family->keyspace, table->family->name);
    g_string_append(out, " (");
    gboolean has_simple_key = cln_cql_n_key_columns(table) == 1;
    for (guint i = 0; i < table->count; i++) {
        const ClnCqlColumn *column = &table->columns[i];
        g_string_append(out, i ? "," : "");
        append_definition(out, column->name, column->type, column->is_multi_cell);
        g_string_append(out, column->kind == CLN_COLUMN_STATIC ? " static" : "");
        g_string_append(out, !i && has_simple_key ? " PRIMARY KEY" : "");
    }
    if (!has_simple_key) {
        g_string_append(out, "," INDENT);
        cln_cql_append_table_key(out, table);
    }
    g_string_append(out, "\n)");
    append_table_options(out, table);
}

void cln_cql_append_index_target(GString *out, const ClnCqlColumn *column)
{
    gboolean is_collection = cln_type_is_collection(column->type);
    if (is_collection)
        g_string_append(out, !column->is_multi_cell      ? "full("
                             : column->def->indexes_keys ? "keys("
                                                         : "values(");
    cln_cql_append_name(out, column->name);
    g_string_append(out, is_collection ? ")" : "");
}

void cln_cql_append_create_index(GString *out, const ClnCqlTable *table, const ClnCqlColumn *column)
{
    g_string_append(out, "CREATE INDEX ");
    cln_cql_append_name(out, cln_cql_index_of(column));
    g_string_append(out, " ON ");
    append_qualified(out, table->family->keyspace, table->family->name);
    g_string_append(out, " (");
    cln_cql_append_index_target(out, column);
    g_string_append(out, ");");
}

static gint compare_names(gconstpointer a, gconstpointer b, gpointer offset)
{
    return strcmp(G_STRUCT_MEMBER(char *, *(const gpointer *)a, GPOINTER_TO_SIZE(offset)),
                  G_STRUCT_MEMBER(char *, *(const gpointer *)b, GPOINTER_TO_SIZE(offset)));
}

GPtrArray *cln_cql_sorted(const GPtrArray *items, gsize name_offset)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)items, NULL, NULL);
    g_ptr_array_sort_with_data(sorted, compare_names, GSIZE_TO_POINTER(name_offset));
    return sorted;
}
