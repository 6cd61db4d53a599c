/* A store that is restored from its continuous backup gives what the model gives. */
#include "files.h"
#include "store/embedded/restore.h"
#include "world.h"

enum {
    PATIENCE_US = 60 * G_USEC_PER_SEC,
};

/* A restart may come before a timeline has its first base. */
static void start_backup(World *world)
{
    tolerate_warning("the backup lacks the latest writes");
    world->fixture.backup_dir = g_strconcat(world->fixture.dir, "-backup", NULL);
    fixture_restart(&world->fixture);
}

/* The clock moves on first, so only a backup that has every commit can reach it. */
static void await_backup(const Fixture *fixture)
{
    clock_advance(1);
    for (gint64 until = g_get_monotonic_time() + PATIENCE_US;; g_usleep(10000)) {
        g_autoptr(GArray) spans = cln_restore_list_spans(fixture->backup_dir, NULL);
        if (spans && spans->len &&
            g_array_index(spans, ClnRestoreSpan, spans->len - 1).to == clock_now() * G_USEC_PER_SEC)
            return;
        g_assert_cmpint(g_get_monotonic_time(), <, until);
    }
}

static void check_restored(World *world)
{
    await_backup(&world->fixture);
    Fixture original = world->fixture;
    g_autoptr(GError) error = NULL;
    world->fixture = (Fixture){g_strconcat(original.dir, "-restored", NULL), MIN_MEMORY_MB};
    cln_restore(&(ClnRestoreRequest){original.backup_dir, CLN_RESTORE_ALL, world->fixture.dir},
                &(ClnRestoreStats){0}, &error);
    g_assert_no_error(error);
    fixture_try_open(&world->fixture, &error);
    g_assert_no_error(error);
    check_everything(world);
    fixture_check_sound(&world->fixture);
    fixture_clear(&world->fixture);
    world->fixture = original;
}

static void test_history(void)
{
    static const Shape shapes[] = {
        {"Standard", 0, 150}, {"Super", 12, 12}, {"Counters", 0, 20, COUNTERS}, {0}};
    const gint steps = 300;
    for (guint round = effort(); round > 0; round--) {
        g_auto(World) world = {0};
        world_open(&world, "Random", MIN_MEMORY_MB, 4, shapes);
        world.value_size = 1000;
        /* Failing reads would strike the backup's threads too. */
        fixture_stress(&world.fixture, 256 * 1024);
        world.fixture.fault_odds = 0;
        start_backup(&world);
        for (gint step = 1; step <= steps; step++) {
            world_step(&world, steps);
            if (step % (steps / 3) == 0)
                check_restored(&world);
        }
    }
}

/* Commits that rely on a compaction */

static void put_names(World *world, NameRange names, gint32 ttl)
{
    g_autoptr(GArray) changes = changes_new();
    for (gint name = names.low; name <= names.high; name++) {
        Change change = {CLN_PUT,      world->tables,     0,           NONE,
                         {name, name}, random_noise(500), clock_now(), ttl};
        g_array_append_val(changes, change);
    }
    world_commit(world, changes);
}

static void delete_names(World *world, NameRange names)
{
    g_autoptr(GArray) changes = changes_new();
    g_array_append_vals(
        changes, &(Change){CLN_DELETE, world->tables, 0, NONE, names, .timestamp = clock_now()}, 1);
    world_commit(world, changes);
}

/* The base is older than the compaction, so a replay alone would leave the dropped pages and
 * tombstones under the new ones. A longer grace period must not hide that they were dropped. */
static void test_writes_over_purged_records(const void *extends_grace)
{
    static const Shape shapes[] = {{"Series", 0, 600, PLAIN}, {0}};
    g_auto(World) world = {0};
    world_open(&world, "Random", MIN_MEMORY_MB, 1, shapes);
    /* Some comparators have few different names. */
    while (world.tables->names.count < 450) {
        world_clear(&world);
        world_open(&world, "Random", MIN_MEMORY_MB, 1, shapes);
    }
    world.fixture.tuning.cache_bytes = 1; /* which would still have the dropped pages */
    start_backup(&world);
    await_backup(&world.fixture);
    put_names(&world, (NameRange){0, 299}, 5);
    put_names(&world, (NameRange){300, world.tables->names.count - 1}, 100 * GRACE);
    delete_names(&world, (NameRange){400, 420});
    clock_advance(3 * GRACE);
    fixture_maintain(&world.fixture, CLN_MAINTENANCE_COMPACT);
    if (extends_grace) {
        ClnFamily *family = cln_family_copy(family_in(world.fixture.schema, "Series"));
        family->gc_grace = 50 * GRACE;
        fixture_put_family(&world.fixture, family);
    }
    put_names(&world, (NameRange){100, 100}, 100 * GRACE);
    delete_names(&world, (NameRange){390, 430});
    check_restored(&world);
}

/* An expired index entry is left for compaction. By the system's clock, this one is still live. */
static void test_restore_with_an_earlier_clock(void)
{
    static const Shape shapes[] = {{"Indexed", 0, 20}, {0}};
    g_auto(World) world = {0};
    world_open(&world, "Random", MIN_MEMORY_MB, 1, shapes);
    Table *table = world.tables;
    gint name = typed_column(table, 0);
    const ClnFamily *family = family_in(world.fixture.schema, table->name);
    if (!cln_family_column(family, table->names.at[name])->index_name)
        fixture_toggle_index(&world.fixture, table->name, table->names.at[name]);
    fixture_maintain(&world.fixture, CLN_MAINTENANCE_FINISH_TASKS);
    gint64 tomorrow = (g_get_real_time() + G_TIME_SPAN_DAY) / G_USEC_PER_SEC;
    clock_advance(MAX(tomorrow - clock_now(), 0));
    start_backup(&world);
    await_backup(&world.fixture);
    g_autoptr(GArray) changes = changes_new();
    Change put = random_put(&world, table, 0, NONE, name);
    put.timestamp = clock_now();
    put.ttl = 5;
    g_array_append_val(changes, put);
    world_commit(&world, changes);
    clock_advance(10);
    delete_names(&world, (NameRange){name, name});
    check_restored(&world);
}

void add_backup_tests(void)
{

    g_test_add_func("/store/backup/history", test_history);
    g_test_add_data_func("/store/backup/purged", NULL, test_writes_over_purged_records);
    g_test_add_data_func("/store/backup/purged-then-longer-grace", "",
                         test_writes_over_purged_records);
    g_test_add_func("/store/backup/earlier-clock", test_restore_with_an_earlier_clock);
}
