/* Random histories: whatever happens to the store, every read gives what the model gives. */
#include "files.h"
#include "world.h"

typedef struct {
    const char *path;
    const char *partitioner;
    gint keys;
    gint steps;
    Shape shapes[MAX_TABLES + 1];
    gint value_size, max_value_size; /* or 0, for the usual */
} Scenario;

/* clang-format off */
#define SMALL_ROWS \
    {{"Standard", 0, 10}, {"Super", 5, 5}, {"Plain", 0, 6, PLAIN}, {"Counters", 0, 6, COUNTERS}}
/* clang-format on */

static const Scenario scenarios[] = {
    {"/store/small/random", "Random", 16, 1000, SMALL_ROWS},
    {"/store/small/order-preserving", "OrderPreserving", 16, 1000, SMALL_ROWS},
    {"/store/small/collating", "CollatingOrderPreserving", 16, 1000, SMALL_ROWS},
    {"/store/small/murmur3", "Murmur3", 16, 1000, SMALL_ROWS},
    {"/store/small/byte-ordered", "ByteOrdered", 16, 1000, SMALL_ROWS},
    {"/store/small/one-row", "Random", 1, 1000, SMALL_ROWS},
    {"/store/small/counters",
     "Random",
     4,
     1000,
     {{"Plain", 0, 8, COUNTERS}, {"Super", 4, 4, COUNTERS}}},
    {"/store/small/indexes", "Random", 400, 1000, {{"Indexed", 0, 4}}},
    /* Rows that keep growing past one page and shrinking back. */
    {"/store/medium/small-values",
     "Random",
     3,
     800,
     {{"Standard", 0, 150}, {"Plain", 0, 150, PLAIN}, {"Super", 12, 12}}},
    {"/store/medium/large-values",
     "Random",
     3,
     600,
     {{"Plain", 0, 50, PLAIN}, {"Super", 8, 8}},
     3000},
    {"/store/medium/huge-values",
     "Random",
     2,
     100,
     {{"Standard", 0, 12}, {"Super", 3, 3}},
     200000,
     MAX_VALUE_SIZE},
    {"/store/wide/standard", "Random", 2, 200, {{"Standard", 0, 6000}}},
    {"/store/wide/large-values", "Random", 2, 200, {{"Plain", 0, 1200, PLAIN}}, 1500},
    {"/store/wide/super", "Random", 2, 200, {{"Few", 5, 1200}, {"Many", 1500, 3}}},
    {"/store/wide/counters",
     "Random",
     2,
     300,
     {{"Plain", 0, 5000, COUNTERS}, {"Super", 60, 60, COUNTERS}}},
};

static guint random_memory(void)
{
    return one_in(2) ? MIN_MEMORY_MB : DEFAULT_MEMORY_MB;
}

/* Most rounds run on files of a few KB in several levels, with tiny caches and failing reads. The
 * others keep the settings that users have. */
static void maybe_stress(World *world, guint round)
{
    if ((round + g_str_hash(g_test_get_path()) + (guint)test_seed()) % 4)
        fixture_stress(&world->fixture, MAX(256 * 1024, 64 * (gsize)world->value_size));
}

static void test_history(const void *data)
{
    const Scenario *scenario = data;
    for (guint round = effort(); round > 0; round--) {
        g_auto(World) world = {0};
        world_open(&world, scenario->partitioner, random_memory(), scenario->keys,
                   scenario->shapes);
        if (scenario->value_size)
            world.value_size = scenario->value_size;
        if (scenario->max_value_size)
            world.max_value_size = scenario->max_value_size;
        maybe_stress(&world, round);
        for (gint step = 0; step < scenario->steps; step++)
            world_step(&world, scenario->steps);
        check_to_the_end(&world);
    }
}

/* Queues and logs */

/* The @count names from @at on, counted from the row's last name where @backwards. */
static NameRange stretch(const Table *table, gint at, gint count, gboolean backwards)
{
    gint last = table->names.count - 1;
    return backwards ? (NameRange){last - (at + count - 1), last - at}
                     : (NameRange){at, at + count - 1};
}

static void append_each(World *world, GArray *changes, ClnMutationKind kind, NameRange names,
                        gint64 timestamp)
{
    for (gint name = names.low; name <= names.high; name++) {
        Change change = random_put(world, world->tables, 0, NONE, name);
        change.kind = kind;
        change.timestamp = timestamp;
        g_array_append_val(changes, change);
    }
}

