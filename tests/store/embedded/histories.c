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
    /* Most values are stored apart, and are replaced, deleted and indexed. */
    {"/store/medium/blobs", "Random", 4, 300, {{"Standard", 0, 20}, {"Super", 4, 4}}, 20000},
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
        if (one_in(2)) {
            world.fixture.keep_dropped_seconds = GRACE;
            fixture_restart(&world.fixture);
        }
        maybe_stress(&world, round);
        for (gint step = 0; step < scenario->steps; step++)
            world_step(&world, scenario->steps);
        check_to_the_end(&world);
    }
}

/* Logs, queues and other series */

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

static void append_delete(World *world, GArray *changes, NameRange names)
{
    Change change = {CLN_DELETE, world->tables, 0, NONE, names};
    change.timestamp = random_timestamp(world);
    g_array_append_val(changes, change);
}

typedef enum {
    LOG,      /* columns are only added, at one end of a row */
    QUEUE,    /* and are taken from the other */
    TRIMMED,  /* all but the newest are deleted again and again */
    EXPIRING, /* they have a TTL */
} SeriesKind;

typedef struct {
    World *world;
    SeriesKind kind;
    gboolean backwards;
    gint head, tail; /* the first name that is not taken, and the first that is not written */
    GArray *changes;
} Series;

static void append_to_series(Series *series)
{
    World *world = series->world;
    gint count = random_size(MIN(world->tables->names.count - series->tail, 12));
    append_each(world, series->changes, CLN_PUT,
                stretch(world->tables, series->tail, count, series->backwards),
                random_timestamp(world));
    series->tail += count;
    for (guint i = 0; series->kind == EXPIRING && i < series->changes->len; i++)
        g_array_index(series->changes, Change, i).ttl = one_in(1000) ? 0 : 5;
}

static void take_from_queue(Series *series)
{
    World *world = series->world;
    gint waiting = series->tail - series->head;
    gint count = random_size(one_in(50) ? waiting : MIN(waiting, 40));
    NameRange names = stretch(world->tables, series->head, count, series->backwards);
    if (one_in(2))
        append_delete(series->world, series->changes, names);
    else
        append_each(world, series->changes, CLN_DELETE, names, random_timestamp(world));
    series->head += count;
}

/* As in a table with collections, each step also leaves a small range tombstone. Now and then the
 * trimming pauses, until the next one has more of those than it replaces at once. */
static void trim(Series *series)
{
    const Table *table = series->world->tables;
    if (series->tail < 3)
        return;
    append_delete(series->world, series->changes,
                  stretch(table, series->tail - 3, 2, series->backwards));
    if (series->tail / 600 % 2)
        return;
    NameRange older = stretch(table, 0, MAX(series->tail - 30, 1), series->backwards);
    *(series->backwards ? &older.high : &older.low) = NONE;
    append_delete(series->world, series->changes, older);
}

/* A write to a name that has been deleted, or has expired, or neither. */
static void write_behind(Series *series)
{
    World *world = series->world;
    append_each(world, series->changes, CLN_PUT,
                stretch(world->tables, random_int(series->tail), 1, series->backwards),
                random_timestamp(world));
}

static void run_series(Series *series)
{
    World *world = series->world;
    Table *table = world->tables;
    while (series->tail < table->names.count) {
        append_to_series(series);
        if (series->kind == QUEUE && one_in(3))
            take_from_queue(series);
        if (series->kind == TRIMMED)
            trim(series);
        if (one_in(series->kind == EXPIRING ? 60 : 10))
            write_behind(series);
        if (one_in(4))
            continue;
        world_commit(world, series->changes);
        check_selection(world, &(Selection){table, NONE, {EVERYTHING}, 1, one_in(2), 5}, 0);
        if (one_in(20))
            check_random_read(world);
        if (one_in(series->kind == EXPIRING ? 10 : 100))
            world_wait(world);
        if (one_in(40))
            fixture_maintain(&world->fixture, CLN_MAINTENANCE_FINISH_TASKS);
        if (one_in(150))
            world_disrupt(world);
    }
    world_commit(world, series->changes);
}

static void test_series(const void *kind)
{
    static const Shape shapes[] = {{"Series", 0, 4000, PLAIN}, {0}};
    for (guint round = 2 * effort(); round > 0; round--) {
        g_auto(World) world = {0};
        g_autoptr(GArray) changes = changes_new();
        world_open(&world, "Random", random_memory(), 1, shapes);
        world.timing.late = 30;
        world.timing.has_extremes = FALSE;
        if (GPOINTER_TO_INT(kind) == EXPIRING)
            world.value_size = 600;
        maybe_stress(&world, round);
        run_series(&(Series){&world, GPOINTER_TO_INT(kind), round % 2 != 0, .changes = changes});
        check_to_the_end(&world);
    }
}

/* They overlap at random, or else they divide the row between them. */
static void append_large_deletes(World *world, GArray *changes)
{
    const gint count = world->tables->names.count, parts = 18, part = count / parts;
    gboolean overlap = one_in(2);
    for (gint left = overlap ? random_size(40) : parts; left > 0; left--) {
        gint low = overlap ? random_int(count / 2) : (left - 1) * part;
        append_delete(world, changes,
                      (NameRange){low, low + (overlap ? random_int(count / 2) : part - 2)});
        if (overlap)
            random_changes(world, changes);
    }
}

/* More large deletes at once than the store can leave for later, with writes between them. */
static void test_large_deletes(void)
{
    static const Shape shapes[] = {{"Standard", 0, 7000}, {0}};
    g_auto(World) world = {0};
    g_autoptr(GArray) changes = changes_new();
    world_open(&world, "Random", random_memory(), 1, shapes);
    world.value_size = 400;
    world.fixture.keep_dropped_seconds = GRACE;
    fixture_restart(&world.fixture);
    maybe_stress(&world, 0);
    Table *table = world.tables;
    for (guint round = 0; round < 6 * effort(); round++) {
        gboolean has_small_ranges = one_in(2);
        for (gint name = 0; name < table->names.count; name++) {
            if (has_small_ranges && name % 3 == 1)
                append_delete(&world, changes, (NameRange){name - 1, name});
            Change change = random_put(&world, table, 0, NONE, name);
            g_array_append_val(changes, change);
        }
        world_commit(&world, changes);
        append_large_deletes(&world, changes);
        world_commit(&world, changes);
        check_random_read(&world);
        /* What is left of the deletes has to wait until the family is back. */
        if (round % 3 == 2) {
            fixture_drop_family(&world.fixture, table->name);
            fixture_maintain(&world.fixture, CLN_MAINTENANCE_FINISH_TASKS);
            fixture_undrop(&world.fixture, table->name);
        }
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
    g_test_add_data_func("/store/wide/log", GINT_TO_POINTER(LOG), test_series);
    g_test_add_data_func("/store/wide/queue", GINT_TO_POINTER(QUEUE), test_series);
    g_test_add_data_func("/store/wide/trimmed", GINT_TO_POINTER(TRIMMED), test_series);
    g_test_add_data_func("/store/wide/expiring", GINT_TO_POINTER(EXPIRING), test_series);
    g_test_add_func("/store/wide/large-deletes", test_large_deletes);
    g_test_add_func("/store/beyond-memory", test_beyond_memory);
}
