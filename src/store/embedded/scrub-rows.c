/* The checks of one row: its pages against one another and its header, and its cells against its
 * tombstones. The same walk finds the problems and, when it may, repairs them. It reads the pages
 * directly, because cursors and chains refuse a row that is inconsistent. */
#include "store/embedded/edit.h"
#include "store/embedded/marks.h"
#include "store/embedded/scrub-private.h"

typedef enum {
    MISPLACED_CELL,
    PAGE_OUT_OF_BOUNDS,
    PAGE_OUTLIVES_HEADER,
    OVERLAPPING_TOMBSTONE,
    UNLISTED_SWEEP,
    PROBLEMS,
} Problem;

static const char *const descriptions[PROBLEMS] = {
    [MISPLACED_CELL] = "columns that are in the wrong page, or stored twice",
    [PAGE_OUT_OF_BOUNDS] = "pages outside the row header's bounds",
    [PAGE_OUTLIVES_HEADER] = "pages that expire after the row header",
    [OVERLAPPING_TOMBSTONE] = "range tombstones that overlap",
    [UNLISTED_SWEEP] = "deferred deletes that would never finish",
};

typedef struct {
    ClnScrub *scrub;
    ClnTxn *txn;
    ClnRow row;
    gboolean repairs;

    ClnHead head;
    ClnPage page;
    ClnBuffer key, previous, value;
    ClnBuffer first, fence; /* the keys of the row's first and last pages */
    GArray *misplaced;      /* of ClnSlot, in the transaction's arena */
    guint64 cells;
    guint64 counts[PROBLEMS];
    guint64 covered;   /* cells that are in their place, and that a tombstone covers */
    ClnBuffer example; /* the record of the first of those */
} Walk;

