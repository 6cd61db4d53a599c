/* Threads that read and write at once, while the schema changes and files are rewritten.
 * The seed fixes what each thread does, but not how they interleave. */
#include "world.h"

#define LEDGER "Ledger"
#define BYSTANDER "Bystander"
#define MARK BYTES("mark")

enum {
    THREADS = 4,
    LEDGER_ROWS = 6,
};

typedef struct {
    ClnStore *store;
    gint number;
    gpointer job;
    ClnSchema *schema;
} Worker;

typedef void (*Work)(Worker *worker);

typedef struct {
    Worker worker;
    Work work;
    gint *running;
    GThread *thread;
} Thread;

static gpointer run_thread(gpointer data)
{
    Thread *thread = data;
    thread->work(&thread->worker);
    g_clear_pointer(&thread->worker.schema, cln_schema_unref);
    g_atomic_int_add(thread->running, -1);
    return NULL;
}

/* Runs @work on every thread, and disturbs the store until they end. */
static void run_workers(Fixture *fixture, Work work, gpointer job, const char *indexed,
                        ClnBytes column)
{
    Thread threads[THREADS];
    gint running = THREADS;
    for (gint i = 0; i < THREADS; i++) {
        threads[i] = (Thread){{fixture->store, i, job}, work, &running};
        threads[i].thread = g_thread_new("worker", run_thread, &threads[i]);
    }
    while (g_atomic_int_get(&running)) {
        g_usleep(random_below(20000));
        if (one_in(2))
            fixture_tidy(fixture, random_below(CLN_TIDY_COMPACT + 1));
        else if (indexed && !one_in(3))
            fixture_toggle_index(fixture, indexed, column);
        else if (family_in(fixture->schema, BYSTANDER))
            fixture_drop_family(fixture, BYSTANDER);
        else
            fixture_put_family(fixture, family_new(BYSTANDER));
    }
    for (gint i = 0; i < THREADS; i++)
        g_thread_join(threads[i].thread);
}

static const ClnSchema *fresh_schema(Worker *worker)
{
    cln_store_refresh(worker->store, &worker->schema);
    return worker->schema;
}

/* Writes commute, so any order of arrival gives the model's result. */

static void write_share(Worker *worker)
{
    const GPtrArray *batches = worker->job;
    for (guint i = (guint)worker->number; i < batches->len;) {
        g_auto(ClnWrite) write = {0};
        build_write(&write, fresh_schema(worker), batches->pdata[i]);
        if (store_write(worker->store, &write, i % 3 ? CLN_QUICK : CLN_PATIENT))
            i += THREADS;
    }
}

typedef struct {
    gint keys, batches;
    Shape shapes[3];
} Contest;

static void test_convergence(const void *data)
{
    const Contest *contest = data;
    g_auto(World) world = {0};
    world_open(&world, "Random", LEAST_MEMORY_MB, contest->keys, contest->shapes);
    const Table *first = world.tables;
    for (guint round = 3 * effort(); round > 0; round--) {
        g_autoptr(GPtrArray) batches =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        for (gint i = 0; i < contest->batches; i++) {
            GArray *changes = changes_new();
            random_changes(&world, changes);
            /* The one exception is a delete of counters. */
            for (guint c = changes->len; first->is_counter && c--;) {
                if (g_array_index(changes, Change, c).kind == CLN_DELETE)
                    g_array_remove_index_fast(changes, c);
            }
            model_apply_all(changes);
            g_ptr_array_add(batches, changes);
        }
        run_workers(&world.fixture, write_share, batches,
                    has_typed_columns(first) ? first->name : NULL, first->names.at[0]);
        check_everything(&world);
        world_wait(&world);
    }
    fixture_restart(&world.fixture);
    check_everything(&world);
}

/* Each version of the ledger replaces all of its rows in one write. A row of version V has the
 * mark and width_of(V) more columns, all with V as their timestamp. */

typedef struct {
    gint versions;
    gint widest;
    gint taken;        /* the last version that a writer has begun */
    gint acknowledged; /* a version whose write has returned */
    gint writing;
} Ledger;

static const char row_keys[LEDGER_ROWS] = "abcdef";

static guint width_of(const Ledger *ledger, gint64 version)
{
    return (guint)(version * 7919 % ledger->widest);
}

static gboolean write_version(Worker *worker, gint version)
{
    static const guint8 filler[100];
    g_autofree guint32 *names = g_new(guint32, width_of(worker->job, version));
    g_auto(ClnWrite) write = {0};
    cln_write_init(&write, fresh_schema(worker));
    for (gint row = 0; row < LEDGER_ROWS; row++) {
        ClnTarget target = {{family_in(write.schema, LEDGER)}, cln_bytes(&row_keys[row], 1)};
        cln_write_delete(&write, &target, CLN_ALL_NAMES, version - 1);
        cln_write_put(&write, &target, &(ClnColumn){MARK, MARK, version}, NULL);
        for (guint i = 0; i < width_of(worker->job, version); i++) {
            names[i] = i * 3 + (guint)version % 3;
            ClnColumn column = {cln_bytes(&names[i], sizeof *names),
                                cln_bytes(filler, sizeof filler), version};
            cln_write_put(&write, &target, &column, NULL);
        }
    }
    return store_write(worker->store, &write, CLN_QUICK);
}

