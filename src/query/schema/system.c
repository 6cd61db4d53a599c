#include "query/schema/system.h"

#include "model/system.h"
#include "query/schema/create.h"
#include "query/schema/listing.h"
#include "query/schema/source.h"

typedef struct {
    const char *definition;
    /* At most one is set. Without any, the table is empty. */
    void (*list)(ClnCqlListing *listing);
    void (*list_keyspace)(ClnCqlListing *listing, const ClnKeyspace *keyspace);
    void (*list_table)(ClnCqlListing *listing, const ClnCqlTable *table);
} Source;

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

/* As Cassandra 3.11 has them; the schema_ tables as 2.1 has, for clients of Thrift; and the virtual
 * ones, which drivers ask the release that is given for. */
static const Source sources[] = {
    {"system.local (key text PRIMARY KEY, bootstrapped text, broadcast_address inet, "
     "cluster_name text, cql_version text, data_center text, gossip_generation int, host_id uuid, "
     "listen_address inet, native_protocol_version text, partitioner text, rack text, "
     "release_version text, rpc_address inet, schema_version uuid, thrift_version text, "
     "tokens set<text>, truncated_at map<uuid, blob>)",
     cln_cql_list_local},
    {"system.peers (peer inet PRIMARY KEY, data_center text, host_id uuid, preferred_ip inet, "
     "rack text, release_version text, rpc_address inet, schema_version uuid, tokens set<text>)"},
    {"system.size_estimates (keyspace_name text, table_name text, range_start text, range_end "
     "text, "
     "mean_partition_size bigint, partitions_count bigint, "
     "PRIMARY KEY (keyspace_name, table_name, range_start, range_end))"},
    {"system.schema_keyspaces (keyspace_name text PRIMARY KEY, durable_writes boolean, "
     "strategy_class text, strategy_options text)",
     .list_keyspace = cln_cql_list_keyspace},
    {"system.schema_columnfamilies (keyspace_name text, columnfamily_name text, cf_id uuid, "
     "column_aliases text, comment text, comparator text, default_time_to_live int, "
     "default_validator text, gc_grace_seconds int, is_dense boolean, key_aliases text, "
     "key_validator text, subcomparator text, type text, value_alias text, "
     "PRIMARY KEY (keyspace_name, columnfamily_name))",
     .list_table = cln_cql_list_table},
    {"system.schema_columns (keyspace_name text, columnfamily_name text, column_name text, "
     "component_index int, index_name text, index_options text, index_type text, type text, "
     "validator text, PRIMARY KEY (keyspace_name, columnfamily_name, column_name))",
     .list_table = cln_cql_list_old_columns},

    {"system_schema.keyspaces (keyspace_name text PRIMARY KEY, durable_writes boolean, "
     "replication " MAP ")",
     .list_keyspace = cln_cql_list_keyspace},
    {"system_schema.tables (keyspace_name text, table_name text, flags frozen<set<text>>, " OPTIONS
     ", PRIMARY KEY (keyspace_name, table_name))",
     .list_table = cln_cql_list_table},
    {"system_schema.columns " COLUMNS, .list_table = cln_cql_list_columns},
    {"system_schema.indexes (keyspace_name text, table_name text, index_name text, kind text, "
     "options " MAP ", PRIMARY KEY (keyspace_name, table_name, index_name))",
     .list_table = cln_cql_list_indexes},
    {"system_schema.types (keyspace_name text, type_name text, field_names " TEXTS
     ", field_types " TEXTS ", PRIMARY KEY (keyspace_name, type_name))",
     .list_keyspace = cln_cql_list_types},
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

static const ClnFamily *families[G_N_ELEMENTS(sources)];

static const ClnFamily *define(ClnSchema *schema, const Source *source)
{
    g_auto(ClnArena) arena = {0};
    const char *text = cln_arena_printf(&arena, "CREATE TABLE %s", source->definition);
    const ClnCqlTree *tree = cln_cql_parse(cln_bytes_of(text), &arena, NULL);
    ClnKeyspace *keyspace = cln_schema_find(schema, cln_bytes_of(tree->keyspace), NULL);
    if (!keyspace)
        keyspace = cln_schema_add_keyspace(schema, tree->keyspace, NULL);
    ClnFamily *family = cln_cql_read_table(tree, keyspace, NULL, NULL);
    cln_keyspace_put_family(keyspace, family);
    return family;
}

static const ClnSchema *own_schema(void)
{
    static ClnSchema *own;
    if (g_once_init_enter(&own)) {
        ClnSchema *schema = cln_schema_new();
        for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
            families[i] = define(schema, &sources[i]);
        g_once_init_leave(&own, schema);
    }
    return own;
}

void cln_cql_system_init(void)
{
    own_schema();
}

const ClnKeyspace *cln_cql_find_keyspace(const ClnSchema *schema, const char *name, GError **error)
{
    ClnBytes bytes = cln_bytes_of(name);
    return cln_schema_find(cln_system_owns(schema, bytes) ? own_schema() : schema, bytes, error);
}

GPtrArray *cln_cql_visible_keyspaces(const ClnLogin *login, const ClnSchema *schema)
{
    g_autoptr(GPtrArray) visible = g_ptr_array_new();
    const GPtrArray *lists[] = {schema->keyspaces, own_schema()->keyspaces};
    for (gsize l = 0; l < G_N_ELEMENTS(lists); l++) {
        for (guint i = 0; i < lists[l]->len; i++) {
            ClnKeyspace *keyspace = lists[l]->pdata[i];
            if (cln_cql_find_keyspace(schema, keyspace->name, NULL) == keyspace &&
                cln_cql_permit(login, schema, CLN_MAY_SEE, keyspace->name, NULL, NULL))
                g_ptr_array_add(visible, keyspace);
        }
    }
    return cln_cql_sorted(visible, offsetof(ClnKeyspace, name));
}

gboolean cln_cql_is_system_table(const ClnFamily *family)
{
    return !family->id;
}

static void list_tables(ClnCqlListing *listing, const Source *source, const ClnKeyspace *keyspace)
{
    g_autoptr(GPtrArray) tables = cln_cql_sorted(keyspace->families, offsetof(ClnFamily, name));
    for (guint i = 0; i < tables->len && !listing->is_over; i++) {
        g_auto(ClnArena) arena = {0};
        source->list_table(listing, cln_cql_table_of(tables->pdata[i], FALSE, &arena));
    }
}

void cln_cql_list_system_rows(const ClnCqlRun *run, const ClnSchema *schema,
                              const ClnCqlTable *table, ClnCqlRowFunc take, gpointer data)
{
    const Source *source = sources;
    while (families[source - sources] != table->family)
        source++;
    g_autofree ClnBytes *values = g_new0(ClnBytes, table->count);
    ClnCqlListing listing = {run, schema, table, take, data, .values = values};
    if (source->list)
        source->list(&listing);
    g_autoptr(GPtrArray) keyspaces = cln_cql_visible_keyspaces(run->login, schema);
    for (guint i = 0; i < keyspaces->len && !listing.is_over; i++) {
        if (source->list_keyspace)
            source->list_keyspace(&listing, keyspaces->pdata[i]);
        else if (source->list_table)
            list_tables(&listing, source, keyspaces->pdata[i]);
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
}
