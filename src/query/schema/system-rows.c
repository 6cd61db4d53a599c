/* What the server's own tables say. Where two tables say the same in other columns, both are set.
 */
#include <json-glib/json-glib.h>
#include <uuid.h>

#include "model/replication.h"
#include "query/plan/types.h"
#include "query/schema/listing.h"
#include "query/schema/options.h"
#include "query/schema/source.h"
#include "service/topology.h"

static const char *spell_bool(gboolean value)
{
    return value ? "true" : "false";
}

/* An id that follows from two names, and so outlasts a restart. */
static void list_id(ClnCqlListing *listing, const char *column, const char *outer,
                    const char *inner)
{
    static const uuid_t none;
    const char *name = cln_arena_printf(&listing->arena, "%s\n%s", outer, inner);
    uuid_t id;
    uuid_generate_md5(id, none, name, strlen(name));
    cln_cql_list_bytes(listing, column, cln_bytes(id, sizeof id));
}

/* Takes @node. */
static void list_json(ClnCqlListing *listing, const char *column, JsonNode *node)
{
    g_autofree char *text = json_to_string(node, FALSE);
    cln_cql_list_text(listing, column, text);
    json_node_unref(node);
}

void cln_cql_list_local(ClnCqlListing *listing)
{
    const ClnService *service = listing->run->service;
    const char *address = cln_node_address(service, listing->run->login->connection);
    g_autofree char *token = cln_node_token(listing->schema);
    const char *const facts[][2] = {
        {"key", "local"},
        {"bootstrapped", "COMPLETED"},
        {"broadcast_address", address},
        {"cluster_name", service->config->cluster_name},
        {"cql_version", CLN_CQL_VERSION},
        {"data_center", CLN_DATA_CENTER},
        {"listen_address", address},
        {"native_protocol_version", "4"},
        {"partitioner", listing->schema->partitioner->class_name},
        {"rack", CLN_RACK},
        {"release_version", CLN_CQL_RELEASE},
        {"rpc_address", address},
        {"schema_version", listing->schema->version},
        {"thrift_version", CLN_THRIFT19_VERSION},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(facts); i++)
        cln_cql_list_text(listing, facts[i][0], facts[i][1]);
    list_id(listing, "host_id", service->config->cluster_name, "");
    cln_cql_list_members(listing, "tokens", &(const char *){token}, 1);
    cln_cql_list_row(listing);
}

void cln_cql_list_keyspace(ClnCqlListing *listing, const ClnKeyspace *keyspace)
{
    g_autoptr(GTree) replication = cln_replication_of(keyspace);
    cln_cql_list_text(listing, "keyspace_name", keyspace->name);
    cln_cql_list_text(listing, "durable_writes", spell_bool(keyspace->durable_writes));
    cln_cql_list_map(listing, "replication", replication);
    cln_cql_list_text(listing, "strategy_class", cln_properties_get(replication, CLN_STRATEGY_KEY));
    cln_properties_set(replication, CLN_STRATEGY_KEY, NULL);
    g_autoptr(JsonObject) options = json_object_new();
    for (GTreeNode *at = g_tree_node_first(replication); at; at = g_tree_node_next(at))
        json_object_set_string_member(options, g_tree_node_key(at), g_tree_node_value(at));
    list_json(listing, "strategy_options", json_node_init_object(json_node_alloc(), options));
    cln_cql_list_row(listing);
}

static const char *spell_type(ClnCqlListing *listing, const ClnType *type, gboolean is_multi_cell)
{
    g_autoptr(GString) text = g_string_new(NULL);
    cln_cql_append_type(text, type, is_multi_cell);
    return cln_arena_printf(&listing->arena, "%s", text->str);
}

void cln_cql_list_types(ClnCqlListing *listing, const ClnKeyspace *keyspace)
{
    g_autoptr(GPtrArray) types = cln_cql_sorted(keyspace->types, offsetof(ClnType, user_name));
    for (guint t = 0; t < types->len; t++) {
        const ClnType *type = types->pdata[t];
        const char **parts = cln_arena_new(&listing->arena, const char *, type->count);
        for (guint i = 0; i < type->count; i++)
            parts[i] = spell_type(listing, type->parts[i], FALSE);
        cln_cql_list_text(listing, "keyspace_name", keyspace->name);
        cln_cql_list_text(listing, "type_name", type->user_name);
        cln_cql_list_members(listing, "field_names", type->labels, type->count);
        cln_cql_list_members(listing, "field_types", parts, type->count);
        cln_cql_list_row(listing);
    }
}

/* Tables */

static void list_names(ClnCqlListing *listing, const ClnFamily *family)
{
    cln_cql_list_text(listing, "keyspace_name", family->keyspace);
    cln_cql_list_text(listing, "table_name", family->name);
    cln_cql_list_text(listing, "columnfamily_name", family->name);
}

static void list_flags(ClnCqlListing *listing, const ClnCqlTable *table)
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
    cln_cql_list_members(listing, "flags", flags, count);
}

static void list_aliases(ClnCqlListing *listing, const char *name, const ClnCqlColumn *columns,
                         guint count)
{
    g_autoptr(JsonArray) names = json_array_new();
    for (guint i = 0; i < count; i++)
        json_array_add_string_element(names, columns[i].name);
    list_json(listing, name, json_node_init_array(json_node_alloc(), names));
}

