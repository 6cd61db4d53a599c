#include "tools/migrate/remote/discovery.h"

#include "tools/migrate/remote/query.h"
#include "tools/migrate/remote/topology.h"

typedef struct {
    ClnRemoteConnection *connection;
    ClnMoveSchema *schema;
    const ClnMoveFilter *filter;
    ClnMoveStats *stats; /* may be NULL */

    /* The keyspace that is being read through CQL. */
    json_t *def;
    const char *keyspace;
} Discovery;

/* The part of a 19.x server's schema that only CQL shows */

/* In each list, the first query is for Cassandra 3 and Colonnade, the second for 1.2 to 2.2. */
static const char *const table_queries[] = {
    "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ?",
    "SELECT columnfamily_name FROM system.schema_columnfamilies WHERE keyspace_name = ?",
    NULL,
};

static const char *const column_queries[] = {
    "SELECT table_name, column_name, kind, position FROM system_schema.columns WHERE keyspace_name "
    "= ?",
    "SELECT columnfamily_name, column_name, type, component_index FROM system.schema_columns WHERE "
    "keyspace_name = ?",
    NULL,
};

static char *text_at(const GArray *values, guint index)
{
    return cln_bytes_to_utf8(g_array_index(values, ClnBytes, index));
}

/* Returns the rows of the first of @queries that the server accepts. */
static GArray *query_first_supported(const Discovery *discovery, const char *const *queries,
                                     guint width, GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnBytes keyspace = cln_bytes_of(discovery->keyspace);
    GArray *rows = cln_remote_query(discovery->connection, *queries, &keyspace, 1, width, &cause);
    if (cln_error_is(cause, CLN_ERROR_INVALID) && queries[1] &&
        !discovery->connection->is_unknown_method)
        return query_first_supported(discovery, queries + 1, width, error);
    if (!rows)
        cln_remote_propagate(&cause, error);
    return rows;
}

/* Reports a table as left out if Thrift did not list it. Each table is reported once. */
static void note_table(const Discovery *discovery, const char *name)
{
    g_autofree char *full_name = g_strconcat(discovery->keyspace, ".", name, NULL);
    if (g_hash_table_add(discovery->schema->known_families, g_strdup(full_name)) &&
        discovery->stats &&
        cln_move_filter_has_family(discovery->filter, discovery->keyspace, name))
        cln_move_stats_report(
            discovery->stats,
            "%s: it is a CQL table that %s hides from Thrift; move it with cqlsh's "
            "COPY, and name it with --exclude",
            CLN_QUOTE_TEXT(full_name), discovery->connection->remote->name);
}

/* The names of a family's key, clustering and value columns */

static void set_name_at(json_t *def, const char *member, guint position, const char *name)
{
    while (cln_json_count(def, member) <= position)
        cln_json_append_string(def, member, "");
    json_string_set(cln_json_at(def, member, position), name);
}

static void read_names(const Discovery *discovery, const GArray *columns)
{
    g_autoptr(GHashTable) with_value_column = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < columns->len; i += 4) {
        g_autofree char *table = text_at(columns, i), *name = text_at(columns, i + 1),
                        *kind = text_at(columns, i + 2);
        ClnBytes number = g_array_index(columns, ClnBytes, i + 3);
        guint position = number.len == 4 && !cln_load_be(number.data, 2)
                             ? (guint)cln_load_be(number.data, 4)
                             : 0;
        ClnMoveFamily *family =
            cln_move_schema_family(discovery->schema, discovery->keyspace, table);
        if (!family)
            continue;
        if (g_str_equal(kind, "partition_key"))
            set_name_at(family->def, "cql_key", position, name);
        else if (g_str_has_prefix(kind, "clustering"))
            set_name_at(family->def, "cql_clustering", position, name);
        else if (g_hash_table_add(with_value_column, family) && *name &&
                 !cln_json_count(family->def, "column_metadata"))
            json_object_set_new(family->def, "cql_value", json_string(name));
        else
            json_object_del(family->def, "cql_value"); /* there is no single value column */
    }
}

