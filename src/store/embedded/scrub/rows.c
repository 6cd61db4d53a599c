/* Checks one row: its pages against one another and its header, and its cells against its
 * tombstones. The same code runs twice: on the snapshot to find problems, and under the row's lock
 * to confirm and repair them. It reads the pages directly, because ClnCursor and ClnRowEditor
 * refuse an inconsistent row. */
#include "base/error.h"
#include "store/embedded/rows/expired-runs.h"
#include "store/embedded/rows/mutate.h"
#include "store/embedded/rows/tombstones.h"
#include "store/embedded/scrub/private.h"

typedef enum {
    MISPLACED_CELL,
    PAGE_OUT_OF_BOUNDS,
    PAGE_OUTLIVES_HEADER,
    OVERLAPPING_TOMBSTONE,
    UNLISTED_DEFERRED_DELETE,
    LIVE_PAGE_IN_RUN,
    PROBLEMS,
} RowProblem;

static const char *const descriptions[PROBLEMS] = {
    [MISPLACED_CELL] = "columns that are in the wrong page, or stored twice",
    [PAGE_OUT_OF_BOUNDS] = "pages outside the row header's bounds",
    [PAGE_OUTLIVES_HEADER] = "pages that expire after the row header",
    [OVERLAPPING_TOMBSTONE] = "range tombstones that overlap",
    [UNLISTED_DEFERRED_DELETE] = "deferred deletes that would never finish",
    [LIVE_PAGE_IN_RUN] = "pages that reads skip as expired, but that have live columns",
};

typedef struct {
    ClnScrub *scrub;
    ClnTxn *txn;
    ClnRow row;
    gboolean repairs;

    ClnRowHeader header;
    ClnCellArray page;
    ClnBuffer key, previous, value;
    ClnBuffer first_page, last_page; /* the header's bounds, widened to all pages seen */
    GArray *misplaced;               /* of ClnRawCell, in the transaction's arena */
    guint64 cells;
    guint64 counts[PROBLEMS];
    guint64 covered;   /* cells that are in their place, and that a tombstone covers */
    ClnBuffer example; /* the first of those, encoded */
} RowCheck;

