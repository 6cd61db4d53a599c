/* What ends: deletes after their grace period, and the disk space of data that is gone. */
#include "files.h"
#include "numbered.h"
#include "store/embedded/core/state.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rows/garbage.h"
#include "world.h"

enum {
    TTL = 100,
    DATA_BYTES = 4 << 20,
    SMALL_VALUE = 256,
    LARGE_VALUE = 16 * 1024,
};

typedef enum {
    BY_DELETE,
    BY_EXPIRY,
    BY_TRUNCATE,
    BY_DROP,
} Ending;

typedef struct {
    const char *name;
    Ending ending;
    guint width;
    gsize value_size;
} Case;

static void compact(const Fixture *fixture)
{
    fixture_maintain(fixture, CLN_MAINTENANCE_COMPACT);
}

/* What a quiet store does by itself within two minutes. */
static void leave_alone(const Fixture *fixture)
{
    fixture_maintain(fixture, CLN_MAINTENANCE_FINISH_TASKS);
    for (guint pass = 0; pass < 2; pass++) {
        fixture_maintain(fixture, CLN_MAINTENANCE_RECLAIM);
        clock_advance(60);
    }
    fixture_maintain(fixture, CLN_MAINTENANCE_FLUSH);
}

/* Grace periods */

static void test_grace(const void *data)
{
    const Case *test = data;
    const Block all = {0, 3, 0, test->width};
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    put_block(&fixture, all, test->value_size, 10, test->ending == BY_EXPIRY ? TTL : 0);
    clock_advance(TTL - 1);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 3 * test->width);
    clock_advance(1);
    if (test->ending == BY_DELETE)
        delete_block(&fixture, (Block){0, 3, 0, ALL_COLUMNS}, 10);

    clock_advance(GRACE - 2);
    compact(&fixture);
    fixture_restart(&fixture);
    put_block(&fixture, all, test->value_size, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_ROW), ==, 3);

    clock_advance(4);
    compact(&fixture);
    g_assert_cmpuint(count_all(&fixture, ENTRY_ROW), ==, 0);
    put_block(&fixture, all, test->value_size, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 3 * test->width);
}

static void test_no_grace(void)
{
    const Block columns = {0, 3, 0, 2}, rows = {0, 3, 0, ALL_COLUMNS};
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, 0);
    put_block(&fixture, columns, SMALL_VALUE, 10, 0);
    delete_block(&fixture, rows, 9);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 6);
    delete_block(&fixture, rows, 10);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 0);
    clock_advance(1);
    put_block(&fixture, columns, SMALL_VALUE, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 6);
}

static void test_no_grace_in_one_write(void)
{
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, 0);
    Batch batch = {&fixture};
    batch_put(&batch, (Block){0, 1, 0, 5}, SMALL_VALUE, 10, 0);
    batch_put(&batch, (Block){0, 1, 5, 6}, SMALL_VALUE, 11, 0);
    batch_delete(&batch, (Block){0, 1, 0, ALL_COLUMNS}, 10);
    batch_commit(&batch);
    g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, 5);
}

/* Disk space */

/* RocksDB unlinks the files that a compaction has replaced a moment after it ends. The store's
 * clock stands still during the wait, so nothing more falls due. @meanwhile may be NULL. */
static void await_size_below(const Fixture *fixture, gint64 size,
                             void (*meanwhile)(const Fixture *))
{
    gint64 deadline = g_get_monotonic_time() + 2 * G_TIME_SPAN_MINUTE;
    while (files_size(fixture->dir) >= size) {
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
        g_usleep(G_USEC_PER_SEC / 10);
        if (meanwhile)
            meanwhile(fixture);
    }
}

