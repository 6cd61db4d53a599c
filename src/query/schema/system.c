#include "query/schema/system.h"

#include "model/system.h"
#include "query/exec/pipeline.h"
#include "query/exec/predicate.h"
#include "query/schema/create.h"
#include "query/schema/deparse.h"
#include "query/schema/system-rows.h"

typedef struct {
    const char *definition;
    /* At most one of these is set. With none, the table is empty. */
    void (*list)(ClnCqlSystemRows *rows);
    void (*list_keyspace)(ClnCqlSystemRows *rows, const ClnKeyspace *keyspace);
    void (*list_table)(ClnCqlSystemRows *rows, const ClnCqlTable *table);
} SystemTable;

#define TEXTS "frozen<list<text>>"
#define MAP "frozen<map<text, text>>"
#define OPTIONS                                                                                    \
    "bloom_filter_fp_chance double, caching " MAP ", cdc boolean, comment text, compaction " MAP   \
    ", compression " MAP ", crc_check_chance double, dclocal_read_repair_chance double, "          \
    "default_time_to_live int, extensions frozen<map<text, blob>>, gc_grace_seconds int, id "      \
    "uuid, "                                                                                       \
    "max_index_interval int, memtable_flush_period_in_ms int, min_index_interval int, "            \
    "read_repair_chance double, speculative_retry text"
#define COLUMNS                                                                                    \
    "(keyspace_name text, table_name text, column_name text, clustering_order text, "              \
    "column_name_bytes blob, kind text, position int, type text, "                                 \
    "PRIMARY KEY (keyspace_name, table_name, column_name))"

/* These are defined as in Cassandra 3.11. The system.schema_* tables are those of 2.1, for Thrift
 * clients. The system_virtual_schema ones are here because drivers query them on a server that
 * reports release 4. */
static const SystemTable system_tables[] = {
    {"system.local (key text PRIMARY KEY, bootstrapped text, broadcast_address inet, "
     "cluster_name text, cql_version text, data_center text, gossip_generation int, host_id uuid, "
     "listen_address inet, native_protocol_version text, partitioner text, rack text, "
     "release_version text, rpc_address inet, schema_version uuid, thrift_version text, "
     "tokens set<text>, truncated_at map<uuid, blob>)",
     cln_cql_system_local},
    {"system.peers (peer inet PRIMARY KEY, data_center text, host_id uuid, preferred_ip inet, "
     "rack text, release_version text, rpc_address inet, schema_version uuid, tokens set<text>)"},
    {"system.size_estimates (keyspace_name text, table_name text, range_start text, range_end "
     "text, "
     "mean_partition_size bigint, partitions_count bigint, "
     "PRIMARY KEY (keyspace_name, table_name, range_start, range_end))",
     .list_table = cln_cql_system_size_estimate},
    {"system.schema_keyspaces (keyspace_name text PRIMARY KEY, durable_writes boolean, "
     "strategy_class text, strategy_options text)",
     .list_keyspace = cln_cql_system_keyspace},
    {"system.schema_columnfamilies (keyspace_name text, columnfamily_name text, cf_id uuid, "
     "column_aliases text, comment text, comparator text, default_time_to_live int, "
     "default_validator text, gc_grace_seconds int, is_dense boolean, key_aliases text, "
     "key_validator text, subcomparator text, type text, value_alias text, "
     "PRIMARY KEY (keyspace_name, columnfamily_name))",
     .list_table = cln_cql_system_table},
    {"system.schema_columns (keyspace_name text, columnfamily_name text, column_name text, "
     "component_index int, index_name text, index_options text, index_type text, type text, "
     "validator text, PRIMARY KEY (keyspace_name, columnfamily_name, column_name))",
     .list_table = cln_cql_system_legacy_columns},

    {"system_schema.keyspaces (keyspace_name text PRIMARY KEY, durable_writes boolean, "
     "replication " MAP ")",
     .list_keyspace = cln_cql_system_keyspace},
    {"system_schema.tables (keyspace_name text, table_name text, flags frozen<set<text>>, " OPTIONS
     ", PRIMARY KEY (keyspace_name, table_name))",
     .list_table = cln_cql_system_table},
    {"system_schema.columns " COLUMNS, .list_table = cln_cql_system_columns},
    {"system_schema.indexes (keyspace_name text, table_name text, index_name text, kind text, "
     "options " MAP ", PRIMARY KEY (keyspace_name, table_name, index_name))",
     .list_table = cln_cql_system_indexes},
    {"system_schema.types (keyspace_name text, type_name text, field_names " TEXTS
     ", field_types " TEXTS ", PRIMARY KEY (keyspace_name, type_name))",
     .list_keyspace = cln_cql_system_types},
    {"system_schema.triggers (keyspace_name text, table_name text, trigger_name text, options " MAP
     ", PRIMARY KEY (keyspace_name, table_name, trigger_name))"},
    {"system_schema.functions (keyspace_name text, function_name text, argument_types " TEXTS
     ", argument_names " TEXTS ", body text, called_on_null_input boolean, language text, "
     "return_type text, PRIMARY KEY (keyspace_name, function_name, argument_types))"},
    {"system_schema.aggregates (keyspace_name text, aggregate_name text, argument_types " TEXTS
     ", final_func text, initcond text, return_type text, state_func text, state_type text, "
     "PRIMARY KEY (keyspace_name, aggregate_name, argument_types))"},
    {"system_schema.views (keyspace_name text, view_name text, base_table_id uuid, "
     "base_table_name text, include_all_columns boolean, where_clause text, " OPTIONS
     ", PRIMARY KEY (keyspace_name, view_name))"},
    {"system_schema.dropped_columns (keyspace_name text, table_name text, column_name text, "
     "dropped_time timestamp, type text, PRIMARY KEY (keyspace_name, table_name, column_name))"},

    {"system_virtual_schema.keyspaces (keyspace_name text PRIMARY KEY)"},
    {"system_virtual_schema.tables (keyspace_name text, table_name text, comment text, "
     "PRIMARY KEY (keyspace_name, table_name))"},
    {"system_virtual_schema.columns " COLUMNS},
};