static void row_check_clear(RowCheck *check)
{
    cln_cells_clear(&check->header.cells);
    cln_cells_clear(&check->page);
    cln_buffer_clear(&check->key);
    cln_buffer_clear(&check->previous);
    cln_buffer_clear(&check->value);
    cln_buffer_clear(&check->first_page);
    cln_buffer_clear(&check->last_page);
    cln_buffer_clear(&check->example);
    g_clear_pointer(&check->misplaced, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowCheck, row_check_clear)

static gboolean has_problems(const RowCheck *check)
{
    for (RowProblem problem = 0; problem < PROBLEMS; problem++) {
        if (check->counts[problem])
            return TRUE;
    }
    return FALSE;
}

/* Cells */

static gboolean is_covered(RowCheck *check, const ClnRawCell *raw)
{
    ClnCell cell;
    cln_cell_decode(raw, &cell);
    return !cln_row_header_hides(&check->header, &cell) &&
           cln_tombstones_suppress(check->txn, &check->row, &check->header, cell.path,
                                   cell.timestamp);
}

static void take_misplaced(RowCheck *check, const ClnRawCell *raw)
{
    check->counts[MISPLACED_CELL]++;
    if (!check->repairs)
        return;
    if (is_covered(check, raw)) {
        ClnCell cell;
        cln_cell_decode(raw, &cell);
        cln_large_value_delete(check->txn, check->row.family, &cell);
        return;
    }
    if (!check->misplaced)
        check->misplaced = g_array_new(FALSE, FALSE, sizeof(ClnRawCell));
    ClnRawCell kept = cln_raw_cell_of(cln_arena_copy(&check->txn->arena, raw->record));
    g_array_append_val(check->misplaced, kept);
}

/* A delete may have missed a covered cell, but it can be legitimate (README.md), so it is kept. */
static void count_if_covered(RowCheck *check, const ClnRawCell *raw)
{
    if (is_covered(check, raw) && !check->covered++)
        cln_buffer_set(&check->example, raw->record);
}

/* The result lasts until the next use of @check->value. */
static ClnBytes name_of(RowCheck *check, ClnCell *cell)
{
    const ClnFamily *family = check->row.family;
    ClnBytes name =
        cln_cell_name(cell, family, cln_path_super_size(family, cell->path), &check->value);
    return name.data ? name : cell->path;
}

/* A value with a TTL may have been removed as expired, before the clock was set back. */
static void report_missing_value(RowCheck *check, ClnCell *cell)
{
    g_autofree char *problem = g_strdup_printf(
        "the large value of the column %s is missing; write the column again, or delete it",
        CLN_QUOTE(name_of(check, cell)));
    if (!cell->ttl)
        cln_scrub_check(check->scrub, check->row.id,
                        g_error_new_literal(CLN_ERROR, CLN_ERROR_DAMAGED, problem));
    else if (cln_cell_is_live(cell, cln_scrub_now(check->scrub)))
        cln_scrub_warn(check->scrub, check->row.id, problem);
}

/* Nothing can repair a missing value, so only the check on the snapshot looks for one. */
static void check_value(RowCheck *check, const ClnRawCell *raw)
{
    ClnCell cell;
    cln_cell_decode(raw, &cell);
    if (!cell.large.id || !check->scrub)
        return;
    cln_serial_set_add(check->scrub->serials, cell.large.id);
    if (cln_cell_is_live(&cell, check->txn->now) &&
        !cln_large_value_is_whole(check->txn, check->row.family, &cell) && !check->txn->error)
        report_missing_value(check, &cell);
    cln_scrub_advance(check->scrub, cell.large.size, &check->txn->error);
}

/* Whether any tombstone overlaps @cells. If none does, that saves a lookup for each cell. */
static gboolean may_have_deleted(RowCheck *check, const ClnCellArray *cells)
{
    if (!check->header.has_deletes || !cells->count)
        return FALSE;
    ClnBytes low = cells->raw[0].path, high = low;
    for (guint i = 1; i < cells->count; i++) {
        ClnBytes path = cells->raw[i].path;
        low = cln_precedes(path, low) ? path : low;
        high = cln_precedes(high, path) ? path : high;
    }
    return cln_tombstones_exist_between(check->txn, &check->row, &check->header, low, high);
}

/* Removes from @cells those that are out of order, or outside (@low, @high]. Either bound may be
 * absent. Returns whether there were any. */
static gboolean extract_misplaced(RowCheck *check, ClnCellArray *cells, ClnBytes low, ClnBytes high)
{
    gboolean checks_tombstones = may_have_deleted(check, cells);
    guint count = cells->count, kept = 0;
    for (guint i = 0; i < count; i++) {
        ClnRawCell raw = cells->raw[i];
        check_value(check, &raw);
        if ((low.data && !cln_precedes(low, raw.path)) ||
            (high.data && cln_precedes(high, raw.path))) {
            take_misplaced(check, &raw);
            continue;
        }
        if (checks_tombstones)
            count_if_covered(check, &raw);
        cells->raw[kept++] = raw;
        low = raw.path;
    }
    check->cells += count;
    cells->count = kept;
    return kept < count;
}

/* Pages */

static void check_page(RowCheck *check, ClnRecord record, gboolean is_first)
{
    ClnRowHeader *header = &check->header;
    ClnCellArray *cells = &check->page;
    ClnBytes last = cln_page_key_path(cln_buffer_bytes(&check->key));
    if (!cln_cells_load(cells, record.value) || !cells->count) {
        cln_txn_report_damage(check->txn, check->row.family, "page");
        return;
    }
    check->counts[PAGE_OUT_OF_BOUNDS] +=
        cln_precedes(last, header->first_page) || cln_precedes(header->last_page, last);
    if (cln_precedes(last, cln_buffer_bytes(&check->first_page)))
        cln_buffer_set(&check->first_page, last);
    if (cln_precedes(cln_buffer_bytes(&check->last_page), last))
        cln_buffer_set(&check->last_page, last);
    gint64 expires =
        header->pages_expire == CLN_NEVER ? 0 : cln_cells_latest_expiry(cells, 0, cells->count);
    if (expires > header->pages_expire) {
        check->counts[PAGE_OUTLIVES_HEADER]++;
        header->pages_expire = expires;
    }

    if (extract_misplaced(check, cells, is_first ? CLN_ABSENT : cln_buffer_bytes(&check->previous),
                          last) &&
        check->repairs) {
        check->value.len = 0;
        cln_cells_store(cells, 0, cells->count, &check->value);
        cln_txn_put(check->txn, cln_buffer_bytes(&check->key),
                    cells->count ? cln_buffer_bytes(&check->value) : CLN_ABSENT);
    }
    check->counts[LIVE_PAGE_IN_RUN] += cln_expired_runs_cut(check->txn, check->row.family, header,
                                                            cells, 0, cells->count) != FALSE;
    cln_buffer_set(&check->previous, last);
}

static void check_pages(RowCheck *check)
{
    const ClnRowHeader *header = &check->header;
    cln_buffer_set(&check->first_page, header->first_page);
    cln_buffer_set(&check->last_page, header->last_page);
    gsize prefix_len =
        cln_key_of_page(&check->key, check->row.family, header->page_group, CLN_EMPTY).len;
    ClnRecord found;
    for (ClnSeek how = CLN_AT_OR_AFTER;
         cln_txn_seek(check->txn, how, cln_buffer_bytes(&check->key), prefix_len, &found);
         how = CLN_AFTER) {
        /* @scrub is NULL under the row's lock, where reporting progress must not block. */
        if (check->scrub && !cln_scrub_advance(check->scrub, found.value.len, &check->txn->error))
            return;
        cln_buffer_set(&check->key, found.key);
        check_page(check, found, how == CLN_AT_OR_AFTER);
    }
}

/* The header */

/* Widens the header's bounds to include every page. Inline cells that end up within the bounds are
 * treated as misplaced. Otherwise they would pass for unmerged cells, which override those in the
 * pages whatever their timestamps. */
static void widen_bounds(RowCheck *check)
{
    ClnRowHeader *header = &check->header;
    guint from = cln_row_header_count_unmerged(header);
    header->first_page = cln_buffer_bytes(&check->first_page);
    header->last_page = cln_buffer_bytes(&check->last_page);
    guint to = cln_row_header_count_unmerged(header);
    for (guint i = from; i < to; i++)
        take_misplaced(check, &header->cells.raw[i]);
    cln_cells_remove(&header->cells, from, to);
}

static void check_deferred(RowCheck *check)
{
    ClnBytes key = cln_key_of_deferred_delete(&check->key, &check->row);
    if (!check->header.n_deferred || cln_txn_get(check->txn, key, &check->value))
        return;
    check->counts[UNLISTED_DEFERRED_DELETE]++;
    if (check->repairs)
        cln_txn_put(check->txn, key, CLN_EMPTY);
}

static void check_row(RowCheck *check, ClnBytes record)
{
    ClnRowHeader *header = &check->header;
    if (!cln_row_header_decode(header, record))
        cln_txn_report_damage(check->txn, check->row.family, "row");
    if (header->has_range_tombstones)
        check->counts[OVERLAPPING_TOMBSTONE] =
            cln_tombstones_count_overlaps(check->txn, &check->row);
    if (check->counts[OVERLAPPING_TOMBSTONE] && check->repairs)
        cln_tombstones_rewrite_ranges(check->txn, &check->row);
    check_deferred(check);
    extract_misplaced(check, &header->cells, CLN_ABSENT, CLN_ABSENT);
    if (header->page_group) {
        check_pages(check);
        widen_bounds(check);
    }
}

/* With the misplaced cells removed, the row is consistent, so an editor can put them back. */
static void store_repairs(RowCheck *check, atomic_uint_fast64_t *next_serial)
{
    cln_txn_put(check->txn, cln_key_of_row(&check->key, CLN_CF_HEADERS, &check->row),
                cln_row_header_encode(&check->header, &check->value));

    g_auto(ClnRowEditor) editor = {check->txn, next_serial};
    cln_row_editor_open(&editor, check->row);
    editor.header_changed = TRUE;
    for (guint i = 0; check->misplaced && i < check->misplaced->len; i++)
        cln_mutate_reinsert(&editor, g_array_index(check->misplaced, ClnRawCell, i));
    cln_row_editor_close(&editor);
}

/* Confirming and repairing */

static char *describe(const RowCheck *check)
{
    GString *text = g_string_new(NULL);
    for (RowProblem problem = 0; problem < PROBLEMS; problem++) {
        if (check->counts[problem])
            g_string_append_printf(text, "%s%s (%" G_GUINT64_FORMAT ")", text->len ? ", " : "",
                                   descriptions[problem], check->counts[problem]);
    }
    return g_string_free(text, FALSE);
}

static void repair_row(ClnScrub *scrub, ClnBytes row_id)
{
    g_auto(ClnRepair) repair = {0};
    g_auto(ClnBuffer) record = {0};
    if (!cln_repair_begin(&repair, scrub, row_id))
        return;
    g_auto(RowCheck) check = {NULL, &repair.txn, repair.row, scrub->request->repairs};
    if (cln_txn_get(check.txn, cln_key_of_row(&check.key, CLN_CF_HEADERS, &check.row), &record))
        check_row(&check, cln_buffer_bytes(&record));
    if (check.repairs && has_problems(&check))
        store_repairs(&check, &scrub->store->next_serial);
    if (cln_repair_finish(&repair, scrub) && has_problems(&check)) {
        g_autofree char *problems = describe(&check);
        cln_scrub_report(scrub, row_id, problems);
    }
}

static void report_covered(RowCheck *check)
{
    ClnRawCell raw = cln_raw_cell_of(cln_buffer_bytes(&check->example));
    ClnCell cell;
    cln_cell_decode(&raw, &cell);
    g_autofree char *warning =
        g_strdup_printf("columns that are older than a delete of them (%" G_GUINT64_FORMAT
                        "), such as %s; they are kept, so delete them again unless they were "
                        "written back on purpose",
                        check->covered, CLN_QUOTE(name_of(check, &cell)));
    cln_scrub_warn(check->scrub, check->row.id, warning);
}

guint64 cln_scrub_row(ClnScrub *scrub, ClnTxn *snapshot, ClnRecord record)
{
    ClnBytes row_id = cln_bytes_after(record.key, 1 + CLN_ID_SIZE);
    g_auto(RowCheck) check = {scrub, snapshot, {scrub->family, row_id}};
    check_row(&check, record.value);
    scrub->rows++;
    scrub->cells += check.cells;
    if (!snapshot->error && check.covered)
        report_covered(&check);
    if (!snapshot->error && has_problems(&check))
        repair_row(scrub, row_id);
    return check.header.page_group;
}
