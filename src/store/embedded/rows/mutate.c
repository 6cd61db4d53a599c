#include "store/embedded/rows/mutate.h"

#include "base/ordered.h"
#include "store/embedded/rows/delete.h"
#include "store/embedded/rows/index.h"
#include "store/embedded/rows/large-values.h"
#include "store/embedded/rows/tombstones.h"

/* Where a path belongs, and the cell that is at that path now. */
typedef struct {
    ClnCellPlace at;
    ClnCell cell; /* set if @at.has_cell */
} CellPlace;

static inline void find_place(ClnRowEditor *editor, ClnBytes path, CellPlace *place)
{
    cln_row_editor_find(editor, path, &place->at);
    if (place->at.has_cell)
        cln_cell_decode(&place->at.cells->raw[place->at.index], &place->cell);
}

/* Whether a write must compete with the cell at @place. An expired cell still competes, until its
 * grace period is over. */
static inline gboolean has_existing(const ClnRowEditor *editor, const CellPlace *place)
{
    return place->at.has_cell && !cln_row_header_hides(&editor->header, &place->cell) &&
           !cln_is_past_grace(place->cell.expires, editor->row.family, editor->txn->now);
}

static inline void replace(ClnRowEditor *editor, const CellPlace *place, ClnRawCell raw,
                           gsize value_size)
{
    if (place->at.has_cell)
        cln_row_editor_discard(editor, place->at.cells, &place->cell,
                               MAX(place->cell.value.len, value_size) - value_size);
    cln_row_editor_put(editor, &place->at, raw);
}

static inline void store_cell(ClnRowEditor *editor, const CellPlace *place, ClnCell *cell)
{
    ClnTxn *txn = editor->txn;
    if (editor->row.family->has_index)
        cln_index_update(txn, &editor->row, place->at.has_cell ? &place->cell : NULL, cell);
    if (cln_value_is_large(cell->value))
        cln_large_value_store(txn, editor->row.family, cell, (*editor->next_serial)++);
    editor->newest = MAX(editor->newest, cell->timestamp);
    ClnRawCell raw = cln_raw_cell_new(cell, &txn->arena);
    cln_txn_hold(txn, raw.record.len);
    replace(editor, place, raw, cell->large.id ? 0 : cell->value.len);
}

/* Puts */

/* A large value that is missing compares as an empty one. */
static ClnColumn column_of(const ClnRowEditor *editor, ClnCell cell, ClnBuffer *name,
                           ClnBuffer *value)
{
    const ClnFamily *family = editor->row.family;
    cln_large_value_load(editor->txn, family, &cell, value);
    return (ClnColumn){cln_cell_name(&cell, family, cln_path_super_size(family, cell.path), name),
                       cell.value, cell.timestamp, cell.ttl};
}

/* Reconciles two live cells at one path. The bytes of their super column names break a tie. */
static int compare_live(const ClnRowEditor *editor, const ClnCell *a, const ClnCell *b)
{
    const ClnFamily *family = editor->row.family;
    g_auto(ClnBuffer) a_name = {0};
    g_auto(ClnBuffer) b_name = {0};
    g_auto(ClnBuffer) a_value = {0};
    g_auto(ClnBuffer) b_value = {0};
    ClnColumn a_column = column_of(editor, *a, &a_name, &a_value),
              b_column = column_of(editor, *b, &b_name, &b_value);
    int order = cln_column_precedence(&a_column, a->expires, &b_column, b->expires);
    if (order || !cln_family_is_super(family))
        return order;
    g_auto(ClnBuffer) key = {0};
    cln_ordered_read(a->path, &key);
    return cln_bytes_compare(cln_cell_super_name(a, family, cln_buffer_bytes(&key), &a_name),
                             cln_cell_super_name(b, family, cln_buffer_bytes(&key), &b_name));
}

/* Last write wins: whether @cell replaces what is at @place. */
G_ALWAYS_INLINE static inline gboolean beats(const ClnRowEditor *editor, const ClnCell *cell,
                                             const CellPlace *place)
{
    const ClnCell *existing = &place->cell;
    if (!has_existing(editor, place))
        return TRUE;
    if (cell->timestamp != existing->timestamp)
        return cell->timestamp > existing->timestamp;
    /* An expired cell has no value left to compare, and wins ties as a delete does. */
    return cln_cell_is_live(existing, editor->txn->now) &&
           (!cln_cell_is_live(cell, editor->txn->now) || compare_live(editor, cell, existing) > 0);
}

static void put(ClnRowEditor *editor, const ClnMutation *mutation, ClnBytes path,
                ClnBuffer *scratch)
{
    const ClnColumn *column = &mutation->put;
    ClnCell cell;
    cln_cell_init(&cell, path, column, editor->txn->now);
    if (cln_row_header_hides(&editor->header, &cell) ||
        (editor->header.has_deletes &&
         cln_tombstones_suppress(editor->txn, &editor->row, &editor->header, path,
                                 column->timestamp))) {
        editor->n_ignored++;
        return;
    }
    CellPlace place;
    find_place(editor, path, &place);
    cln_cell_set_names(&cell, &mutation->target.parent, column->name, scratch);
    if (beats(editor, &cell, &place))
        store_cell(editor, &place, &cell);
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
static void store_sum(ClnRowEditor *editor, const CellPlace *place, ClnCell cell, guint64 amount)
{
    guint8 value[8];
    if (has_existing(editor, place) && place->cell.value.len == sizeof value)
        amount += cln_load_be(place->cell.value.data, sizeof value); /* wraps, as in Java */
    cln_put_be(value, amount, sizeof value);
    cell.value = cln_bytes(value, sizeof value);
    cell.timestamp = counter_timestamp(&editor->header);
    store_cell(editor, place, &cell);
}

static void add(ClnRowEditor *editor, const ClnMutation *mutation, ClnBytes path,
                ClnBuffer *scratch)
{
    CellPlace place;
    find_place(editor, path, &place);
    ClnCell cell = {path, .expires = CLN_NEVER};
    cln_cell_set_names(&cell, &mutation->target.parent, mutation->add.name, scratch);
    store_sum(editor, &place, cell, (guint64)mutation->add.amount);
}

/* Repairs */

void cln_mutate_reinsert(ClnRowEditor *editor, ClnRawCell raw)
{
    ClnCell cell;
    CellPlace place;
    cln_cell_decode(&raw, &cell);
    find_place(editor, cell.path, &place);
    gboolean is_hidden = cln_row_header_hides(&editor->header, &cell);
    /* Two copies of one cell share their large value, which must stay. */
    if (cell.large.id && place.at.has_cell && place.cell.large.id == cell.large.id)
        return;
    if (!is_hidden && cln_family_is_counter(editor->row.family) &&
        cell.value.len == sizeof(guint64))
        store_sum(editor, &place, cell, cln_load_be(cell.value.data, cell.value.len));
    else if (!is_hidden && beats(editor, &cell, &place))
        replace(editor, &place, raw, cell.value.len);
    else
        cln_large_value_delete(editor->txn, editor->row.family, &cell);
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
        cln_delete_paths(editor, paths,
                         cln_family_is_counter(editor->row.family)
                             ? counter_timestamp(&editor->header)
                             : mutation->delete.timestamp,
                         scratch);
        break;
    }
}