/* The statements that create Colonnade's types and tables */

/* Cassandra's DESCRIBE quotes a table's name where CQL needs that. No such name holds a quote. */
static void unquote(const Discovery *discovery, char *name)
{
    gsize len = strlen(name);
    if (discovery->connection->remote->is_embedded || len < 2 || *name != '"')
        return;
    memmove(name, name + 1, len - 2);
    name[len - 2] = '\0';
}

/* Whether only a CREATE TABLE can define @table. That holds for a table that is not compact, and
 * for a compact one that has only key columns, which a CfDef cannot express. */
static gboolean needs_statement(const ClnMoveFamily *table)
{
    return table->is_table || (!table->is_super && cln_json_count(table->def, "cql_clustering") &&
                               !cln_json_get_string(table->def, "cql_value") &&
                               !cln_json_count(table->def, "column_metadata"));
}

static gboolean read_statements(const Discovery *discovery, GError **error)
{
    g_auto(ClnArena) arena = {0};
    const char *text = cln_arena_printf(&arena, "DESCRIBE KEYSPACE %s",
                                        cln_query_name(&arena, discovery->keyspace));
    g_autoptr(GArray) rows = cln_remote_query(discovery->connection, text, NULL, 0, 4, error);
    const ClnMoveFamily *table = NULL;
    for (guint i = 0; rows && i < rows->len; i += 4) {
        g_autofree char *kind = text_at(rows, i + 1), *name = text_at(rows, i + 2),
                        *statement = text_at(rows, i + 3);
        if (g_str_equal(kind, "type"))
            cln_json_append_string(discovery->def, "cql_types", statement);
        /* In front of a cluster, a login may be shown its CQL tables only here. */
        if (g_str_equal(kind, "table")) {
            unquote(discovery, name);
            note_table(discovery, name);
            table = cln_move_schema_family(discovery->schema, discovery->keyspace, name);
        }
        if (table && needs_statement(table) && discovery->schema->is_embedded &&
            g_str_equal(kind, "table"))
            json_object_set_new(table->def, "cql_table", json_string(statement));
        if (table && table->is_table && g_str_equal(kind, "index"))
            cln_json_append_string(table->def, "cql_indexes", statement);
    }
    return rows != NULL;
}

static gboolean read_keyspace(const Discovery *discovery, GError **error)
{
    g_autoptr(GArray) tables = query_first_supported(discovery, table_queries, 1, error);
    if (!tables)
        return FALSE;
    for (guint i = 0; i < tables->len; i++) {
        g_autofree char *name = text_at(tables, i);
        note_table(discovery, name);
    }
    /* Cassandra 1.2 does not list these columns, so a failure is ignored. */
    g_autoptr(GArray) columns = query_first_supported(discovery, column_queries, 4, NULL);
    if (columns)
        read_names(discovery, columns);
    return !discovery->connection->remote->is_colonnade || read_statements(discovery, error);
}

/* Adds the members that begin with "cql_" to the definitions in the schema. */
static gboolean read_cql_schema(Discovery *discovery, GError **error)
{
    for (guint i = 0; i < discovery->schema->keyspaces->len; i++) {
        discovery->def = discovery->schema->keyspaces->pdata[i];
        discovery->keyspace = cln_json_get_string(discovery->def, "name");
        g_autoptr(GError) cause = NULL;
        if (read_keyspace(discovery, &cause))
            continue;
        if (discovery->connection->is_unknown_method)
            return TRUE; /* a release without CQL3 hides nothing */
        if (!cln_error_is(cause, CLN_ERROR_INVALID))
            return cln_remote_propagate(&cause, error);
        if (discovery->stats)
            cln_move_stats_report(
                discovery->stats,
                "any CQL tables and types of keyspace %s, which cannot be listed: %s",
                CLN_QUOTE_TEXT(discovery->keyspace), cause->message);
    }
    return TRUE;
}

/* The classic API */

