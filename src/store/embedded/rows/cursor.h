/* cursor.h: iterates over the live cells of a row, in either direction. It combines the row's
 * pages, inline cells and unmerged cells, and skips what has expired, what a deferred delete hides,
 * and the cells of dropped columns.
 * Ownership: it borrows its transaction, which also gets its errors. Threads: the transaction's. */
#pragma once

#include "store/embedded/rows/expired-runs.h"
#include "store/embedded/rows/page-seek.h"

/* Start it as {txn, family}. One cursor can open many rows in turn. */
typedef struct {
    ClnTxn *txn;
    const ClnFamily *family;
    ClnRowHeader header;
    gboolean skips_values; /* leaves large values absent, for cln_cursor_load_value */

    /* Private. */
    ClnBuffer header_key, record, key, value;
    ClnBytes row_id;
    gboolean has_live_pages;
    ClnCellArray page;
    ClnBuffer page_last;
    ClnBuffer next_first;        /* when going backward, the first path of the page after @page */
    const ClnCellArray *current; /* the header's cells, @page, or NULL at the end */
    guint at;                    /* the index of the next cell; one more when going backward */
    ClnInterval interval;
    gboolean reversed;
    gboolean is_peeking; /* stops at dead cells too, and loads no value */
    ClnCellArray unmerged;
    guint unmerged_from, unmerged_to; /* the unmerged cells that are still to come */
    struct {
        guint pages;            /* how many it has left since it last found a live cell */
        guint pages_since_jump; /* the same, since it last jumped over a run */
        ClnBuffer from;         /* the lowest path in those that had only dead cells */
        ClnExpiredRun run;
    } dead;
} ClnCursor;

void cln_cursor_clear(ClnCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCursor, cln_cursor_clear)

/* Each opens a row: by its id, from its stored header, which is borrowed, or as one with nothing.
 */
void cln_cursor_open(ClnCursor *cursor, ClnBytes row_id);
void cln_cursor_open_found(ClnCursor *cursor, ClnRecord found);
void cln_cursor_open_empty(ClnCursor *cursor);

/* As cln_row_header_is_purgeable, for the open row. */
gboolean cln_cursor_row_is_purgeable(const ClnCursor *cursor);

/* Starts at the low end of @interval or, if @reversed, at its high end. Borrows its bytes. */
void cln_cursor_seek(ClnCursor *cursor, ClnInterval interval, gboolean reversed);

/* *@cell lasts until the cursor next moves. */
gboolean cln_cursor_next(ClnCursor *cursor, ClnCell *cell);

/* Seeks, and returns the path of the first stored cell, or an absent one if @interval has none. The
 * cell may be dead, so this reads at most two pages. The path lasts until the cursor next moves. */
ClnBytes cln_cursor_peek(ClnCursor *cursor, ClnInterval interval, gboolean reversed);

/* Finds the live cell at @path. */
gboolean cln_cursor_find(ClnCursor *cursor, ClnBytes path, ClnCell *cell);

/* Loads the value of a @cell that the cursor has just returned, if that is absent. Returns FALSE if
 * the cell has to be skipped after all. */
gboolean cln_cursor_load_value(ClnCursor *cursor, ClnCell *cell);
