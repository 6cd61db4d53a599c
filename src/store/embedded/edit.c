#include "store/embedded/edit.h"

#include "base/ordered.h"
#include "model/table.h"
#include "store/embedded/index.h"
#include "store/embedded/marks.h"

enum {
    /* A delete that covers more leaves the rest to the janitor. */
    PAGES_DELETED_AT_ONCE = 16,
    PAGES_SWEPT_AT_ONCE = 64,
};

/* Where a path is, or would be. */
typedef struct {
    ClnPage *cells;
    gboolean is_taken;
    ClnCell cell; /* which has taken it */
} Place;

static void find_place(ClnChain *chain, ClnBytes path, Place *place)
{
    place->cells = cln_chain_locate(chain, path, &(ClnBytes){0});
    const ClnSlot *slot = cln_page_get(place->cells, path);
    place->is_taken = slot != NULL;
    if (slot)
        cln_slot_decode(slot, &place->cell);
}

/* Whether the cell at @place counts against a write, which it does even after it expires. */
static gboolean has_rival(const ClnChain *chain, const Place *place)
{
    return place->is_taken && !cln_head_hides(&chain->head, &place->cell) &&
           !cln_is_forgotten(place->cell.expires, chain->row.family, chain->txn->now);
}

static void store_cell(ClnChain *chain, const Place *place, const ClnCell *cell, ClnBuffer *scratch)
{
    cln_index_update(chain->txn, &chain->row, place->is_taken ? &place->cell : NULL, cell);
    scratch->len = 0;
    cln_cell_encode(cell, scratch);
    cln_chain_put(chain, place->cells,
                  cln_slot_of_record(cln_bytes_keep(chain->txn->arena, cln_buffer_bytes(scratch))));
}

/* Puts */

static ClnColumn column_of(const ClnFamily *family, const ClnCell *cell, ClnBuffer *name)
{
    return (ClnColumn){cln_cell_name(cell, family, cln_path_super_size(family, cell->path), name),
                       cell->value, cell->timestamp, cell->ttl};
}

/* Orders two live cells at one path. A tie goes to the greater spelling of the super column. */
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

/* The timestamp rule: whether @cell replaces what is at @place. */
static gboolean beats(const ClnChain *chain, const ClnCell *cell, const Place *place)
{
    const ClnCell *rival = &place->cell;
    if (!has_rival(chain, place))
        return TRUE;
    if (cell->timestamp != rival->timestamp)
        return cell->timestamp > rival->timestamp;
    /* An expired cell has no value left to compare, and wins ties as a delete does. */
    return cln_cell_is_live(rival, chain->txn->now) &&
           (!cln_cell_is_live(cell, chain->txn->now) ||
            compare_live(chain->row.family, cell, rival) > 0);
}

static void put(ClnChain *chain, const ClnMutation *mutation, ClnBytes path, ClnBuffer *scratch)
{
    const ClnColumn *column = &mutation->put;
    ClnCell cell = {path, column->value, column->timestamp,
                    column->ttl ? chain->txn->now + column->ttl : CLN_NEVER, column->ttl};
    if (cln_head_hides(&chain->head, &cell) ||
        cln_marks_suppress(chain->txn, &chain->row, &chain->head, path, column->timestamp)) {
        chain->n_ignored++;
        return;
    }
    Place place;
    find_place(chain, path, &place);
    cln_cell_set_names(&cell, &mutation->target.parent, column->name, scratch);
    if (beats(chain, &cell, &place))
        store_cell(chain, &place, &cell, scratch);
    else
        chain->n_ignored += column->timestamp < place.cell.timestamp;
}

gint64 cln_edit_highest_against_put(ClnChain *chain, ClnBytes path)
{
    const ClnHead *head = &chain->head;
    gint64 highest = cln_marks_highest(chain->txn, &chain->row, head, path);
    /* Without a grace period there is no tombstone, but an unfinished delete still hides cells. */
    for (guint i = 0; i < head->n_sweeps; i++) {
        if (cln_span_holds(head->sweeps[i].paths, path))
            highest = MAX(highest, head->sweeps[i].timestamp);
    }
    Place place;
    find_place(chain, path, &place);
    return has_rival(chain, &place) ? MAX(highest, place.cell.timestamp) : highest;
}

/* Counters. Their timestamps count the row's deletes, so each delete covers exactly the adds that
 * came before it. */

static gint64 counter_timestamp(const ClnHead *head)
{
    return head->has_deletes ? head->newest_delete + 1 : 0;
}

/* Stores @cell, with @amount plus what is at @place as its value. */
static void store_sum(ClnChain *chain, const Place *place, ClnCell cell, guint64 amount,
                      ClnBuffer *scratch)
{
    guint8 value[8];
    if (has_rival(chain, place) && place->cell.value.len == sizeof value)
        amount += cln_load_be(place->cell.value.data, sizeof value); /* wraps, as in Java */
    cln_put_be(value, amount, sizeof value);
    cell.value = cln_bytes(value, sizeof value);
    cell.timestamp = counter_timestamp(&chain->head);
    store_cell(chain, place, &cell, scratch);
}

static void add(ClnChain *chain, const ClnMutation *mutation, ClnBytes path, ClnBuffer *scratch)
{
    Place place;
    find_place(chain, path, &place);
    ClnCell cell = {path, .expires = CLN_NEVER};
    cln_cell_set_names(&cell, &mutation->target.parent, mutation->add.name, scratch);
    store_sum(chain, &place, cell, (guint64)mutation->add.amount, scratch);
}

/* Repairs */

