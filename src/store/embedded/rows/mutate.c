#include "store/embedded/rows/mutate.h"

#include "base/ordered.h"
#include "model/table.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/tombstones.h"

enum {
    /* A delete that covers more pages becomes a deferred delete for the rest. */
    PAGES_DELETED_AT_ONCE = 16,
    PAGES_PER_DEFERRED_STEP = 64,
};

/* The page where a path belongs, and the cell that is at that path now. */
typedef struct {
    ClnCellArray *cells;
    gboolean has_cell;
    ClnCell cell; /* set if @has_cell */
} CellPlace;

static void find_place(ClnRowEditor *editor, ClnBytes path, CellPlace *place)
{
    place->cells = cln_row_editor_locate(editor, path, &(ClnBytes){0});
    const ClnRawCell *raw = cln_cells_get(place->cells, path);
    place->has_cell = raw != NULL;
    if (raw)
        cln_cell_decode(raw, &place->cell);
}

/* Whether a write must compete with the cell at @place. An expired cell still competes, until its
 * grace period is over. */
static gboolean has_existing(const ClnRowEditor *editor, const CellPlace *place)
{
    return place->has_cell && !cln_row_header_hides(&editor->header, &place->cell) &&
           !cln_is_past_grace(place->cell.expires, editor->row.family, editor->txn->now);
}

static void store_cell(ClnRowEditor *editor, const CellPlace *place, const ClnCell *cell,
                       ClnBuffer *scratch)
{
    cln_index_update(editor->txn, &editor->row, place->has_cell ? &place->cell : NULL, cell);
    scratch->len = 0;
    cln_cell_encode(cell, scratch);
    cln_row_editor_put(
        editor, place->cells,
        cln_raw_cell_of(cln_bytes_copy(editor->txn->arena, cln_buffer_bytes(scratch))));
}

/* Puts */

static ClnColumn column_of(const ClnFamily *family, const ClnCell *cell, ClnBuffer *name)
{
    return (ClnColumn){cln_cell_name(cell, family, cln_path_super_size(family, cell->path), name),
                       cell->value, cell->timestamp, cell->ttl};
}

/* Reconciles two live cells at one path. The bytes of their super column names break a tie. */
static int compare_live(const ClnFamily *family, const ClnCell *a, const ClnCell *b)
{
    g_auto(ClnBuffer) a_name = {0};
    g_auto(ClnBuffer) b_name = {0};
    ClnColumn a_column = column_of(family, a, &a_name), b_column = column_of(family, b, &b_name);
    int order = cln_column_precedence(&a_column, a->expires, &b_column, b->expires);
    if (order || !cln_family_is_super(family))
        return order;
    g_auto(ClnBuffer) key = {0};
    cln_ordered_read(a->path, &key);
    return cln_bytes_compare(cln_cell_super_name(a, family, cln_buffer_bytes(&key), &a_name),
                             cln_cell_super_name(b, family, cln_buffer_bytes(&key), &b_name));
}

/* Last write wins: whether @cell replaces what is at @place. */
static gboolean beats(const ClnRowEditor *editor, const ClnCell *cell, const CellPlace *place)
{
    const ClnCell *existing = &place->cell;
    if (!has_existing(editor, place))
        return TRUE;
    if (cell->timestamp != existing->timestamp)
        return cell->timestamp > existing->timestamp;
    /* An expired cell has no value left to compare, and wins ties as a delete does. */
    return cln_cell_is_live(existing, editor->txn->now) &&
           (!cln_cell_is_live(cell, editor->txn->now) ||
            compare_live(editor->row.family, cell, existing) > 0);
}

static void put(ClnRowEditor *editor, const ClnMutation *mutation, ClnBytes path,
                ClnBuffer *scratch)
{
    const ClnColumn *column = &mutation->put;
    ClnCell cell = {path, column->value, column->timestamp,
                    column->ttl ? editor->txn->now + column->ttl : CLN_NEVER, column->ttl};
    if (cln_row_header_hides(&editor->header, &cell) ||
        cln_tombstones_suppress(editor->txn, &editor->row, &editor->header, path,
                                column->timestamp)) {
        editor->n_ignored++;
        return;
    }
    CellPlace place;
    find_place(editor, path, &place);
    cln_cell_set_names(&cell, &mutation->target.parent, column->name, scratch);
    if (beats(editor, &cell, &place))
        store_cell(editor, &place, &cell, scratch);
    else
        editor->n_ignored += column->timestamp < place.cell.timestamp;
}

