/* editor.h: a row that is open for changes. The editor finds the page where a path belongs, splits
 * pages that grow too large, deletes empty ones, and at the end writes the row header or a merge
 * operand. It does not resolve conflicts: mutate.h does.
 * Ownership: it borrows its transaction. Threads: the transaction's, which holds the row's lock. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/rows/page-seek.h"
#include "store/embedded/rows/tombstones.h"

/* Start it as {txn, next_serial}. One editor can open many rows in turn. */
typedef struct {
    ClnTxn *txn;
    atomic_uint_fast64_t *next_serial; /* supplies the ids of page groups and large values */
    ClnRow row;
    ClnRowHeader header;
    ClnRowTombstones tombstones;
    gboolean header_changed; /* in a way that a merge operand cannot express */
    gint64 newest;           /* no cell has a higher timestamp; opening sets it to G_MAXINT64 */
    guint n_ignored; /* for a metric: puts that lost, and cells that were newer than a delete */

    /* Private. */
    ClnBuffer record, key, value;
    gboolean is_blind, existed, had_deferred, deleted_a_page;
    guint next_index;     /* changes come in path order, so the next is likely to be here */
    gsize freed;          /* the bytes of garbage that have left the header */
    ClnCellArray operand; /* the cells that were put in the header, unless @header_changed */
    ClnBuffer operand_record;
    struct {
        gboolean is_open, changed;
        ClnCellArray cells;
        gsize freed;
        ClnBuffer from, last; /* it is known to be the page for the paths in [from, last] */
    } page;
} ClnRowEditor;

/* Where a path belongs. It lasts until the row is next searched or changed. */
typedef struct {
    ClnCellArray *cells; /* of a page, or of the header */
    guint index;
    gboolean has_cell; /* the cell at @index has that path */
    ClnBytes last;     /* the page's upper bound; absent for the header */
} ClnCellPlace;

void cln_row_editor_clear(ClnRowEditor *editor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRowEditor, cln_row_editor_clear)

void cln_row_editor_open(ClnRowEditor *editor, ClnRow row);

/* Opens a row for about @bytes of puts, which must be newer than everything in it, and unindexed.
 * If reading the row would be costly, the write is blind: the row appears empty, and the puts
 * become a merge operand. */
void cln_row_editor_open_to_overwrite(ClnRowEditor *editor, ClnRow row, gsize bytes);

/* Returns the page, or the header's cells, where @path belongs. The result lasts until the next
 * call. Sets *@last to the page's upper bound, which is absent for the header. */
ClnCellArray *cln_row_editor_locate(ClnRowEditor *editor, ClnBytes path, ClnBytes *last);

/* The same, and also searches those cells for @path. */
void cln_row_editor_find(ClnRowEditor *editor, ClnBytes path, ClnCellPlace *place);

/* Inserts @raw at the @place of its path, or replaces the cell there. @raw is borrowed until the
 * row is closed. */
void cln_row_editor_put(ClnRowEditor *editor, const ClnCellPlace *place, ClnRawCell raw);

/* @cells must be the ones that were last located. */
void cln_row_editor_remove(ClnRowEditor *editor, ClnCellArray *cells, guint from, guint to);

/* Call this for each @cell that is replaced in @cells, or removed from them. It deletes the cell's
 * large value, and counts the @freed bytes as garbage. */
void cln_row_editor_discard(ClnRowEditor *editor, const ClnCellArray *cells, const ClnCell *cell,
                            gsize freed);

/* Adds the changed pages and header to the transaction. */
void cln_row_editor_close(ClnRowEditor *editor);
