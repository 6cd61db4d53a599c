/* An operation costs what it does, and not what its row holds or has been through. These tests
 * count bytes, lookups and the deleted keys that RocksDB steps over. */
#include <rocksdb/c.h>

#include "files.h"
#include "numbered.h"
#include "store/admin.h"
#include "world.h"

enum {
    VALUE_SIZE = 100,
    HUGE_VALUE = 5 << 20,
    WIDE = 20000,
    FEW_LOOKUPS = 12,
};

static void add_lookups(const ClnMetric *metric, gpointer total)
{
    if (g_str_equal(metric->name, "cache_hits_total") ||
        g_str_equal(metric->name, "cache_misses_total"))
        *(double *)total += metric->value;
}

/* How many row headers and pages have been looked up so far. */
static gint64 lookups(const Fixture *fixture)
{
    double total = 0;
    cln_store_report_metrics(fixture->store, add_lookups, &total);
    return (gint64)total;
}

/* Checks the first live column of row 0, and returns how many lookups found it. */
static gint64 lookups_to_find(const Fixture *fixture, gboolean reversed, gint64 expected)
{
    gint64 before = lookups(fixture);
    g_assert_cmpint(first_column(fixture, 0, reversed), ==, expected);
    return lookups(fixture) - before;
}

/* One of RocksDB's counts for this thread. */
static guint64 thread_count(int metric)
{
    rocksdb_perfcontext_t *counters = rocksdb_perfcontext_create();
    guint64 count = rocksdb_perfcontext_metric(counters, metric);
    rocksdb_perfcontext_destroy(counters);
    return count;
}

/* Large values */

static void test_beside_large_value(void)
{
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    put_block(&fixture, (Block){0, 1, 1000, 1001}, HUGE_VALUE, 1, 0);
    fixture_restart(&fixture);
    gint64 written = bytes_written(), read = bytes_read();
    for (guint i = 0; i < 100; i++)
        put_block(&fixture, (Block){0, 1, i, i + 1}, 2, 2, 0);
    g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, 0);
    delete_block(&fixture, (Block){0, 1, 0, ALL_COLUMNS}, 3);
    g_assert_cmpint(bytes_written() - written, <, HUGE_VALUE / 20);
    g_assert_cmpint(bytes_read() - read, <, HUGE_VALUE / 10);
}

static void test_long_key(void)
{
    const guint deletes = 1000;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    ClnTarget target = {{family_in(fixture.schema, NUMBERED)}, random_noise(60000)};
    g_auto(ClnWrite) write = {0};
    cln_write_init(&write, fixture.schema);
    for (guint i = 0; i < deletes; i++)
        g_assert_true(cln_write_delete_name(&write, &target, random_noise(8), 1, NULL));
    gint64 before = bytes_written();
    g_assert_true(store_write(fixture.store, &write, CLN_BLOCKING));
    g_assert_cmpint(bytes_written() - before, <, target.key.len + deletes * 200);
}

/* Expired columns */

/* The row has live columns only in its middle. */
static void test_behind_expired(const void *reversed_pointer)
{
    gboolean reversed = GPOINTER_TO_INT(reversed_pointer);
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    put_block(&fixture, (Block){0, 1, 0, 2 * WIDE}, VALUE_SIZE, 5, 1);
    put_block(&fixture, (Block){0, 1, WIDE, WIDE + 1}, VALUE_SIZE, 6, 0);
    clock_advance(1);
    g_assert_cmpint(lookups_to_find(&fixture, reversed, WIDE), >, 100);
    fixture_maintain(&fixture, CLN_MAINTENANCE_FINISH_TASKS);
    g_assert_cmpint(lookups_to_find(&fixture, reversed, WIDE), <, FEW_LOOKUPS);
    fixture_restart(&fixture);
    g_assert_cmpint(lookups_to_find(&fixture, reversed, WIDE), <, FEW_LOOKUPS);

    /* The expired columns still suppress an older write, and a newer one among them is found. */
    guint inside = reversed ? WIDE + WIDE / 2 : WIDE / 2;
    put_block(&fixture, (Block){0, 1, inside, inside + 1}, VALUE_SIZE, 4, 0);
    g_assert_cmpint(lookups_to_find(&fixture, reversed, WIDE), <, FEW_LOOKUPS);
    put_block(&fixture, (Block){0, 1, inside, inside + 1}, VALUE_SIZE, 7, 0);
    g_assert_cmpint(lookups_to_find(&fixture, reversed, inside), <, FEW_LOOKUPS);
    fixture_check_sound(&fixture);
}

/* The run grows with the series, instead of leaving many short ones. */
static void test_expiring_series(void)
{
    const guint per_second = 500;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    for (guint second = 0; second < 40; second++) {
        guint first = second * per_second;
        put_block(&fixture, (Block){0, 1, first, first + per_second}, VALUE_SIZE, 1, 1);
        g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, first);
        fixture_maintain(&fixture, CLN_MAINTENANCE_FINISH_TASKS);
        g_assert_cmpint(lookups_to_find(&fixture, FALSE, first), <, FEW_LOOKUPS);
        clock_advance(1);
    }
}

