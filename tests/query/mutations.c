/* Writes come out in the form that costs the store least: in stored order, and with one copy of a
 * repeated key. */
#include "model/table.h"
#include "query/statement.h"

typedef struct {
    ClnLogin login;
    ClnWrite write;
    ClnCqlExecution exec;
} Fixture;

static void add_column(ClnFamily *table, const char *name, const char *type, ClnColumnKind kind,
                       guint position)
{
    ClnColumnDef *column =
        cln_family_add_column(table, cln_bytes_of(name), cln_type_find(type, NULL, NULL), NULL);
    column->kind = kind;
    column->position = position;
    column->is_multi_cell = cln_type_is_collection(column->type);
}

static void set_up(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    ClnFamily *table = cln_family_new("k", "t");
    table->id = 1;
    add_column(table, "p", "UTF8Type", CLN_COLUMN_PARTITION, 0);
    add_column(table, "q", "UTF8Type", CLN_COLUMN_PARTITION, 1);
    add_column(table, "c", "Int32Type", CLN_COLUMN_CLUSTERING, 0);
    add_column(table, "s", "Int32Type", CLN_COLUMN_STATIC, 0);
    add_column(table, "a", "Int32Type", CLN_COLUMN_REGULAR, 0);
    add_column(table, "m", "SetType(Int32Type)", CLN_COLUMN_REGULAR, 0);
    add_column(table, "z", "Int32Type", CLN_COLUMN_REGULAR, 0);
    g_assert_true(cln_table_derive_types(table, NULL));
    fixture->exec = (ClnCqlExecution){.login = &fixture->login,
                                      cln_schema_new(),
                                      .write = &fixture->write,
                                      .options = {CLN_LEVEL_ONE, .has_timestamp = TRUE}};
    cln_schema_add_keyspace(fixture->exec.schema, "k", NULL);
    cln_schema_put_family(fixture->exec.schema, table);
}

static void tear_down(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    cln_write_clear(&fixture->write);
    cln_arena_clear(&fixture->exec.arena);
    cln_schema_unref(fixture->exec.schema);
}

static const ClnMutation *mutation_at(const Fixture *fixture, guint index)
{
    return &g_array_index(fixture->write.mutations, ClnMutation, index);
}

static ClnBytes first_name(const ClnMutation *mutation)
{
    return mutation->kind == CLN_PUT ? mutation->put.name : mutation->delete.names.low;
}

static void check_order(Fixture *fixture, const char *text, guint count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ClnCqlPlan) plan = cln_cql_plan(&fixture->exec, cln_bytes_of(text), "k", &error);
    g_assert_no_error(error);
    g_assert_true(cln_cql_execute(&fixture->exec, plan, NULL));
    g_assert_cmpuint(fixture->write.mutations->len, ==, count);
    for (guint i = 1; i < count; i++)
        g_assert_cmpint(cln_type_compare(plan->family->comparator,
                                         first_name(mutation_at(fixture, i - 1)),
                                         first_name(mutation_at(fixture, i))),
                        <, 0);
    cln_write_clear(&fixture->write);
}

static void test_stored_order(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    check_order(fixture, "INSERT INTO t (z, c, a, q, p) VALUES (1, 2, null, 'q', 'p')", 3);
    check_order(fixture,
                "INSERT INTO t (z, m, s, c, a, q, p) VALUES (1, {3, 2}, 4, 5, 6, 'q', 'p')", 7);
    check_order(fixture,
                "UPDATE t SET z = 1, s = 2, a = 3 WHERE p = 'p' AND q = 'q' AND c IN (2, 1)", 5);
}

static void test_repeated_key(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    ClnCqlExecution *exec = &fixture->exec;
    g_autoptr(ClnCqlPlan) update = cln_cql_plan(
        exec, cln_bytes_of("UPDATE t SET a = 1 WHERE p = ? AND q = ? AND c = 1"), "k", NULL);
    g_autoptr(ClnCqlPlan) delete =
        cln_cql_plan(exec, cln_bytes_of("DELETE FROM t WHERE q = ? AND p = ?"), "k", NULL);
    ClnBytes a = cln_bytes_of("a"), b = cln_bytes_of("b");
    ClnBatchMember members[] = {{.bound = {(ClnBytes[]){a, b}, .count = 2}},
                                {.bound = {(ClnBytes[]){b, a}, .count = 2}},
                                {.bound = {(ClnBytes[]){a, b}, .count = 2}}};
    ClnBatchRequest batch = {CLN_BATCH_UNLOGGED, members, G_N_ELEMENTS(members)};
    g_assert_true(
        cln_cql_execute_batch(exec, &batch, (const ClnCqlPlan *[]){update, delete, delete}, NULL));
    ClnBytes first = mutation_at(fixture, 0)->target.key;
    g_assert_true(mutation_at(fixture, 1)->target.key.data == first.data);
    g_assert_false(cln_bytes_equal(mutation_at(fixture, 2)->target.key, first));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/mutations/stored-order", Fixture, NULL, set_up, test_stored_order, tear_down);
    g_test_add("/mutations/repeated-key", Fixture, NULL, set_up, test_repeated_key, tear_down);
    return g_test_run();
}