static const ClnFamily *families[G_N_ELEMENTS(system_tables)];

static const ClnFamily *define(ClnSchema *schema, const SystemTable *def)
{
    g_auto(ClnArena) arena = {0};
    const char *text = cln_arena_printf(&arena, "CREATE TABLE %s", def->definition);
    const ClnCqlAst *ast = cln_cql_parse(cln_bytes_of(text), &arena, NULL);
    const ClnKeyspace *keyspace = cln_schema_find(schema, cln_bytes_of(ast->keyspace), NULL);
    if (!keyspace)
        keyspace = cln_schema_add_keyspace(schema, ast->keyspace, NULL);
    ClnFamily *family = cln_cql_read_table(ast, keyspace, NULL, NULL);
    cln_schema_put_family(schema, family);
    return family;
}

const ClnSchema *cln_cql_system_schema(void)
{
    static ClnSchema *own;
    if (g_once_init_enter(&own)) {
        ClnSchema *schema = cln_schema_new();
        for (gsize i = 0; i < G_N_ELEMENTS(system_tables); i++)
            families[i] = define(schema, &system_tables[i]);
        g_once_init_leave(&own, schema);
    }
    return own;
}

const ClnKeyspace *cln_cql_find_keyspace(const ClnSchema *schema, const char *name, GError **error)
{
    ClnBytes bytes = cln_bytes_of(name);
    return cln_schema_find(cln_is_system_keyspace(schema, bytes) ? cln_cql_system_schema() : schema,
                           bytes, error);
}

/* Returns the values of @by_name that @names selects, or all if that is NULL. They are sorted. */
static GPtrArray *select_by_name(const ClnTrie *by_name, const ClnCqlBoundPredicate *names)
{
    g_autoptr(ClnTrie) selected = NULL;
    for (guint i = 0; names && i < names->count; i++) {
        gpointer value = cln_trie_get(by_name, names->values[i]);
        if (value)
            cln_trie_set(&selected, names->values[i], value, NULL);
    }
    return cln_trie_values(names ? selected : by_name, CLN_EMPTY);
}

