/* Which schema changes make the cache plan a prepared statement again. */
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

static void check_case(const char *text, gboolean depends_on_types)
{
    g_autoptr(ClnCqlPrepared) prepared = cln_cql_prepared_new();
    g_autoptr(GError) error = NULL;
    ClnCqlExecution exec = {.login = &(ClnLogin){0}, cln_schema_new(), CLN_BLOCKING};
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

static void test_replanning(void)
{
    check_case("SELECT * FROM a WHERE key = ?", FALSE);
    check_case("BEGIN BATCH DELETE FROM a WHERE key = ?; DELETE FROM b WHERE key = ?; APPLY BATCH",
               FALSE);
    check_case("SELECT * FROM a WHERE key = (blob) ?", TRUE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/prepared/replanning", test_replanning);
    return g_test_run();
}
