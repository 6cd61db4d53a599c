/* Threads that write the same rows at once. */
#include "workers.h"
#include "world.h"

#define COUNTS "Counts"
#define COUNT BYTES("count")

enum {
    MAX_GROUP = 5,
};

/* Writes commute, so any order of arrival gives the model's result. */

typedef struct {
    const GPtrArray *batches;
    gint taken;
} Queue;

/* The result is not checked. What counts is that it leaves nothing stale in the cache. */
static void read_first_row(Worker *worker, const GArray *changes, ClnWaitMode mode)
{
    if (!changes->len)
        return;
    const Change *change = &g_array_index(changes, Change, 0);
    const ClnSchema *schema = fresh_schema(worker);
    g_auto(ClnSlice) slice = {0};
    g_auto(Result) result = {0};
    result_init(&result, FALSE);
    cln_slice_init(&slice, parent_of(schema, change->table, NONE), NULL);
    cln_slice_add_all(&slice);
    result_read(&result, worker->store, schema, &slice, &change->table->keys->at[change->key], 1,
                mode);
}

static void write_group(Worker *worker, GArray *const *batches, guint count, ClnWaitMode mode)
{
    ClnWrite writes[MAX_GROUP] = {0}, *group[MAX_GROUP];
    const ClnSchema *schema = fresh_schema(worker);
    for (guint i = 0; i < count; i++)
        build_write(group[i] = &writes[i], schema, batches[i]);
    cln_store_write_and_wait(worker->store, group, count, mode);
    gboolean is_stale[MAX_GROUP];
    for (guint i = 0; i < count; i++) {
        is_stale[i] = !store_finish_write(worker->store, group[i], mode);
        cln_write_clear(group[i]);
    }
    for (guint i = 0; i < count; i++) {
        if (is_stale[i])
            write_group(worker, &batches[i], 1, mode);
    }
}

/* Before some group commits, a thread reads a row that another is about to write, or is writing. */
static void write_share(Worker *worker)
{
    Queue *queue = worker->job;
    const GPtrArray *batches = queue->batches;
    for (guint turn = 0;; turn++) {
        guint count = turn % 7 < MAX_GROUP ? turn % 7 + 1 : 1;
        guint first = (guint)g_atomic_int_add(&queue->taken, (gint)count);
        if (first >= batches->len)
            return;
        ClnWaitMode mode = turn % 3 ? CLN_NONBLOCKING : CLN_BLOCKING;
        guint neighbour = turn % 4 == 1 ? first + count : first - 1;
        if (turn % 2)
            read_first_row(worker, batches->pdata[neighbour % batches->len], mode);
        write_group(worker, (GArray *const *)batches->pdata + first,
                    MIN(count, batches->len - first), mode);
    }
}

typedef struct {
    gint keys, batches;
    Shape shapes[3];
    gboolean is_cache_starved;
} Contest;

static void test_convergence(const void *data)
{
    const Contest *contest = data;
    g_auto(World) world = {0};
    world_open(&world, "Random", MIN_MEMORY_MB, contest->keys, contest->shapes);
    if (contest->is_cache_starved)
        fixture_starve_cache(&world.fixture);
    else
        fixture_stress(&world.fixture, 256 * 1024);
    const Table *first = world.tables;
    for (guint round = 3 * effort(); round > 0; round--) {
        g_autoptr(GPtrArray) batches =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        for (gint i = 0; i < contest->batches; i++) {
            GArray *changes = changes_new();
            random_changes(&world, changes);
            /* Deletes of counters do not commute, so they are left out. */
            for (guint c = changes->len; first->is_counter && c--;) {
                if (g_array_index(changes, Change, c).kind == CLN_DELETE)
                    g_array_remove_index_fast(changes, c);
            }
            model_apply_all(changes);
            g_ptr_array_add(batches, changes);
        }
        if (one_in(2))
            fixture_disrupt(&world.fixture, DISRUPT_RESTART);
        run_workers(&world.fixture, write_share, &(Queue){batches},
                    has_typed_columns(first) ? first->name : NULL, first->names.at[0]);
        check_everything(&world);
        world_wait(&world);
    }
    fixture_restart(&world.fixture);
    check_everything(&world);
}

/* Each thread counts up one column by cas, so every number is won exactly once. */

