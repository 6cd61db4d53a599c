#include "store/embedded/rows/delete.h"

#include "model/table.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/tombstones.h"

/* How much of a delete is done in one go. */
typedef struct {
    guint pages;
    guint ranges; /* older range tombstones, such as those of a table's collections */
    gsize memory; /* which the deletes of index entries and large values can take */
} DeleteLimit;

static const DeleteLimit at_once = {16, 64, 1 << 20};
static const DeleteLimit per_deferred_step = {64, 4096, 2 << 20};
static const DeleteLimit unlimited = {G_MAXUINT, G_MAXUINT, G_MAXSIZE};

/* @cell is the one at @index, which the caller removes. */
static void discard(ClnRowEditor *editor, const ClnCellArray *cells, guint index,
                    const ClnCell *cell)
{
    cln_index_update(editor->txn, &editor->row, cell, NULL);
    cln_row_editor_discard(editor, cells, cell, cells->raw[index].record.len);
}

/* Removes what @deletion covers of the cells from @place to the end of its page. */
static void remove_from_page(ClnRowEditor *editor, const ClnCellPlace *place,
                             const ClnDeferredDelete *deletion)
{
    ClnCellArray *cells = place->cells;
    guint kept = place->index, i = kept;
    for (; i < cells->count && cln_precedes(cells->raw[i].path, deletion->paths.to); i++) {
        ClnCell cell;
        cln_cell_decode(&cells->raw[i], &cell);
        if (cell.timestamp > deletion->timestamp) {
            cells->raw[kept++] = cells->raw[i];
            editor->n_ignored++;
        } else {
            discard(editor, cells, i, &cell);
        }
    }
    if (kept < i)
        cln_row_editor_remove(editor, cells, kept, i);
}

/* Removes cells that @deletion covers, up to @limit. Returns the end of the paths that it did. */
static ClnBytes remove_cells(ClnRowEditor *editor, ClnDeferredDelete deletion, DeleteLimit limit,
                             ClnBuffer *scratch)
{
    ClnTxn *txn = editor->txn;
    gsize memory_before = txn->memory;
    for (guint pages = 0; !txn->error && cln_precedes(deletion.paths.from, deletion.paths.to);
         pages++) {
        if (pages >= limit.pages || txn->memory - memory_before > limit.memory)
            return cln_txn_copy(txn, deletion.paths.from);
        ClnCellPlace place;
        cln_row_editor_find(editor, deletion.paths.from, &place);
        remove_from_page(editor, &place, &deletion);
        if (!place.last.data)
            break;
        deletion.paths.from = cln_successor(scratch, place.last);
    }
    return deletion.paths.to;
}

/* Applies @deletion from its start, up to @limit, and moves its start past what is done. */
static void apply(ClnRowEditor *editor, ClnDeferredDelete *deletion, DeleteLimit limit,
                  ClnBuffer *scratch)
{
    ClnInterval done = {deletion->paths.from, remove_cells(editor, *deletion, limit, scratch)};
    deletion->paths.from = cln_tombstones_add(&editor->tombstones, &editor->header, done,
                                              deletion->timestamp, limit.ranges);
    editor->header_changed = TRUE;
}

static void defer_rest(ClnRowHeader *header, ClnDeferredDelete deletion)
{
    if (cln_ends_before(deletion.paths.from, deletion.paths.to))
        header->deferred[header->n_deferred++] = deletion;
}

/* Forgets the deferred deletes whose work @deletion includes. */
static void supersede_deferred(ClnRowHeader *header, const ClnDeferredDelete *deletion)
{
    guint kept = 0;
    for (guint i = 0; i < header->n_deferred; i++) {
        const ClnDeferredDelete *older = &header->deferred[i];
        if (older->timestamp > deletion->timestamp ||
            !cln_interval_includes(deletion->paths, older->paths))
            header->deferred[kept++] = *older;
    }
    header->n_deferred = kept;
}

void cln_delete_paths(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp, ClnBuffer *scratch)
{
    if (!cln_precedes(paths.from, paths.to))
        return;
    ClnDeferredDelete deletion = {paths, timestamp, timestamp >= editor->newest};
    cln_tombstones_summarize(&editor->header, timestamp, editor->txn->now);
    supersede_deferred(&editor->header, &deletion);
    gboolean can_defer = editor->header.n_deferred < CLN_MAX_DEFERRED_DELETES;
    apply(editor, &deletion, can_defer ? at_once : unlimited, scratch);
    defer_rest(&editor->header, deletion);
}

void cln_delete_continue(ClnRowEditor *editor, ClnBuffer *scratch)
{
    ClnRowHeader *header = &editor->header;
    if (!header->n_deferred)
        return;
    /* It stays in the header meanwhile, since storing a page may have to clear its hides_all. */
    apply(editor, &header->deferred[0], per_deferred_step, scratch);
    ClnDeferredDelete oldest = header->deferred[0];
    memmove(header->deferred, header->deferred + 1, --header->n_deferred * sizeof oldest);
    defer_rest(header, oldest);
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

void cln_delete_newer(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp, ClnBuffer *scratch)
{
    for (ClnCell cell; find_newer(editor, paths, timestamp, scratch, &cell);) {
        paths.from = cln_arena_copy(&editor->txn->arena, cln_successor(scratch, cell.path));
        ClnInterval point = {cln_bytes(paths.from.data, paths.from.len - 1), paths.from};
        cln_delete_paths(editor, point, cell.timestamp, scratch);
    }
}

gboolean cln_delete_dropped_columns(ClnRowEditor *editor, ClnBuffer *from)
{
    ClnBytes last;
    ClnCellArray *cells = cln_row_editor_locate(editor, cln_buffer_bytes(from), &last);
    guint kept = 0;
    for (guint i = 0; i < cells->count; i++) {
        ClnCell cell;
        cln_cell_decode(&cells->raw[i], &cell);
        if (cln_table_is_dropped(editor->row.family, cell.path))
            discard(editor, cells, i, &cell);
        else
            cells->raw[kept++] = cells->raw[i];
    }
    cln_successor(from, last);
    if (kept < cells->count)
        cln_row_editor_remove(editor, cells, kept, cells->count);
    return !last.data;
}
