/* Random reads and scans, asked of the store and of the model. */
#include "world.h"

enum {
    MAX_KEYS = 5,
    MAX_FILTERS = 3,
};

typedef struct {
    gint name;
    ClnOperator op;
    ClnBytes value;
} Filter;

typedef struct {
    Selection selection;
    NameRange rows; /* may wrap, between two tokens */
    gboolean from_token, to_token;
    gint32 count;
    Filter filters[MAX_FILTERS];
    gint n_filters;
    gboolean only_live;
    gint start_column;
} Search;

static Selection whole_rows(Table *table)
{
    return (Selection){table, NONE, {EVERYTHING}, 1, .count = G_MAXINT32};
}

static Selection random_selection(Table *table)
{
    Selection selection = whole_rows(table);
    if (table->is_super && one_in(2))
        selection.super = random_int(table->supers.count);
    const Pool *pool = table_pool(table, selection.super);
    gboolean by_name = one_in(3);
    if (by_name || one_in(3))
        selection.n_ranges =
            random_int((by_name && one_in(2) ? (gint)G_N_ELEMENTS(selection.ranges) : 8) + 1);
    else if (one_in(3))
        return selection;
    for (gint i = 0; i < selection.n_ranges; i++) {
        gint name = random_int(pool->count);
        selection.ranges[i] = by_name ? (NameRange){name, name} : random_range(pool);
    }
    selection.reversed = one_in(2);
    if (one_in(2))
        selection.count = random_size(pool->count + 1) - 1;
    return selection;
}

static void fill_slice(ClnSlice *slice, const Selection *selection)
{
    const Pool *pool = table_pool(selection->table, selection->super);
    gboolean reversed = selection->reversed;
    TRACE("slice %s[][%d], %s, count %d", selection->table->name, selection->super,
          reversed ? "reversed" : "forward", selection->count);
    g_assert_true(cln_slice_set_order(slice, reversed, selection->count, NULL));
    for (gint i = 0; i < selection->n_ranges; i++) {
        NameRange range = selection->ranges[i];
        ClnBytes low = bound_of(pool, range.low), high = bound_of(pool, range.high);
        g_autoptr(GError) error = NULL;
        TRACE("  names %d..%d", range.low, range.high);
        if (range.low == range.high && range.low != NONE)
            cln_slice_add_name(slice, low, &error);
        else
            cln_slice_add_range(slice, reversed ? high : low, reversed ? low : high, &error);
        g_assert_no_error(error);
    }
}

/* Unless @plain, some sinks only count, some skip the ends of rows, and some end the read early. */
static void init_results(Result *actual, Result *expected, gboolean plain)
{
    gboolean counting = !plain && one_in(6);
    result_init(actual, counting);
    result_init(expected, counting);
    if (!plain && one_in(10))
        actual->room = expected->room = (guint)random_size(100);
    if (!plain && !counting && one_in(6))
        actual->room_in_row = expected->room_in_row = (guint)random_size(20) - 1;
}

/* Reads */

static void check_read(World *world, const Selection *selection, const gint *keys, gsize n_keys,
                       gboolean plain)
{
    const ClnSchema *schema = world->fixture.schema;
    g_auto(ClnSlice) slice = {0};
    g_auto(Result) actual = {0};
    g_auto(Result) expected = {0};
    g_assert_true(
        cln_slice_init(&slice, parent_of(schema, selection->table, selection->super), NULL));
    fill_slice(&slice, selection);
    init_results(&actual, &expected, plain);
    ClnBytes names[MAX_KEYS];
    for (gsize i = 0; i < n_keys; i++) {
        TRACE("  row %d", keys[i]);
        names[i] = world->keys.at[keys[i]];
        model_slice(selection, keys[i], &expected);
    }
    ClnWaitMode mode = random_wait_mode();
    for (Attempts attempts = fixture_attempts(&world->fixture, FAULTS_HERE);
         attempts_next(&attempts);) {
        g_autoptr(GError) error = NULL;
        result_try_read(&actual, world->fixture.store, schema, &slice, names, n_keys, mode, &error);
        if (attempts_succeeded(&attempts, error))
            result_check(&actual, &expected, slice.parent.family, "a read");
    }
}

void check_selection(World *world, const Selection *selection, gint key)
{
    check_read(world, selection, &key, 1, TRUE);
}

/* Reads a stretch of one row a few columns at a time, as a client pages through it. Each slice
 * starts where the caches have just been, and ends where they have not. */
