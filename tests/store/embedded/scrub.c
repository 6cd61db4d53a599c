/* Scrubs of stores that are damaged on purpose, in each way that a seek which skips pages can
 * damage them. Unlike the other tests, these know the format. */
#include "base/packed.h"
#include "store/embedded/format/row-header.h"
#include "store/embedded/private.h"
#include "world.h"

/* A row's records, to be changed behind the store's back. */
typedef struct {
    World *world;
    Table *table;
    gint key;
    ClnEmbedded *store;
    ClnTxn txn;
    ClnRow row;
    ClnRowHeader header;
    GArray *pages;  /* of ClnRecord */
    GArray *missed; /* of Change: deletes that the user has to make again */
    ClnBuffer scratch;
} Victim;

static GArray *load_records(ClnTxn *txn, ClnBytes prefix)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(ClnRecord));
    prefix = cln_arena_copy(&txn->arena, prefix);
    for (ClnRecord found = {prefix}; cln_txn_seek(txn, CLN_AFTER, found.key, prefix.len, &found);) {
        found = (ClnRecord){cln_arena_copy(&txn->arena, found.key),
                            cln_arena_copy(&txn->arena, found.value)};
        g_array_append_val(records, found);
    }
    return records;
}

static ClnRecord page_at(const Victim *victim, gint at)
{
    return g_array_index(victim->pages, ClnRecord, at);
}

static gint count_pages(const Victim *victim)
{
    return (gint)victim->pages->len;
}

static void put_header(Victim *victim)
{
    g_auto(ClnBuffer) value = {0};
    cln_txn_put(&victim->txn, cln_key_of_row(&victim->scratch, CLN_CF_HEADERS, &victim->row),
                cln_row_header_encode(&victim->header, &value));
}

static void put_page(Victim *victim, gint at, const ClnCellArray *cells)
{
    victim->scratch.len = 0;
    cln_cells_store(cells, 0, cells->count, &victim->scratch);
    cln_txn_put(&victim->txn, page_at(victim, at).key,
                cells->count ? cln_buffer_bytes(&victim->scratch) : CLN_ABSENT);
}

static ClnRawCell raw_cell_of(Victim *victim, const ClnCell *cell)
{
    victim->scratch.len = 0;
    cln_cell_encode(cell, &victim->scratch);
    return cln_raw_cell_of(cln_arena_copy(&victim->txn.arena, cln_buffer_bytes(&victim->scratch)));
}

/* The format lets a value of any size be stored apart from its cell. */
static void maybe_store_apart(Victim *victim, ClnCell *cell)
{
    if (!cell->value.len || cell->large.id || one_in(2))
        return;
    cell->value = cln_arena_copy(&victim->txn.arena, cell->value);
    cln_large_value_store(&victim->txn, victim->row.family, cell, victim->store->next_serial++);
}

/* Makes two versions of @cell that together are worth what it is. */
static void split_cell(Victim *victim, const ClnCell *cell, ClnRawCell *newer, ClnRawCell *older)
{
    ClnCell new = *cell, old = *cell;
    guint8 rest[8];
    if (victim->table->is_counter) {
        cln_put_be(rest, cln_load_be(cell->value.data, sizeof rest) - 5, sizeof rest);
        new.value = BYTES("\0\0\0\0\0\0\0\5");
        old.value = cln_bytes(rest, sizeof rest);
    } else {
        old.value = BYTES("older");
        old.large = (ClnValueRef){0};
        old.timestamp--;
        maybe_store_apart(victim, &new);
        maybe_store_apart(victim, &old);
    }
    *newer = raw_cell_of(victim, &new);
    *older = raw_cell_of(victim, &old);
}

/* Each kind of damage leaves what the model has recoverable. */