gint64 cln_mutate_timestamp_to_beat(ClnRowEditor *editor, ClnBytes path)
{
    const ClnRowHeader *header = &editor->header;
    gint64 highest = cln_tombstones_highest(editor->txn, &editor->row, header, path);
    /* With a grace period of 0 there is no tombstone, but a deferred delete still hides cells. */
    for (guint i = 0; i < header->n_deferred; i++) {
        if (cln_interval_contains(header->deferred[i].paths, path))
            highest = MAX(highest, header->deferred[i].timestamp);
    }
    CellPlace place;
    find_place(editor, path, &place);
    return has_existing(editor, &place) ? MAX(highest, place.cell.timestamp) : highest;
}

/* Counters. Their timestamp is the row's count of deletes, so a delete covers only earlier adds. */

static gint64 counter_timestamp(const ClnRowHeader *header)
{
    return header->has_deletes ? header->newest_delete + 1 : 0;
}

/* Stores @cell, with @amount plus what is at @place as its value. */
static void store_sum(ClnRowEditor *editor, const CellPlace *place, ClnCell cell, guint64 amount,
                      ClnBuffer *scratch)
{
    guint8 value[8];
    if (has_existing(editor, place) && place->cell.value.len == sizeof value)
        amount += cln_load_be(place->cell.value.data, sizeof value); /* wraps, as in Java */
    cln_put_be(value, amount, sizeof value);
    cell.value = cln_bytes(value, sizeof value);
    cell.timestamp = counter_timestamp(&editor->header);
    store_cell(editor, place, &cell, scratch);
}

static void add(ClnRowEditor *editor, const ClnMutation *mutation, ClnBytes path,
                ClnBuffer *scratch)
{
    CellPlace place;
    find_place(editor, path, &place);
    ClnCell cell = {path, .expires = CLN_NEVER};
    cln_cell_set_names(&cell, &mutation->target.parent, mutation->add.name, scratch);
    store_sum(editor, &place, cell, (guint64)mutation->add.amount, scratch);
}

/* Repairs */

void cln_mutate_reinsert(ClnRowEditor *editor, ClnRawCell raw, ClnBuffer *scratch)
{
    ClnCell cell;
    CellPlace place;
    cln_cell_decode(&raw, &cell);
    if (cln_row_header_hides(&editor->header, &cell))
        return;
    find_place(editor, cell.path, &place);
    if (cln_family_is_counter(editor->row.family) && cell.value.len == sizeof(guint64))
        store_sum(editor, &place, cell, cln_load_be(cell.value.data, cell.value.len), scratch);
    else if (beats(editor, &cell, &place))
        cln_row_editor_put(editor, place.cells, raw);
}

/* Deletes */

static void remove_from_page(ClnRowEditor *editor, ClnCellArray *cells,
                             const ClnDeferredDelete *deletion)
{
    guint kept = cln_cells_lower_bound(cells, deletion->paths.from),
          end = cln_cells_lower_bound(cells, deletion->paths.to);
    for (guint i = kept; i < end; i++) {
        ClnCell cell;
        cln_cell_decode(&cells->raw[i], &cell);
        if (cell.timestamp > deletion->timestamp) {
            cells->raw[kept++] = cells->raw[i];
            editor->n_ignored++;
        } else {
            cln_index_update(editor->txn, &editor->row, &cell, NULL);
        }
    }
    if (kept < end)
        cln_row_editor_remove(editor, cells, kept, end);
}

/* Removes the cells that @deletion covers. After @max_pages it defers the rest, unless the header
 * has no room for another deferred delete. */