static void test_space(const void *data)
{
    const Case *test = data;
    guint rows = (guint)(DATA_BYTES / test->value_size / test->width);
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    fixture_toggle_index(&fixture, NUMBERED, BYTES("\0\0\0\0"));
    gint64 empty = files_size(fixture.dir);
    put_block(&fixture, (Block){0, rows, 0, test->width}, test->value_size, 10,
              test->ending == BY_EXPIRY ? TTL : 0);
    compact(&fixture);
    g_assert_cmpint(files_size(fixture.dir) - empty, >, DATA_BYTES * 3 / 4);

    if (test->ending == BY_DELETE)
        delete_block(&fixture, (Block){0, rows, 0, ALL_COLUMNS}, 10);
    else if (test->ending == BY_TRUNCATE)
        fixture_truncate(&fixture, NUMBERED);
    else if (test->ending == BY_DROP)
        fixture_drop_family(&fixture, NUMBERED);
    /* What is to be reclaimed is stored, and so survives a crash. */
    fixture_disrupt(&fixture, DISRUPT_CRASH);
    clock_advance(TTL);
    leave_alone(&fixture);
    await_size_below(&fixture, empty + DATA_BYTES / 4, NULL);

    clock_advance(GRACE);
    compact(&fixture);
    await_size_below(&fixture, empty + DATA_BYTES / 64, NULL);
}

static void test_tombstones_end(void)
{
    const guint rows = 40000;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    gint64 empty = files_size(fixture.dir);
    delete_block(&fixture, (Block){0, rows, 0, ALL_COLUMNS}, 10);
    compact(&fixture);
    gint64 full = files_size(fixture.dir) - empty;
    g_assert_cmpint(full, >, rows * 32);
    clock_advance(GRACE);
    leave_alone(&fixture);
    await_size_below(&fixture, empty + full / 4, NULL);
}

/* Each row has a page that expires early, and a header that expires later. */
static void test_mixed_ttls(void)
{
    const guint rows = 150, width = 29;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, 0);
    put_block(&fixture, (Block){0, rows, 0, 16}, 1000, 10, TTL);
    put_block(&fixture, (Block){0, rows, 16, width}, 1000, 10, 10 * TTL);
    compact(&fixture);
    for (gint32 wait = TTL; wait <= 10 * TTL; wait *= 10) {
        clock_advance(wait);
        leave_alone(&fixture);
    }
    await_size_below(&fixture, rows * width * 1000 / 8, NULL);
}

/* A compaction first rewrites the file that the later write is in. It must go on past that one. */
static void test_files_after_a_rewritten_one(void)
{
    const guint width = DATA_BYTES / SMALL_VALUE;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    fixture.tuning.rocksdb_options = "target_file_size_base=600000;target_file_size_multiplier=1";
    fixture_restart(&fixture);
    put_block(&fixture, (Block){0, 1, 0, width}, SMALL_VALUE, 10, TTL);
    compact(&fixture);
    put_block(&fixture, (Block){0, 1, width / 4, width / 4 + 1}, SMALL_VALUE, 11, 0);
    clock_advance(TTL);
    compact(&fixture);
    await_size_below(&fixture, DATA_BYTES / 4, NULL);
}

/* Returns the bytes in the garbage records that have not fallen due yet. */
static guint64 future_garbage(const Fixture *fixture, guint *records)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(cln_embedded_of(fixture->store), CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_of_meta(&key, CLN_META_GARBAGE).len;
    cln_garbage_key_start(&key, clock_now() + 1);
    guint64 bytes = 0;
    *records = 0;
    for (ClnRecord found; cln_txn_next(&txn, &key, prefix_len, &found); ++*records) {
        ClnGarbage garbage;
        g_assert_true(cln_garbage_decode(found, &garbage));
        bytes += garbage.bytes;
    }
    return bytes;
}

/* However few samples there are, their sum is less than two of them off. */
static void test_estimate(void)
{
    const gint64 sample = 64 * 1024, record = 100, records_per_round = 5000;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    g_auto(ClnBuffer) key = {0};
    cln_key_start(&key, CLN_CF_INDEX, 1);
    for (gint64 round = 1, before = 0; round <= 50; round++) {
        g_auto(ClnTxn) txn = cln_embedded_begin(cln_embedded_of(fixture.store), CLN_BLOCKING);
        for (gint64 i = 0; i < records_per_round; i++)
            cln_garbage_sample(&txn, cln_buffer_bytes(&key), clock_now() + TTL, (gsize)record);
        g_assert_true(cln_txn_commit(&txn, NULL));
        gint64 after = (gint64)future_garbage(&fixture, &(guint){0});
        g_assert_cmpint(ABS(after - before - records_per_round * record), <, 2 * sample);
        before = after;
    }
}

