/* One long history on a store of real size. `make check-soak` runs it, for SOAK_MINUTES on SOAK_MB
 * of live data. */
#include "files.h"
#include "world.h"

enum {
    ROW_BYTES = 3 << 20, /* a third of its values are then large, and stored apart */
    COLUMNS = 1000,
    STEPS_PER_ROUND = 400,
    ROUNDS_PER_CHECK = 40,
};

static const Shape shapes[] = {
    {"Indexed", 0, 40},
    {"Super", 20, 20},
    {"Counters", 0, 200, COUNTERS},
    {"Bulk", 0, COLUMNS, BULK},
    {0},
};

static gsize live_bytes(const Table *table)
{
    gsize bytes = 0;
    for (gint key = 0; key < table->keys->count; key++) {
        for (gint name = 0; name < table->names.count; name++) {
            const Cell *cell = model_find(table, key, name);
            bytes += cell ? cell->value.len : 0;
        }
    }
    return bytes;
}

/* Writes the columns that a random row lacks, and returns their size. */
static gsize refill_row(World *world, Table *table)
{
    g_autoptr(GArray) changes = changes_new();
    gint key = random_int(world->keys.count);
    gsize bytes = 0;
    for (gint name = 0; name < table->names.count; name++) {
        if (model_find(table, key, name))
            continue;
        Change change = random_put(world, table, key, NONE, name);
        if (change.value.len < (gsize)world->value_size)
            change.value = random_noise((gsize)random_int(2 * ROW_BYTES / table->names.count));
        bytes += change.value.len;
        g_array_append_val(changes, change);
    }
    world_commit(world, changes);
    return bytes;
}

/* Deletes and expiry keep taking data away. */
static void top_up(World *world, Table *table, gsize wanted)
{
    for (gsize bytes; (bytes = live_bytes(table)) < wanted;) {
        for (gint rows = 0; rows < world->keys.count && bytes < wanted; rows++)
            bytes += refill_row(world, table);
    }
}

static void run_round(World *world)
{
    for (gint step = 0; step < STEPS_PER_ROUND; step++) {
        world_write(world);
        check_random_read(world);
        if (one_in(8))
            world_cas(world);
        if (one_in(8))
            check_paging(world);
        if (one_in(8))
            check_random_scan(world);
        if (one_in(50))
            files_drop_page_cache(world->fixture.dir);
        if (one_in(200))
            world_wait(world);
    }
    if (one_in(4))
        world_alter(world);
    /* Rewriting every file takes minutes at this size, so only the end does that. */
    static const Disruption disruptions[] = {DISRUPT_FLUSH, DISRUPT_FINISH_TASKS, DISRUPT_RECLAIM,
                                             DISRUPT_RESTART, DISRUPT_CRASH};
    fixture_disrupt(&world->fixture, PICK(disruptions));
}

static void test_soak(void)
{
    gsize wanted = number_from_environment("SOAK_MB", 0) << 20;
    gdouble seconds = 60 * (gdouble)number_from_environment("SOAK_MINUTES", 0);
    g_auto(World) world = {0};
    disk_set_syncing(TRUE);
    world_open(&world, "Murmur3", DEFAULT_MEMORY_MB, (gint)(wanted / ROW_BYTES * 3 / 2), shapes);
    world.value_size = 1000;
    world.max_value_size = MAX_VALUE_SIZE;
    world.rows_per_scan = 20;
    world.timing.has_extremes = FALSE;
    Table *bulk = &world.tables[world.n_tables - 1];
    top_up(&world, bulk, wanted);
    fixture_stress(&world.fixture, wanted / 16);
    world.fixture.fault_odds = 100;

    g_test_timer_start();
    for (gint round = 1; g_test_timer_elapsed() < seconds; round++) {
        top_up(&world, bulk, wanted);
        run_round(&world);
        if (round % ROUNDS_PER_CHECK == 0) {
            check_everything(&world);
            fixture_check_sound(&world.fixture);
        }
        g_test_message("%.0f s: %d steps, %u failed reads, %" G_GINT64_FORMAT " MB on disk",
                       g_test_timer_elapsed(), round * STEPS_PER_ROUND, disk_count_faults(),
                       files_size(world.fixture.dir) >> 20);
    }
    check_to_the_end(&world);
}

void add_soak_test(void)
{
    if (g_getenv("SOAK_MB"))
        g_test_add_func("/store/soak", test_soak);
}
