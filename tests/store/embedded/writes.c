/* Random changes, for the store and the model alike. */
#include "world.h"

enum {
    MAX_WRITES = 5,
};

/* The newest so far. Otherwise one at or next to an earlier one, or an extreme. */
gint64 random_timestamp(World *world)
{
    static const gint64 extremes[] = {G_MININT64, G_MININT64, -1, -1, 0, 0, 1, G_MAXINT64};
    const Timing *timing = &world->timing;
    GArray *used = world->timestamps;
    if (timing->has_extremes && one_in(100))
        return PICK(extremes);
    if (used->len && timing->late && one_in(timing->late))
        return g_array_index(used, gint64, used->len - (guint)random_size((gint)used->len)) +
               (one_in(3) ? random_int(3) - 1 : 0);
    gint64 newest = clock_now() * timing->per_second;
    if (used->len)
        newest = MAX(newest, g_array_index(used, gint64, used->len - 1) + 1);
    g_array_append_val(used, newest);
    return newest;
}

ClnBytes random_value(const World *world, const Table *table, gint name)
{
    static const guint8 zeros[70001];
    const ClnBytes longs[] = {CLN_EMPTY, cln_bytes(zeros, 8), BYTES("\0\0\0\0\0\0\0\1"),
                              BYTES("\xff\xff\xff\xff\xff\xff\xff\xff")};
    /* As integers, some of these are equal. */
    const ClnBytes few[] = {CLN_EMPTY,     BYTES("\0"),   BYTES("\1"),
                            BYTES("\0\1"), BYTES("\x7f"), BYTES("\xff")};
    const ClnType *type = column_type(table, name);
    if (type && g_str_equal(type->name, "LongType"))
        return PICK(longs);
    if (type && g_str_equal(type->name, "BytesType") && one_in(8))
        return cln_bytes(zeros, sizeof zeros - random_below(2));
    if (type || one_in(3))
        return PICK(few);
    return random_noise(
        (gsize)(one_in(200) ? random_size(world->max_value_size) : random_int(world->value_size)));
}

/* These expire soon; during a long wait, and are still remembered after it; or never. */
static gint32 random_ttl(void)
{
    const gint32 choices[] = {1, random_size(20), random_size(200), GRACE * 5 / 2, CLN_MAX_TTL};
    return one_in(4) ? PICK(choices) : 0;
}

static gint random_super(const Table *table)
{
    return table->is_super ? random_int(table->supers.count) : NONE;
}

Change random_put(World *world, Table *table, gint key, gint super, gint name)
{
    static const gint64 amounts[] = {1, 1, -1, 0, 1000, G_MAXINT64, G_MININT64};
    Change change = {table->is_counter ? CLN_ADD : CLN_PUT, table, key, super, {name, name}};
    change.timestamp = table->is_counter ? PICK(amounts) : random_timestamp(world);
    change.value = random_value(world, table, name);
    change.ttl = random_ttl();
    return change;
}

Change random_delete(World *world, Table *table, gint key)
{
    Change change = {CLN_DELETE, table, key, one_in(2) ? NONE : random_super(table), EVERYTHING};
    const Pool *pool = table_pool(table, change.super);
    if (one_in(2))
        change.names.low = change.names.high = random_int(pool->count);
    else if (!one_in(4))
        change.names = random_range(pool);
    change.timestamp = random_timestamp(world);
    return change;
}

GArray *changes_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Change));
}

/* Neighbouring columns, or every few, upwards or downwards and across super columns. */
static void append_run(World *world, Table *table, gint key, GArray *changes)
{
    gint width = table->names.count, places = table->supers.count * width;
    gint stride = one_in(2) ? 1 : random_size(7), at = random_int(places);
    gboolean is_uniform = one_in(2), deletes = one_in(6);
    stride = one_in(4) ? -stride : stride;
    Change first = random_put(world, table, key, NONE, 0);
    for (gint left = one_in(2) ? places : random_size(places); left-- && at >= 0 && at < places;
         at += stride) {
        Change change =
            random_put(world, table, key, table->is_super ? at / width : NONE, at % width);
        if (is_uniform) {
            change.timestamp = first.timestamp;
            change.ttl = first.ttl;
        }
        if (deletes)
            change.kind = CLN_DELETE;
        g_array_append_val(changes, change);
    }
}