void cln_edit_merge_cell(ClnChain *chain, ClnSlot slot, ClnBuffer *scratch)
{
    ClnCell cell;
    Place place;
    cln_slot_decode(&slot, &cell);
    if (cln_head_hides(&chain->head, &cell))
        return;
    find_place(chain, cell.path, &place);
    if (cln_family_is_counter(chain->row.family) && cell.value.len == sizeof(guint64))
        store_sum(chain, &place, cell, cln_load_be(cell.value.data, cell.value.len), scratch);
    else if (beats(chain, &cell, &place))
        cln_chain_put(chain, place.cells, slot);
}

/* Deletes */

static void remove_from_page(ClnChain *chain, ClnPage *cells, const ClnSweep *sweep)
{
    guint kept = cln_page_find(cells, sweep->paths.from),
          end = cln_page_find(cells, sweep->paths.to);
    for (guint i = kept; i < end; i++) {
        ClnCell cell;
        cln_slot_decode(&cells->slots[i], &cell);
        if (cell.timestamp > sweep->timestamp) {
            cells->slots[kept++] = cells->slots[i];
            chain->n_ignored++;
        } else {
            cln_index_update(chain->txn, &chain->row, &cell, NULL);
        }
    }
    if (kept < end)
        cln_chain_remove(chain, cells, kept, end);
}

static void remove_cells(ClnChain *chain, ClnSweep sweep, guint most_pages, ClnBuffer *scratch)
{
    ClnHead *head = &chain->head;
    for (guint pages = 0; !chain->txn->error && cln_precedes(sweep.paths.from, sweep.paths.to);
         pages++) {
        if (pages >= most_pages && head->n_sweeps < CLN_MOST_SWEEPS) {
            sweep.paths.from = cln_bytes_keep(chain->txn->arena, sweep.paths.from);
            head->sweeps[head->n_sweeps++] = sweep;
            return;
        }
        ClnBytes last;
        remove_from_page(chain, cln_chain_locate(chain, sweep.paths.from, &last), &sweep);
        if (!last.data)
            return;
        sweep.paths.from = cln_successor(scratch, last);
    }
}

static void delete_paths(ClnChain *chain, ClnSpan paths, gint64 timestamp, ClnBuffer *scratch)
{
    if (!cln_precedes(paths.from, paths.to))
        return;
    if (cln_family_is_counter(chain->row.family))
        timestamp = counter_timestamp(&chain->head);
    cln_marks_add(chain->txn, &chain->row, &chain->head, paths, timestamp);
    chain->head_changed = TRUE;
    remove_cells(chain, (ClnSweep){paths, timestamp}, PAGES_DELETED_AT_ONCE, scratch);
}

/* Finds the first live cell in @paths that is above @timestamp. It lasts until the row changes. */
static gboolean find_above(ClnChain *chain, ClnSpan paths, gint64 timestamp, ClnBuffer *scratch,
                           ClnCell *cell)
{
    while (!chain->txn->error && cln_precedes(paths.from, paths.to)) {
        ClnBytes last;
        const ClnPage *cells = cln_chain_locate(chain, paths.from, &last);
        guint end = cln_page_find(cells, paths.to);
        for (guint i = cln_page_find(cells, paths.from); i < end; i++) {
            cln_slot_decode(&cells->slots[i], cell);
            if (cell->timestamp > timestamp && cln_cell_is_live(cell, chain->txn->now) &&
                !cln_head_hides(&chain->head, cell))
                return TRUE;
        }
        if (!last.data)
            break;
        paths.from = cln_successor(scratch, last);
    }
    return FALSE;
}

void cln_edit_delete_above(ClnChain *chain, ClnSpan paths, gint64 timestamp, ClnBuffer *scratch)
{
    for (ClnCell cell; find_above(chain, paths, timestamp, scratch, &cell);) {
        paths.from = cln_bytes_keep(chain->txn->arena, cln_successor(scratch, cell.path));
        ClnSpan point = {cln_bytes(paths.from.data, paths.from.len - 1), paths.from};
        delete_paths(chain, point, cell.timestamp, scratch);
    }
}

void cln_edit_sweep(ClnChain *chain, ClnBuffer *scratch)
{
    ClnHead *head = &chain->head;
    if (!head->n_sweeps)
        return;
    ClnSweep oldest = head->sweeps[0];
    memmove(head->sweeps, head->sweeps + 1, --head->n_sweeps * sizeof oldest);
    chain->head_changed = TRUE;
    remove_cells(chain, oldest, PAGES_SWEPT_AT_ONCE, scratch);
}

gboolean cln_edit_purge(ClnChain *chain, ClnBuffer *from)
{
    ClnBytes last;
    ClnPage *cells = cln_chain_locate(chain, cln_buffer_bytes(from), &last);
    guint kept = 0;
    for (guint i = 0; i < cells->count; i++) {
        ClnCell cell;
        cln_slot_decode(&cells->slots[i], &cell);
        if (cln_table_is_dropped(chain->row.family, cell.path))
            cln_index_update(chain->txn, &chain->row, &cell, NULL);
        else
            cells->slots[kept++] = cells->slots[i];
    }
    cln_successor(from, last);
    if (kept < cells->count)
        cln_chain_remove(chain, cells, kept, cells->count);
    return !last.data;
}

void cln_edit_apply(ClnChain *chain, const ClnMutation *mutation, ClnSpan paths, ClnBuffer *scratch)
{
    switch (mutation->kind) {
    case CLN_PUT:
        put(chain, mutation, paths.from, scratch);
        break;
    case CLN_ADD:
        add(chain, mutation, paths.from, scratch);
        break;
    case CLN_DELETE:
        delete_paths(chain, paths, mutation->delete.timestamp, scratch);
        break;
    }
}
