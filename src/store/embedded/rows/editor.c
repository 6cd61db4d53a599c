#include "store/embedded/rows/editor.h"

#include "base/random.h"
#include "store/embedded/rows/expired-runs.h"
#include "store/embedded/rows/garbage.h"
#include "store/embedded/rows/large-values.h"

/* Small pages suit writes, which rewrite a whole page, and large ones suit slices. A page may
 * exceed TARGET_PAGE_BYTES to hold FEW_CELLS, so that a row of a few large columns is still one
 * record. These sizes are not part of the format. */
enum {
    TARGET_PAGE_BYTES = 2048,
    FEW_CELLS = 16,
    MAX_PAGE_BYTES = 16 * 1024,
    /* A page with more cells is split at once, without waiting for the end of a large write. */
    MAX_OPEN_CELLS = 1024,
};

/* Reading a row header applies all merge operands since it was last written whole. So it is written
 * whole after about this many operands, or bytes of operands. */
enum {
    OPERANDS_PER_REWRITE = 32,
    OPERAND_BYTES_PER_REWRITE = 8192,
};

void cln_row_editor_clear(ClnRowEditor *editor)
{
    cln_cells_clear(&editor->header.cells);
    cln_cells_clear(&editor->page.cells);
    cln_cells_clear(&editor->operand);
    cln_tombstones_clear(&editor->tombstones);
    cln_buffer_clear(&editor->operand_record);
    cln_buffer_clear(&editor->record);
    cln_buffer_clear(&editor->key);
    cln_buffer_clear(&editor->value);
    cln_buffer_clear(&editor->page.from);
    cln_buffer_clear(&editor->page.last);
}

/* Keys and garbage */

static ClnBytes page_key(ClnRowEditor *editor, ClnBytes last)
{
    return cln_key_of_page(&editor->key, editor->row.family, editor->header.page_group, last);
}

/* The key of the record that holds @cells: the header, or the open page. */
static ClnBytes key_of(ClnRowEditor *editor, const ClnCellArray *cells)
{
    return cells == &editor->header.cells
               ? cln_key_of_row(&editor->key, CLN_CF_HEADERS, &editor->row)
               : page_key(editor, cln_buffer_bytes(&editor->page.last));
}

/* Call this for a cell that enters the record @key, or leaves it. */
static void track_expiry(ClnRowEditor *editor, ClnGarbageChange change, ClnBytes key,
                         const ClnRawCell *raw)
{
    ClnCell cell;
    cln_cell_decode(raw, &cell);
    cln_garbage_track_cell(editor->txn, change, key, editor->row.family, &cell);
}

static void leave_header(ClnRowEditor *editor, const ClnRawCell *raw)
{
    if (cln_raw_cell_has_ttl(raw))
        track_expiry(editor, CLN_GARBAGE_FORGET, key_of(editor, &editor->header.cells), raw);
}

/* Counts the *@freed bytes that have left @cells as garbage. */
static void sample_freed(ClnRowEditor *editor, const ClnCellArray *cells, gsize *freed)
{
    if (*freed)
        cln_garbage_sample(editor->txn, key_of(editor, cells), editor->txn->now, *freed);
    *freed = 0;
}

/* Opening */

/* A blind write cannot count the row's operands. Instead, one write in 32, picked at random,
 * rewrites the row header whole. A write of many @bytes is picked more often. */
static gboolean may_write_operand(gsize bytes)
{
    return cln_random() % OPERAND_BYTES_PER_REWRITE >=
           MAX(bytes, OPERAND_BYTES_PER_REWRITE / OPERANDS_PER_REWRITE);
}

static void start(ClnRowEditor *editor, ClnRow row, ClnBytes record, gboolean is_blind)
{
    editor->row = row;
    editor->existed = record.data != NULL;
    if (!cln_row_header_decode(&editor->header, record))
        cln_txn_report_damage(editor->txn, row.family, "row");
    editor->is_blind = is_blind;
    editor->had_deferred = editor->header.n_deferred > 0;
    editor->header_changed = editor->deleted_a_page = FALSE;
    editor->operand.count = editor->n_ignored = 0;
    editor->next_index = G_MAXUINT;
    editor->newest = G_MAXINT64;
    cln_tombstones_open(&editor->tombstones, editor->txn, row);
}

