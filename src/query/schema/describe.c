#include "query/schema/describe.h"

#include "base/error.h"
#include "model/system.h"
#include "query/schema/deparse.h"
#include "query/schema/system.h"

typedef enum {
    KEYSPACES = 1,
    TYPES = 2,
    TABLES = 4,
    INDEXES = 8,
    EVERYTHING = 15,
} Kinds;

/* The result has one row for each object of the schema that matches @kinds and @name. */
typedef struct {
    ClnCqlExecution *exec;
    guint kinds;
    const char *name; /* of a type, a table or an index; NULL for all */
    gboolean has_statements;
    GString *statement;
    GError **error; /* set by the first row that fails */
    guint count;
} Description;

static gboolean begin(ClnCqlExecution *exec, const char *const *names, guint count, GError **error)
{
    ClnColumnSpec *specs = cln_arena_new(&exec->arena, ClnColumnSpec, count);
    for (guint i = 0; i < count; i++)
        specs[i] =
            (ClnColumnSpec){"system", "describe", names[i], cln_native_type(CLN_NATIVE_TEXT)};
    return exec->sink->begin_rows(exec->sink, (ClnColumnSpecs){specs, count}, error);
}

static gboolean wants(const Description *description, Kinds kind, const char *name)
{
    return description->kinds & kind &&
           (!description->name || g_str_equal(description->name, name));
}

static void add_row(Description *description, const char *keyspace, const char *type,
                    const char *name)
{
    ClnCqlResultSink *sink = description->exec->sink;
    const ClnBytes values[] = {cln_bytes_of(keyspace), cln_bytes_of(type), cln_bytes_of(name),
                               cln_bytes_of(description->statement->str)};
    if (!*description->error)
        sink->row(sink, values, description->error);
    description->count++;
    g_string_truncate(description->statement, 0);
}

static void add_table(Description *description, const ClnFamily *family)
{
    g_auto(ClnArena) arena = {0};
    const ClnCqlTable *table = cln_cql_table_of(family, FALSE, &arena);
    gboolean is_wanted = wants(description, TABLES, family->name);
    if (is_wanted) {
        cln_cql_append_create_table(description->statement, table);
        add_row(description, family->keyspace, "table", family->name);
    }
    for (guint i = 0; i < table->count && description->has_statements; i++) {
        const char *index = cln_cql_index_of(&table->columns[i]);
        if (index && (is_wanted || wants(description, INDEXES, index))) {
            cln_cql_append_create_index(description->statement, table, &table->columns[i]);
            add_row(description, family->keyspace, "index", index);
        }
    }
}

/* Returns the families that have something to describe, sorted by name. */
static GPtrArray *find_tables(const Description *description, const ClnKeyspace *keyspace)
{
    const char *name = description->name;
    if (!(description->kinds & (TABLES | INDEXES)))
        return g_ptr_array_new();
    if (!name)
        return cln_trie_values(keyspace->families, CLN_EMPTY);
    g_autoptr(GPtrArray) tables = cln_keyspace_families_with_index(keyspace, name);
    const ClnFamily *named = cln_keyspace_find(keyspace, cln_bytes_of(name), NULL);
    if (named && !g_ptr_array_find(tables, named, NULL))
        g_ptr_array_add(tables, (gpointer)named);
    return cln_cql_sorted(tables, offsetof(ClnFamily, name));
}

static void add_keyspace(Description *description, const ClnKeyspace *keyspace)
{
    if (description->kinds & KEYSPACES) {
        cln_cql_append_create_keyspace(description->statement, keyspace);
        add_row(description, keyspace->name, "keyspace", keyspace->name);
    }
    for (guint i = 0; i < keyspace->types->len; i++) {
        const ClnType *type = keyspace->types->pdata[i];
        if (wants(description, TYPES, type->user_name)) {
            cln_cql_append_create_type(description->statement, type);
            add_row(description, keyspace->name, "type", type->user_name);
        }
    }
    g_autoptr(GPtrArray) tables = find_tables(description, keyspace);
    for (guint i = 0; i < tables->len; i++)
        add_table(description, tables->pdata[i]);
}

/* Resolving what to describe */

typedef enum {
    ALL,       /* every keyspace */
    USERS,     /* all but the system keyspaces */
    IN_USE,    /* the current keyspace, or all if there is none */
    QUALIFIED, /* the keyspace that is named, or else the current one */
} KeyspaceScope;

typedef struct {
    const char *word;
    guint kinds;
    gboolean has_statements;
    KeyspaceScope scope;
} Subject;

