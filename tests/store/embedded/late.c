/* Writes that arrive late, with no read before them. A blind write is right only if the
 * timestamp bounds cover all that is stored, also after a flush, a restart or a crash. */
#include "world.h"

/* Returns a change to the same place as @first, whose timestamp is the same or one less. */
static Change echo_of(World *world, const Change *first)
{
    Table *table = first->table;
    gint super = first->super, name = MAX(first->names.low, 0);
    if (table->is_super && super == NONE) {
        super = name;
        name = random_int(table->names.count);
    }
    Change echo = random_put(world, table, first->key, super, name);
    if (first->kind == CLN_PUT && one_in(4))
        echo = (Change){CLN_DELETE, table, first->key, super, one_in(2) ? echo.names : EVERYTHING};
    echo.timestamp = first->timestamp - !one_in(4);
    return echo;
}

/* The echoes come oldest first, so each is newer than any write since the disruption. */
static void run_round(World *world, Disruption disruption)
{
    g_autoptr(GArray) firsts = changes_new();
    g_autoptr(GArray) changes = changes_new();
    for (gint left = random_size(40); left > 0; left--) {
        if (one_in(4))
            clock_advance(random_size(100));
        random_changes(world, changes);
        g_array_append_vals(firsts, changes->data, changes->len);
        world_commit(world, changes);
    }
    fixture_disrupt(&world->fixture, disruption);
    for (guint i = 0; i < firsts->len; i++) {
        Change echo = echo_of(world, &g_array_index(firsts, Change, i));
        g_array_append_val(changes, echo);
        if (one_in(2))
            world_commit(world, changes);
    }
    world_commit(world, changes);
    if (one_in(3))
        world_disrupt(world);
    check_everything(world);
}

static void test_late(const void *disruption)
{
    static const Shape shapes[] = {
        {"Narrow", 0, 6, PLAIN}, {"Paged", 0, 200, PLAIN}, {"Super", 4, 4}, {"Indexed", 0, 4}, {0}};
    for (gsize i = 0; i < G_N_ELEMENTS(client_clocks); i++) {
        g_auto(World) world = {0};
        world_open(&world, "Random", MIN_MEMORY_MB, 30, shapes);
        fixture_starve_cache(&world.fixture);
        world.timing = (Timing){client_clocks[i]};
        for (guint round = 3 * effort(); round > 0; round--)
            run_round(&world, GPOINTER_TO_UINT(disruption));
    }
}

/* Appends deletes of ranges, most of them short, at timestamps below @timestamps. */
static void add_range_deletes(Table *table, gint key, gint timestamps, GArray *changes)
{
    gint width = table->names.count;
    for (gint left = random_size(20); left > 0; left--) {
        gint low = random_int(width), high = low + random_size(one_in(8) ? width : 4);
        Change change = {CLN_DELETE, table, key, NONE, {low, high < width ? high : NONE}};
        change.timestamp = random_int(timestamps);
        g_array_append_val(changes, change);
    }
}

/* The range deletes of a row in one write share a search for older range tombstones. Each write
 * here has many, in many rows, and then late puts show what every tombstone covers. */
static void test_many_ranges_in_a_write(void)
{
    static const Shape shapes[] = {{"Ranges", 0, 80, PLAIN}, {0}};
    const gint timestamps = 8;
    g_auto(World) world = {0};
    g_autoptr(GArray) changes = changes_new();
    world_open(&world, "Random", MIN_MEMORY_MB, 200, shapes);
    Table *table = world.tables;
    for (gint writes = 4; writes > 0; writes--) {
        for (gint key = 0; key < world.keys.count; key++)
            add_range_deletes(table, key, timestamps, changes);
        world_commit(&world, changes);
    }
    for (gint key = 0; key < world.keys.count; key++) {
        for (gint name = 0; name < table->names.count; name++) {
            Change change = random_put(&world, table, key, NONE, name);
            change.timestamp = random_int(timestamps);
            g_array_append_val(changes, change);
        }
        world_commit(&world, changes);
    }
    check_to_the_end(&world);
}

void add_late_tests(void)
{
    static const Disruption disruptions[] = {DISRUPT_FLUSH, DISRUPT_RESTART, DISRUPT_CRASH};
    for (gsize i = 0; i < G_N_ELEMENTS(disruptions); i++) {
        g_autofree char *path =
            g_strconcat("/store/late/after-", disruption_name(disruptions[i]), NULL);
        g_test_add_data_func(path, GUINT_TO_POINTER(disruptions[i]), test_late);
    }
    g_test_add_func("/store/late/many-ranges-in-a-write", test_many_ranges_in_a_write);
}
