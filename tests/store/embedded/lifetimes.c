/* What ends: deletes after their grace period, and the disk space of data that is gone. */
#include "files.h"
#include "world.h"

#define FAMILY "Data"

enum {
    TTL = 100,
    DATA_BYTES = 4 << 20,
    VALUE_SIZE = 256,
};

static void open_with_family(Fixture *fixture, gint32 grace)
{
    fixture_open(fixture, "Random", MIN_MEMORY_MB);
    ClnFamily *family = family_new(FAMILY);
    family->gc_grace = grace;
    cln_family_add_column(family, BYTES("\0\0\0\0"), cln_type_bytes(), NULL);
    fixture_put_family(fixture, family);
}

static ClnBytes number(GStringChunk *arena, guint32 value)
{
    value = GUINT32_TO_BE(value);
    return cln_bytes_copy(arena, cln_bytes(&value, sizeof value));
}

/* Puts @width columns in each of @rows rows or, for a @width of 0, deletes the rows. */
static void write_rows(Fixture *fixture, guint rows, guint width, gint64 timestamp, gint32 ttl)
{
    g_autoptr(GStringChunk) arena = g_string_chunk_new(4096);
    g_auto(ClnWrite) write = {0};
    cln_write_init(&write, fixture->schema);
    for (guint row = 0; row < rows; row++) {
        ClnTarget target = {{family_in(fixture->schema, FAMILY)}, number(arena, row)};
        if (!width)
            cln_write_delete(&write, &target, CLN_ALL_NAMES, timestamp);
        for (guint i = 0; i < width; i++) {
            ClnColumn column = {number(arena, i), random_noise(VALUE_SIZE), timestamp, ttl};
            g_assert_true(cln_write_put(&write, &target, &column, NULL));
        }
    }
    g_assert_true(store_write(fixture->store, &write, CLN_BLOCKING));
}

/* How many entries of @kind a scan of everything finds. */
static guint count_all(const Fixture *fixture, EntryKind kind)
{
    g_auto(ClnScan) scan = {0};
    g_auto(Result) result = {0};
    result_init(&result, FALSE);
    cln_scan_init(&scan, fixture->schema, (ClnParent){family_in(fixture->schema, FAMILY)}, NULL);
    cln_slice_add_all(&scan.slice);
    g_assert_true(cln_store_scan(fixture->store, &scan, &result.sink, NULL));
    guint count = 0;
    for (guint i = 0; i < result.entries->len; i++)
        count += result_at(&result, i)->kind == kind;
    return count;
}

static void finish_and_compact(Fixture *fixture)
{
    fixture_maintain(fixture, CLN_MAINTENANCE_FINISH_TASKS);
    fixture_maintain(fixture, CLN_MAINTENANCE_COMPACT);
}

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
} Case;

static void test_grace(const void *data)
{
    const Case *test = data;
    g_auto(Fixture) fixture = {0};
    open_with_family(&fixture, GRACE);
    write_rows(&fixture, 3, test->width, 10, test->ending == BY_EXPIRY ? TTL : 0);
    clock_advance(TTL - 1);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 3 * test->width);
    clock_advance(1);
    if (test->ending == BY_DELETE)
        write_rows(&fixture, 3, 0, 10, 0);

    clock_advance(GRACE - 2);
    finish_and_compact(&fixture);
    fixture_restart(&fixture);
    write_rows(&fixture, 3, test->width, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_ROW), ==, 3);

    clock_advance(4);
    finish_and_compact(&fixture);
    g_assert_cmpuint(count_all(&fixture, ENTRY_ROW), ==, 0);
    write_rows(&fixture, 3, test->width, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 3 * test->width);
}

static void test_no_grace(void)
{
    g_auto(Fixture) fixture = {0};
    open_with_family(&fixture, 0);
    write_rows(&fixture, 3, 2, 10, 0);
    write_rows(&fixture, 3, 0, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 6);
    write_rows(&fixture, 3, 0, 10, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 0);
    clock_advance(1);
    write_rows(&fixture, 3, 2, 9, 0);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, 6);
}

static void test_space(const void *data)
{
    const Case *test = data;
    guint rows = DATA_BYTES / VALUE_SIZE / test->width;
    g_auto(Fixture) fixture = {0};
    open_with_family(&fixture, GRACE);
    fixture_toggle_index(&fixture, FAMILY, BYTES("\0\0\0\0"));
    gint64 empty = files_size(fixture.dir);
    write_rows(&fixture, rows, test->width, 10, test->ending == BY_EXPIRY ? TTL : 0);
    finish_and_compact(&fixture);
    g_assert_cmpint(files_size(fixture.dir) - empty, >, DATA_BYTES * 3 / 4);

    if (test->ending == BY_DELETE)
        write_rows(&fixture, rows, 0, 10, 0);
    else if (test->ending == BY_TRUNCATE)
        fixture_truncate(&fixture, FAMILY);
    else if (test->ending == BY_DROP)
        fixture_drop_family(&fixture, FAMILY);
    clock_advance(TTL + GRACE + 1);
    /* This is what the store does by itself, and not a compaction of everything. */
    fixture_maintain(&fixture, CLN_MAINTENANCE_FINISH_TASKS);
    fixture_maintain(&fixture, CLN_MAINTENANCE_RECLAIM);
    clock_advance(60);
    fixture_maintain(&fixture, CLN_MAINTENANCE_RECLAIM);
    fixture_maintain(&fixture, CLN_MAINTENANCE_FLUSH);
    g_assert_cmpint(files_size(fixture.dir) - empty, <, DATA_BYTES / 16);
}

void add_lifetime_tests(void)
{
    static const Case cases[] = {
        {"deleted-small", BY_DELETE, 2},     {"deleted-wide", BY_DELETE, 2048},
        {"expired-small", BY_EXPIRY, 2},     {"expired-wide", BY_EXPIRY, 2048},
        {"truncated-small", BY_TRUNCATE, 2}, {"dropped-wide", BY_DROP, 2048},
    };
    for (const Case *test = cases; test < cases + G_N_ELEMENTS(cases); test++) {
        g_autofree char *grace = g_strconcat("/store/grace/", test->name, NULL);
        g_autofree char *space = g_strconcat("/store/space/", test->name, NULL);
        if (test->ending <= BY_EXPIRY)
            g_test_add_data_func(grace, test, test_grace);
        g_test_add_data_func(space, test, test_space);
    }
    g_test_add_func("/store/grace/none", test_no_grace);
}
