/* cursor.h: walks the live cells of a row, in either direction. Threads: its transaction's. */
#pragma once

#include "store/embedded/rows/page-seek.h"

typedef struct {
    ClnTxn *txn;
    const ClnFamily *family;
    ClnRowHeader header;

    /* Private. */
    ClnBuffer record, key;
    ClnCellArray page;
    ClnBuffer page_last;
    ClnBuffer next_first;        /* when going backward, the first path of the page after @page */
    const ClnCellArray *current; /* the head's cells, @page, or NULL at the end */
    guint at;                    /* the slot to come, or the one after it when going backward */
    ClnInterval interval;
    gboolean reversed;
    ClnCellArray unmerged;
    guint unmerged_from, unmerged_to; /* those that are still to come */
} ClnCursor;

void cln_cursor_init(ClnCursor *cursor, ClnTxn *txn, const ClnFamily *family);
void cln_cursor_clear(ClnCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCursor, cln_cursor_clear)

/* Each turns to a row: by its id, or by its head's record, which is borrowed. */
void cln_cursor_open(ClnCursor *cursor, ClnBytes row_id);
void cln_cursor_open_record(ClnCursor *cursor, ClnBytes record);

/* Whether the row is as if it had never been. */
gboolean cln_cursor_row_is_purgeable(const ClnCursor *cursor);

/* Starts at one end of @interval, which is borrowed. */
void cln_cursor_seek(ClnCursor *cursor, ClnInterval interval, gboolean reversed);

/* *@cell lasts until the cursor next moves. */
gboolean cln_cursor_next(ClnCursor *cursor, ClnCell *cell);

/* Finds the live cell at @path. */
gboolean cln_cursor_find(ClnCursor *cursor, ClnBytes path, ClnCell *cell);