void check_paging(World *world)
{
    Selection selection = whole_rows(random_table(world));
    if (selection.table->is_super && one_in(2))
        selection.super = random_int(selection.table->supers.count);
    gint names = table_pool(selection.table, selection.super)->count, key = random_key(world);
    selection.reversed = one_in(2);
    selection.count = 1 + random_size(30);
    for (gint at = random_int(names), left = random_size(40); left > 0 && at >= 0 && at < names;
         left--, at += selection.reversed ? 1 - selection.count : selection.count - 1) {
        selection.ranges[0] = selection.reversed ? (NameRange){NONE, at} : (NameRange){at, NONE};
        check_selection(world, &selection, key);
    }
}

void check_random_read(World *world)
{
    Selection selection = random_selection(random_table(world));
    gint keys[MAX_KEYS];
    gsize count = one_in(3) ? 1 + random_below(MAX_KEYS) : 1;
    for (gsize i = 0; i < count; i++)
        keys[i] = random_key(world);
    check_read(world, &selection, keys, count, FALSE);
}

/* Scans in the model */

static ClnBytes token_of(World *world, gint key, ClnBuffer *out)
{
    world->fixture.schema->partitioner->token_of(world->keys.at[key], out);
    return cln_buffer_bytes(out);
}

/* Keys that differ only in what a collation ignores have one token. */
static gint last_with_token(World *world, gint key)
{
    for (; key + 1 < world->keys.count; key++) {
        g_auto(ClnBuffer) this = {0};
        g_auto(ClnBuffer) next = {0};
        if (!cln_bytes_equal(token_of(world, key, &this), token_of(world, key + 1, &next)))
            break;
    }
    return key;
}

static gboolean passes(const Search *search, gint key)
{
    const Table *table = search->selection.table;
    for (gint i = 0; i < search->n_filters; i++) {
        const Filter *filter = &search->filters[i];
        const Cell *cell = model_find(table, key, filter->name);
        if (!cell)
            return FALSE;
        const ClnType *type = column_type(table, filter->name);
        int order = cln_type_compare(type ? type : cln_type_bytes(), cell->value, filter->value);
        const gboolean holds[] = {[CLN_EQ] = order == 0,
                                  [CLN_GTE] = order >= 0,
                                  [CLN_GT] = order > 0,
                                  [CLN_LTE] = order <= 0,
                                  [CLN_LT] = order < 0};
        if (!holds[filter->op])
            return FALSE;
    }
    return !search->only_live || model_is_live(table, key);
}

/* The store chooses when a forgotten row leaves its scans, so @actual settles that alone. */
static void model_scan(World *world, const Search *search, const Result *actual, Result *out)
{
    const Table *table = search->selection.table;
    gint total = world->keys.count, first = MAX(search->rows.low, 0), end = total;
    if (search->from_token)
        first = last_with_token(world, first) + 1;
    if (search->rows.high != NONE)
        end =
            (search->to_token ? last_with_token(world, search->rows.high) : search->rows.high) + 1;
    if (end <= first)
        end += total;
    for (gint at = first, left = search->count; at < end && left; at++) {
        gint key = at % total;
        if (!table->was_touched[key] || !passes(search, key) ||
            !(model_is_remembered(table, key) || result_has_row(actual, world->keys.at[key])))
            continue;
        Selection selection = search->selection;
        if (key == search->rows.low && search->start_column != NONE)
            selection.ranges[0].low = search->start_column;
        model_slice(&selection, key, out);
        left--;
    }
}

/* Scans in the store */

static void set_bound(World *world, gint key, gboolean is_token, ClnBytes *as_key,
                      ClnBytes *as_token)
{
    if (!is_token) {
        *as_key = bound_of(&world->keys, key);
        return;
    }
    g_auto(ClnBuffer) token = {0};
    g_auto(ClnBuffer) text = {0};
    world->fixture.schema->partitioner->format(token_of(world, key, &token), &text);
    *as_token = cln_bytes_copy(world->arena, cln_buffer_bytes(&text));
}