static GPtrArray *select_keyspaces(const ClnLogin *login, const ClnSchema *schema,
                                   const ClnCqlBoundPredicate *names)
{
    g_autoptr(GPtrArray) visible = g_ptr_array_new();
    const ClnSchema *const sources[] = {schema, cln_cql_system_schema()};
    for (gsize s = 0; s < G_N_ELEMENTS(sources); s++) {
        g_autoptr(GPtrArray) keyspaces = select_by_name(sources[s]->keyspaces, names);
        for (guint i = 0; i < keyspaces->len; i++) {
            const ClnKeyspace *keyspace = keyspaces->pdata[i];
            if (cln_cql_find_keyspace(schema, keyspace->name, NULL) == keyspace &&
                cln_cql_permit(login, schema, CLN_MAY_SEE, keyspace->name, NULL, NULL))
                g_ptr_array_add(visible, keyspaces->pdata[i]);
        }
    }
    return cln_cql_sorted(visible, offsetof(ClnKeyspace, name));
}

GPtrArray *cln_cql_visible_keyspaces(const ClnLogin *login, const ClnSchema *schema)
{
    return select_keyspaces(login, schema, NULL);
}

gboolean cln_cql_is_system_table(const ClnFamily *family)
{
    return !family->id;
}

/* Returns the = or IN of the query on the key column @ordinal, or NULL. After each schema change,
 * every driver asks for the one keyspace or table, and that must not cost a row for all others. */
static const ClnCqlBoundPredicate *find_names(const ClnCqlSelect *select, const ClnCqlScope *scope,
                                              guint ordinal)
{
    for (guint i = 0; i < select->where.all.count; i++) {
        const ClnCqlPredicate *predicate = select->where.all.items[i];
        if (!predicate->column || predicate->column->ordinal != ordinal || predicate->width ||
            !cln_cql_is_equality(predicate->op))
            continue;
        ClnCqlBoundPredicate *names = cln_arena_new(scope->arena, ClnCqlBoundPredicate, 1);
        return cln_cql_bind_predicate(predicate, scope, FALSE, names, NULL) ? names : NULL;
    }
    return NULL;
}

static void list_tables(ClnCqlSystemRows *rows, const SystemTable *def, const ClnKeyspace *keyspace,
                        const ClnCqlBoundPredicate *names)
{
    g_autoptr(GPtrArray) tables = select_by_name(keyspace->families, names);
    for (guint i = 0; i < tables->len && !cln_cql_system_rows_are_done(rows); i++) {
        g_auto(ClnArena) arena = {0};
        def->list_table(rows, cln_cql_table_of(tables->pdata[i], FALSE, &arena));
    }
}

static void list_rows(ClnCqlSystemRows *rows, const ClnCqlSelect *select, const ClnCqlScope *scope)
{
    const SystemTable *def = system_tables;
    while (families[def - system_tables] != rows->table->family)
        def++;
    if (def->list)
        def->list(rows);
    if (!def->list_keyspace && !def->list_table)
        return;
    /* The primary key of such a table is the keyspace's name, and then the table's if it has one.
     */
    g_autoptr(GPtrArray) keyspaces =
        select_keyspaces(rows->exec->login, rows->exec->schema, find_names(select, scope, 0));
    const ClnCqlBoundPredicate *tables = def->list_table ? find_names(select, scope, 1) : NULL;
    for (guint i = 0; i < keyspaces->len && !cln_cql_system_rows_are_done(rows); i++) {
        if (def->list_keyspace)
            def->list_keyspace(rows, keyspaces->pdata[i]);
        else
            list_tables(rows, def, keyspaces->pdata[i], tables);
    }
}

gboolean cln_cql_execute_system_select(const ClnCqlPlan *plan, const ClnCqlScope *scope,
                                       GError **error)
{
    const ClnCqlSelect *select = plan->body;
    g_auto(ClnCqlPipeline) pipeline = {0};
    if (!cln_cql_require_blocking(scope->exec, error) ||
        !cln_cql_pipeline_init(&pipeline, plan, scope, FALSE, error))
        return FALSE;
    if (select->is_reversed || select->where.tokens[0] || select->where.tokens[1])
        return cln_invalid(error, "the server's own tables cannot be read backwards or by token");
    ClnCqlRow row = {cln_arena_new(scope->arena, ClnBytes, select->table->count),
                     cln_arena_new(scope->arena, ClnCqlLiveness, select->table->count)};
    ClnCqlSystemRows rows = {scope->exec, select->table, pipeline.first, error, row};
    list_rows(&rows, select, scope);
    cln_buffer_clear(&rows.key);
    return rows.flow != CLN_CQL_FAILED && cln_cql_pipeline_finish(&pipeline, error);
}