static void move_to_page(ClnRowEditor *editor, ClnRawCell unmerged)
{
    ClnCellPlace place;
    cln_row_editor_find(editor, unmerged.path, &place);
    if (place.has_cell) {
        ClnCell overridden;
        cln_cell_decode(&place.cells->raw[place.index], &overridden);
        cln_row_editor_discard(editor, place.cells, &overridden, 0);
    }
    leave_header(editor, &unmerged);
    cln_row_editor_put(editor, &place, unmerged);
    editor->header_changed = TRUE;
}

void cln_row_editor_open(ClnRowEditor *editor, ClnRow row)
{
    gboolean found = cln_txn_get(editor->txn, cln_key_of_row(&editor->key, CLN_CF_HEADERS, &row),
                                 &editor->record);
    start(editor, row, found ? cln_buffer_bytes(&editor->record) : CLN_ABSENT, FALSE);
    /* Moves the unmerged cells of earlier blind writes to their pages. */
    g_auto(ClnCellArray) unmerged = {0};
    cln_row_header_take_unmerged(&editor->header, &unmerged);
    for (guint i = 0; i < unmerged.count; i++)
        move_to_page(editor, unmerged.raw[i]);
}

void cln_row_editor_open_to_overwrite(ClnRowEditor *editor, ClnRow row, gsize bytes)
{
    if (!cln_txn_should_read(editor->txn, cln_key_of_row(&editor->key, CLN_CF_HEADERS, &row)) &&
        may_write_operand(bytes))
        start(editor, row, CLN_ABSENT, TRUE);
    else
        cln_row_editor_open(editor, row);
}

/* Storing pages */

static gboolean too_large(gsize bytes, gsize cells)
{
    return bytes > MAX_PAGE_BYTES || (bytes > TARGET_PAGE_BYTES && cells > FEW_CELLS);
}

/* Sets @bound, which is the header's first_page or last_page. */
static void set_bound(ClnRowEditor *editor, ClnBytes *bound, ClnBytes path)
{
    *bound = cln_arena_copy(&editor->txn->arena, path);
    editor->header_changed = TRUE;
}

/* A deferred delete no longer hides everything once a page gets a newer cell in its paths. */
static void update_hides_all(ClnRowEditor *editor, const ClnCellArray *cells, guint from, guint to)
{
    for (guint d = 0; d < editor->header.n_deferred; d++) {
        ClnDeferredDelete *deletion = &editor->header.deferred[d];
        for (guint i = from; i < to && deletion->hides_all; i++) {
            ClnCell cell;
            cln_cell_decode(&cells->raw[i], &cell);
            if (cell.timestamp > deletion->timestamp &&
                cln_interval_contains(deletion->paths, cell.path)) {
                deletion->hides_all = FALSE;
                editor->header_changed = TRUE;
            }
        }
    }
}

static void put_page(ClnRowEditor *editor, const ClnCellArray *cells, guint from, guint to,
                     ClnBytes last)
{
    ClnRowHeader *header = &editor->header;
    gboolean is_first = !header->page_group;
    if (is_first) {
        header->page_group = atomic_fetch_add(editor->next_serial, 1);
        header->pages_expire = 0;
    }
    if (is_first || cln_precedes(last, header->first_page))
        set_bound(editor, &header->first_page, last);
    g_auto(ClnBuffer) gap = {0};
    if (is_first || cln_precedes(header->last_page, last)) {
        cln_successor(&gap, page_key(editor, is_first ? CLN_EMPTY : header->last_page));
        gap.len -= is_first ? 1 : 0; /* the gap of a first page includes the empty path */
        set_bound(editor, &header->last_page, last);
    }
    gint64 expires =
        header->pages_expire == CLN_NEVER ? 0 : cln_cells_latest_expiry(cells, from, to);
    if (expires > header->pages_expire) {
        header->pages_expire = expires;
        editor->header_changed = TRUE;
    }
    update_hides_all(editor, cells, from, to);
    cln_expired_runs_cut(editor->txn, editor->row.family, header, cells, from, to);
    for (guint i = from; cells == &header->cells && i < to; i++) {
        if (!cln_raw_cell_has_ttl(&cells->raw[i]))
            continue;
        leave_header(editor, &cells->raw[i]);
        track_expiry(editor, CLN_GARBAGE_EXPECT, page_key(editor, last), &cells->raw[i]);
    }
    editor->value.len = 0;
    cln_cells_store(cells, from, to, &editor->value);
    cln_txn_put_page(editor->txn, page_key(editor, last), cln_buffer_bytes(&editor->value),
                     cln_bytes(gap.data, gap.len));
}

