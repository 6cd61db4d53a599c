/* Reads that jump over dead pages, in rows that also have the unmerged cells of blind writes. */
#include "numbered.h"
#include "store/embedded/core/state.h"
#include "store/embedded/rows/delete.h"
#include "world.h"

enum {
    VALUE_SIZE = 100,
    WIDE = 5000,
    LATER = 1000000, /* a timestamp above the stored bound, so that a write can be blind */
};

static void open_without_cache(Fixture *fixture)
{
    numbered_open(fixture, GRACE);
    fixture->tuning.cache_bytes = 1;
    fixture_restart(fixture);
}

/* The run ends in the middle of a page, at a cell that an expired unmerged cell overrides. */
static void test_run_ends_at_overridden_cell(void)
{
    const guint rows = 8, width = 400;
    g_auto(Fixture) fixture = {0};
    open_without_cache(&fixture);
    put_block(&fixture, (Block){0, rows, 0, width}, VALUE_SIZE, 1, 1);
    put_block(&fixture, (Block){0, rows, width - 50, width}, VALUE_SIZE, 2, 0);
    fixture_restart(&fixture);
    clock_advance(1);
    g_assert_cmpuint(count_all(&fixture, ENTRY_COLUMN), ==, rows * 50);
    fixture_maintain(&fixture, CLN_MAINTENANCE_FINISH_TASKS);

    for (guint row = 0; row < rows; row++) {
        const Block column = {row, row + 1, 7 * row, 7 * row + 1};
        put_block(&fixture, column, VALUE_SIZE, 2, 0);
        put_block(&fixture, column, VALUE_SIZE, LATER + row, 1);
    }
    clock_advance(1);
    for (guint row = 0; row < rows; row++)
        g_assert_cmpint(first_column(&fixture, row, FALSE), ==, width - 50);
}

/* Deletes row 0 at @timestamp or, if that is 0, takes one step of its deferred delete. Unlike a
 * write, this does not wake the maintenance thread. */
static void step_delete(const Fixture *fixture, gint64 timestamp)
{
    ClnEmbedded *store = cln_embedded_of(fixture->store);
    g_auto(ClnBuffer) id = {0};
    g_auto(ClnBuffer) scratch = {0};
    ClnRow row = {family_in(fixture->schema, NUMBERED),
                  cln_row_id_of_key(fixture->schema->partitioner, BYTES("\0\0\0\0"), &id)};
    ClnLockSet locks = {0};
    cln_lock_set_add(&locks, cln_lock_of(&row));
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_assert_true(cln_embedded_lock(store, &txn, &locks));
    g_auto(ClnRowEditor) editor = {&txn, &store->next_serial};
    cln_row_editor_open(&editor, row);
    if (timestamp) {
        editor.newest = timestamp;
        cln_delete_paths(&editor, CLN_UNBOUNDED, timestamp, &scratch);
    } else {
        cln_delete_continue(&editor, &scratch);
    }
    cln_row_editor_close(&editor);
    g_assert_true(cln_txn_commit(&txn, NULL));
    cln_lock_set_release(&locks);
}

/* It is the delete's own step that moves the new cell to a page. */
static void test_blind_write_during_delete(void)
{
    const guint column = WIDE - 1000;
    g_auto(Fixture) fixture = {0};
    open_without_cache(&fixture);
    for (gint64 now = LATER; now <= 3 * LATER; now += LATER) {
        put_block(&fixture, (Block){0, 1, 0, WIDE}, VALUE_SIZE, now, 0);
        fixture_maintain(&fixture, CLN_MAINTENANCE_FINISH_TASKS);
        step_delete(&fixture, now);
        put_block(&fixture, (Block){0, 1, column, column + 1}, VALUE_SIZE, now + 1, 0);
        g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, column);
        step_delete(&fixture, 0);
        g_assert_cmpint(first_column(&fixture, 0, FALSE), ==, column);
        g_assert_cmpint(first_column(&fixture, 0, TRUE), ==, column);
    }
}

void add_jump_tests(void)
{
    g_test_add_func("/store/jumps/run-ends-at-overridden-cell", test_run_ends_at_overridden_cell);
    g_test_add_func("/store/jumps/blind-write-during-delete", test_blind_write_during_delete);
}
