#include "tools/migrate/target/create.h"

#include "base/escape.h"
#include "tools/migrate/remote/query.h"

/* Changes to the schema */

static gboolean count_versions(ClnRemoteConnection *connection, guint *count, GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_DESCRIBE_SCHEMA_VERSIONS};
    ClnValue result;
    return cln_remote_call(connection, request, &result, error) &&
           cln_thrift_count_schema_versions(result, count, error);
}

/* Makes @request with @def, which has @fields, as its argument. On Cassandra, this then waits for
 * schema agreement. */
static gboolean add_definition(ClnRemoteConnection *connection, ClnThriftRequest request,
                               json_t *def, const ClnDefField *fields, GError **error)
{
    g_auto(ClnBuffer) encoded = {0};
    if (!cln_def_write(def, fields, CLN_DEF_PORTABLE, &encoded, error))
        return FALSE;
    request.encoded = cln_buffer_bytes(&encoded);
    if (!cln_remote_call(connection, request, NULL, error))
        return FALSE;

    GError *cause = NULL;
    guint versions = 0, failures = 0;
    while (!connection->remote->is_colonnade && count_versions(connection, &versions, &cause) &&
           versions > 1) {
        g_set_error(&cause, CLN_ERROR, CLN_ERROR_UNAVAILABLE,
                    "the nodes of %s disagree on the schema", connection->remote->name);
        if (!cln_remote_back_off(connection->remote, &failures, &cause))
            break;
    }
    return !cause || cln_remote_propagate(&cause, error);
}

static gboolean run(ClnRemoteConnection *connection, const char *text, GError **error)
{
    g_autoptr(GArray) nothing = cln_remote_query(connection, text, NULL, 0, 0, error);
    return nothing != NULL;
}

/* Runs @statement with IF NOT EXISTS added. It may come from an untrusted file, so it is refused
 * unless it begins with @verb. */
static gboolean create(ClnRemoteConnection *connection, const char *verb, const char *statement,
                       GError **error)
{
    if (!statement || !g_str_has_prefix(statement, verb))
        return cln_invalid(error, "its definition is not a statement that begins with \"%s\"",
                           verb);
    g_autofree char *text = g_strconcat(verb, " IF NOT EXISTS ", statement + strlen(verb), NULL);
    return run(connection, text, error);
}

static gboolean create_each(ClnRemoteConnection *connection, const char *verb, json_t *def,
                            const char *member, GError **error)
{
    for (guint i = 0; i < cln_json_count(def, member); i++) {
        if (!create(connection, verb, json_string_value(cln_json_at(def, member, i)), error))
            return FALSE;
    }
    return TRUE;
}

/* Keyspaces */

static gboolean add_keyspace(ClnRemoteConnection *connection, json_t *def, GError **error)
{
    json_auto_t *bare = json_copy(def);
    json_object_set_new(bare, "cf_defs", json_array());
    if (!json_object_get(bare, "strategy_class"))
        cln_def_set_replication_factor(bare, MAX(cln_def_replication_factor(def), 1));
    const ClnThriftRequest request = {CLN_METHOD_SYSTEM_ADD_KEYSPACE};
    return add_definition(connection, request, bare, cln_ks_def_fields, error);
}

static gboolean create_keyspace(ClnRemoteConnection *connection, json_t *def,
                                const ClnMoveSchema *existing, GError **error)
{
    const char *name = cln_json_get_string(def, "name");
    if ((cln_move_schema_keyspace(existing, name) || add_keyspace(connection, def, error)) &&
        create_each(connection, "CREATE TYPE", def, "cql_types", error))
        return TRUE;
    g_prefix_error(error, "could not make keyspace %s: ", CLN_QUOTE_TEXT(name));
    return FALSE;
}

/* Families */

static gboolean add_family(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                           GError **error)
{
    const ClnThriftRequest request = {CLN_METHOD_SYSTEM_ADD_COLUMN_FAMILY, family->keyspace};
    return add_definition(connection, request, family->def, cln_cf_def_fields, error);
}

/* Renames a column from its default name to @name, if a user chose that in CQL. The default name
 * followed by underscores is not chosen by a user: it is how a server avoids a clash. */
static void rename_column(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                          const char *default_name, const char *name)
{
    if (!name || !*name ||
        (g_str_has_prefix(name, default_name) &&
         !name[strlen(default_name) + strspn(name + strlen(default_name), "_")]))
        return;
    g_autoptr(GError) cause = NULL;
    g_auto(ClnArena) arena = {0};
    const char *text =
        cln_arena_printf(&arena, "ALTER TABLE %s RENAME %s TO %s", cln_query_table(&arena, family),
                         default_name, cln_query_name(&arena, name));
    if (!run(connection, text, &cause))
        g_warning("%s: CQL will call the column %s \"%s\": %s", family->full_name,
                  CLN_QUOTE_TEXT(name), default_name, cause->message);
}

static void rename_columns(ClnRemoteConnection *connection, const ClnMoveFamily *family)
{
    g_auto(ClnArena) arena = {0};
    for (gboolean is_key = FALSE; is_key <= TRUE; is_key++) {
        const char *member = is_key ? "cql_key" : "cql_clustering";
        for (guint i = 0; i < cln_json_count(family->def, member); i++)
            rename_column(connection, family, cln_query_default_name(&arena, is_key, i),
                          json_string_value(cln_json_at(family->def, member, i)));
    }
    rename_column(connection, family, "value", cln_json_get_string(family->def, "cql_value"));
}