/* A key that is written again and again must not leave a garbage record for each time. */
static void test_refreshed_ttls(void)
{
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    for (gint64 round = 1; round <= 300; round++) {
        put_block(&fixture, (Block){0, 1, 0, 20}, 4000, round, TTL);
        put_block(&fixture, (Block){1, 2, 0, 1}, 4 * LARGE_VALUE, round, TTL);
    }
    guint records = 0;
    future_garbage(&fixture, &records);
    g_assert_cmpuint(records, >, 0);
    g_assert_cmpuint(records, <, 20);
}

/* Every blob file keeps a few live values. */
static void test_sparse_blob_files(void)
{
    const guint rows = 4 * DATA_BYTES / LARGE_VALUE / 8;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    for (guint row = 0; row < rows; row++)
        put_block(&fixture, (Block){row, row + 1, 0, 8}, LARGE_VALUE, 10, 0);
    compact(&fixture);
    put_block(&fixture, (Block){0, rows, 1, 8}, 1, 11, 0);
    leave_alone(&fixture);
    await_size_below(&fixture, DATA_BYTES, NULL);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, rows * 8);
}

static void note_compactions(const ClnMetric *metric, gpointer is_busy)
{
    if (g_str_has_prefix(metric->name, "compaction") && metric->value > 0)
        *(gboolean *)is_busy = TRUE;
}

/* What RocksDB writes by itself after a flush must not count as the reclaimer's. */
static void await_compactions(const Fixture *fixture)
{
    gint64 deadline = g_get_monotonic_time() + 2 * G_TIME_SPAN_MINUTE;
    for (;; g_usleep(G_TIME_SPAN_MILLISECOND)) {
        gboolean is_busy = FALSE;
        cln_store_report_metrics(fixture->store, note_compactions, &is_busy);
        if (!is_busy)
            return;
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
    }
}

/* A row for each second. Reclaiming must keep up, and copy little of what is still live. */
static void test_series(const void *value_size)
{
    const gint64 bytes_per_second = 512 * 1024, live_seconds = 32, seconds = 3 * live_seconds;
    const guint width = (guint)(bytes_per_second / GPOINTER_TO_UINT(value_size));
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, 0);
    gint64 written_by_reclaiming = 0;
    for (guint row = 0; row < seconds; row++) {
        put_block(&fixture, (Block){row, row + 1, 0, width}, GPOINTER_TO_UINT(value_size), 10,
                  (gint32)live_seconds);
        fixture_maintain(&fixture, CLN_MAINTENANCE_FLUSH);
        await_compactions(&fixture);
        clock_advance(1);
        gint64 before = bytes_written();
        fixture_maintain(&fixture, CLN_MAINTENANCE_RECLAIM);
        written_by_reclaiming += bytes_written() - before;
        await_size_below(&fixture, 2 * live_seconds * bytes_per_second, NULL);
    }
    g_test_message("reclaiming wrote %" G_GINT64_FORMAT " bytes", written_by_reclaiming);
    g_assert_cmpint(written_by_reclaiming, <, seconds * bytes_per_second / 4);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, (live_seconds - 1) * width);
}

static void test_by_itself(void)
{
    const Block all = {0, DATA_BYTES / LARGE_VALUE, 0, ALL_COLUMNS};
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    put_block(&fixture, (Block){0, all.end_row, 0, 1}, LARGE_VALUE, 10, 0);
    fixture_maintain(&fixture, CLN_MAINTENANCE_FLUSH);
    g_assert_cmpint(files_size(fixture.dir), >, DATA_BYTES);
    delete_block(&fixture, all, 10);
    fixture_restart(&fixture);
    await_size_below(&fixture, DATA_BYTES / 4, NULL);
}

/* The last write to each row is a merge operand, which no compaction has applied yet. */
static void test_expired_operands(const void *compacts)
{
    const guint width = 4, rows = DATA_BYTES / SMALL_VALUE / width;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, 0);
    gint64 empty = files_size(fixture.dir);
    put_block(&fixture, (Block){0, rows, 0, width}, SMALL_VALUE, 10, TTL);
    compact(&fixture);
    for (guint row = 0; row < rows; row++)
        put_block(&fixture, (Block){row, row + 1, 0, 1}, 1, 11, TTL);
    clock_advance(TTL + 60);
    (compacts ? compact : leave_alone)(&fixture);
    await_size_below(&fixture, empty + DATA_BYTES / 16, NULL);
}

static void check_file_ages(const Fixture *fixture)
{
    g_assert_true(cln_db_check_file_ages(cln_embedded_of(fixture->store)->db, NULL));
}

