/* Which schema changes make the cache plan a prepared statement again, and what event loops share.
 */
#include "query/prepared.h"

#include "model/change.h"
#include "query/statement.h"

static guint n_planned;

static ClnCqlPlan *count_and_plan(const ClnCqlExecution *exec, ClnBytes text, const char *keyspace,
                                  GError **error)
{
    n_planned++;
    return cln_cql_plan(exec, text, keyspace, error);
}

static void add_family(ClnSchema *draft, const char *name)
{
    static guint32 last_id;
    ClnFamily *family = cln_family_new("k", name);
    family->id = ++last_id;
    cln_schema_put_family(draft, family);
}

static ClnSchema *next_schema(ClnCqlExecution *exec)
{
    g_autoptr(ClnSchema) old = exec->schema;
    return exec->schema = cln_schema_copy(old);
}

static gboolean survives(ClnCqlPrepared *prepared, const guint8 *id, const ClnCqlExecution *exec)
{
    guint before = n_planned;
    g_autoptr(ClnCqlPlan) plan = cln_cql_find_prepared(prepared, cln_bytes(id, CLN_CQL_HASH_SIZE),
                                                       exec, count_and_plan, NULL);
    g_assert_true(plan->family == cln_schema_find_family(exec->schema, "k", plan->family->name));
    return n_planned == before;
}

static void check_case(ClnWaitMode mode, const char *text, gboolean depends_on_types)
{
    g_autoptr(ClnCqlPrepared) prepared = cln_cql_prepared_new();
    g_autoptr(GError) error = NULL;
    ClnCqlExecution exec = {.login = &(ClnLogin){0}, cln_schema_new(), mode};
    const ClnType *point = cln_type_find("UserType(k,70,78:Int32Type)", NULL, NULL);
    cln_schema_add_keyspace(exec.schema, "k", NULL);
    cln_change_type(exec.schema, "k", NULL, point, NULL);
    add_family(exec.schema, "a");
    add_family(exec.schema, "b");
    guint8 id[CLN_CQL_HASH_SIZE];
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan(&exec, cln_bytes_of(text), "k", &error);
    g_assert_no_error(error);
    g_assert_true(cln_cql_prepare(prepared, cln_bytes_of(text), plan, id, sizeof id, NULL));
    g_assert_true(survives(prepared, id, &exec));

    add_family(next_schema(&exec), "other");
    g_assert_true(depends_on_types || survives(prepared, id, &exec));
    cln_change_type(next_schema(&exec), "k", point,
                    cln_type_find("UserType(k,70,79:Int32Type)", NULL, NULL), NULL);
    g_assert_cmpint(survives(prepared, id, &exec), ==, !depends_on_types);
    add_family(next_schema(&exec), "a");
    g_assert_false(survives(prepared, id, &exec));
    g_assert_true(survives(prepared, id, &exec));
    cln_schema_unref(exec.schema);
}

static void test_replanning(gconstpointer data)
{
    ClnWaitMode mode = GPOINTER_TO_UINT(data);
    check_case(mode, "SELECT * FROM a WHERE key = ?", FALSE);
    check_case(mode,
               "BEGIN BATCH DELETE FROM a WHERE key = ?; DELETE FROM b WHERE key = ?; APPLY BATCH",
               FALSE);
    check_case(mode, "SELECT * FROM a WHERE key = (blob) ?", TRUE);
}

typedef struct {
    ClnCqlPrepared *prepared;
    ClnCqlExecution exec;
    guint8 id[CLN_CQL_HASH_SIZE];
} Lookup;

static void prepare(Lookup *lookup, const char *text)
{
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan(&lookup->exec, cln_bytes_of(text), "k", NULL);
    g_assert_true(cln_cql_prepare(lookup->prepared, cln_bytes_of(text), plan, lookup->id,
                                  sizeof lookup->id, NULL));
}

static gpointer look_up(gpointer data)
{
    const Lookup *lookup = data;
    return cln_cql_find_prepared(lookup->prepared, cln_bytes(lookup->id, sizeof lookup->id),
                                 &lookup->exec, cln_cql_plan, NULL);
}

static void test_loops_share_no_count(void)
{
    g_autoptr(ClnCqlPrepared) prepared = cln_cql_prepared_new();
    g_autoptr(ClnSchema) schema = cln_schema_new();
    Lookup lookup = {prepared, {.login = &(ClnLogin){0}, schema, CLN_NONBLOCKING}};
    cln_schema_add_keyspace(schema, "k", NULL);
    add_family(schema, "a");
    prepare(&lookup, "SELECT * FROM a");
    g_autoptr(ClnCqlPlan) own = look_up(&lookup);
    g_autoptr(ClnCqlPlan) others = g_thread_join(g_thread_new("loop", look_up, &lookup));
    g_assert_true(own != others && own->body == others->body);

    /* A new connection that prepares the same text leaves the loop's plan in place. */
    prepare(&lookup, "SELECT * FROM a");
    g_autoptr(ClnCqlPlan) again = look_up(&lookup);
    g_assert_true(again == own);

    /* Only the first bytes of an id are the key of a table. */
    lookup.id[CLN_CQL_HASH_SIZE - 1] ^= 1;
    g_assert_null(look_up(&lookup));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/prepared/replanning-on-a-worker", GUINT_TO_POINTER(CLN_BLOCKING),
                         test_replanning);
    g_test_add_data_func("/prepared/replanning-on-a-loop", GUINT_TO_POINTER(CLN_NONBLOCKING),
                         test_replanning);
    g_test_add_func("/prepared/loops-share-no-count", test_loops_share_no_count);
    return g_test_run();
}