static gboolean create_family(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                              GError **error)
{
    const char *statement = cln_json_get_string(family->def, "cql_table");
    gboolean uses_cql = family->is_table || (statement && connection->remote->is_embedded);
    if (family->is_missing && !(uses_cql ? create(connection, "CREATE TABLE", statement, error)
                                         : add_family(connection, family, error)))
        return FALSE;
    if (family->is_missing && !uses_cql)
        rename_columns(connection, family);
    return create_each(connection, "CREATE INDEX", family->def, "cql_indexes", error);
}

/* Families as storage-conf.xml defines them, for a classic target */

static void print_attribute(FILE *out, const char *name, const char *value)
{
    /* XML has no way to write most control characters. */
    g_autofree char *plain = cln_escape_plain(value);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    fprintf(out, " %s=\"%s\"", name, escaped);
}

static void print_type(FILE *out, const char *name, json_t *def, const char *member)
{
    g_autofree char *type = cln_def_type(def, member);
    if (!g_str_equal(type, "BytesType") || g_str_equal(name, "CompareWith"))
        print_attribute(out, name, type);
}

static void print_column(FILE *out, json_t *def)
{
    g_auto(ClnArena) arena = {0};
    ClnBytes name = CLN_EMPTY;
    cln_json_to_bytes(json_object_get(def, "name"), "", &arena, &name, NULL);
    fputs("    <Column HexName=\"", out);
    cln_escape_hex(out, name);
    fputc('"', out);
    print_type(out, "ValueType", def, "validation_class");
    fputs(json_object_get(def, "index_type") ? " Indexed=\"true\"/>\n" : "/>\n", out);
}

/* Omits the default TTL, because the classic API would apply it to columns that never expire. */
static void print_family(FILE *out, const ClnMoveFamily *family)
{
    guint columns = cln_json_count(family->def, "column_metadata");
    const char *comment = cln_json_get_string(family->def, "comment");
    fputs("  <ColumnFamily", out);
    print_attribute(out, "Name", family->name);
    if (family->is_super)
        print_attribute(out, "ColumnType", "Super");
    print_type(out, "CompareWith", family->def, "comparator_type");
    if (family->is_super)
        print_type(out, "CompareSubcolumnsWith", family->def, "subcomparator_type");
    print_type(out, "KeyType", family->def, "key_validation_class");
    print_type(out, "ValueType", family->def, "default_validation_class");
    if (comment && *comment)
        print_attribute(out, "Comment", comment);
    fputs(columns ? ">\n" : "/>\n", out);
    for (guint i = 0; i < columns; i++)
        print_column(out, cln_json_at(family->def, "column_metadata", i));
    fputs(columns ? "  </ColumnFamily>\n" : "", out);
}

/* Prints each family that the target lacks inside its <Keyspace>, and returns their number. */
static guint print_missing(FILE *out, const ClnMoveSchema *source)
{
    const json_t *open_keyspace = NULL;
    guint count = 0;
    for (guint i = 0; i < source->families->len; i++) {
        const ClnMoveFamily *family = source->families->pdata[i];
        if (!family->is_missing || family->skip_reason)
            continue;
        if (family->keyspace_def != open_keyspace) {
            fputs(open_keyspace ? "</Keyspace>\n<Keyspace" : "<Keyspace", out);
            print_attribute(out, "Name", family->keyspace);
            fputs(">\n", out);
            open_keyspace = family->keyspace_def;
        }
        print_family(out, family);
        count++;
    }
    fputs(open_keyspace ? "</Keyspace>\n" : "", out);
    return count;
}

/* The whole schema */

static gboolean require_families(const ClnRemote *target, const ClnMoveSchema *source,
                                 GError **error)
{
    guint missing = print_missing(stdout, source);
    fflush(stdout);
    return !missing ||
           cln_invalid(error,
                       "%s lacks %u of the families, and the classic API cannot make them; add the "
                       "XML above to its storage-conf.xml",
                       target->name, missing);
}

/* Creates what the target lacks. A family that it refuses gets a skip_reason. */
static gboolean create_missing(ClnRemote *target, ClnMoveSchema *source,
                               const ClnMoveSchema *existing, ClnMoveStats *stats, GError **error)
{
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(target);
    for (guint i = 0; i < source->keyspaces->len; i++) {
        if (!create_keyspace(connection, source->keyspaces->pdata[i], existing, error))
            return FALSE;
    }
    for (guint i = 0; i < source->families->len; i++) {
        ClnMoveFamily *family = source->families->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (family->skip_reason || create_family(connection, family, &cause))
            continue;
        if (!cln_error_is(cause, CLN_ERROR_INVALID))
            return cln_remote_propagate(&cause, error);
        cln_move_stats_report(stats, "%s: %s", family->full_name, cause->message);
        family->skip_reason = "the target refused its definition";
    }
    return TRUE;
}

ClnMoveSchema *cln_move_create_schema(ClnRemote *target, ClnMoveSchema *source,
                                      const ClnMoveSchema *before, ClnMoveStats *stats,
                                      GError **error)
{
    if (!(target->is_v19 ? create_missing(target, source, before, stats, error)
                         : require_families(target, source, error)))
        return NULL;

    ClnMoveSchema *after = cln_discover_target_schema(target, source, error);
    for (guint i = 0; after && i < source->families->len; i++) {
        ClnMoveFamily *family = source->families->pdata[i];
        if (family->skip_reason)
            continue;
        const ClnMoveFamily *counterpart =
            cln_move_schema_family(after, family->keyspace, family->name);
        const char *mismatch = counterpart
                                   ? cln_move_family_find_mismatch(family, counterpart)
                                   : "the target hides it from Thrift; move it with cqlsh's COPY";
        if (mismatch)
            cln_move_stats_report(stats, "%s: %s", family->full_name, mismatch);
        else
            family->counterpart = counterpart;
    }
    return after;
}