void random_changes(World *world, GArray *changes)
{
    Table *table = random_table(world);
    gint key = random_key(world);
    for (gint left = random_size(8); left > 0; left--) {
        table = one_in(4) ? random_table(world) : table;
        key = one_in(4) ? random_key(world) : key;
        gint super = random_super(table), name = random_int(table->names.count);
        if (has_typed_columns(table) && one_in(4))
            name = typed_column(table, random_int(TYPED_COLUMNS));
        Change change = one_in(5) ? random_delete(world, table, key)
                                  : random_put(world, table, key, super, name);
        g_array_append_val(changes, change);
        if (one_in(12))
            append_run(world, table, key, changes);
    }
}

static void add_change(ClnWrite *write, const Change *change)
{
    const Table *table = change->table;
    const Pool *pool = table_pool(table, change->super);
    ClnTarget target = {parent_of(write->schema, table, change->super),
                        table->keys->at[change->key]};
    ClnRange names = {bound_of(pool, change->names.low), bound_of(pool, change->names.high)};
    g_autoptr(GError) error = NULL;
    if (change->kind == CLN_PUT)
        cln_write_put(write, &target,
                      &(ClnColumn){names.low, change->value, change->timestamp, change->ttl},
                      &error);
    else if (change->kind == CLN_ADD)
        cln_write_increment(write, &target, names.low, change->timestamp, &error);
    else
        cln_write_delete(write, &target, names, change->timestamp);
    g_assert_no_error(error);
}

void build_write(ClnWrite *write, const ClnSchema *schema, const GArray *changes)
{
    cln_write_init(write, schema);
    for (guint i = 0; i < changes->len; i++)
        add_change(write, &g_array_index(changes, Change, i));
}

void model_apply_all(const GArray *changes)
{
    static const char *const verbs[] = {
        [CLN_PUT] = "put", [CLN_ADD] = "add", [CLN_DELETE] = "delete"};
    TRACE("write");
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        const Table *table = change->table;
        TRACE("  %s %s[%d][%d][%d..%d] %s, %zu bytes at %" G_GINT64_FORMAT ", TTL %d",
              verbs[change->kind], table->name, change->key, change->super, change->names.low,
              change->names.high,
              CLN_QUOTE(bound_of(table_pool(table, change->super), change->names.low)),
              change->value.len, change->timestamp, change->ttl);
        model_apply(change);
    }
}

void world_commit(World *world, GArray *changes)
{
    g_auto(ClnWrite) write = {0};
    build_write(&write, world->fixture.schema, changes);
    ClnWaitMode mode = random_wait_mode();
    /* A write that fails must change nothing, which the reads that follow will show. */
    for (Attempts attempts = fixture_attempts(&world->fixture, FAULTS_HERE);
         attempts_next(&attempts); g_clear_error(&write.error)) {
        store_try_write(world->fixture.store, &write, mode);
        if (attempts_succeeded(&attempts, write.error))
            break;
    }
    model_apply_all(changes);
    g_array_set_size(changes, 0);
}