/* A write went to a later page. The column's own page has nothing, or another version. */
static void misplace_cell(Victim *victim)
{
    gint own = random_int(count_pages(victim) - 1);
    gint later = own + random_size(count_pages(victim) - 1 - own);
    g_auto(ClnCellArray) own_cells = {0};
    g_auto(ClnCellArray) later_cells = {0};
    cln_cells_load(&own_cells, page_at(victim, own).value);
    cln_cells_load(&later_cells, page_at(victim, later).value);
    guint at = random_below(own_cells.count);
    ClnCell cell;
    ClnRawCell versions[2];
    cln_cell_decode(&own_cells.raw[at], &cell);
    if (one_in(3) && own_cells.count > 1) {
        cln_cells_set(&later_cells, own_cells.raw[at]);
        cln_cells_remove(&own_cells, at, at + 1);
    } else {
        split_cell(victim, &cell, &versions[0], &versions[1]);
        guint moved = random_below(2);
        cln_cells_set(&later_cells, versions[moved]);
        cln_cells_set(&own_cells, versions[!moved]);
    }
    put_page(victim, own, &own_cells);
    put_page(victim, later, &later_cells);
}

/* The header's bounds leave out two pages, and a write to one of those went to the header. */
static void narrow_bounds(Victim *victim)
{
    gint last = count_pages(victim) - 1;
    victim->header.first_page = cln_page_key_path(page_at(victim, 1).key);
    victim->header.last_page = cln_page_key_path(page_at(victim, last - 1).key);
    g_auto(ClnCellArray) cells = {0};
    cln_cells_load(&cells, page_at(victim, last).value);
    ClnCell cell;
    ClnRawCell versions[2];
    cln_cell_decode(&cells.raw[0], &cell);
    split_cell(victim, &cell, &versions[0], &versions[1]);
    guint moved = random_below(2);
    cln_cells_set(&victim->header.cells, versions[moved]);
    cln_cells_set(&cells, versions[!moved]);
    put_page(victim, last, &cells);
    put_header(victim);
}

static void put_range_tombstone(Victim *victim, ClnInterval paths, gint64 timestamp)
{
    g_auto(ClnBuffer) value = {0};
    cln_pack_varint(&value, (guint64)clock_now());
    cln_buffer_append_be(&value, (guint64)timestamp, 8);
    cln_buffer_append(&value, paths.from);
    cln_key_of_tombstones(&victim->scratch, &victim->row);
    cln_buffer_append_byte(&victim->scratch, 2);
    cln_buffer_append(&victim->scratch, paths.to);
    cln_txn_put(&victim->txn, cln_buffer_bytes(&victim->scratch), cln_buffer_bytes(&value));
}

/* Two deletes saw neither the row's pages nor one another. */
static void miss_deletes(Victim *victim)
{
    Table *table = victim->table;
    ClnParent parent = parent_of(victim->world->fixture.schema, table, NONE);
    const Pool *pool = table_pool(table, NONE);
    const NameRange ranges[] = {{1, pool->count / 2}, {pool->count / 4, pool->count - 2}};
    for (gsize i = 0; i < G_N_ELEMENTS(ranges); i++) {
        Change change = {CLN_DELETE, table, victim->key, NONE, ranges[i]};
        change.timestamp = random_timestamp(victim->world);
        g_array_append_val(victim->missed, change);
        ClnRange names = {pool->at[ranges[i].low], pool->at[ranges[i].high]};
        put_range_tombstone(
            victim, cln_interval_of_names(&parent, names, &victim->scratch, &victim->txn.arena),
            change.timestamp);
        victim->header.newest_delete = change.timestamp;
    }
    victim->header.has_deletes = victim->header.has_range_tombstones = TRUE;
    victim->header.deleted_at = clock_now();
    put_header(victim);
}