/* By the keys, by a scan, or through the index. Returns FALSE where the schema went stale. */
static gboolean read_ledger(Worker *worker, guint how, Result *result)
{
    const ClnSchema *schema = fresh_schema(worker);
    g_auto(ClnScan) scan = {0};
    g_autoptr(GError) error = NULL;
    cln_scan_init(&scan, schema, (ClnParent){family_in(schema, LEDGER)}, NULL);
    cln_slice_add_all(&scan.slice);
    scan.slice.reversed = how % 2 != 0;
    if (how % 5 < 3) {
        ClnBytes keys[LEDGER_ROWS];
        for (gint row = 0; row < LEDGER_ROWS; row++)
            keys[row] = cln_bytes(&row_keys[row], 1);
        result_read(result, worker->store, schema, &scan.slice, keys, LEDGER_ROWS,
                    how % 5 ? CLN_QUICK : CLN_PATIENT);
        return TRUE;
    }
    if (how % 5 == 3)
        cln_scan_add_filter(&scan, MARK, CLN_EQ, MARK, NULL);
    if (!cln_store_scan(worker->store, &scan, &result->sink, &error))
        g_assert_error(error, CLN_ERROR, CLN_ERROR_STALE);
    return !error;
}

static gint64 check_one_version(const Ledger *ledger, const Result *result)
{
    g_assert_cmpuint(result->entries->len, >, 1);
    gint64 version = result_at(result, 1)->column.timestamp;
    guint per_row = 2 + width_of(ledger, version);
    g_assert_cmpuint(result->entries->len, ==, LEDGER_ROWS * per_row);
    for (guint i = 0; i < result->entries->len; i++) {
        const Entry *entry = result_at(result, i);
        g_assert_cmpint(entry->kind, ==, i % per_row ? ENTRY_COLUMN : ENTRY_ROW);
        if (entry->kind == ENTRY_COLUMN)
            g_assert_cmpint(entry->column.timestamp, ==, version);
    }
    return version;
}

static void use_ledger(Worker *worker)
{
    Ledger *ledger = worker->job;
    if (worker->number < THREADS / 2) {
        for (gint version;
             (version = g_atomic_int_add(&ledger->taken, 1) + 1) <= ledger->versions;) {
            while (!write_version(worker, version))
                continue;
            g_atomic_int_set(&ledger->acknowledged, version);
        }
        g_atomic_int_add(&ledger->writing, -1);
        return;
    }
    gint64 seen = 0;
    for (guint how = 0; g_atomic_int_get(&ledger->writing); how++) {
        gint acknowledged = g_atomic_int_get(&ledger->acknowledged);
        g_auto(Result) result = {0};
        result_init(&result, FALSE);
        if (!read_ledger(worker, how, &result))
            continue;
        gint64 version = check_one_version(ledger, &result);
        g_assert_cmpint(version, >=, MAX(seen, acknowledged));
        seen = version;
    }
}

static void open_ledger(Fixture *fixture)
{
    fixture_open(fixture, "Random", LEAST_MEMORY_MB);
    ClnFamily *family = family_new(LEDGER);
    cln_family_add_column(family, MARK, cln_type_bytes(), NULL);
    fixture_put_family(fixture, family);
}

static void test_whole_batches(const void *data)
{
    Ledger ledger = *(const Ledger *)data;
    ledger.versions *= (gint)effort();
    ledger.taken = 1;
    ledger.writing = THREADS / 2;
    g_auto(Fixture) fixture = {0};
    open_ledger(&fixture);
    Worker first = {fixture.store, 0, &ledger};
    g_assert_true(write_version(&first, 1));
    cln_schema_unref(first.schema);
    run_workers(&fixture, use_ledger, &ledger, LEDGER, MARK);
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
        cln_cas_init(&cas, schema, family_in(schema, LEDGER), BYTES("row"), NULL);
        if (known)
            cln_cas_expect(&cas, &(ClnColumn){MARK, cln_bytes(&known, sizeof known)}, NULL);
        cln_write_put(&cas.write, &cas.target, &(ClnColumn){MARK, cln_bytes(&next, sizeof next)},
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
    open_ledger(&fixture);
    run_workers(&fixture, count_by_cas, wins, LEDGER, MARK);
    for (guint i = 0; i < total; i++)
        g_assert_cmpint(wins[i], ==, 1);
}

void add_concurrent_tests(void)
{
    static const Contest one_row = {1, 2000, {{"Standard", 0, 30}, {"Super", 6, 6}}};
    static const Contest wide_row = {1, 100, {{"Standard", 0, 3000}, {"Super", 50, 50}}};
    static const Contest many_rows = {500, 2000, {{"Standard", 0, 4}}};
    static const Contest counters = {2, 2000, {{"Plain", 0, 200, TRUE}, {"Super", 3, 3, TRUE}}};
    static const Ledger small = {1500, 5}, wide = {40, 700};
    g_test_add_data_func("/store/concurrent/one-row", &one_row, test_convergence);
    g_test_add_data_func("/store/concurrent/wide-row", &wide_row, test_convergence);
    g_test_add_data_func("/store/concurrent/many-rows", &many_rows, test_convergence);
    g_test_add_data_func("/store/concurrent/counters", &counters, test_convergence);
    g_test_add_data_func("/store/concurrent/small-batches", &small, test_whole_batches);
    g_test_add_data_func("/store/concurrent/wide-batches", &wide, test_whole_batches);
    g_test_add_func("/store/concurrent/cas", test_cas);
}