static void fill_scan(World *world, ClnScan *scan, const Search *search)
{
    const Table *table = search->selection.table;
    g_autoptr(GError) error = NULL;
    ClnKeyRange range = {.count = search->count};
    fill_slice(&scan->slice, &search->selection);
    TRACE("  scan from %s %d to %s %d, count %d", search->from_token ? "token" : "key",
          search->rows.low, search->to_token ? "token" : "key", search->rows.high, search->count);
    set_bound(world, search->rows.low, search->from_token, &range.start_key, &range.start_token);
    set_bound(world, search->rows.high, search->to_token, &range.end_key, &range.end_token);
    cln_scan_set_range(scan, &range, &error);
    g_assert_no_error(error);
    for (gint i = 0; i < search->n_filters; i++) {
        const Filter *filter = &search->filters[i];
        TRACE("  where %d has operator %u to %s", filter->name, filter->op,
              CLN_QUOTE(filter->value));
        cln_scan_add_filter(scan, table->names.at[filter->name], filter->op, filter->value, &error);
        g_assert_no_error(error);
    }
    scan->only_live = search->only_live;
    scan->slice.resumption.name = bound_of(table_pool(table, NONE), search->start_column);
}

static void check_scan(World *world, const Search *search, gboolean plain)
{
    const ClnSchema *schema = world->fixture.schema;
    ClnParent parent = parent_of(schema, search->selection.table, search->selection.super);
    g_auto(ClnScan) scan = {0};
    g_auto(Result) actual = {0};
    g_auto(Result) expected = {0};
    g_assert_true(cln_scan_init(&scan, schema, parent, NULL));
    fill_scan(world, &scan, search);
    init_results(&actual, &expected, plain);
    for (Attempts attempts = fixture_attempts(&world->fixture, FAULTS_HERE);
         attempts_next(&attempts);) {
        g_autoptr(GError) error = NULL;
        result_restart(&actual);
        cln_store_scan(world->fixture.store, &scan, &actual.sink, &error);
        if (!attempts_succeeded(&attempts, error))
            continue;
        result_restart(&expected);
        model_scan(world, search, &actual, &expected);
        result_check(&actual, &expected, parent.family, "a scan");
    }
}

static Search all_rows(Selection selection)
{
    return (Search){selection, EVERYTHING, .count = G_MAXINT32, .start_column = NONE};
}

static Filter random_filter(World *world, const Table *table)
{
    Filter filter = {one_in(8) ? random_int(table->names.count)
                               : typed_column(table, random_int(TYPED_COLUMNS))};
    filter.op = one_in(2) ? CLN_EQ : random_below(CLN_LT + 1);
    filter.value = random_value(world, table, filter.name);
    return filter;
}

/* The empty token stands for the ends of the ring, not for the rows that collate to nothing. */
static gboolean has_token(World *world, gint key)
{
    g_auto(ClnBuffer) token = {0};
    return key != NONE && token_of(world, key, &token).len;
}

void check_random_scan(World *world)
{
    Table *table = random_table(world);
    Search search = all_rows(random_selection(table));
    if (one_in(3)) {
        search.rows.low = random_int(world->keys.count);
        search.rows.high = one_in(4) ? search.rows.low : random_int(world->keys.count);
        search.from_token = search.to_token = TRUE;
    } else if (one_in(2)) {
        search.rows = random_range(&world->keys);
        search.to_token = one_in(3) && has_token(world, search.rows.high);
    }
    if (one_in(2) || world->keys.count > MIN(1000, world->rows_per_scan))
        search.count = random_size(MIN(world->keys.count, MIN(100, world->rows_per_scan)));
    search.only_live = one_in(5);
    if (has_typed_columns(table) && !one_in(3))
        search.n_filters = one_in(2) ? 1 : 1 + random_int(MAX_FILTERS);
    for (gint i = 0; i < search.n_filters; i++)
        search.filters[i] = random_filter(world, table);
    if (!search.from_token && one_in(6)) {
        search.selection = whole_rows(table);
        search.start_column = random_int(table_pool(table, NONE)->count);
    }
    check_scan(world, &search, FALSE);
}

void check_everything(World *world)
{
    for (gint t = 0; t < world->n_tables; t++) {
        Table *table = &world->tables[t];
        Search search = all_rows(whole_rows(table));
        for (gint key = 0; key < world->keys.count; key++)
            check_selection(world, &search.selection, key);
        for (gint low = 0; low < world->keys.count; low += world->rows_per_scan) {
            Search part = search;
            if (world->rows_per_scan < world->keys.count)
                part.rows =
                    (NameRange){low, MIN(low + world->rows_per_scan, world->keys.count) - 1};
            check_scan(world, &part, TRUE);
        }

        search.selection.count = 1;
        search.n_filters = 1;
        for (gint i = 0; has_typed_columns(table) && i < 4 * TYPED_COLUMNS; i++) {
            gint name = typed_column(table, i % TYPED_COLUMNS);
            search.filters[0] = (Filter){name, CLN_EQ, random_value(world, table, name)};
            check_scan(world, &search, TRUE);
        }
    }
}