static gboolean read_classic_keyspace(Discovery *discovery, const char *name, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_KEYSPACE, name};
    ClnValue result;
    if (!cln_remote_call(discovery->connection, request, &result, error))
        return FALSE;
    json_auto_t *def = cln_def_read_classic(result, name, error);
    if (!def)
        return FALSE;
    /* The classic API does not give the replication factor, but the ring shows it. The system
     * keyspace has no ring. */
    guint factor = 0;
    if (!g_str_equal(name, "system") &&
        !cln_topology_count_replicas(discovery->connection, name, &factor, error))
        return FALSE;
    if (factor)
        cln_def_set_replication_factor(def, factor);
    return cln_move_schema_add(discovery->schema, def, discovery->filter, error);
}

static gboolean read_classic(Discovery *discovery, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_KEYSPACES};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    ClnValue result;
    if (!cln_remote_call(discovery->connection, request, &result, error) ||
        !cln_def_read_keyspace_names(&cln_thrift_classic, result, names, error))
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_hash_table_add(discovery->schema->known_keyspaces, g_strdup(name));
        if (cln_move_filter_has_keyspace(discovery->filter, name) &&
            !read_classic_keyspace(discovery, name, error)) {
            g_prefix_error(error, "cannot read keyspace %s; --keyspace chooses others: ",
                           CLN_QUOTE_TEXT(name));
            return FALSE;
        }
    }
    return TRUE;
}

/* The 19.x API */

static gboolean drop_column(json_t *family, const char *name)
{
    for (guint i = 0; i < cln_json_count(family, "column_metadata"); i++) {
        json_t *columns = json_object_get(family, "column_metadata");
        if (!g_strcmp0(cln_json_get_string(json_array_get(columns, i), "name"), name)) {
            json_array_remove(columns, i);
            return TRUE;
        }
    }
    return FALSE;
}

/* Cassandra 3 stores super columns in a map column whose name is empty. It lists that in
 * column_metadata, along with "column2" and "value", under which CQL shows the map. They are not
 * the user's columns, so they are dropped. */
static void drop_inner_columns(json_t *keyspace)
{
    for (guint i = 0; i < cln_json_count(keyspace, "cf_defs"); i++) {
        json_t *family = cln_json_at(keyspace, "cf_defs", i);
        if (drop_column(family, "")) {
            drop_column(family, "column2");
            drop_column(family, "value");
        }
    }
}

static gboolean read_v19(Discovery *discovery, GError **error)
{
    json_auto_t *keyspaces = cln_remote_get_keyspaces(discovery->connection, error);
    for (gsize i = 0; i < json_array_size(keyspaces); i++) {
        json_t *def = json_array_get(keyspaces, i);
        drop_inner_columns(def);
        if (!cln_move_schema_add(discovery->schema, def, discovery->filter, error))
            return FALSE;
    }
    return keyspaces && read_cql_schema(discovery, error);
}

ClnMoveSchema *cln_discover_schema(ClnRemote *remote, const ClnMoveFilter *filter,
                                   ClnMoveStats *stats, GError **error)
{
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(remote);
    g_autoptr(ClnMoveSchema) schema = cln_move_schema_new();
    schema->partitioner = g_strdup(remote->partitioner_name);
    schema->is_embedded = remote->is_embedded;
    Discovery discovery = {connection, schema, filter, stats};
    gboolean is_read =
        remote->is_v19 ? read_v19(&discovery, error) : read_classic(&discovery, error);
    return is_read ? g_steal_pointer(&schema) : NULL;
}

ClnMoveSchema *cln_discover_target_schema(ClnRemote *target, const ClnMoveSchema *source,
                                          GError **error)
{
    g_autofree char **names = g_new0(char *, source->keyspaces->len + 1);
    for (guint i = 0; i < source->keyspaces->len; i++)
        names[i] = (char *)cln_json_get_string(source->keyspaces->pdata[i], "name");
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
    return cln_discover_schema(target, &(ClnMoveFilter){names}, NULL, error);
}