/* Stores cells from the front of @cells as new pages, until the rest is small enough or only
 * @min_left remain. Each page is filled to 1 / @fill_divisor of the size limit. */
static void split_off_pages(ClnRowEditor *editor, ClnCellArray *cells, guint min_left,
                            gsize fill_divisor)
{
    gsize rest = 0;
    for (guint i = 0; i < cells->count; i++)
        rest += cells->raw[i].record.len;
    guint from = 0;
    while (cells->count - from > min_left && too_large(rest, cells->count - from)) {
        guint to = from + 1;
        gsize bytes = cells->raw[from].record.len;
        while (to + min_left < cells->count &&
               !too_large((bytes + cells->raw[to].record.len) * fill_divisor,
                          (to + 1 - from) * fill_divisor))
            bytes += cells->raw[to++].record.len;
        put_page(editor, cells, from, to, cells->raw[to - 1].path);
        rest -= bytes;
        from = to;
    }
    cln_cells_remove(cells, 0, from);
}

/* Rows mostly grow at their end, so the pages that are split off the header are filled up. */
static void split_header(ClnRowEditor *editor)
{
    if (!editor->is_blind)
        split_off_pages(editor, &editor->header.cells, 0, 1);
}

static void close_page(ClnRowEditor *editor)
{
    ClnCellArray *cells = &editor->page.cells;
    ClnBytes last = cln_buffer_bytes(&editor->page.last);
    sample_freed(editor, cells, &editor->page.freed);
    if (editor->page.changed && cells->count) {
        split_off_pages(editor, cells, 1, 2);
        put_page(editor, cells, 0, cells->count, last);
    } else if (editor->page.changed) {
        cln_txn_delete(editor->txn, page_key(editor, last));
        editor->deleted_a_page = TRUE;
    }
    editor->page.is_open = editor->page.changed = FALSE;
}

/* Finding pages */

static gboolean seek_page(ClnRowEditor *editor, ClnSeek how, ClnBytes path)
{
    return cln_page_seek(&editor->header, editor->txn, editor->row.family, how, path, &editor->key,
                         &editor->page.cells, &editor->page.last);
}

static gboolean open_page_holds(const ClnRowEditor *editor, ClnBytes path)
{
    return editor->page.is_open && editor->page.cells.count <= MAX_OPEN_CELLS &&
           !cln_precedes(path, cln_buffer_bytes(&editor->page.from)) &&
           !cln_precedes(cln_buffer_bytes(&editor->page.last), path);
}

static void open_page(ClnRowEditor *editor, ClnBytes path)
{
    close_page(editor);
    /* If no page is left from @path on, a new one is made with the key last_page. */
    if (!seek_page(editor, CLN_AT_OR_AFTER, path))
        cln_buffer_set(&editor->page.last, editor->header.last_page);
    cln_buffer_set(&editor->page.from, path);
    editor->page.is_open = TRUE;
}

G_ALWAYS_INLINE static inline ClnCellArray *locate(ClnRowEditor *editor, ClnBytes path,
                                                   ClnBytes *last)
{
    if (editor->header.cells.count > MAX_OPEN_CELLS)
        split_header(editor);
    *last = CLN_ABSENT;
    if (cln_row_header_is_inline(&editor->header, path))
        return &editor->header.cells;
    if (!open_page_holds(editor, path))
        open_page(editor, path);
    *last = cln_buffer_bytes(&editor->page.last);
    return &editor->page.cells;
}

ClnCellArray *cln_row_editor_locate(ClnRowEditor *editor, ClnBytes path, ClnBytes *last)
{
    return locate(editor, path, last);
}

void cln_row_editor_find(ClnRowEditor *editor, ClnBytes path, ClnCellPlace *place)
{
    place->cells = locate(editor, path, &place->last);
    place->index = editor->next_index;
    place->has_cell = cln_cells_find(place->cells, path, &place->index);
}

/* Changing cells */

void cln_row_editor_discard(ClnRowEditor *editor, const ClnCellArray *cells, const ClnCell *cell,
                            gsize freed)
{
    cln_large_value_delete(editor->txn, editor->row.family, cell);
    if (cell->ttl)
        cln_garbage_track_cell(editor->txn, CLN_GARBAGE_FORGET, key_of(editor, cells),
                               editor->row.family, cell);
    *(cells == &editor->header.cells ? &editor->freed : &editor->page.freed) += freed;
}