static void list_family(ClnCqlListing *listing, const ClnCqlTable *table)
{
    const ClnFamily *family = table->family;
    gboolean is_dense = table->layout >= CLN_LAYOUT_CELLS;
    cln_cql_list_text(listing, "type", cln_family_type_name(family));
    cln_cql_list_text(listing, "comparator", family->comparator->class_name);
    cln_cql_list_text(listing, "subcomparator",
                      family->subcomparator ? family->subcomparator->class_name : NULL);
    cln_cql_list_text(listing, "key_validator", family->key_type->class_name);
    cln_cql_list_text(listing, "default_validator", family->value_type->class_name);
    cln_cql_list_text(listing, "is_dense", spell_bool(is_dense));
    list_aliases(listing, "key_aliases", table->columns, table->n_partition);
    list_aliases(listing, "column_aliases", cln_cql_clustering(table, 0), table->n_clustering);
    if (is_dense && table->count > cln_cql_key_size(table))
        cln_cql_list_text(listing, "value_alias", table->columns[table->count - 1].name);
}

void cln_cql_list_table(ClnCqlListing *listing, const ClnCqlTable *table)
{
    const ClnFamily *family = table->family;
    for (guint i = 0; i < listing->table->count; i++) {
        const ClnCqlColumn *column = &listing->table->columns[i];
        if (column->type->kind == CLN_TYPE_MAP) {
            g_autoptr(GTree) map = cln_cql_table_option_map(family, column->name);
            cln_cql_list_map(listing, column->name, map);
        } else {
            cln_cql_list_text(listing, column->name,
                              cln_cql_table_option(family, column->name, &listing->arena));
        }
    }
    list_names(listing, family);
    list_id(listing, "id", family->keyspace, family->name);
    list_id(listing, "cf_id", family->keyspace, family->name);
    list_flags(listing, table);
    list_family(listing, table);
    cln_cql_list_row(listing);
}

/* Columns */

static gint compare_columns(gconstpointer a, gconstpointer b)
{
    return strcmp(((const ClnCqlColumn *)a)->name, ((const ClnCqlColumn *)b)->name);
}

/* Cassandra 3 takes named columns for the static ones of a table of cells, and drivers know a
 * compact table by that. */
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

void cln_cql_list_columns(ClnCqlListing *listing, const ClnCqlTable *table)
{
    static const char *const kinds[] = {"regular", "static", "partition_key", "clustering"};
    g_auto(ClnArena) arena = {0};
    g_autoptr(GArray) columns = columns_of(table);
    if (table->layout == CLN_LAYOUT_NAMED)
        add_cell_columns(columns, table, &arena);
    g_array_sort(columns, compare_columns);
    for (guint i = 0; i < columns->len; i++) {
        const ClnCqlColumn *column = &g_array_index(columns, ClnCqlColumn, i);
        list_names(listing, table->family);
        cln_cql_list_text(listing, "column_name", column->name);
        cln_cql_list_bytes(listing, "column_name_bytes",
                           column->cell.len ? column->cell : cln_bytes_of(column->name));
        cln_cql_list_text(listing, "clustering_order",
                          column->kind != CLN_COLUMN_CLUSTERING ? "none"
                          : column->is_descending               ? "desc"
                                                                : "asc");
        cln_cql_list_text(listing, "kind", kinds[column->kind]);
        cln_cql_list_text(listing, "position",
                          cln_cql_is_key(column) ? cln_arena_printf(&arena, "%u", column->position)
                                                 : "-1");
        cln_cql_list_text(listing, "type",
                          spell_type(listing, column->type, column->is_multi_cell));
        cln_cql_list_row(listing);
    }
}

static const char *index_kind(const ClnCqlTable *table)
{
    return table->layout == CLN_LAYOUT_TABLE ? "COMPOSITES" : "KEYS";
}

void cln_cql_list_old_columns(ClnCqlListing *listing, const ClnCqlTable *table)
{
    static const char *const kinds[] = {"regular", "static", "partition_key", "clustering_key"};
    g_autoptr(GArray) columns = columns_of(table);
    g_array_sort(columns, compare_columns);
    for (guint i = 0; i < columns->len; i++) {
        const ClnCqlColumn *column = &g_array_index(columns, ClnCqlColumn, i);
        gboolean is_key = cln_cql_is_key(column);
        list_names(listing, table->family);
        cln_cql_list_text(listing, "column_name", column->name);
        if (column->kind == CLN_COLUMN_PARTITION ? table->has_composite_key
                                                 : table->has_composite_names)
            cln_cql_list_text(listing, "component_index",
                              cln_arena_printf(&listing->arena, "%u",
                                               is_key ? column->position : table->n_clustering));
        cln_cql_list_text(listing, "index_name", cln_cql_index_of(column));
        cln_cql_list_text(listing, "index_type",
                          cln_cql_index_of(column) ? index_kind(table) : NULL);
        cln_cql_list_text(listing, "type",
                          is_key || column->def ? kinds[column->kind] : "compact_value");
        cln_cql_list_text(listing, "validator",
                          (column->def ? column->def->type : column->type)->class_name);
        cln_cql_list_row(listing);
    }
}

static gint compare_indexes(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(cln_cql_index_of(a), cln_cql_index_of(b));
}

void cln_cql_list_indexes(ClnCqlListing *listing, const ClnCqlTable *table)
{
    g_autoptr(GArray) columns = columns_of(table);
    g_array_sort(columns, compare_indexes);
    for (guint i = 0; i < columns->len; i++) {
        const ClnCqlColumn *column = &g_array_index(columns, ClnCqlColumn, i);
        if (!cln_cql_index_of(column))
            continue;
        g_autoptr(GString) target = g_string_new(NULL);
        cln_cql_append_index_target(target, column);
        list_names(listing, table->family);
        cln_cql_list_text(listing, "index_name", cln_cql_index_of(column));
        cln_cql_list_text(listing, "kind", index_kind(table));
        cln_cql_list_members(listing, "options", (const char *[]){"target", target->str}, 2);
        cln_cql_list_row(listing);
    }
}
