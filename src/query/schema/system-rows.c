#include "query/schema/system-rows.h"

#include <jansson.h>
#include <uuid.h>

#include "model/elements.h"
#include "model/replication.h"
#include "query/plan/constant.h"
#include "query/plan/types.h"
#include "query/schema/deparse.h"
#include "query/schema/options.h"
#include "service/topology.h"

/* cqlsh does not send DESCRIBE to a server that reports an older release. */
#define RELEASE_VERSION "4.0.0"

/* Building a row. Setting a column that the table lacks does nothing, so one function can serve
 * both a system_schema table and its Cassandra 2.1 counterpart by setting the columns of both. */

static void set_bytes(ClnCqlSystemRows *rows, const char *name, ClnBytes value)
{
    const ClnCqlColumn *column = cln_cql_column(rows->table, name, NULL);
    if (column)
        rows->row.values[column->ordinal] = cln_arena_copy(&rows->arena, value);
}

/* @text is a CQL literal of the column's type, without quotes; or NULL for null. */
static void set_text(ClnCqlSystemRows *rows, const char *name, const char *text)
{
    const ClnCqlColumn *column = text ? cln_cql_column(rows->table, name, NULL) : NULL;
    g_auto(ClnBuffer) value = {0};
    if (column && cln_cql_parse_value(cln_bytes_of(text), column->type, &value))
        set_bytes(rows, name, cln_buffer_bytes(&value));
}

/* For a collection of text. The @elements of a map are its keys and values in turn. */
static void set_elements(ClnCqlSystemRows *rows, const char *name, const char *const *elements,
                         guint count)
{
    const ClnCqlColumn *column = cln_cql_column(rows->table, name, NULL);
    if (!column || !cln_type_is_collection(column->type))
        return;
    g_auto(ClnBuffer) value = {0};
    cln_buffer_append_be(&value, count / column->type->count, CLN_ELEMENT_LENGTH_SIZE);
    for (guint i = 0; i < count; i++)
        cln_elements_append(&value, cln_bytes_of(elements[i]));
    set_bytes(rows, name, cln_buffer_bytes(&value));
}

static void set_map(ClnCqlSystemRows *rows, const char *name, GTree *map)
{
    const char **elements =
        cln_arena_new(&rows->arena, const char *, 2 * (gsize)g_tree_nnodes(map));
    guint count = 0;
    for (GTreeNode *at = g_tree_node_first(map); at; at = g_tree_node_next(at)) {
        elements[count++] = g_tree_node_key(at);
        elements[count++] = g_tree_node_value(at);
    }
    set_elements(rows, name, elements, count);
}

static void emit_row(ClnCqlSystemRows *rows)
{
    ClnCqlRow *row = &rows->row;
    row->partition += !cln_bytes_equal(row->values[0], cln_buffer_bytes(&rows->key));
    cln_buffer_set(&rows->key, row->values[0]);
    if (!cln_cql_system_rows_are_done(rows))
        rows->flow = cln_cql_push(rows->stage, row, rows->error);
    memset(row->values, 0, rows->table->count * sizeof(ClnBytes));
    cln_arena_clear(&rows->arena);
}

static const char *bool_text(gboolean value)
{
    return value ? "true" : "false";
}

/* Sets a UUID that is derived from two names, and so is the same after a restart. */
static void set_id(ClnCqlSystemRows *rows, const char *column, const char *outer, const char *inner)
{
    static const uuid_t none;
    const char *name = cln_arena_printf(&rows->arena, "%s\n%s", outer, inner);
    uuid_t id;
    uuid_generate_md5(id, none, name, strlen(name));
    set_bytes(rows, column, cln_bytes(id, sizeof id));
}

/* Takes over the reference to @json. */
static void set_json(ClnCqlSystemRows *rows, const char *column, json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    set_text(rows, column, text);
    json_decref(json);
}

/* The server and its keyspaces */

void cln_cql_system_local(ClnCqlSystemRows *rows)
{
    const ClnService *service = rows->exec->service;
    const char *address = cln_node_address(service, rows->exec->login->connection);
    g_autofree char *token = cln_node_token(rows->exec->schema);
    const char *const values[][2] = {
        {"key", "local"},
        {"bootstrapped", "COMPLETED"},
        {"broadcast_address", address},
        {"cluster_name", service->config->cluster_name},
        {"cql_version", CLN_CQL_VERSION},
        {"data_center", CLN_DATA_CENTER},
        {"listen_address", address},
        {"native_protocol_version", "4"},
        {"partitioner", rows->exec->schema->partitioner->class_name},
        {"rack", CLN_RACK},
        {"release_version", RELEASE_VERSION},
        {"rpc_address", address},
        {"schema_version", rows->exec->schema->version},
        {"thrift_version", CLN_THRIFT19_VERSION},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
        set_text(rows, values[i][0], values[i][1]);
    set_id(rows, "host_id", service->config->cluster_name, "");
    set_elements(rows, "tokens", &(const char *){token}, 1);
    emit_row(rows);
}

void cln_cql_system_keyspace(ClnCqlSystemRows *rows, const ClnKeyspace *keyspace)
{
    g_autoptr(GTree) replication = cln_replication_of(keyspace);
    set_text(rows, "keyspace_name", keyspace->name);
    set_text(rows, "durable_writes", bool_text(keyspace->durable_writes));
    set_map(rows, "replication", replication);
    set_text(rows, "strategy_class", cln_properties_get(replication, CLN_STRATEGY_KEY));
    cln_properties_set(replication, CLN_STRATEGY_KEY, NULL);
    json_t *options = json_object();
    for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at))
        json_object_set_new_nocheck(options, g_tree_node_key(at),
                                    json_string_nocheck(g_tree_node_value(at)));
    set_json(rows, "strategy_options", options);
    emit_row(rows);
}