void world_write(World *world)
{
    GArray *changes[MAX_WRITES];
    ClnWrite writes[MAX_WRITES], *pointers[MAX_WRITES];
    gsize count = one_in(2) ? 1 : 1 + random_below(MAX_WRITES);
    for (gsize i = 0; i < count; i++) {
        changes[i] = changes_new();
        random_changes(world, changes[i]);
        build_write(&writes[i], world->fixture.schema, changes[i]);
        pointers[i] = &writes[i];
    }
    ClnWaitMode mode = random_wait_mode();
    Attempts attempt = fixture_attempts(&world->fixture, FAULTS_HERE);
    attempt.reads_before = (guint)random_size(30) - 1;
    attempts_next(&attempt);
    cln_store_write_and_wait(world->fixture.store, pointers, count, mode);
    gboolean has_read_failed = attempts_end(&attempt);
    for (gsize i = 0; i < count; i++) {
        if (!writes[i].error)
            model_apply_all(changes[i]);
    }
    /* One that failed or would have waited has changed nothing, and may be given up. */
    for (gsize i = 0; i < count; i++) {
        if (writes[i].error) {
            if (!has_read_failed || !attempts_explain(&attempt, writes[i].error)) {
                g_assert_error(writes[i].error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK);
                g_assert_cmpint(mode, ==, CLN_NONBLOCKING);
            }
            if (!one_in(4))
                world_commit(world, changes[i]);
        }
        cln_write_clear(&writes[i]);
        g_array_unref(changes[i]);
    }
}

/* Adds expectations, mostly true ones, to @cas. Returns whether they all hold. */
static gboolean expect_some(World *world, ClnCas *cas, gint key, Selection *compared)
{
    const Table *table = compared->table;
    gboolean holds = TRUE;
    for (gint left = random_int(3); left > 0; left--) {
        gint name = random_int(table->names.count);
        const Cell *cell = model_find(table, key, name);
        ClnBytes value = cell && !one_in(5) ? cell->value : random_value(world, table, name);
        g_assert_true(cln_cas_expect(cas, &(ClnColumn){table->names.at[name], value}, NULL));
        holds = holds && cell && cln_bytes_equal(cell->value, value);
        compared->ranges[compared->n_ranges++] = (NameRange){name, name};
    }
    if (compared->n_ranges)
        return holds;
    *compared = (Selection){compared->table, NONE, {EVERYTHING}, 1, .count = 1};
    return !model_is_live(table, key);
}

/* Adds a few updates to @cas, and to @updates with the timestamps that they should get. Returns
 * FALSE where no timestamp is high enough for one of them. */
static gboolean add_updates(World *world, ClnCas *cas, Table *table, gint key, GArray *updates)
{
    gboolean can_win = TRUE;
    for (gint left = random_int(3); left > 0; left--) {
        gint name = random_int(table->names.count);
        Change change = random_put(world, table, key, NONE, name);
        add_change(&cas->write, &change);
        gint64 highest = model_highest_timestamp(table, key, name);
        can_win = can_win && highest < G_MAXINT64;
        change.timestamp = MAX(clock_now() * G_USEC_PER_SEC, can_win ? highest + 1 : 0);
        g_array_append_val(updates, change);
    }
    return can_win;
}

void world_cas(World *world)
{
    Table *table = random_table(world);
    if (table->is_super || table->is_counter)
        return;
    clock_advance(1);
    const ClnSchema *schema = world->fixture.schema;
    const ClnFamily *family = family_in(schema, table->name);
    gint key = random_key(world);
    g_auto(ClnCas) cas = {0};
    g_assert_true(cln_cas_init(&cas, schema, family, world->keys.at[key], NULL));
    Selection compared = {table, NONE, .count = G_MAXINT32};
    gboolean holds = expect_some(world, &cas, key, &compared), applied = FALSE;

    g_autoptr(GArray) updates = changes_new();
    gboolean can_win = add_updates(world, &cas, table, key, updates);
    g_auto(Result) actual = {0};
    g_auto(Result) expected = {0};
    g_autoptr(GError) error = NULL;
    result_init(&actual, FALSE);
    result_init(&expected, FALSE);
    TRACE("cas %s[%d], which should %s", table->name, key, holds ? "apply" : "fail");
    cln_store_cas(world->fixture.store, &cas, &applied, &actual.sink, &error);
    if (holds && !can_win) {
        g_assert_error(error, CLN_ERROR, CLN_ERROR_INVALID);
        return;
    }
    g_assert_no_error(error);
    g_assert_cmpint(applied, ==, holds);
    if (holds)
        model_apply_all(updates);
    else
        model_slice(&compared, key, &expected);
    result_check(&actual, &expected, family, "cas");
}