/* An index lacks one entry, and has one for a value that the row never had. */
static void spoil_index(Victim *victim)
{
    const ClnColumnDef *column = victim->row.family->columns->pdata[0];
    g_autoptr(GArray) entries =
        load_records(&victim->txn, cln_key_start(&victim->scratch, CLN_CF_INDEX, column->index_id));
    g_assert_cmpuint(entries->len, >, 0);
    ClnBytes entry = g_array_index(entries, ClnRecord, random_below(entries->len)).key;
    cln_txn_delete(&victim->txn, entry);
    cln_buffer_set(&victim->scratch, cln_bytes(entry.data, 1 + CLN_ID_SIZE));
    cln_buffer_append(&victim->scratch, BYTES("never"));
    cln_buffer_append(&victim->scratch, cln_bytes_after(entry, 1 + CLN_ID_SIZE));
    cln_txn_put(&victim->txn, cln_buffer_bytes(&victim->scratch), CLN_EMPTY);
}

/* The header says that the row has no pages. Their columns are lost, in the model too. */
static void orphan_pages(Victim *victim)
{
    Table *table = victim->table;
    ClnParent parent = parent_of(victim->world->fixture.schema, table, NONE);
    for (gint name = 0; name < table->names.count; name++) {
        victim->scratch.len = 0;
        cln_path_append(&parent, table->names.at[name], &victim->scratch);
        if (!cln_row_header_is_inline(&victim->header, cln_buffer_bytes(&victim->scratch)))
            table->cells[victim->key * table->names.count + name] = (Cell){0};
    }
    victim->header.page_group = 0;
    put_header(victim);
}

/* The tests */

typedef struct {
    const char *path;
    Shape shape;
    void (*damage)(Victim *victim);
    const char *findings[2];
    gboolean loses_columns;
} Case;

static gint64 read_clock(void)
{
    return clock_now() * G_USEC_PER_SEC;
}

static void damage_row(World *world, const Case *test, GArray *missed)
{
    g_assert_true(fixture_try_close(&world->fixture, NULL));
    ClnEmbedded *store = cln_embedded_open_offline(
        &(ClnEmbeddedOptions){world->fixture.dir, .clock = read_clock}, NULL);
    cln_store_refresh_schema(&store->base, &world->fixture.schema);
    Victim victim = {world, world->tables, random_int(world->keys.count), store};
    victim.txn = cln_embedded_begin(store, CLN_BLOCKING);
    cln_row_id_append(store->base.schema->partitioner, world->keys.at[victim.key], &victim.scratch);
    victim.row = (ClnRow){family_in(store->base.schema, victim.table->name),
                          cln_arena_copy(&victim.txn.arena, cln_buffer_bytes(&victim.scratch))};
    g_auto(ClnBuffer) record = {0};
    g_assert_true(cln_txn_get(
        &victim.txn, cln_key_of_row(&victim.scratch, CLN_CF_HEADERS, &victim.row), &record));
    cln_row_header_decode(&victim.header, cln_buffer_bytes(&record));
    victim.pages = load_records(&victim.txn, cln_key_of_page(&victim.scratch, victim.row.family,
                                                             victim.header.page_group, CLN_EMPTY));
    g_assert_cmpint(count_pages(&victim), >=, 4);

    victim.missed = missed;
    test->damage(&victim);
    g_assert_true(cln_txn_commit(&victim.txn, NULL));
    cln_txn_end(&victim.txn);
    g_array_unref(victim.pages);
    cln_cells_clear(&victim.header.cells);
    cln_buffer_clear(&victim.scratch);
    g_clear_pointer(&world->fixture.schema, cln_schema_unref);
    g_assert_true(cln_store_close(&store->base, NULL));
    g_assert_true(fixture_try_open(&world->fixture, NULL));
}

