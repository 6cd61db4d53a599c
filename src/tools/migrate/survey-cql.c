#include "tools/migrate/survey-cql.h"

#include "tools/migrate/query.h"

/* Where Cassandra 3 and Colonnade keep the schema, and where 1.2 to 2.2 did. */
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

typedef struct {
    ClnRemoteLink *link;
    ClnOutline *outline;
    JsonObject *def;
    const char *keyspace;
    const ClnChoice *choice;
    ClnTally *tally; /* may be NULL */
} Survey;

static char *text_at(const GArray *values, guint place)
{
    ClnBytes value = g_array_index(values, ClnBytes, place);
    return g_utf8_make_valid(value.len ? (const char *)value.data : "", (gssize)value.len);
}

/* Returns the rows of the first of @queries that the server takes. */
static GArray *ask(const Survey *survey, const char *const *queries, guint width, GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnBytes keyspace = cln_bytes_of(survey->keyspace);
    GArray *rows = cln_remote_query(survey->link, *queries, &keyspace, 1, width, &cause);
    if (cln_error_is(cause, CLN_ERROR_INVALID) && queries[1] && !survey->link->is_unknown)
        return ask(survey, queries + 1, width, error);
    if (!rows)
        cln_remote_pass_on(&cause, error);
    return rows;
}

/* Reports a table, the first time that it is met, if Thrift has not shown it. */
static void note_table(const Survey *survey, const char *name)
{
    g_autofree char *title = g_strconcat(survey->keyspace, ".", name, NULL);
    if (g_hash_table_add(survey->outline->known_titles, g_strdup(title)) && survey->tally &&
        cln_choice_has_family(survey->choice, survey->keyspace, name))
        cln_tally_fault(survey->tally,
                        "%s: it is a CQL table that %s hides from Thrift; move it with cqlsh's "
                        "COPY, and name it with --exclude",
                        CLN_QUOTE_TEXT(title), survey->link->remote->name);
}

/* The names of a family's key, clustering and value columns */

static void place_name(JsonObject *def, const char *member, guint position, const char *name)
{
    while (cln_json_count(def, member) <= position)
        cln_json_push_text(def, member, "");
    json_node_set_string(cln_json_at(def, member, position), name);
}

static void read_names(const Survey *survey, const GArray *columns)
{
    g_autoptr(GHashTable) valued = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < columns->len; i += 4) {
        g_autofree char *table = text_at(columns, i), *name = text_at(columns, i + 1),
                        *kind = text_at(columns, i + 2);
        ClnBytes number = g_array_index(columns, ClnBytes, i + 3);
        guint position = number.len == 4 && !cln_load_be(number.data, 2)
                             ? (guint)cln_load_be(number.data, 4)
                             : 0;
        ClnShape *family = cln_outline_family(survey->outline, survey->keyspace, table);
        if (!family)
            continue;
        if (g_str_equal(kind, "partition_key"))
            place_name(family->def, "cql_key", position, name);
        else if (g_str_has_prefix(kind, "clustering"))
            place_name(family->def, "cql_clustering", position, name);
        else if (g_hash_table_add(valued, family) && *name &&
                 !cln_json_count(family->def, "column_metadata"))
            json_object_set_string_member(family->def, "cql_value", name);
        else
            json_object_remove_member(family->def, "cql_value"); /* it is one of several */
    }
}

/* The statements that make Colonnade's types and tables */

/* Cassandra's DESCRIBE quotes a table's name where CQL needs that. No such name holds a quote. */
static void unquote(const Survey *survey, char *name)
{
    gsize len = strlen(name);
    if (survey->link->remote->is_embedded || len < 2 || *name != '"')
        return;
    memmove(name, name + 1, len - 2);
    name[len - 2] = '\0';
}

/* A CfDef cannot say that a compact table has only key columns, and no value. */
static gboolean needs_statement(const ClnShape *table)
{
    return table->is_table || (!table->is_super && cln_json_count(table->def, "cql_clustering") &&
                               !cln_json_text_of(table->def, "cql_value") &&
                               !cln_json_count(table->def, "column_metadata"));
}

static gboolean read_statements(const Survey *survey, GError **error)
{
    g_autoptr(GString) text = g_string_new("DESCRIBE KEYSPACE ");
    cln_query_append_name(text, cln_bytes_of(survey->keyspace));
    g_autoptr(GArray) rows = cln_remote_query(survey->link, text->str, NULL, 0, 4, error);
    const ClnShape *table = NULL;
    for (guint i = 0; rows && i < rows->len; i += 4) {
        g_autofree char *kind = text_at(rows, i + 1), *name = text_at(rows, i + 2),
                        *statement = text_at(rows, i + 3);
        if (g_str_equal(kind, "type"))
            cln_json_push_text(survey->def, "cql_types", statement);
        /* In front of a cluster, a login may be shown its CQL tables only here. */
        if (g_str_equal(kind, "table")) {
            unquote(survey, name);
            note_table(survey, name);
            table = cln_outline_family(survey->outline, survey->keyspace, name);
        }
        if (table && needs_statement(table) && survey->outline->is_embedded &&
            g_str_equal(kind, "table"))
            json_object_set_string_member(table->def, "cql_table", statement);
        if (table && table->is_table && g_str_equal(kind, "index"))
            cln_json_push_text(table->def, "cql_indexes", statement);
    }
    return rows != NULL;
}

static gboolean read_keyspace(const Survey *survey, GError **error)
{
    g_autoptr(GArray) tables = ask(survey, table_queries, 1, error);
    if (!tables)
        return FALSE;
    for (guint i = 0; i < tables->len; i++) {
        g_autofree char *name = text_at(tables, i);
        note_table(survey, name);
    }
    /* Cassandra 1.2 does not list them. */
    g_autoptr(GArray) columns = ask(survey, column_queries, 4, NULL);
    if (columns)
        read_names(survey, columns);
    return !survey->link->remote->is_colonnade || read_statements(survey, error);
}

gboolean cln_survey_cql(ClnRemoteLink *link, ClnOutline *outline, const ClnChoice *choice,
                        ClnTally *tally, GError **error)
{
    for (guint i = 0; i < outline->keyspaces->len; i++) {
        JsonObject *def = outline->keyspaces->pdata[i];
        Survey survey = {link, outline, def, cln_json_text_of(def, "name"), choice, tally};
        g_autoptr(GError) cause = NULL;
        if (read_keyspace(&survey, &cause))
            continue;
        if (link->is_unknown)
            return TRUE; /* a release without CQL3 hides nothing */
        if (!cln_error_is(cause, CLN_ERROR_INVALID))
            return cln_remote_pass_on(&cause, error);
        if (tally)
            cln_tally_fault(tally,
                            "any CQL tables and types of keyspace %s, which cannot be listed: %s",
                            CLN_QUOTE_TEXT(survey.keyspace), cause->message);
    }
    return TRUE;
}
