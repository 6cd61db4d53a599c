#include "store/embedded/rows/cursor.h"

#include "model/table.h"
#include "store/embedded/rows/large-values.h"

enum {
    MIN_PAGES_IN_RUN = 8, /* fewer dead pages are not worth recording */
};

void cln_cursor_clear(ClnCursor *cursor)
{
    cln_cells_clear(&cursor->header.cells);
    cln_cells_clear(&cursor->page);
    cln_cells_clear(&cursor->unmerged);
    cln_buffer_clear(&cursor->record);
    cln_buffer_clear(&cursor->header_key);
    cln_buffer_clear(&cursor->key);
    cln_buffer_clear(&cursor->page_last);
    cln_buffer_clear(&cursor->next_first);
    cln_buffer_clear(&cursor->value);
    cln_buffer_clear(&cursor->dead.from);
    cln_expired_run_clear(&cursor->dead.run);
}

static void open_header(ClnCursor *cursor, ClnBytes record)
{
    cursor->page.count = 0;
    cursor->current = NULL;
    if (!cln_row_header_decode(&cursor->header, record))
        cln_txn_report_damage(cursor->txn, cursor->family, "row");
    cln_row_header_take_unmerged(&cursor->header, &cursor->unmerged);
    cursor->has_live_pages = cursor->txn->now < cursor->header.pages_expire;
}

void cln_cursor_open_empty(ClnCursor *cursor)
{
    open_header(cursor, CLN_ABSENT);
}

void cln_cursor_open_found(ClnCursor *cursor, ClnRecord found)
{
    open_header(cursor, found.value);
    cursor->row_id = cln_bytes_after(found.key, 1 + CLN_ID_SIZE);
}