void cln_cql_system_types(ClnCqlSystemRows *rows, const ClnKeyspace *keyspace)
{
    g_autoptr(GPtrArray) types = cln_cql_sorted(keyspace->types, offsetof(ClnType, user_name));
    for (guint t = 0; t < types->len; t++) {
        const ClnType *type = types->pdata[t];
        const char **parts = cln_arena_new(&rows->arena, const char *, type->count);
        for (guint i = 0; i < type->count; i++)
            parts[i] = cln_cql_type_name(type->parts[i], FALSE, &rows->arena);
        set_text(rows, "keyspace_name", keyspace->name);
        set_text(rows, "type_name", type->user_name);
        set_elements(rows, "field_names", type->labels, type->count);
        set_elements(rows, "field_types", parts, type->count);
        emit_row(rows);
    }
}

/* Tables */

static void set_names(ClnCqlSystemRows *rows, const ClnFamily *family)
{
    set_text(rows, "keyspace_name", family->keyspace);
    set_text(rows, "table_name", family->name);
    set_text(rows, "columnfamily_name", family->name);
}

static void set_flags(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    const char *flags[4];
    guint count = 0;
    if (table->has_composite_names || table->layout == CLN_LAYOUT_SUPER)
        flags[count++] = "compound";
    if (cln_family_is_counter(table->family))
        flags[count++] = "counter";
    if (table->layout >= CLN_LAYOUT_CELLS)
        flags[count++] = "dense";
    if (table->layout == CLN_LAYOUT_SUPER)
        flags[count++] = "super";
    set_elements(rows, "flags", flags, count);
}

static void set_aliases(ClnCqlSystemRows *rows, const char *name, const ClnCqlColumn *columns,
                        guint count)
{
    json_t *names = json_array();
    for (guint i = 0; i < count; i++)
        json_array_append_new(names, json_string_nocheck(columns[i].name));
    set_json(rows, name, names);
}

static void set_family(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    const ClnFamily *family = table->family;
    gboolean is_dense = table->layout >= CLN_LAYOUT_CELLS;
    set_text(rows, "type", cln_family_type_name(family));
    set_text(rows, "comparator", family->comparator->class_name);
    set_text(rows, "subcomparator",
             family->subcomparator ? family->subcomparator->class_name : NULL);
    set_text(rows, "key_validator", family->key_type->class_name);
    set_text(rows, "default_validator", family->value_type->class_name);
    set_text(rows, "is_dense", bool_text(is_dense));
    set_aliases(rows, "key_aliases", table->columns, table->n_partition);
    set_aliases(rows, "column_aliases", cln_cql_clustering(table, 0), table->n_clustering);
    if (is_dense && table->count > cln_cql_n_key_columns(table))
        set_text(rows, "value_alias", table->columns[table->count - 1].name);
}

void cln_cql_system_table(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    const ClnFamily *family = table->family;
    for (guint i = 0; i < rows->table->count; i++) {
        const ClnCqlColumn *column = &rows->table->columns[i];
        if (column->type->kind == CLN_TYPE_MAP) {
            g_autoptr(GTree) map = cln_cql_table_option_map(family, column->name);
            set_map(rows, column->name, map);
        } else {
            set_text(rows, column->name, cln_cql_table_option(family, column->name, &rows->arena));
        }
    }
    set_names(rows, family);
    set_id(rows, "id", family->keyspace, family->name);
    set_id(rows, "cf_id", family->keyspace, family->name);
    set_flags(rows, table);
    set_family(rows, table);
    emit_row(rows);
}

/* There is one range, which is the whole ring: it starts and ends at this node's token. */
void cln_cql_system_size_estimate(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    ClnFamilySize size;
    if (!table->family->id ||
        !cln_store_estimate_size(rows->exec->service->store, table->family, &size))
        return;
    g_autofree char *token = cln_node_token(rows->exec->schema);
    set_names(rows, table->family);
    set_text(rows, "range_start", token);
    set_text(rows, "range_end", token);
    set_text(rows, "partitions_count",
             cln_arena_printf(&rows->arena, "%" G_GUINT64_FORMAT, size.rows));
    set_text(
        rows, "mean_partition_size",
        cln_arena_printf(&rows->arena, "%" G_GUINT64_FORMAT, size.data_bytes / MAX(size.rows, 1)));
    emit_row(rows);
}

