/* A read that fails at each point in turn, where the random histories leave that to chance or do
 * not try it: in every operation, in compactions, and while the store opens. */
#include "store/embedded/rocksdb/db.h"
#include "world.h"

enum {
    DATA_BYTES = 128 * 1024,
};

/* Where the reads of other threads fail, the maintenance thread or the flusher may log this. */
#define BACKGROUND_WARNING "could not "

static const Shape shapes[] = {{"Standard", 0, 400}, {"Super", 12, 12}, {0}};

/* Leaves data in every level, in the log, and under a dropped family's range tombstone. */
static void open_and_fill(World *world)
{
    world_open(world, "Random", MIN_MEMORY_MB, 4, shapes);
    world->value_size = 200;
    world->max_value_size = 2000;
    fixture_stress(&world->fixture, DATA_BYTES);
    world->fixture.fault_odds = 0;
    for (gint step = 0; step < 120; step++) {
        world_write(world);
        if (step == 20)
            world_alter(world);
        if (step % 25 == 0)
            fixture_disrupt(&world->fixture, step == 50 ? DISRUPT_COMPACT : DISRUPT_FLUSH);
    }
}

static void test_operations(void)
{
    g_auto(World) world = {0};
    open_and_fill(&world);
    guint enough = disk_count_faults() + 1000, min_steps = 60 * effort();
    world.fixture.fault_odds = 1;
    /* How many reads reach a file depends on the caches, and on when compactions happen to run. */
    for (guint step = 0; step < min_steps || disk_count_faults() <= enough; step++) {
        g_assert_cmpuint(step, <, 50 * min_steps);
        world_step(&world, 60);
    }
    check_to_the_end(&world);
}

/* A compaction that cannot read stops all writes, so each attempt needs a restart. */
static void test_compaction(void)
{
    g_auto(World) world = {0};
    open_and_fill(&world);
    guint before = disk_count_faults();
    tolerate_warning(BACKGROUND_WARNING);
    for (Attempts attempts = {FAULTS_ELSEWHERE, one_in(2)}; attempts_next(&attempts);) {
        cln_embedded_maintain(world.fixture.store, CLN_MAINTENANCE_COMPACT, NULL);
        attempts_end(&attempts);
        attempts.reads_before += attempts.reads_before / (4 * effort());
        check_random_scan(&world);
        fixture_disrupt(&world.fixture, DISRUPT_CRASH);
        check_everything(&world);
    }
    g_assert_cmpuint(disk_count_faults() - before, >, 10);
}

/* Each attempt has a log to replay. */
static void test_opening(void)
{
    g_auto(World) world = {0};
    open_and_fill(&world);
    guint before = disk_count_faults();
    fixture_kill(&world.fixture);
    tolerate_warning(BACKGROUND_WARNING);
    for (Attempts attempts = {FAULTS_ANYWHERE}; attempts_next(&attempts);) {
        g_autoptr(GError) error = NULL;
        fixture_try_open(&world.fixture, &error);
        if (attempts_succeeded(&attempts, error)) {
            check_everything(&world);
            fixture_kill(&world.fixture);
        }
        g_assert_true(fixture_try_open(&world.fixture, NULL));
        check_everything(&world);
        world_write(&world);
        fixture_kill(&world.fixture);
    }
    g_assert_true(fixture_try_open(&world.fixture, NULL));
    g_assert_cmpuint(disk_count_faults() - before, >, 10);
}

static void test_versions(void)
{
    static const char *const safe[] = {"7.8.3", "7.10.2", "8.0.0",  "8.7.0", "8.8.1",
                                       "9.5.0", "9.10.0", "11.0.4", "11.8.1"};
    static const char *const unsafe[] = {"8.1.0",  "8.5.0", "8.6.2", "8.9.1",
                                         "8.11.4", "9.4.0", "11.5.0"};
    for (gsize i = 0; i < G_N_ELEMENTS(safe); i++)
        g_assert_true(cln_db_check_version(safe[i], NULL));
    for (gsize i = 0; i < G_N_ELEMENTS(unsafe); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(cln_db_check_version(unsafe[i], &error));
        assert_holds(error->message, unsafe[i]);
    }
}

void add_fault_tests(void)
{
    g_test_add_func("/store/faults/versions", test_versions);
    g_test_add_func("/store/faults/operations", test_operations);
    g_test_add_func("/store/faults/compaction", test_compaction);
    g_test_add_func("/store/faults/opening", test_opening);
}