/* The garbage records still have the old grace period, so only the files' age brings this about. */
static void test_shortened_grace(void)
{
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    fixture.tuning.rocksdb_options = "periodic_compaction_seconds=1";
    fixture_restart(&fixture);
    delete_block(&fixture, (Block){0, 20000, 0, ALL_COLUMNS}, 10);
    compact(&fixture);
    gint64 full = files_size(fixture.dir);
    ClnFamily *family = cln_family_copy(family_in(fixture.schema, NUMBERED));
    family->gc_grace = 0;
    fixture_put_family(&fixture, family);
    await_size_below(&fixture, full / 3, check_file_ages);
}

static void test_small_files_merge(void)
{
    const guint rows = 2500;
    g_auto(Fixture) fixture = {0};
    numbered_open(&fixture, GRACE);
    fixture.tuning.rocksdb_options = "target_file_size_base=1;block_based_table_factory="
                                     "{block_size=256}";
    fixture_restart(&fixture);
    /* This pass puts the next search for small files off, until the restart. */
    fixture_maintain(&fixture, CLN_MAINTENANCE_RECLAIM);
    put_block(&fixture, (Block){0, 2 * rows, 0, 1}, SMALL_VALUE, 10, 0);
    compact(&fixture);
    g_assert_cmpuint(files_count(fixture.dir), >=, rows);
    fixture.tuning.rocksdb_options = NULL;
    fixture_restart(&fixture);
    fixture_maintain(&fixture, CLN_MAINTENANCE_RECLAIM);
    fixture_restart(&fixture);
    g_assert_cmpuint(files_count(fixture.dir), <, 50);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 2 * rows);
}

void add_lifetime_tests(void)
{
    static const Case cases[] = {
        {"deleted-small", BY_DELETE, 2, SMALL_VALUE},
        {"deleted-wide", BY_DELETE, 2048, SMALL_VALUE},
        {"deleted-large", BY_DELETE, 8, LARGE_VALUE},
        {"expired-small", BY_EXPIRY, 2, SMALL_VALUE},
        {"expired-wide", BY_EXPIRY, 2048, SMALL_VALUE},
        {"expired-large", BY_EXPIRY, 8, LARGE_VALUE},
        {"truncated-small", BY_TRUNCATE, 2, SMALL_VALUE},
        {"truncated-large", BY_TRUNCATE, 8, LARGE_VALUE},
        {"dropped-wide", BY_DROP, 2048, SMALL_VALUE},
    };
    for (const Case *test = cases; test < cases + G_N_ELEMENTS(cases); test++) {
        g_autofree char *grace = g_strconcat("/store/grace/", test->name, NULL);
        g_autofree char *space = g_strconcat("/store/space/", test->name, NULL);
        if (test->ending <= BY_EXPIRY)
            g_test_add_data_func(grace, test, test_grace);
        g_test_add_data_func(space, test, test_space);
    }
    g_test_add_func("/store/grace/none", test_no_grace);
    g_test_add_func("/store/grace/none-in-one-write", test_no_grace_in_one_write);
    g_test_add_func("/store/space/tombstones", test_tombstones_end);
    g_test_add_data_func("/store/space/operands", GINT_TO_POINTER(FALSE), test_expired_operands);
    g_test_add_data_func("/store/space/operands-at-once", GINT_TO_POINTER(TRUE),
                         test_expired_operands);
    g_test_add_func("/store/space/mixed-ttls", test_mixed_ttls);
    g_test_add_func("/store/space/files-after-a-rewritten-one", test_files_after_a_rewritten_one);
    g_test_add_func("/store/space/estimate", test_estimate);
    g_test_add_func("/store/space/refreshed-ttls", test_refreshed_ttls);
    g_test_add_func("/store/space/sparse-blob-files", test_sparse_blob_files);
    g_test_add_data_func("/store/space/series-small", GUINT_TO_POINTER(1024), test_series);
    g_test_add_data_func("/store/space/series-large", GUINT_TO_POINTER(LARGE_VALUE), test_series);
    g_test_add_func("/store/space/by-itself", test_by_itself);
    g_test_add_func("/store/space/shortened-grace", test_shortened_grace);
    g_test_add_func("/store/space/small-files", test_small_files_merge);
}