/* Deletes */

typedef struct {
    const char *path;
    gboolean grows_down;
    gboolean has_collections; /* each insert leaves a small range tombstone */
    guint columns_before;     /* that are not trimmed, as in a partition with several series */
} Trimming;

static void trim_step(Batch *batch, const Trimming *test, guint step)
{
    const guint window = 100, origin = test->columns_before + 1, top = origin + 2 * WIDE + window;
    guint column = test->grows_down ? top - 2 * (step + window) : origin + 2 * (step + window);
    gint64 timestamp = 2 * (gint64)step + 10;
    if (test->has_collections)
        batch_delete(batch, (Block){0, 1, column, column + 2}, timestamp - 1);
    batch_put(batch, (Block){0, 1, column, column + 1}, VALUE_SIZE, timestamp, 0);
    batch_delete(batch,
                 test->grows_down ? (Block){0, 1, column + 2 * window, ALL_COLUMNS}
                                  : (Block){0, 1, test->columns_before, column - 2 * window + 2},
                 timestamp);
}

static void test_trim(const void *data)
{
    const Trimming *test = data;
    const guint steps = 3000, measured = 500;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    /* With room for all of it in one memtable, no compaction helps. */
    fixture.memory_mb = DEFAULT_MEMORY_MB;
    fixture_restart(&fixture);
    put_block(&fixture, (Block){0, 1, 0, test->columns_before + 1}, VALUE_SIZE, 1, 0);
    Batch batch = {&fixture};
    guint64 before = 0;
    for (guint step = 0; step < steps; step++) {
        if (step == steps - measured)
            before = thread_count(rocksdb_internal_delete_skipped_count);
        trim_step(&batch, test, step);
        batch_commit(&batch);
    }
    g_assert_cmpuint(thread_count(rocksdb_internal_delete_skipped_count) - before, <, 2 * measured);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==,
                     100 + test->columns_before + (guint)test->grows_down);
}

static void test_delete_with_many_ranges(void)
{
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    Batch batch = {&fixture};
    for (guint column = 1; column < 2 * WIDE; column += 2) {
        batch_delete(&batch, (Block){0, 1, column, column + 2}, 1);
        batch_put(&batch, (Block){0, 1, column, column + 1}, VALUE_SIZE, 2, 0);
    }
    batch_commit(&batch);
    fixture_restart(&fixture);

    /* Neither the delete nor a read behind it goes through the row. */
    const gint64 later = 1000000;
    guint64 before = thread_count(rocksdb_iter_read_bytes);
    delete_block(&fixture, (Block){0, 1, 0, ALL_COLUMNS}, later);
    g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, -1);
    g_assert_cmpint(first_column(&fixture, 0, TRUE), ==, -1);
    g_assert_cmpuint(thread_count(rocksdb_iter_read_bytes) - before, <, WIDE * VALUE_SIZE / 20);

    put_block(&fixture, (Block){0, 1, WIDE, WIDE + 1}, VALUE_SIZE, later, 0);
    put_block(&fixture, (Block){0, 1, WIDE + 1, WIDE + 2}, VALUE_SIZE, later + 1, 0);
    g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, WIDE + 1);
    fixture_maintain(&fixture, CLN_MAINTENANCE_FINISH_TASKS);
    for (guint column = 0; column < 2 * WIDE; column += 100)
        put_block(&fixture, (Block){0, 1, column, column + 1}, 1, later, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 1);
    fixture_check_sound(&fixture);
}

static void test_truncates(void)
{
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    guint before = files_count(fixture.dir);
    for (guint i = 1; i <= 200; i++) {
        put_block(&fixture, (Block){0, 1, 0, 40}, VALUE_SIZE, i, 0);
        fixture_truncate(&fixture, NUMBERED);
        fixture_maintain(&fixture, CLN_MAINTENANCE_RECLAIM);
    }
    g_assert_cmpuint(files_count(fixture.dir), <, before + 10);
}

void add_cost_tests(void)
{
    static const Trimming trimmings[] = {
        {"/store/costs/trim"},
        {"/store/costs/trim-descending", TRUE},
        {"/store/costs/trim-collections", FALSE, TRUE},
        {"/store/costs/trim-collections-descending", TRUE, TRUE},
        {"/store/costs/trim-in-the-middle", FALSE, TRUE, 100},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(trimmings); i++)
        g_test_add_data_func(trimmings[i].path, &trimmings[i], test_trim);
    g_test_add_func("/store/costs/beside-large-value", test_beside_large_value);
    g_test_add_func("/store/costs/long-key", test_long_key);
    g_test_add_data_func("/store/costs/behind-expired", GINT_TO_POINTER(FALSE),
                         test_behind_expired);
    g_test_add_data_func("/store/costs/before-expired", GINT_TO_POINTER(TRUE), test_behind_expired);
    g_test_add_func("/store/costs/expiring-series", test_expiring_series);
    g_test_add_func("/store/costs/delete-with-many-ranges", test_delete_with_many_ranges);
    g_test_add_func("/store/costs/truncates", test_truncates);
}
