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
    gboolean is_plain;      /* @interval has no unmerged cell, deferred delete or dropped column */
    gboolean is_all_within; /* no cell of @current is beyond the end that the cursor moves toward */
    gboolean is_peeking;    /* stops at dead cells too, and loads no value */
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

/* The slow path of cln_cursor_next. */
gboolean cln_cursor_advance(ClnCursor *cursor, ClnCell *cell);

/* Whether @path, which the cursor has stepped to, is before the end that it moves toward. */
static inline gboolean cln_cursor_is_within(const ClnCursor *cursor, ClnBytes path)
{
    if (cursor->is_all_within)
        return TRUE;
    ClnInterval interval = cursor->interval;
    return cursor->reversed ? !interval.from.len || !cln_precedes(path, interval.from)
                            : cln_precedes(path, interval.to);
}

/* *@cell lasts until the cursor next moves. The usual case is inline: the adjacent cell is live,
 * and nothing in the row can override or hide it. The slow path gets a cell of its own, so that the
 * compiler can keep the caller's in registers. */
G_ALWAYS_INLINE static inline gboolean cln_cursor_next(ClnCursor *cursor, ClnCell *cell)
{
    const ClnCellArray *cells = cursor->current;
    guint index = cursor->reversed ? cursor->at - 1 : cursor->at;
    if (G_LIKELY(cursor->is_plain && cells && index < cells->count &&
                 cln_cursor_is_within(cursor, cells->raw[index].path) &&
                 !(cln_cell_decode_common(&cells->raw[index], cell) & ~CLN_CELL_COMMON_FLAGS) &&
                 cln_cell_is_live(cell, cursor->txn->now))) {
        cursor->at = cursor->reversed ? index : index + 1;
        return TRUE;
    }
    ClnCell found;
    if (!cln_cursor_advance(cursor, &found))
        return FALSE;
    *cell = found;
    return TRUE;
}

/* Seeks, and returns the path of the first stored cell, or an absent one if @interval has none. The
 * cell may be dead, so this reads at most two pages. The path lasts until the cursor next moves. */
ClnBytes cln_cursor_peek(ClnCursor *cursor, ClnInterval interval, gboolean reversed);

/* Finds the live cell at @path. */
gboolean cln_cursor_find(ClnCursor *cursor, ClnBytes path, ClnCell *cell);

/* Loads the value of a @cell that the cursor has just returned, if that is absent. Returns FALSE if
 * the cell has to be skipped after all. */
gboolean cln_cursor_load_value(ClnCursor *cursor, ClnCell *cell);
