/* Readers among writers: a batch is seen whole, from when its write returns, and for good.
 *
 * A ledger has books of a few rows each. Version V rewrites all the rows of book V % books in one
 * write. A row of that version has a marker and width_of(V) more columns, all with V as their
 * timestamp. */
#include "workers.h"
#include "world.h"

#define LEDGER "Ledger"
#define MARKER BYTES("mark")

enum {
    ROWS = 6,
    WRITERS = THREADS / 2,
    MAX_VALUE_BYTES = 1000,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the table reads best in this order */
typedef struct {
    const char *path;
    gint books, versions;
    gint widest; /* 1 for rows of only the marker, which are overwritten without a delete */
    gsize value_size;
    gboolean is_indexed; /* now and then */
    gboolean is_cache_starved;
} Plan;

typedef struct {
    const Plan *plan;
    gint taken;  /* the last version that a writer has begun */
    gint *known; /* for each book, a version that was acknowledged or has been read */
    gint writing;
} Ledger;

typedef struct {
    guint32 numbers[ROWS];
    ClnBytes at[ROWS];
} Keys;

static void keys_of(gint book, Keys *keys)
{
    for (gint row = 0; row < ROWS; row++) {
        keys->numbers[row] = (guint32)(book * ROWS + row);
        keys->at[row] = cln_bytes(&keys->numbers[row], sizeof *keys->numbers);
    }
}

static guint width_of(const Plan *plan, gint64 version)
{
    return (guint)(version * 7919 % plan->widest);
}

static void make_known(Ledger *ledger, gint version)
{
    gint *known = &ledger->known[version % ledger->plan->books];
    for (gint was; (was = g_atomic_int_get(known)) < version;)
        g_atomic_int_compare_and_exchange(known, was, version);
}

static gboolean try_version(Worker *worker, const Plan *plan, gint version)
{
    static const guint8 filler[MAX_VALUE_BYTES];
    g_autofree guint32 *names = g_new(guint32, width_of(plan, version));
    g_auto(ClnWrite) write = {0};
    Keys keys;
    keys_of(version % plan->books, &keys);
    cln_write_init(&write, fresh_schema(worker));
    for (gint row = 0; row < ROWS; row++) {
        ClnTarget target = {{family_in(write.schema, LEDGER)}, keys.at[row]};
        if (plan->widest > 1)
            cln_write_delete(&write, &target, CLN_ALL_NAMES, version - 1);
        cln_write_put(&write, &target, &(ClnColumn){MARKER, MARKER, version}, NULL);
        for (guint i = 0; i < width_of(plan, version); i++) {
            names[i] = i * 3 + (guint)version % 3;
            ClnColumn column = {cln_bytes(&names[i], sizeof *names),
                                cln_bytes(filler, plan->value_size), version};
            cln_write_put(&write, &target, &column, NULL);
        }
    }
    return store_write(worker->store, &write, CLN_NONBLOCKING);
}

static void write_version(Worker *worker, gint version)
{
    Ledger *ledger = worker->job;
    while (!try_version(worker, ledger->plan, version))
        continue;
    make_known(ledger, version);
}

typedef enum {
    ONE_ROW,
    NONBLOCKING_KEYS,
    BLOCKING_KEYS,
    SCAN, /* this and the next are for a ledger of one book */
    INDEX,
    WAYS,
} Way;

/* Returns how many rows were asked for, or 0 where the schema went stale. */
static guint read_book(Worker *worker, gint book, Way way, GRand *rand, Result *result)
{
    const ClnSchema *schema = fresh_schema(worker);
    g_auto(ClnScan) scan = {0};
    g_autoptr(GError) error = NULL;
    cln_scan_init(&scan, schema, (ClnParent){family_in(schema, LEDGER)}, NULL);
    cln_slice_add_all(&scan.slice);
    scan.slice.reversed = g_rand_boolean(rand);
    if (way < SCAN) {
        guint first = way == ONE_ROW ? g_rand_int(rand) % ROWS : 0;
        guint count = way == ONE_ROW ? 1 : ROWS;
        Keys keys;
        keys_of(book, &keys);
        result_read(result, worker->store, schema, &scan.slice, keys.at + first, count,
                    way == BLOCKING_KEYS ? CLN_BLOCKING : CLN_NONBLOCKING);
        return count;
    }
    if (way == INDEX)
        cln_scan_add_filter(&scan, MARKER, CLN_EQ, MARKER, NULL);
    if (cln_store_scan(worker->store, &scan, &result->sink, &error))
        return ROWS;
    g_assert_error(error, CLN_ERROR, CLN_ERROR_STALE);
    return 0;
}

static void check_book(Worker *worker, gint book, Way way, GRand *rand)
{
    Ledger *ledger = worker->job;
    gint known = g_atomic_int_get(&ledger->known[book]);
    g_auto(Result) result = {0};
    result_init(&result, FALSE);
    guint rows = read_book(worker, book, way, rand, &result);
    if (!rows)
        return;
    g_assert_cmpuint(result.entries->len, >, 1);
    gint64 version = result_at(&result, 1)->column.timestamp;
    g_assert_cmpint(version, >=, known);
    g_assert_cmpint(version % ledger->plan->books, ==, book);
    guint per_row = 2 + width_of(ledger->plan, version);
    g_assert_cmpuint(result.entries->len, ==, rows * per_row);
    for (guint i = 0; i < result.entries->len; i++) {
        const Entry *entry = result_at(&result, i);
        g_assert_cmpint(entry->kind, ==, i % per_row ? ENTRY_COLUMN : ENTRY_ROW);
        if (entry->kind == ENTRY_COLUMN)
            g_assert_cmpint(entry->column.timestamp, ==, version);
    }
    make_known(ledger, (gint)version);
}

/* Readers stay beside the writers, so that a row is often first read while it is being written. */
static void use_ledger(Worker *worker)
{
    Ledger *ledger = worker->job;
    const Plan *plan = ledger->plan;
    if (worker->number < WRITERS) {
        gint end = 2 * plan->books + plan->versions * (gint)effort();
        for (gint version; (version = g_atomic_int_add(&ledger->taken, 1) + 1) < end;)
            write_version(worker, version);
        g_atomic_int_add(&ledger->writing, -1);
        return;
    }
    g_autoptr(GRand) rand = g_rand_new_with_seed((guint32)worker->number);
    while (g_atomic_int_get(&ledger->writing)) {
        gint version = g_atomic_int_get(&ledger->taken) + g_rand_int_range(rand, -1, 3);
        Way way =
            g_rand_boolean(rand) ? ONE_ROW : g_rand_int(rand) % (plan->books > 1 ? SCAN : WAYS);
        check_book(worker, version % plan->books, way, rand);
    }
}

static void test_ledger(const void *data)
{
    const Plan *plan = data;
    g_autofree gint *known = g_new0(gint, plan->books);
    g_autoptr(GRand) rand = g_rand_new_with_seed(g_test_rand_int());
    Ledger ledger = {plan, 2 * plan->books - 1, known, WRITERS};
    g_auto(Fixture) fixture = {0};
    fixture_open(&fixture, "Random", MIN_MEMORY_MB);
    if (plan->is_cache_starved)
        fixture_starve_cache(&fixture);
    ClnFamily *family = family_new(LEDGER);
    cln_family_add_column(family, MARKER, cln_type_bytes(), NULL);
    fixture_put_family(&fixture, family);

    Worker alone = {fixture.store, 0, &ledger};
    for (gint version = plan->books; version <= ledger.taken; version++)
        write_version(&alone, version);
    g_clear_pointer(&alone.schema, cln_schema_unref);
    fixture_disrupt(&fixture, DISRUPT_RESTART);

    run_workers(&fixture, use_ledger, &ledger, plan->is_indexed ? LEDGER : NULL, MARKER);
    alone.store = fixture.store;
    for (gint book = 0; book < plan->books; book++)
        check_book(&alone, book, NONBLOCKING_KEYS, rand);
    cln_schema_unref(alone.schema);
}

void add_ledger_tests(void)
{
    static const Plan plans[] = {
        {"/store/ledger/overwrites", 1, 5000, 1},
        {"/store/ledger/small-rows", 1, 1500, 5, 100, TRUE},
        {"/store/ledger/wide-rows", 1, 40, 700, 100, TRUE},
        {"/store/ledger/cold-rows", 5000, 5000, 1},
        {"/store/ledger/unread-rows", 500, 3000, 1, .is_cache_starved = TRUE},
        {"/store/ledger/evicted-pages", 1, 40, 700, 100, .is_cache_starved = TRUE},
        {"/store/ledger/beyond-memory", 6001, 6001, 5, MAX_VALUE_BYTES},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(plans); i++)
        g_test_add_data_func(plans[i].path, &plans[i], test_ledger);
}