static void remove_cells(ClnRowEditor *editor, ClnDeferredDelete deletion, guint max_pages,
                         ClnBuffer *scratch)
{
    ClnRowHeader *header = &editor->header;
    for (guint pages = 0;
         !editor->txn->error && cln_precedes(deletion.paths.from, deletion.paths.to); pages++) {
        if (pages >= max_pages && header->n_deferred < CLN_MAX_DEFERRED_DELETES) {
            deletion.paths.from = cln_bytes_copy(editor->txn->arena, deletion.paths.from);
            header->deferred[header->n_deferred++] = deletion;
            return;
        }
        ClnBytes last;
        remove_from_page(editor, cln_row_editor_locate(editor, deletion.paths.from, &last),
                         &deletion);
        if (!last.data)
            return;
        deletion.paths.from = cln_successor(scratch, last);
    }
}

static void delete_paths(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                         ClnBuffer *scratch)
{
    if (!cln_precedes(paths.from, paths.to))
        return;
    if (cln_family_is_counter(editor->row.family))
        timestamp = counter_timestamp(&editor->header);
    cln_tombstones_add(editor->txn, &editor->row, &editor->header, paths, timestamp);
    editor->header_changed = TRUE;
    remove_cells(editor, (ClnDeferredDelete){paths, timestamp}, PAGES_DELETED_AT_ONCE, scratch);
}

/* Finds the first live cell in @paths that is newer than @timestamp. *@cell lasts until the row
 * changes. */
static gboolean find_newer(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                           ClnBuffer *scratch, ClnCell *cell)
{
    while (!editor->txn->error && cln_precedes(paths.from, paths.to)) {
        ClnBytes last;
        const ClnCellArray *cells = cln_row_editor_locate(editor, paths.from, &last);
        guint end = cln_cells_lower_bound(cells, paths.to);
        for (guint i = cln_cells_lower_bound(cells, paths.from); i < end; i++) {
            cln_cell_decode(&cells->raw[i], cell);
            if (cell->timestamp > timestamp && cln_cell_is_live(cell, editor->txn->now) &&
                !cln_row_header_hides(&editor->header, cell))
                return TRUE;
        }
        if (!last.data)
            break;
        paths.from = cln_successor(scratch, last);
    }
    return FALSE;
}

void cln_mutate_delete_newer(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                             ClnBuffer *scratch)
{
    for (ClnCell cell; find_newer(editor, paths, timestamp, scratch, &cell);) {
        paths.from = cln_bytes_copy(editor->txn->arena, cln_successor(scratch, cell.path));
        ClnInterval point = {cln_bytes(paths.from.data, paths.from.len - 1), paths.from};
        delete_paths(editor, point, cell.timestamp, scratch);
    }
}

void cln_mutate_continue_delete(ClnRowEditor *editor, ClnBuffer *scratch)
{
    ClnRowHeader *header = &editor->header;
    if (!header->n_deferred)
        return;
    ClnDeferredDelete oldest = header->deferred[0];
    memmove(header->deferred, header->deferred + 1, --header->n_deferred * sizeof oldest);
    editor->header_changed = TRUE;
    remove_cells(editor, oldest, PAGES_PER_DEFERRED_STEP, scratch);
}

gboolean cln_mutate_purge_dropped(ClnRowEditor *editor, ClnBuffer *from)
{
    ClnBytes last;
    ClnCellArray *cells = cln_row_editor_locate(editor, cln_buffer_bytes(from), &last);
    guint kept = 0;
    for (guint i = 0; i < cells->count; i++) {
        ClnCell cell;
        cln_cell_decode(&cells->raw[i], &cell);
        if (cln_table_is_dropped(editor->row.family, cell.path))
            cln_index_update(editor->txn, &editor->row, &cell, NULL);
        else
            cells->raw[kept++] = cells->raw[i];
    }
    cln_successor(from, last);
    if (kept < cells->count)
        cln_row_editor_remove(editor, cells, kept, cells->count);
    return !last.data;
}

void cln_mutate_row(ClnRowEditor *editor, const ClnMutation *mutation, ClnInterval paths,
                    ClnBuffer *scratch)
{
    switch (mutation->kind) {
    case CLN_PUT:
        put(editor, mutation, paths.from, scratch);
        break;
    case CLN_ADD:
        add(editor, mutation, paths.from, scratch);
        break;
    case CLN_DELETE:
        delete_paths(editor, paths, mutation->delete.timestamp, scratch);
        break;
    }
}