static void walk_clear(Walk *walk)
{
    cln_page_clear(&walk->head.cells);
    cln_page_clear(&walk->page);
    cln_buffer_clear(&walk->key);
    cln_buffer_clear(&walk->previous);
    cln_buffer_clear(&walk->value);
    cln_buffer_clear(&walk->first);
    cln_buffer_clear(&walk->fence);
    cln_buffer_clear(&walk->example);
    g_clear_pointer(&walk->misplaced, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

static gboolean has_problems(const Walk *walk)
{
    for (Problem problem = 0; problem < PROBLEMS; problem++) {
        if (walk->counts[problem])
            return TRUE;
    }
    return FALSE;
}

/* Cells */

static gboolean is_covered(Walk *walk, const ClnSlot *slot)
{
    ClnCell cell;
    cln_slot_decode(slot, &cell);
    return !cln_head_hides(&walk->head, &cell) &&
           cln_marks_suppress(walk->txn, &walk->row, &walk->head, cell.path, cell.timestamp);
}

static void take_misplaced(Walk *walk, const ClnSlot *slot)
{
    walk->counts[MISPLACED_CELL]++;
    if (!walk->repairs || is_covered(walk, slot))
        return;
    if (!walk->misplaced)
        walk->misplaced = g_array_new(FALSE, FALSE, sizeof(ClnSlot));
    ClnSlot kept = cln_slot_of_record(cln_bytes_keep(walk->txn->arena, slot->record));
    g_array_append_val(walk->misplaced, kept);
}

/* A delete may have missed such a cell. But it is sound if it was written after the tombstone's
 * grace period, and that was then raised. So it is named and kept. */
static void note_if_covered(Walk *walk, const ClnSlot *slot)
{
    if (is_covered(walk, slot) && !walk->covered++)
        cln_buffer_set(&walk->example, slot->record);
}

/* Spares the lookup of each cell where no tombstone is near. */
static gboolean may_have_deleted(Walk *walk, const ClnPage *cells)
{
    if (!walk->head.has_deletes || !cells->count)
        return FALSE;
    ClnBytes low = cells->slots[0].path, high = low;
    for (guint i = 1; i < cells->count; i++) {
        ClnBytes path = cells->slots[i].path;
        low = cln_precedes(path, low) ? path : low;
        high = cln_precedes(high, path) ? path : high;
    }
    return cln_marks_exist_between(walk->txn, &walk->row, &walk->head, low, high);
}

/* Takes those out of @cells that are out of order, or not after @low and up to @high. Either
 * bound may be absent. Returns whether there were any. */
static gboolean sift_cells(Walk *walk, ClnPage *cells, ClnBytes low, ClnBytes high)
{
    gboolean checks_tombstones = may_have_deleted(walk, cells);
    guint count = cells->count, kept = 0;
    for (guint i = 0; i < count; i++) {
        ClnSlot slot = cells->slots[i];
        if ((low.data && !cln_precedes(low, slot.path)) ||
            (high.data && cln_precedes(high, slot.path))) {
            take_misplaced(walk, &slot);
            continue;
        }
        if (checks_tombstones)
            note_if_covered(walk, &slot);
        cells->slots[kept++] = slot;
        low = slot.path;
    }
    walk->cells += count;
    cells->count = kept;
    return kept < count;
}

/* Pages */

static void check_page(Walk *walk, ClnRecord record, gboolean is_first)
{
    ClnHead *head = &walk->head;
    ClnPage *cells = &walk->page;
    ClnBytes last = cln_page_key_path(cln_buffer_bytes(&walk->key));
    if (!cln_page_load(cells, record.value) || !cells->count) {
        cln_txn_report_damage(walk->txn, walk->row.family, "page");
        return;
    }
    walk->counts[PAGE_OUT_OF_BOUNDS] +=
        cln_precedes(last, head->first) || cln_precedes(head->fence, last);
    if (cln_precedes(last, cln_buffer_bytes(&walk->first)))
        cln_buffer_set(&walk->first, last);
    if (cln_precedes(cln_buffer_bytes(&walk->fence), last))
        cln_buffer_set(&walk->fence, last);
    gint64 expires = head->pages_expire == CLN_NEVER ? 0 : cln_page_expires(cells, 0, cells->count);
    if (expires > head->pages_expire) {
        walk->counts[PAGE_OUTLIVES_HEADER]++;
        head->pages_expire = expires;
    }

    if (sift_cells(walk, cells, is_first ? CLN_ABSENT : cln_buffer_bytes(&walk->previous), last) &&
        walk->repairs) {
        walk->value.len = 0;
        cln_page_store(cells, 0, cells->count, &walk->value);
        cln_txn_put(walk->txn, cln_buffer_bytes(&walk->key),
                    cells->count ? cln_buffer_bytes(&walk->value) : CLN_ABSENT);
    }
    cln_buffer_set(&walk->previous, last);
}

static void check_pages(Walk *walk)
{
    const ClnHead *head = &walk->head;
    cln_buffer_set(&walk->first, head->first);
    cln_buffer_set(&walk->fence, head->fence);
    gsize shared = cln_key_of_page(&walk->key, walk->row.family, head->chain, CLN_EMPTY).len;
    ClnRecord found;
    for (ClnSeek how = CLN_AT_OR_AFTER;
         cln_txn_seek(walk->txn, how, cln_buffer_bytes(&walk->key), shared, &found);
         how = CLN_AFTER) {
        /* The second look holds the row's lock, so it must not wait for a reader of the report. */
        if (walk->scrub && !cln_scrub_advance(walk->scrub, found.value.len, &walk->txn->error))
            return;
        cln_buffer_set(&walk->key, found.key);
        check_page(walk, found, how == CLN_AT_OR_AFTER);
    }
}

/* The header */

/* Widens the bounds to take in every page. The header's own cells that the fence passes over would
 * pose as unmerged cells, which replace those in the pages whatever their timestamps. */
static void widen_bounds(Walk *walk)
{
    ClnHead *head = &walk->head;
    guint from = cln_head_count_strays(head);
    head->first = cln_buffer_bytes(&walk->first);
    head->fence = cln_buffer_bytes(&walk->fence);
    guint to = cln_head_count_strays(head);
    for (guint i = from; i < to; i++)
        take_misplaced(walk, &head->cells.slots[i]);
    cln_page_remove(&head->cells, from, to);
}

static void check_sweeps(Walk *walk)
{
    ClnBytes key = cln_key_of_sweep(&walk->key, &walk->row);
    if (!walk->head.n_sweeps || cln_txn_get(walk->txn, key, &walk->value))
        return;
    walk->counts[UNLISTED_SWEEP]++;
    if (walk->repairs)
        cln_txn_put(walk->txn, key, CLN_EMPTY);
}

static void check_row(Walk *walk, ClnBytes record)
{
    ClnHead *head = &walk->head;
    if (!cln_head_decode(head, record))
        cln_txn_report_damage(walk->txn, walk->row.family, "row");
    if (head->has_spans)
        walk->counts[OVERLAPPING_TOMBSTONE] = cln_marks_count_overlaps(walk->txn, &walk->row);
    if (walk->counts[OVERLAPPING_TOMBSTONE] && walk->repairs)
        cln_marks_rewrite_spans(walk->txn, &walk->row);
    check_sweeps(walk);
    sift_cells(walk, &head->cells, CLN_ABSENT, CLN_ABSENT);
    if (head->chain) {
        check_pages(walk);
        widen_bounds(walk);
    }
}

/* The pages are consistent once the misplaced cells are out, so a chain can put those back. */
static void store_repairs(Walk *walk, atomic_uint_fast64_t *next_chain)
{
    cln_txn_put(walk->txn, cln_key_of_row(&walk->key, CLN_SPACE_HEADS, &walk->row),
                cln_head_encode(&walk->head, &walk->value));

    g_auto(ClnChain) chain = {0};
    cln_chain_init(&chain, walk->txn, next_chain);
    cln_chain_open(&chain, walk->row);
    chain.head_changed = TRUE;
    for (guint i = 0; walk->misplaced && i < walk->misplaced->len; i++)
        cln_edit_merge_cell(&chain, g_array_index(walk->misplaced, ClnSlot, i), &walk->value);
    cln_chain_close(&chain);
}

/* The second look */

static char *describe(const Walk *walk)
{
    GString *text = g_string_new(NULL);
    for (Problem problem = 0; problem < PROBLEMS; problem++) {
        if (walk->counts[problem])
            g_string_append_printf(text, "%s%s (%" G_GUINT64_FORMAT ")", text->len ? ", " : "",
                                   descriptions[problem], walk->counts[problem]);
    }
    return g_string_free(text, FALSE);
}

static void repair_row(ClnScrub *scrub, ClnBytes row_id)
{
    g_auto(ClnRepair) repair = {0};
    g_auto(ClnBuffer) record = {0};
    if (!cln_repair_begin(&repair, scrub, row_id))
        return;
    g_auto(Walk) walk = {NULL, &repair.txn, repair.row, scrub->request->repairs};
    if (cln_txn_get(walk.txn, cln_key_of_row(&walk.key, CLN_SPACE_HEADS, &walk.row), &record))
        check_row(&walk, cln_buffer_bytes(&record));
    if (walk.repairs && has_problems(&walk))
        store_repairs(&walk, &scrub->store->next_chain);
    if (cln_repair_finish(&repair, scrub) && has_problems(&walk)) {
        g_autofree char *problems = describe(&walk);
        cln_scrub_report(scrub, row_id, problems);
    }
}

static void report_covered(Walk *walk)
{
    const ClnFamily *family = walk->row.family;
    ClnSlot slot = cln_slot_of_record(cln_buffer_bytes(&walk->example));
    ClnCell cell;
    cln_slot_decode(&slot, &cell);
    ClnBytes name =
        cln_cell_name(&cell, family, cln_path_super_size(family, cell.path), &walk->value);
    g_autofree char *doubt =
        g_strdup_printf("columns that are older than a delete of them (%" G_GUINT64_FORMAT
                        "), such as %s; they are kept, so delete them again unless they were "
                        "written back on purpose",
                        walk->covered, CLN_QUOTE(name.data ? name : cell.path));
    cln_scrub_doubt(walk->scrub, walk->row.id, doubt);
}

guint64 cln_scrub_row(ClnScrub *scrub, ClnTxn *snapshot, ClnRecord record)
{
    ClnBytes row_id = cln_bytes_after(record.key, 1 + CLN_ID_SIZE);
    g_auto(Walk) walk = {scrub, snapshot, {scrub->family, row_id}};
    check_row(&walk, record.value);
    scrub->rows++;
    scrub->cells += walk.cells;
    if (!snapshot->error && walk.covered)
        report_covered(&walk);
    if (!snapshot->error && has_problems(&walk))
        repair_row(scrub, row_id);
    return walk.head.chain;
}