/* Columns are added at one end of a row and, if @consumes, taken from the other. */
static void run_queue(World *world, gboolean backwards, gboolean consumes)
{
    Table *table = world->tables;
    g_autoptr(GArray) changes = changes_new();
    gint64 timestamp = 0;
    for (gint head = 0, tail = 0; tail < table->names.count;) {
        gint count = random_size(MIN(table->names.count - tail, 12));
        append_each(world, changes, CLN_PUT, stretch(table, tail, count, backwards), ++timestamp);
        tail += count;
        world_commit(world, changes);

        if (consumes && one_in(3)) {
            count = random_size(one_in(50) ? tail - head : MIN(tail - head, 40));
            Change taken = {CLN_DELETE,
                            table,
                            0,
                            NONE,
                            stretch(table, head, count, backwards),
                            .timestamp = ++timestamp};
            if (one_in(2))
                g_array_append_val(changes, taken);
            else
                append_each(world, changes, CLN_DELETE, taken.names, timestamp);
            head += count;
            world_commit(world, changes);
        }
        check_selection(world, &(Selection){table, NONE, {EVERYTHING}, 1, one_in(2), 5}, 0);
        if (one_in(20))
            check_random_read(world);
        if (one_in(100))
            world_wait(world);
        if (one_in(200))
            world_disrupt(world);
    }
}

static void test_queue(const void *consumes)
{
    static const Shape shapes[] = {{"Queue", 0, 4000, PLAIN}, {0}};
    for (guint round = 2 * effort(); round > 0; round--) {
        g_auto(World) world = {0};
        world_open(&world, "Random", random_memory(), 1, shapes);
        maybe_stress(&world, round);
        run_queue(&world, round % 2 != 0, GPOINTER_TO_INT(consumes));
        check_to_the_end(&world);
    }
}

/* More large deletes at once than the store can leave for later, with writes between them. */
static void test_large_deletes(void)
{
    static const Shape shapes[] = {{"Standard", 0, 5000}, {0}};
    g_auto(World) world = {0};
    g_autoptr(GArray) changes = changes_new();
    world_open(&world, "Random", random_memory(), 1, shapes);
    world.value_size = 400;
    maybe_stress(&world, 0);
    Table *table = world.tables;
    for (guint round = 0; round < 6 * effort(); round++) {
        for (gint name = 0; name < table->names.count; name++) {
            Change change = random_put(&world, table, 0, NONE, name);
            g_array_append_val(changes, change);
        }
        world_commit(&world, changes);
        for (gint left = random_size(40); left > 0; left--) {
            gint count = table->names.count, low = random_int(count / 2);
            Change change = {CLN_DELETE, table, 0, NONE, {low, low + random_int(count / 2)}};
            change.timestamp = random_timestamp(&world);
            g_array_append_val(changes, change);
            random_changes(&world, changes);
        }
        world_commit(&world, changes);
        if (one_in(3))
            fixture_disrupt(&world.fixture, one_in(2) ? DISRUPT_RESTART : DISRUPT_CRASH);
        world_write(&world);
        check_everything(&world);
    }
    check_to_the_end(&world);
}

static void fill_row(World *world, Table *table, gint key, GArray *changes)
{
    for (gint i = 0; i < table->supers.count * table->names.count; i++) {
        gint super = table->is_super ? i / table->names.count : NONE;
        Change change = random_put(world, table, key, super, i % table->names.count);
        if (!column_type(table, change.names.low))
            change.value = random_noise(800);
        else if (change.value.len > 8)
            continue;
        g_array_append_val(changes, change);
    }
}

/* Twice as much data as the store has memory, so that each cache both serves and forgets. */
static void test_beyond_memory(void)
{
    static const Shape shapes[] = {{"Typed", 0, 4}, {"Small", 0, 2, PLAIN}, {"Paged", 2, 4}, {0}};
    g_auto(World) world = {0};
    g_autoptr(GArray) changes = changes_new();
    disk_set_syncing(TRUE);
    world_open(&world, "Random", MIN_MEMORY_MB, 24000, shapes);
    world.timing.has_extremes = FALSE;
    for (gint key = 0; key < world.keys.count; key++) {
        for (gint i = 0; i < world.n_tables; i++)
            fill_row(&world, &world.tables[i], key, changes);
        world_commit(&world, changes);
    }
    /* The first check of everything pushes out what the steps before it had cached. */
    for (gint half = 0; half < 2; half++) {
        fixture_disrupt(&world.fixture, half ? DISRUPT_FLUSH : DISRUPT_RESTART);
        for (guint step = 0; step < 2000 * effort(); step++) {
            world_write(&world);
            check_random_read(&world);
            if (one_in(100))
                check_random_scan(&world);
            if (one_in(200))
                files_drop_page_cache(world.fixture.dir);
        }
        check_everything(&world);
    }
    disk_set_syncing(FALSE);
}

void add_history_tests(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(scenarios); i++)
        g_test_add_data_func(scenarios[i].path, &scenarios[i], test_history);
    g_test_add_data_func("/store/wide/log", GINT_TO_POINTER(FALSE), test_queue);
    g_test_add_data_func("/store/wide/queue", GINT_TO_POINTER(TRUE), test_queue);
    g_test_add_func("/store/wide/large-deletes", test_large_deletes);
    g_test_add_func("/store/beyond-memory", test_beyond_memory);
}
