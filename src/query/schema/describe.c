#include "query/schema/describe.h"

#include "base/error.h"
#include "model/system.h"
#include "query/schema/source.h"
#include "query/schema/system.h"

typedef enum {
    KEYSPACES = 1,
    TYPES = 2,
    TABLES = 4,
    INDEXES = 8,
    EVERYTHING = 15,
} Kinds;

/* Each part of the schema that fits is one row. */
typedef struct {
    ClnCqlRun *run;
    guint kinds;
    const char *name; /* of a type, a table or an index; NULL for all */
    gboolean has_statements;
    GString *statement;
    guint count;
    GError *error;
} Description;

static gboolean begin(ClnCqlRun *run, const char *const *names, guint count, GError **error)
{
    ClnColumnSpec *specs = cln_arena_new(&run->arena, ClnColumnSpec, count);
    for (guint i = 0; i < count; i++)
        specs[i] =
            (ClnColumnSpec){"system", "describe", names[i], cln_native_type(CLN_NATIVE_TEXT)};
    return cln_cql_begin_rows(run, (ClnColumnSpecs){specs, count}, TRUE, error);
}

static gboolean write_texts(ClnCqlRun *run, const char *const *texts, guint count, GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (!cln_cql_write_value(run, cln_bytes_of(texts[i]), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean wants(const Description *description, Kinds kind, const char *name)
{
    return description->kinds & kind &&
           (!description->name || g_str_equal(description->name, name));
}

static void add_row(Description *description, const char *keyspace, const char *type,
                    const char *name)
{
    const char *const texts[] = {keyspace, type, name, description->statement->str};
    if (!description->error)
        write_texts(description->run, texts, description->has_statements ? 4 : 3,
                    &description->error);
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
    g_autoptr(GPtrArray) tables = cln_cql_sorted(keyspace->families, offsetof(ClnFamily, name));
    for (guint i = 0; i < tables->len && description->kinds & (TABLES | INDEXES); i++)
        add_table(description, tables->pdata[i]);
}

/* What is asked for */

typedef enum {
    ALL,       /* keyspaces */
    USERS,     /* those, but for the server's own */
    IN_USE,    /* the one in use, or else all */
    QUALIFIED, /* the one that is named, or else the one in use */
} Reach;

typedef struct {
    const char *word;
    guint kinds;
    gboolean has_statements;
    Reach reach;
} Subject;

static const Subject subjects[] = {
    {"schema", EVERYTHING, TRUE, USERS},       {"full schema", EVERYTHING, TRUE, ALL},
    {"keyspace", EVERYTHING, TRUE, QUALIFIED}, {"table", TABLES, TRUE, QUALIFIED},
    {"index", INDEXES, TRUE, QUALIFIED},       {"type", TYPES, TRUE, QUALIFIED},
    {"keyspaces", KEYSPACES, FALSE, ALL},      {"tables", TABLES, FALSE, IN_USE},
    {"columnfamilies", TABLES, FALSE, IN_USE}, {"types", TYPES, FALSE, IN_USE},
    {"functions", 0, FALSE, IN_USE},           {"aggregates", 0, FALSE, IN_USE},
};

/* A lone name is a list's, a keyspace's, or else a table's or an index's. */
static const Subject *find_subject(const ClnCqlPlan *plan, ClnCqlTree *tree)
{
    static const Subject any = {"table or index", TABLES | INDEXES, TRUE, QUALIFIED};
    gboolean is_lone = !tree->subject && !tree->keyspace;
    for (const Subject *each = subjects; each < subjects + G_N_ELEMENTS(subjects); each++) {
        if (is_lone ? !each->has_statements && g_str_equal(each->word, tree->name)
                    : !g_strcmp0(each->word, tree->subject)) {
            tree->name = is_lone ? NULL : tree->name;
            return each;
        }
    }
    if (!is_lone || (plan->keyspace && !cln_cql_find_keyspace(plan->schema, tree->name, NULL)))
        return &any;
    *tree = (ClnCqlTree){.keyspace = tree->name, .subject = "keyspace"};
    return find_subject(plan, tree);
}

static GPtrArray *find_keyspaces(const ClnCqlRun *run, const ClnCqlPlan *plan,
                                 const ClnCqlTree *tree, Reach reach, GError **error)
{
    if (reach != QUALIFIED && (reach != IN_USE || !plan->keyspace))
        return cln_cql_visible_keyspaces(run->login, plan->schema);
    const char *name = cln_cql_keyspace_of(plan, tree, error);
    const ClnKeyspace *keyspace =
        name && cln_cql_permit(run->login, plan->schema, CLN_MAY_SEE, name, NULL, error)
            ? cln_cql_find_keyspace(plan->schema, name, error)
            : NULL;
    GPtrArray *one = keyspace ? g_ptr_array_new() : NULL;
    if (one)
        g_ptr_array_add(one, (gpointer)keyspace);
    return one;
}

static gboolean describe_cluster(ClnCqlRun *run, const ClnSchema *schema, GError **error)
{
    static const char *const names[] = {"cluster", "partitioner", "snitch"};
    const char *const texts[] = {run->service->config->cluster_name, schema->partitioner->name,
                                 "SimpleSnitch"};
    if (!begin(run, names, G_N_ELEMENTS(names), error) ||
        !write_texts(run, texts, G_N_ELEMENTS(texts), error))
        return FALSE;
    cln_cql_end_rows(run, 1, CLN_ABSENT);
    return TRUE;
}

static gboolean describe(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error)
{
    static const char *const names[] = {"keyspace_name", "type", "name", "create_statement"};
    ClnCqlTree tree = *plan->tree;
    if (!tree.subject && !tree.keyspace && g_str_equal(tree.name, "cluster"))
        return describe_cluster(run, plan->schema, error);
    const Subject *subject = find_subject(plan, &tree);
    g_autoptr(GPtrArray) keyspaces = find_keyspaces(run, plan, &tree, subject->reach, error);
    if (!keyspaces || !begin(run, names, subject->has_statements ? 4 : 3, error))
        return FALSE;
    g_autoptr(GString) statement = g_string_new(NULL);
    Description description = {run, tree.is_only ? KEYSPACES : subject->kinds, tree.name,
                               subject->has_statements, statement};
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        if (subject->reach != USERS || !cln_system_owns(plan->schema, cln_bytes_of(keyspace->name)))
            add_keyspace(&description, keyspace);
    }
    cln_cql_end_rows(run, description.count, CLN_ABSENT);
    if (description.error) {
        g_propagate_error(error, description.error);
        return FALSE;
    }
    return description.count || !tree.name ||
           cln_invalid(error, "there is no %s %s", subject->word, CLN_QUOTE_TEXT(tree.name));
}

/* cqlsh would strip a quote from the end of a refusal, so that gets a full stop. */
gboolean cln_cql_run_describe(ClnCqlRun *run, const ClnCqlPlan *plan, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (describe(run, plan, &cause))
        return TRUE;
    g_assert(cause);
    g_set_error(error, cause->domain, cause->code, "%s.", cause->message);
    return FALSE;
}