void cln_cursor_open(ClnCursor *cursor, ClnBytes row_id)
{
    ClnBytes key =
        cln_key_of_row(&cursor->header_key, CLN_CF_HEADERS, &(ClnRow){cursor->family, row_id});
    gboolean found = cln_txn_get(cursor->txn, key, &cursor->record);
    cln_cursor_open_found(cursor,
                          (ClnRecord){key, found ? cln_buffer_bytes(&cursor->record) : CLN_ABSENT});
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

/* Pages */

static gboolean is_in_live_pages(const ClnCursor *cursor, ClnBytes path)
{
    return cursor->has_live_pages && !cln_row_header_is_inline(&cursor->header, path);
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
    if (!is_in_live_pages(cursor, path))
        return &cursor->header.cells;
    gboolean loaded = page->count && !cln_precedes(path, page->raw[0].path) &&
                      !cln_precedes(cln_buffer_bytes(&cursor->page_last), path);
    return loaded || load_page(cursor, CLN_AT_OR_AFTER, path) ? page : &cursor->header.cells;
}

/* Testing the far end of @cells, which may be NULL, mostly saves a comparison for each of them. */
static void enter(ClnCursor *cursor, const ClnCellArray *cells)
{
    cursor->current = cells;
    cursor->is_all_within = FALSE;
    if (cells && cells->count)
        cursor->is_all_within =
            cln_cursor_is_within(cursor, cells->raw[cursor->reversed ? 0 : cells->count - 1].path);
}

void cln_cursor_seek(ClnCursor *cursor, ClnInterval interval, gboolean reversed)
{
    ClnBytes start = reversed ? interval.to : interval.from;
    cursor->interval = interval;
    cursor->reversed = reversed;
    enter(cursor, locate(cursor, start));
    cursor->at = cln_cells_lower_bound(cursor->current, start);
    cursor->unmerged_from = cln_cells_lower_bound(&cursor->unmerged, interval.from);
    cursor->unmerged_to = cln_cells_lower_bound(&cursor->unmerged, interval.to);
    cursor->is_plain = cursor->unmerged_from >= cursor->unmerged_to && !cursor->header.n_deferred &&
                       !cursor->family->dropped;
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
    if (!is_in_live_pages(cursor, cursor->interval.from) ||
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

/* Dead pages */

/* Moves to the far end of @paths, in which the pages have only dead cells. */
static void jump(ClnCursor *cursor, ClnInterval paths)
{
    ClnBytes end = cursor->reversed ? paths.from : paths.to;
    cursor->dead.pages_since_jump = 0;
    enter(cursor, locate(cursor, end));
    /* The header's cells are not known to be dead. */
    cursor->at = cursor->current == &cursor->page ? cln_cells_lower_bound(&cursor->page, end) : 0;
}

static const ClnInterval *find_hidden(const ClnRowHeader *header, ClnBytes path)
{
    for (guint i = 0; i < header->n_deferred; i++) {
        if (header->deferred[i].hides_all && cln_interval_contains(header->deferred[i].paths, path))
            return &header->deferred[i].paths;
    }
    return NULL;
}

/* Call this before leaving a page. If that lies in a recorded run, or under a deferred delete that
 * hides all, it jumps to the far end of that and returns TRUE. A lookup of a run costs as much as
 * several pages, so it looks only after 2, 4, 8 and so on dead pages. */
static gboolean jump_over_dead(ClnCursor *cursor)
{
    if (cursor->current != &cursor->page || !cursor->page.count)
        return FALSE;
    guint since_jump = ++cursor->dead.pages_since_jump;
    /* The first page that is left may have had live cells. */
    if (++cursor->dead.pages < 2)
        return FALSE;
    ClnBytes first = cursor->page.raw[0].path;
    if (cursor->reversed || cursor->dead.pages == 2)
        cln_buffer_set(&cursor->dead.from, first);
    if (since_jump < 2 || (since_jump & (since_jump - 1)))
        return FALSE;
    ClnExpiredRun *run = &cursor->dead.run;
    const ClnInterval *dead = find_hidden(&cursor->header, first);
    if (!dead && cln_expired_run_find(cursor->txn, &cursor->header, first, run) &&
        cln_interval_contains(run->paths, first))
        dead = &run->paths;
    /* A jump back into this page would meet cells again that unmerged cells have overridden. */
    if (!dead ||
        (!cursor->reversed && !cln_precedes(cln_buffer_bytes(&cursor->page_last), dead->to)))
        return FALSE;
    jump(cursor, *dead);
    return TRUE;
}

static void end_dead_pages(ClnCursor *cursor)
{
    if (cursor->dead.pages >= MIN_PAGES_IN_RUN)
        cln_expired_runs_report(cursor->txn, &(ClnRow){cursor->family, cursor->row_id},
                                cln_buffer_bytes(&cursor->dead.from));
    cursor->dead.pages = cursor->dead.pages_since_jump = 0;
}

/* Cells */

static const ClnRawCell *step_forward(ClnCursor *cursor)
{
    while (cursor->current && cursor->at == cursor->current->count) {
        if (jump_over_dead(cursor))
            continue;
        enter(cursor, following_page(cursor));
        cursor->at = 0;
    }
    const ClnRawCell *raw = cursor->current ? &cursor->current->raw[cursor->at++] : NULL;
    return raw && cln_cursor_is_within(cursor, raw->path) ? raw : NULL;
}

static const ClnRawCell *step_backward(ClnCursor *cursor)
{
    while (cursor->current && !cursor->at) {
        if (jump_over_dead(cursor))
            continue;
        enter(cursor, preceding_page(cursor));
        cursor->at = cursor->current ? cursor->current->count : 0;
    }
    const ClnRawCell *raw = cursor->current ? &cursor->current->raw[--cursor->at] : NULL;
    return raw && cln_cursor_is_within(cursor, raw->path) ? raw : NULL;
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

/* A missing value with a TTL was removed as expired: after the transaction began, or before the
 * clock was set back. */
gboolean cln_cursor_load_value(ClnCursor *cursor, ClnCell *cell)
{
    if (cln_large_value_load(cursor->txn, cursor->family, cell, &cursor->value))
        return TRUE;
    if (!cell->ttl)
        cln_txn_report_inconsistency(cursor->txn, cursor->family, "a large value is missing");
    return FALSE;
}

static inline gboolean decode_live(ClnCursor *cursor, const ClnRawCell *raw, ClnCell *cell)
{
    cln_cell_decode(raw, cell);
    return cln_cell_is_live(cell, cursor->txn->now) &&
           !cln_row_header_hides(&cursor->header, cell) &&
           (G_LIKELY(!cursor->family->dropped) ||
            !cln_table_is_dropped(cursor->family, cell->path)) &&
           (G_LIKELY(!cell->large.id) || cursor->skips_values || cursor->is_peeking ||
            cln_cursor_load_value(cursor, cell));
}

gboolean cln_cursor_advance(ClnCursor *cursor, ClnCell *cell)
{
    for (;;) {
        const ClnRawCell *raw = cursor->reversed ? step_backward(cursor) : step_forward(cursor);
        if (!raw)
            cursor->current = NULL;
        if (G_UNLIKELY(cursor->unmerged_from < cursor->unmerged_to))
            raw = merge_unmerged(cursor, raw);
        if (raw && !decode_live(cursor, raw, cell) && !cursor->is_peeking)
            continue;
        if (G_UNLIKELY(cursor->dead.pages))
            end_dead_pages(cursor);
        return raw != NULL;
    }
}

ClnBytes cln_cursor_peek(ClnCursor *cursor, ClnInterval interval, gboolean reversed)
{
    ClnCell cell;
    cln_cursor_seek(cursor, interval, reversed);
    cursor->is_peeking = TRUE;
    gboolean found = cln_cursor_advance(cursor, &cell);
    cursor->is_peeking = FALSE;
    return found ? cell.path : CLN_ABSENT;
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