static void fill(World *world)
{
    Table *table = world->tables;
    g_autoptr(GArray) changes = changes_new();
    world->timing = (Timing){G_USEC_PER_SEC};
    world->value_size = world->max_value_size = 300;
    for (gint key = 0; key < world->keys.count; key++) {
        for (gint i = 0; i < table->supers.count * table->names.count; i++) {
            Change change =
                random_put(world, table, key, table->is_super ? i / table->names.count : NONE,
                           i % table->names.count);
            g_array_append_val(changes, change);
        }
        world_commit(world, changes);
    }
    for (gint i = 0; has_typed_columns(table) && i < TYPED_COLUMNS; i++) {
        ClnBytes name = table->names.at[typed_column(table, i)];
        if (!cln_family_column(family_in(world->fixture.schema, table->name), name)->index_id)
            fixture_toggle_index(&world->fixture, table->name, name);
    }
    fixture_maintain(&world->fixture, CLN_MAINTENANCE_FINISH_TASKS);
}

static void check_read_is_refused(World *world, gboolean reversed)
{
    const ClnSchema *schema = world->fixture.schema;
    g_auto(ClnSlice) slice = {0};
    g_auto(Result) result = {0};
    g_autoptr(GError) error = NULL;
    result_init(&result, FALSE);
    cln_slice_init(&slice, parent_of(schema, world->tables, NONE), NULL);
    cln_slice_set_order(&slice, reversed, G_MAXINT32, NULL);
    cln_slice_add_all(&slice);
    g_assert_false(result_try_read(&result, world->fixture.store, schema, &slice, world->keys.at,
                                   (gsize)world->keys.count, CLN_BLOCKING, &error));
    assert_holds(error->message, "colonnade scrub");
}

static void check_findings(World *world, const Case *test, gboolean repairs)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *findings = fixture_scrub(&world->fixture, repairs, &error);
    for (gsize i = 0; i < G_N_ELEMENTS(test->findings) && test->findings[i]; i++)
        assert_holds(findings, test->findings[i]);
    if (!repairs)
        assert_holds(error->message, "needs repairs");
    else if (test->loses_columns)
        assert_holds(error->message, "lost-and-found.jsonl");
    else
        g_assert_no_error(error);
}

static void test_damage(const void *data)
{
    const Case *test = data;
    const Shape shapes[] = {test->shape, {0}};
    for (guint round = 4 * effort(); round > 0; round--) {
        g_auto(World) world = {0};
        world_open(&world, "Random", MIN_MEMORY_MB, 3, shapes);
        fill(&world);
        g_autoptr(GArray) missed = changes_new();
        damage_row(&world, test, missed);
        if (test->damage == misplace_cell)
            check_read_is_refused(&world, round % 2 != 0);
        check_findings(&world, test, FALSE);
        check_findings(&world, test, TRUE);
        check_everything(&world);
        if (missed->len)
            world_commit(&world, missed);
        for (gint step = 0; step < 5; step++)
            world_step(&world, 100);
        check_to_the_end(&world);
    }
}

void add_scrub_tests(void)
{
    /* clang-format off */
    static const Case cases[] = {
        {"/store/scrub/misplaced", {"Standard", 0, 300}, misplace_cell, {"wrong page"}},
        {"/store/scrub/misplaced-in-super", {"Super", 20, 20}, misplace_cell, {"wrong page"}},
        {"/store/scrub/misplaced-counter", {"Counters", 0, 1500, COUNTERS}, misplace_cell,
         {"wrong page"}},
        {"/store/scrub/bounds", {"Standard", 0, 300}, narrow_bounds, {"outside", "stored twice"}},
        {"/store/scrub/bounds-of-counters", {"Counters", 40, 40, COUNTERS}, narrow_bounds,
         {"outside", "stored twice"}},
        {"/store/scrub/missed-deletes", {"Standard", 0, 300}, miss_deletes,
         {"older than a delete", "overlap"}},
        {"/store/scrub/index", {"Standard", 0, 300}, spoil_index, {"lack", "match no column"}},
        {"/store/scrub/orphans", {"Plain", 0, 300, PLAIN}, orphan_pages, {"belong to no row"},
         .loses_columns = TRUE},
    };
    /* clang-format on */
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, &cases[i], test_damage);
}
