/* world.h: a store and its model, changed together at random and compared. */
#pragma once

#include "fixture.h"
#include "model.h"

enum {
    MAX_TABLES = 4,
    TYPED_COLUMNS = 3,
};

/* How large a family's pools are. A standard family has 0 @supers. */
typedef struct {
    const char *name;
    gint supers, names;
    enum {
        TYPED, /* has typed columns, if it is a standard family */
        PLAIN,
        COUNTERS,
        BULK, /* is plain, has no default TTL, and is never truncated or dropped */
    } kind;
} Shape;

/* How clients choose timestamps. */
typedef struct {
    gint64 per_second;
    gint late; /* one in this many is not the newest so far; 0 for none */
    gboolean has_extremes;
} Timing;

/* Ticks in a second: of a plain count, and of clocks behind, at and ahead of the store's own. */
static const gint64 client_clocks[] = {0, 1000, G_USEC_PER_SEC, 1000000000};

typedef struct {
    Fixture fixture;
    GStringChunk *arena;
    Pool keys;
    Table tables[MAX_TABLES];
    const Shape *shapes;
    gint n_tables;
    gint value_size;     /* that most values stay within */
    gint max_value_size; /* that the others do */
    gint rows_per_scan;  /* the most that fit in memory */
    Timing timing;
    GArray *timestamps; /* of gint64: those used so far */
    GArray *visits;     /* of gint: the keys chosen so far */
} World;

guint64 number_from_environment(const char *name, guint64 otherwise);
/* From TEST_EFFORT: what to multiply the rounds by. */
guint effort(void);

/* From TEST_SEED. */
guint64 test_seed(void);

/* Until the current test ends, a warning that contains @text does not fail it. */
void tolerate_warning(const char *text);

void add_history_tests(void);
void add_fault_tests(void);
void add_flush_tests(void);
void add_scrub_tests(void);
void add_soak_test(void);
void add_lifetime_tests(void);
void add_cost_tests(void);
void add_jump_tests(void);
void add_late_tests(void);
void add_concurrent_tests(void);
void add_ledger_tests(void);
void add_backup_tests(void);

/* world.c */

/* @shapes ends with one that has no name. */
void world_open(World *world, const char *partitioner, guint memory_mb, gint keys,
                const Shape *shapes);
void world_clear(World *world);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(World, world_clear)

Table *random_table(World *world);
/* Often one that was chosen before, so that a cache is likely to have, or to have had, its row. */
gint random_key(World *world);
ClnWaitMode random_wait_mode(void);
NameRange random_range(const Pool *pool);
ClnParent parent_of(const ClnSchema *schema, const Table *table, gint super);
/* The name, or the empty bound for NONE. */
ClnBytes bound_of(const Pool *pool, gint name);

/* A standard family that is not PLAIN declares TYPED_COLUMNS of its names. They take few values,
 * and have an index now and then. */
gboolean has_typed_columns(const Table *table);
gint typed_column(const Table *table, gint which);
const ClnType *column_type(const Table *table, gint name);

/* Each does one thing, chosen at random, to both the store and the model. */
void world_alter(World *world);
void world_disrupt(World *world);
void world_wait(World *world);

/* writes.c */

gint64 random_timestamp(World *world);
ClnBytes random_value(const World *world, const Table *table, gint name);
/* A put, or an add in a family of counters. */
Change random_put(World *world, Table *table, gint key, gint super, gint name);
Change random_delete(World *world, Table *table, gint key);

GArray *changes_new(void);
/* Appends a few changes, or a long run of them, to @changes. */
void random_changes(World *world, GArray *changes);
void build_write(ClnWrite *write, const ClnSchema *schema, const GArray *changes);
void model_apply_all(const GArray *changes);

/* Applies @changes as one write, and empties the array. */
void world_commit(World *world, GArray *changes);
/* Hands the store several random writes at once. */
void world_write(World *world);
void world_cas(World *world);

/* steps.c */

/* One of a history's @steps: some writes and reads and, now and then, anything else. */
void world_step(World *world, gint steps);
/* Checks everything before and after a restart, and again after a compaction. */
void check_to_the_end(World *world);

/* queries.c: each fails the test where the store and the model disagree. */

void check_selection(World *world, const Selection *selection, gint key);
void check_paging(World *world);
void check_random_read(World *world);
void check_random_scan(World *world);
void check_everything(World *world);
