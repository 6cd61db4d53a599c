#include "store/embedded/cursor.h"

#include "model/table.h"

void cln_cursor_init(ClnCursor *cursor, ClnTxn *txn, const ClnFamily *family)
{
    *cursor = (ClnCursor){txn, family};
}

void cln_cursor_clear(ClnCursor *cursor)
{
    cln_page_clear(&cursor->head.cells);
    cln_page_clear(&cursor->page);
    cln_page_clear(&cursor->strays);
    cln_buffer_clear(&cursor->record);
    cln_buffer_clear(&cursor->key);
    cln_buffer_clear(&cursor->page_last);
    cln_buffer_clear(&cursor->next_first);
}

void cln_cursor_open_record(ClnCursor *cursor, ClnBytes record)
{
    cursor->page.count = 0;
    cursor->current = NULL;
    if (!cln_head_decode(&cursor->head, record))
        cln_txn_report_damage(cursor->txn, cursor->family, "row");
    cln_head_take_strays(&cursor->head, &cursor->strays);
}

void cln_cursor_open(ClnCursor *cursor, ClnBytes row_id)
{
    ClnBytes key = cln_key_of_row(&cursor->key, CLN_SPACE_HEADS, &(ClnRow){cursor->family, row_id});
    gboolean found = cln_txn_get(cursor->txn, key, &cursor->record);
    cln_cursor_open_record(cursor, found ? cln_buffer_bytes(&cursor->record) : CLN_ABSENT);
}

gboolean cln_cursor_is_forgotten(const ClnCursor *cursor)
{
    const ClnPage *strays = &cursor->strays;
    gint64 now = cursor->txn->now;
    return cln_head_is_forgotten(&cursor->head, cursor->family, now) &&
           (!strays->count ||
            cln_is_forgotten(cln_page_expires(strays, 0, strays->count), cursor->family, now));
}

static gboolean load_page(ClnCursor *cursor, ClnSeek how, ClnBytes path)
{
    return cln_head_seek_page(&cursor->head, cursor->txn, cursor->family, how, path, &cursor->key,
                              &cursor->page, &cursor->page_last);
}

/* Returns the cells among which @path belongs, or else the first ones after it. */
static const ClnPage *locate(ClnCursor *cursor, ClnBytes path)
{
    const ClnPage *page = &cursor->page;
    if (cln_head_holds(&cursor->head, path))
        return &cursor->head.cells;
    gboolean loaded = page->count && !cln_precedes(path, page->slots[0].path) &&
                      !cln_precedes(cln_buffer_bytes(&cursor->page_last), path);
    return loaded || load_page(cursor, CLN_AT_OR_AFTER, path) ? page : &cursor->head.cells;
}

void cln_cursor_seek(ClnCursor *cursor, ClnSpan span, gboolean reversed)
{
    ClnBytes start = reversed ? span.to : span.from;
    cursor->span = span;
    cursor->reversed = reversed;
    cursor->current = locate(cursor, start);
    cursor->at = cln_page_find(cursor->current, start);
    cursor->strays_from = cln_page_find(&cursor->strays, span.from);
    cursor->strays_to = cln_page_find(&cursor->strays, span.to);
}

static const ClnPage *following_page(ClnCursor *cursor)
{
    ClnBytes last = cln_buffer_bytes(&cursor->page_last);
    if (cursor->current != &cursor->page || !cln_precedes(last, cursor->span.to))
        return NULL;
    return load_page(cursor, CLN_AFTER, last) ? &cursor->page : &cursor->head.cells;
}

static const ClnPage *preceding_page(ClnCursor *cursor)
{
    const ClnPage *current = cursor->current;
    if (cln_head_holds(&cursor->head, cursor->span.from) ||
        (current->count && !cln_precedes(cursor->span.from, current->slots[0].path)))
        return NULL;
    gboolean is_in_pages = current == &cursor->page;
    if (is_in_pages)
        cln_buffer_set(&cursor->next_first, current->slots[0].path);
    else
        cln_successor(&cursor->page_last, cursor->head.fence);
    if (!load_page(cursor, CLN_BEFORE, cln_buffer_bytes(&cursor->page_last)))
        return NULL;
    if (is_in_pages &&
        !cln_precedes(cln_buffer_bytes(&cursor->page_last), cln_buffer_bytes(&cursor->next_first)))
        cln_txn_report_inconsistency(cursor->txn, cursor->family, CLN_PAGES_OUT_OF_ORDER);
    return &cursor->page;
}

static const ClnSlot *step_forward(ClnCursor *cursor)
{
    while (cursor->current && cursor->at == cursor->current->count) {
        cursor->current = following_page(cursor);
        cursor->at = 0;
    }
    const ClnSlot *slot = cursor->current ? &cursor->current->slots[cursor->at++] : NULL;
    return slot && cln_precedes(slot->path, cursor->span.to) ? slot : NULL;
}

static const ClnSlot *step_backward(ClnCursor *cursor)
{
    while (cursor->current && !cursor->at) {
        cursor->current = preceding_page(cursor);
        cursor->at = cursor->current ? cursor->current->count : 0;
    }
    const ClnSlot *slot = cursor->current ? &cursor->current->slots[--cursor->at] : NULL;
    return slot && !cln_precedes(slot->path, cursor->span.from) ? slot : NULL;
}

/* Returns whichever comes first: the next stray, or @slot, which was just stepped to. */
static const ClnSlot *weave_stray(ClnCursor *cursor, const ClnSlot *slot)
{
    gboolean reversed = cursor->reversed;
    const ClnSlot *stray =
        &cursor->strays.slots[reversed ? cursor->strays_to - 1 : cursor->strays_from];
    int order = slot ? cln_bytes_compare(stray->path, slot->path) : 0;
    if (reversed ? order < 0 : order > 0)
        return slot;
    if (order)
        cursor->at = reversed ? cursor->at + 1 : cursor->at - 1;
    if (reversed)
        cursor->strays_to--;
    else
        cursor->strays_from++;
    return stray;
}

static gboolean decode_live(const ClnCursor *cursor, const ClnSlot *slot, ClnCell *cell)
{
    cln_slot_decode(slot, cell);
    return cln_cell_is_live(cell, cursor->txn->now) && !cln_head_hides(&cursor->head, cell) &&
           (G_LIKELY(!cursor->family->dropped) ||
            !cln_table_is_dropped(cursor->family, cell->path));
}

gboolean cln_cursor_next(ClnCursor *cursor, ClnCell *cell)
{
    for (;;) {
        const ClnSlot *slot = cursor->reversed ? step_backward(cursor) : step_forward(cursor);
        if (!slot)
            cursor->current = NULL;
        if (G_UNLIKELY(cursor->strays_from < cursor->strays_to))
            slot = weave_stray(cursor, slot);
        if (!slot)
            return FALSE;
        if (decode_live(cursor, slot, cell))
            return TRUE;
    }
}

gboolean cln_cursor_find(ClnCursor *cursor, ClnBytes path, ClnCell *cell)
{
    const ClnSlot *slot = cln_page_get(&cursor->strays, path);
    if (!slot)
        slot = cln_page_get(locate(cursor, path), path);
    cursor->current = NULL;
    cursor->strays_to = 0;
    return slot && decode_live(cursor, slot, cell);
}
