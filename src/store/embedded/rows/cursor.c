#include "store/embedded/rows/cursor.h"

#include "model/table.h"

void cln_cursor_clear(ClnCursor *cursor)
{
    cln_cells_clear(&cursor->header.cells);
    cln_cells_clear(&cursor->page);
    cln_cells_clear(&cursor->unmerged);
    cln_buffer_clear(&cursor->record);
    cln_buffer_clear(&cursor->key);
    cln_buffer_clear(&cursor->page_last);
    cln_buffer_clear(&cursor->next_first);
}

void cln_cursor_open_record(ClnCursor *cursor, ClnBytes record)
{
    cursor->page.count = 0;
    cursor->current = NULL;
    if (!cln_row_header_decode(&cursor->header, record))
        cln_txn_report_damage(cursor->txn, cursor->family, "row");
    cln_row_header_take_unmerged(&cursor->header, &cursor->unmerged);
}

void cln_cursor_open(ClnCursor *cursor, ClnBytes row_id)
{
    ClnBytes key = cln_key_of_row(&cursor->key, CLN_CF_HEADERS, &(ClnRow){cursor->family, row_id});
    gboolean found = cln_txn_get(cursor->txn, key, &cursor->record);
    cln_cursor_open_record(cursor, found ? cln_buffer_bytes(&cursor->record) : CLN_ABSENT);
}

gboolean cln_cursor_row_is_purgeable(const ClnCursor *cursor)
{
    const ClnCellArray *unmerged = &cursor->unmerged;
    gint64 now = cursor->txn->now;
    return cln_row_header_is_purgeable(&cursor->header, cursor->family, now) &&
           (!unmerged->count ||
            cln_is_past_grace(cln_cells_latest_expiry(unmerged, 0, unmerged->count), cursor->family,
                              now));
}

static gboolean load_page(ClnCursor *cursor, ClnSeek how, ClnBytes path)
{
    return cln_page_seek(&cursor->header, cursor->txn, cursor->family, how, path, &cursor->key,
                         &cursor->page, &cursor->page_last);
}

/* Returns the page, or the header's cells, where @path belongs. If that page is gone, returns the
 * next one. */
static const ClnCellArray *locate(ClnCursor *cursor, ClnBytes path)
{
    const ClnCellArray *page = &cursor->page;
    if (cln_row_header_is_inline(&cursor->header, path))
        return &cursor->header.cells;
    gboolean loaded = page->count && !cln_precedes(path, page->raw[0].path) &&
                      !cln_precedes(cln_buffer_bytes(&cursor->page_last), path);
    return loaded || load_page(cursor, CLN_AT_OR_AFTER, path) ? page : &cursor->header.cells;
}

void cln_cursor_seek(ClnCursor *cursor, ClnInterval interval, gboolean reversed)
{
    ClnBytes start = reversed ? interval.to : interval.from;
    cursor->interval = interval;
    cursor->reversed = reversed;
    cursor->current = locate(cursor, start);
    cursor->at = cln_cells_lower_bound(cursor->current, start);
    cursor->unmerged_from = cln_cells_lower_bound(&cursor->unmerged, interval.from);
    cursor->unmerged_to = cln_cells_lower_bound(&cursor->unmerged, interval.to);
}

static const ClnCellArray *following_page(ClnCursor *cursor)
{
    ClnBytes last = cln_buffer_bytes(&cursor->page_last);
    if (cursor->current != &cursor->page || !cln_precedes(last, cursor->interval.to))
        return NULL;
    return load_page(cursor, CLN_AFTER, last) ? &cursor->page : &cursor->header.cells;
}

static const ClnCellArray *preceding_page(ClnCursor *cursor)
{
    const ClnCellArray *current = cursor->current;
    if (cln_row_header_is_inline(&cursor->header, cursor->interval.from) ||
        (current->count && !cln_precedes(cursor->interval.from, current->raw[0].path)))
        return NULL;
    gboolean is_in_pages = current == &cursor->page;
    if (is_in_pages)
        cln_buffer_set(&cursor->next_first, current->raw[0].path);
    else
        cln_successor(&cursor->page_last, cursor->header.last_page);
    if (!load_page(cursor, CLN_BEFORE, cln_buffer_bytes(&cursor->page_last)))
        return NULL;
    if (is_in_pages &&
        !cln_precedes(cln_buffer_bytes(&cursor->page_last), cln_buffer_bytes(&cursor->next_first)))
        cln_txn_report_inconsistency(cursor->txn, cursor->family, CLN_PAGES_OUT_OF_ORDER);
    return &cursor->page;
}

static const ClnRawCell *step_forward(ClnCursor *cursor)
{
    while (cursor->current && cursor->at == cursor->current->count) {
        cursor->current = following_page(cursor);
        cursor->at = 0;
    }
    const ClnRawCell *raw = cursor->current ? &cursor->current->raw[cursor->at++] : NULL;
    return raw && cln_precedes(raw->path, cursor->interval.to) ? raw : NULL;
}

static const ClnRawCell *step_backward(ClnCursor *cursor)
{
    while (cursor->current && !cursor->at) {
        cursor->current = preceding_page(cursor);
        cursor->at = cursor->current ? cursor->current->count : 0;
    }
    const ClnRawCell *raw = cursor->current ? &cursor->current->raw[--cursor->at] : NULL;
    return raw && !cln_precedes(raw->path, cursor->interval.from) ? raw : NULL;
}

/* Returns whichever comes first: the next unmerged cell, or @raw, which the cursor has just stepped
 * to and which may be NULL. At the same path, the unmerged cell replaces @raw. */
static const ClnRawCell *merge_unmerged(ClnCursor *cursor, const ClnRawCell *raw)
{
    gboolean reversed = cursor->reversed;
    const ClnRawCell *unmerged =
        &cursor->unmerged.raw[reversed ? cursor->unmerged_to - 1 : cursor->unmerged_from];
    int order = raw ? cln_bytes_compare(unmerged->path, raw->path) : 0;
    if (reversed ? order < 0 : order > 0)
        return raw;
    if (order)
        cursor->at = reversed ? cursor->at + 1 : cursor->at - 1;
    if (reversed)
        cursor->unmerged_to--;
    else
        cursor->unmerged_from++;
    return unmerged;
}

static gboolean decode_live(const ClnCursor *cursor, const ClnRawCell *raw, ClnCell *cell)
{
    cln_cell_decode(raw, cell);
    return cln_cell_is_live(cell, cursor->txn->now) &&
           !cln_row_header_hides(&cursor->header, cell) &&
           (G_LIKELY(!cursor->family->dropped) ||
            !cln_table_is_dropped(cursor->family, cell->path));
}

gboolean cln_cursor_next(ClnCursor *cursor, ClnCell *cell)
{
    for (;;) {
        const ClnRawCell *raw = cursor->reversed ? step_backward(cursor) : step_forward(cursor);
        if (!raw)
            cursor->current = NULL;
        if (G_UNLIKELY(cursor->unmerged_from < cursor->unmerged_to))
            raw = merge_unmerged(cursor, raw);
        if (!raw)
            return FALSE;
        if (decode_live(cursor, raw, cell))
            return TRUE;
    }
}

gboolean cln_cursor_find(ClnCursor *cursor, ClnBytes path, ClnCell *cell)
{
    const ClnRawCell *raw = cln_cells_get(&cursor->unmerged, path);
    if (!raw)
        raw = cln_cells_get(locate(cursor, path), path);
    cursor->current = NULL;
    cursor->unmerged_to = 0;
    return raw && decode_live(cursor, raw, cell);
}