static void count_by_cas(Worker *worker)
{
    gint *wins = worker->job;
    for (guint32 known = 0, won = 0; won < 300 * effort();) {
        const ClnSchema *schema = fresh_schema(worker);
        guint32 next = known + 1;
        gboolean applied = FALSE;
        g_auto(ClnCas) cas = {0};
        g_auto(Result) current = {0};
        g_autoptr(GError) error = NULL;
        result_init(&current, FALSE);
        cln_cas_init(&cas, schema, family_in(schema, COUNTS), BYTES("row"), NULL);
        if (known)
            cln_cas_expect(&cas, &(ClnColumn){COUNT, cln_bytes(&known, sizeof known)}, NULL);
        cln_write_put(&cas.write, &cas.target, &(ClnColumn){COUNT, cln_bytes(&next, sizeof next)},
                      NULL);
        if (!cln_store_cas(worker->store, &cas, &applied, &current.sink, &error)) {
            g_assert_error(error, CLN_ERROR, CLN_ERROR_STALE);
        } else if (applied) {
            g_assert_cmpint(g_atomic_int_add(&wins[known++], 1), ==, 0);
            won++;
        } else {
            g_assert_cmpuint(current.entries->len, ==, 2);
            memcpy(&next, result_at(&current, 1)->column.value.data, sizeof next);
            g_assert_cmpuint(next, >, known);
            known = next;
        }
    }
}

static void test_cas(void)
{
    guint total = THREADS * 300 * effort();
    g_autofree gint *wins = g_new0(gint, total);
    g_auto(Fixture) fixture = {0};
    fixture_open(&fixture, "Random", MIN_MEMORY_MB);
    ClnFamily *family = family_new(COUNTS);
    cln_family_add_column(family, COUNT, cln_type_bytes(), NULL);
    fixture_put_family(&fixture, family);
    run_workers(&fixture, count_by_cas, wins, COUNTS, COUNT);
    for (guint i = 0; i < total; i++)
        g_assert_cmpint(wins[i], ==, 1);
}

/* A schema change that meets a write stall waits for a compaction, which needs the schema to start.
 * Here every flush stalls writes, and this hangs if the two can wait for each other. */
static void test_alter_during_stalls(void)
{
    static const guint8 value[128 * 1024];
    g_auto(Fixture) fixture = {0};
    fixture_open(&fixture, "Random", MIN_MEMORY_MB);
    fixture.tuning.memtable_bytes = sizeof value;
    fixture.tuning.rocksdb_options =
        "write_buffer_size=65536;level0_file_num_compaction_trigger=1;"
        "level0_slowdown_writes_trigger=1;level0_stop_writes_trigger=1";
    fixture_restart(&fixture);
    fixture_put_family(&fixture, family_new(COUNTS));
    for (guint round = 0; round < 100 * effort(); round++) {
        g_auto(ClnWrite) write = {0};
        cln_write_init(&write, fixture.schema);
        const ClnTarget row = {{family_in(fixture.schema, COUNTS)}, BYTES("row")};
        cln_write_put(&write, &row, &(ClnColumn){COUNT, cln_bytes(value, sizeof value), round},
                      NULL);
        g_assert_true(store_write(fixture.store, &write, CLN_BLOCKING));
        for (guint change = 0; change < 10; change++)
            fixture_put_family(&fixture, family_new("Bystander"));
    }
    fixture_check_sound(&fixture);
}

void add_concurrent_tests(void)
{
    static const Contest one_row = {1, 2000, {{"Standard", 0, 30}, {"Super", 6, 6}}};
    static const Contest wide_row = {1, 100, {{"Standard", 0, 3000}, {"Super", 50, 50}}};
    static const Contest many_rows = {500, 2000, {{"Standard", 0, 4}}};
    static const Contest plain_rows = {3000, 3000, {{"Plain", 0, 8, PLAIN}, {"Super", 3, 3}}, TRUE};
    static const Contest evicted = {20, 300, {{"Paged", 0, 600, PLAIN}, {"Super", 20, 20}}, TRUE};
    static const Contest counters = {
        2, 2000, {{"Plain", 0, 200, COUNTERS}, {"Super", 3, 3, COUNTERS}}};
    g_test_add_data_func("/store/concurrent/one-row", &one_row, test_convergence);
    g_test_add_data_func("/store/concurrent/wide-row", &wide_row, test_convergence);
    g_test_add_data_func("/store/concurrent/many-rows", &many_rows, test_convergence);
    g_test_add_data_func("/store/concurrent/plain-rows", &plain_rows, test_convergence);
    g_test_add_data_func("/store/concurrent/evicted-pages", &evicted, test_convergence);
    g_test_add_data_func("/store/concurrent/counters", &counters, test_convergence);
    g_test_add_func("/store/concurrent/cas", test_cas);
    g_test_add_func("/store/concurrent/alter-during-stalls", test_alter_during_stalls);
}