void cln_row_editor_put(ClnRowEditor *editor, const ClnCellPlace *place, ClnRawCell raw)
{
    ClnCellArray *cells = place->cells;
    if (cln_raw_cell_has_ttl(&raw))
        track_expiry(editor, CLN_GARBAGE_EXPECT, key_of(editor, cells), &raw);
    if (place->has_cell)
        cells->raw[place->index] = raw;
    else
        cln_cells_insert(cells, place->index, raw);
    editor->next_index = place->index + 1;
    /* An operand saves little once it has half of the header's cells. */
    if (cells != &editor->header.cells)
        editor->page.changed = TRUE;
    else if (!editor->header_changed && (editor->operand.count + 1) * 2 < cells->count)
        cln_cells_set(&editor->operand, raw);
    else
        editor->header_changed = TRUE;
}

void cln_row_editor_remove(ClnRowEditor *editor, ClnCellArray *cells, guint from, guint to)
{
    cln_cells_remove(cells, from, to);
    editor->next_index = from;
    *(cells == &editor->header.cells ? &editor->header_changed : &editor->page.changed) = TRUE;
}

/* Closing */

/* After a page was deleted, narrows first_page and last_page to the pages that are left. */
static void shrink_bounds(ClnRowEditor *editor)
{
    ClnRowHeader *header = &editor->header;
    editor->header_changed = TRUE;
    if (!seek_page(editor, CLN_AT_OR_AFTER, header->first_page)) {
        header->page_group = 0;
        header->has_expired_runs = FALSE;
        return;
    }
    set_bound(editor, &header->first_page, cln_buffer_bytes(&editor->page.last));
    if (seek_page(editor, CLN_BEFORE, cln_successor(&editor->page.from, header->last_page)))
        set_bound(editor, &header->last_page, cln_buffer_bytes(&editor->page.last));
}

/* Whether to write an operand for a header that was read: only if a few cells were put in it.
 * Counters never qualify. Their timestamps are relative to the header's count of deletes, and
 * compaction may drop that header while an operand remains. */
static gboolean prefers_operand(const ClnRowEditor *editor)
{
    return !editor->header_changed && !cln_family_is_counter(editor->row.family) &&
           may_write_operand(0);
}

static void put_header(ClnRowEditor *editor, ClnBytes key)
{
    ClnBytes value = cln_row_header_encode(&editor->header, &editor->value);
    if (prefers_operand(editor))
        cln_txn_merge(editor->txn, key,
                      cln_merge_operand_encode(&editor->operand, &editor->operand_record), value);
    else
        cln_txn_put(editor->txn, key, value);
    cln_garbage_sample_header(editor->txn, key, editor->row.family, &editor->header);
}

static void delete_header(ClnRowEditor *editor, ClnBytes key)
{
    cln_txn_delete(editor->txn, key);
    cln_garbage_sample(editor->txn, key, editor->txn->now, key.len);
}

void cln_row_editor_close(ClnRowEditor *editor)
{
    const ClnRowHeader *header = &editor->header;
    ClnTxn *txn = editor->txn;
    close_page(editor);
    sample_freed(editor, &header->cells, &editor->freed);
    if (editor->deleted_a_page)
        shrink_bounds(editor);
    if (!editor->header_changed && !editor->operand.count)
        return;
    split_header(editor);

    if (editor->had_deferred != (header->n_deferred > 0))
        cln_txn_put(txn, cln_key_of_deferred_delete(&editor->key, &editor->row),
                    header->n_deferred ? CLN_EMPTY : CLN_ABSENT);
    ClnBytes key = cln_key_of_row(&editor->key, CLN_CF_HEADERS, &editor->row);
    /* A small row's key can take more than its cells, and goes when they do. */
    if (!editor->existed && header->cells.count && cln_raw_cell_has_ttl(header->cells.raw))
        cln_garbage_sample(
            txn, key, cln_cells_latest_expiry(&header->cells, 0, 1) + editor->row.family->gc_grace,
            key.len);
    if (editor->is_blind)
        cln_txn_merge(txn, key, cln_merge_operand_encode(&header->cells, &editor->operand_record),
                      CLN_ABSENT);
    else if (!cln_row_header_is_purgeable(header, editor->row.family, txn->now))
        put_header(editor, key);
    else if (editor->existed)
        delete_header(editor, key);
}
