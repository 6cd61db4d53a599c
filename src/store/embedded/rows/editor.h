/* editor.h: a row that is open for changes, as a chain of pages that ends in its head. It finds the
 * cells around a path, and keeps every page small and none empty. What the cells mean is edit.h's.
 * Threads: its transaction's, which holds the row's lock. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/rows/page-seek.h"

typedef struct {
    ClnTxn *txn;
    ClnRow row;
    ClnRowHeader header;
    gboolean header_changed; /* by more than cln_row_editor_put */
    guint n_ignored; /* for the user: puts that lost, and cells that a delete was too old for */

    /* Private. */
    atomic_uint_fast64_t *next_page_group;
    ClnBuffer record, key, value;
    gboolean is_blind, existed, had_deferred, deleted_a_page;
    ClnCellArray operand; /* the cells that were put in the head */
    ClnBuffer operand_record;
    struct {
        gboolean is_open, changed;
        ClnCellArray cells;
        ClnBuffer from, last; /* it is the place of the paths between these */
    } page;
} ClnRowEditor;

/* One chain can open many rows in turn. @next_page_group gives out names that were never used. */
void cln_row_editor_init(ClnRowEditor *editor, ClnTxn *txn, atomic_uint_fast64_t *next_page_group);
void cln_row_editor_clear(ClnRowEditor *editor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRowEditor, cln_row_editor_clear)

void cln_row_editor_open(ClnRowEditor *editor, ClnRow row);

/* For puts, about @bytes in all, that win whatever the row holds and that no index cares about.
 * Where reading the row would be costly, it seems empty. */
void cln_row_editor_open_to_overwrite(ClnRowEditor *editor, ClnRow row, gsize bytes);

/* Returns the cells among which @path belongs, which last until the next call. *@last is the last
 * path that belongs there, or absent for the head's cells. */
ClnCellArray *cln_row_editor_locate(ClnRowEditor *editor, ClnBytes path, ClnBytes *last);

/* Each changes @cells, which were just located. @raw must last until the row is closed. */
void cln_row_editor_put(ClnRowEditor *editor, ClnCellArray *cells, ClnRawCell raw);
void cln_row_editor_remove(ClnRowEditor *editor, ClnCellArray *cells, guint from, guint to);

/* Puts the changes in the transaction. */
void cln_row_editor_close(ClnRowEditor *editor);