static const Subject subjects[] = {
    {"schema", EVERYTHING, TRUE, USERS},       {"full schema", EVERYTHING, TRUE, ALL},
    {"keyspace", EVERYTHING, TRUE, QUALIFIED}, {"table", TABLES, TRUE, QUALIFIED},
    {"index", INDEXES, TRUE, QUALIFIED},       {"type", TYPES, TRUE, QUALIFIED},
    {"keyspaces", KEYSPACES, FALSE, ALL},      {"tables", TABLES, FALSE, IN_USE},
    {"columnfamilies", TABLES, FALSE, IN_USE}, {"types", TYPES, FALSE, IN_USE},
    {"functions", 0, FALSE, IN_USE},           {"aggregates", 0, FALSE, IN_USE},
};

/* In "DESCRIBE name", the name is first tried as a word such as "tables", then as a keyspace, and
 * last as a table or an index. */
static const Subject *find_subject(const ClnCqlPlan *plan, ClnCqlAst *ast)
{
    static const Subject any = {"table or index", TABLES | INDEXES, TRUE, QUALIFIED};
    gboolean is_bare_name = !ast->subject && !ast->keyspace;
    for (const Subject *each = subjects; each < subjects + G_N_ELEMENTS(subjects); each++) {
        if (is_bare_name ? !each->has_statements && g_str_equal(each->word, ast->name)
                         : !g_strcmp0(each->word, ast->subject)) {
            ast->name = is_bare_name ? NULL : ast->name;
            return each;
        }
    }
    if (!is_bare_name || (plan->keyspace && !cln_cql_find_keyspace(plan->schema, ast->name, NULL)))
        return &any;
    *ast = (ClnCqlAst){.keyspace = ast->name, .subject = "keyspace"};
    return find_subject(plan, ast);
}

static GPtrArray *find_keyspaces(const ClnCqlExecution *exec, const ClnCqlPlan *plan,
                                 const ClnCqlAst *ast, KeyspaceScope scope, GError **error)
{
    if (scope != QUALIFIED && (scope != IN_USE || !plan->keyspace))
        return cln_cql_visible_keyspaces(exec->login, plan->schema);
    const char *name = cln_cql_keyspace_of(plan, ast, error);
    const ClnKeyspace *keyspace =
        name && cln_cql_permit(exec->login, plan->schema, CLN_MAY_SEE, name, NULL, error)
            ? cln_cql_find_keyspace(plan->schema, name, error)
            : NULL;
    GPtrArray *one = keyspace ? g_ptr_array_new() : NULL;
    if (one)
        g_ptr_array_add(one, (gpointer)keyspace);
    return one;
}

static gboolean describe_cluster(ClnCqlExecution *exec, GError **error)
{
    static const char *const names[] = {"cluster", "partitioner", "snitch"};
    const ClnBytes values[] = {cln_bytes_of(exec->service->config->cluster_name),
                               cln_bytes_of(exec->schema->partitioner->name),
                               cln_bytes_of("SimpleSnitch")};
    if (!begin(exec, names, G_N_ELEMENTS(names), error) ||
        !exec->sink->row(exec->sink, values, error))
        return FALSE;
    exec->sink->end_rows(exec->sink, CLN_ABSENT);
    return TRUE;
}

/* @error must not be NULL. */
static gboolean describe(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    static const char *const names[] = {"keyspace_name", "type", "name", "create_statement"};
    ClnCqlAst ast = *plan->ast;
    if (!ast.subject && !ast.keyspace && g_str_equal(ast.name, "cluster"))
        return describe_cluster(exec, error);
    const Subject *subject = find_subject(plan, &ast);
    g_autoptr(GPtrArray) keyspaces = find_keyspaces(exec, plan, &ast, subject->scope, error);
    if (!keyspaces || !begin(exec, names, subject->has_statements ? 4 : 3, error))
        return FALSE;
    g_autoptr(GString) statement = g_string_new(NULL);
    Description description = {exec,      ast.is_only ? KEYSPACES : subject->kinds,
                               ast.name,  subject->has_statements,
                               statement, error};
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        if (subject->scope != USERS ||
            !cln_is_system_keyspace(plan->schema, cln_bytes_of(keyspace->name)))
            add_keyspace(&description, keyspace);
    }
    exec->sink->end_rows(exec->sink, CLN_ABSENT);
    if (*error)
        return FALSE;
    return description.count || !ast.name ||
           cln_invalid(error, "there is no %s %s", subject->word, CLN_QUOTE_TEXT(ast.name));
}

/* cqlsh strips a quote from the end of an error message, so each gets a full stop. */
gboolean cln_cql_execute_describe(ClnCqlExecution *exec, const ClnCqlPlan *plan, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (describe(exec, plan, &cause))
        return TRUE;
    g_assert(cause);
    g_set_error(error, cause->domain, cause->code, "%s.", cause->message);
    return FALSE;
}