/* Columns */

static gint compare_columns(gconstpointer a, gconstpointer b)
{
    return strcmp(((const ClnCqlColumn *)a)->name, ((const ClnCqlColumn *)b)->name);
}

/* Cassandra 3 presents CLN_LAYOUT_NAMED as a dense table in which the named columns are static.
 * Drivers recognize a compact table by that. */
static void add_cell_columns(GArray *columns, const ClnCqlTable *table, ClnArena *arena)
{
    const ClnCqlTable *cells = cln_cql_table_of(table->family, TRUE, arena);
    for (guint i = table->n_partition; i < table->count; i++)
        g_array_index(columns, ClnCqlColumn, i).kind = CLN_COLUMN_STATIC;
    for (guint i = cells->n_partition; i < cells->count; i++) {
        ClnCqlColumn column = cells->columns[i];
        if (cln_cql_column(table, column.name, NULL))
            column.name = cln_arena_printf(arena, "%s_", column.name);
        g_array_append_val(columns, column);
    }
}

static GArray *columns_of(const ClnCqlTable *table)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(ClnCqlColumn)), table->columns,
                               table->count);
}

void cln_cql_system_columns(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    static const char *const kinds[] = {"regular", "static", "partition_key", "clustering"};
    g_auto(ClnArena) arena = {0};
    g_autoptr(GArray) columns = columns_of(table);
    if (table->layout == CLN_LAYOUT_NAMED)
        add_cell_columns(columns, table, &arena);
    g_array_sort(columns, compare_columns);
    for (guint i = 0; i < columns->len; i++) {
        const ClnCqlColumn *column = &g_array_index(columns, ClnCqlColumn, i);
        set_names(rows, table->family);
        set_text(rows, "column_name", column->name);
        set_bytes(rows, "column_name_bytes",
                  column->cell.len ? column->cell : cln_bytes_of(column->name));
        set_text(rows, "clustering_order",
                 column->kind != CLN_COLUMN_CLUSTERING ? "none"
                 : column->is_descending               ? "desc"
                                                       : "asc");
        set_text(rows, "kind", kinds[column->kind]);
        set_text(rows, "position",
                 cln_cql_is_key(column) ? cln_arena_printf(&arena, "%u", column->position) : "-1");
        set_text(rows, "type",
                 cln_cql_type_name(column->type, column->is_multi_cell, &rows->arena));
        emit_row(rows);
    }
}

static const char *index_kind(const ClnCqlTable *table)
{
    return table->layout == CLN_LAYOUT_TABLE ? "COMPOSITES" : "KEYS";
}

void cln_cql_system_legacy_columns(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    static const char *const kinds[] = {"regular", "static", "partition_key", "clustering_key"};
    g_autoptr(GArray) columns = columns_of(table);
    g_array_sort(columns, compare_columns);
    for (guint i = 0; i < columns->len; i++) {
        const ClnCqlColumn *column = &g_array_index(columns, ClnCqlColumn, i);
        gboolean is_key = cln_cql_is_key(column);
        set_names(rows, table->family);
        set_text(rows, "column_name", column->name);
        if (column->kind == CLN_COLUMN_PARTITION ? table->has_composite_key
                                                 : table->has_composite_names)
            set_text(rows, "component_index",
                     cln_arena_printf(&rows->arena, "%u",
                                      is_key ? column->position : table->n_clustering));
        set_text(rows, "index_name", cln_cql_index_of(column));
        set_text(rows, "index_type", cln_cql_index_of(column) ? index_kind(table) : NULL);
        set_text(rows, "type", is_key || column->def ? kinds[column->kind] : "compact_value");
        set_text(rows, "validator", (column->def ? column->def->type : column->type)->class_name);
        emit_row(rows);
    }
}

static gint compare_indexes(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(cln_cql_index_of(a), cln_cql_index_of(b));
}

void cln_cql_system_indexes(ClnCqlSystemRows *rows, const ClnCqlTable *table)
{
    g_autoptr(GArray) columns = columns_of(table);
    g_array_sort(columns, compare_indexes);
    for (guint i = 0; i < columns->len; i++) {
        const ClnCqlColumn *column = &g_array_index(columns, ClnCqlColumn, i);
        if (!cln_cql_index_of(column))
            continue;
        g_autoptr(GString) target = g_string_new(NULL);
        cln_cql_append_index_target(target, column);
        set_names(rows, table->family);
        set_text(rows, "index_name", cln_cql_index_of(column));
        set_text(rows, "kind", index_kind(table));
        set_elements(rows, "options", (const char *[]){"target", target->str}, 2);
        emit_row(rows);
    }
}
