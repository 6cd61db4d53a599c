#include "store/embedded/rows/slicer.h"

#include "base/ordered.h"
#include "model/composite.h"
#include "model/table.h"

enum {
    /* While a super column is collected, the sink is asked this often whether it still fits. */
    SIZE_CHECK_BYTES = 1 << 20,
};

static int compare_starts(const void *a, const void *b)
{
    return cln_bytes_compare(((const ClnInterval *)a)->from, ((const ClnInterval *)b)->from);
}

static void merge_intervals(ClnSlicer *slicer)
{
    qsort(slicer->intervals, slicer->n_intervals, sizeof *slicer->intervals, compare_starts);
    ClnInterval *last = slicer->intervals;
    for (const ClnInterval *interval = last + 1; interval < slicer->intervals + slicer->n_intervals;
         interval++) {
        if (!cln_precedes(interval->from, last->to))
            *++last = *interval;
        else if (cln_ends_before(last->to, interval->to))
            last->to = interval->to;
    }
    slicer->n_intervals = (guint)(last - slicer->intervals) + 1;
}

/* The paths of @names in the super column @super or, if that is absent, in the slice's parent. */
static ClnInterval interval_of(ClnSlicer *slicer, ClnBytes super, ClnRange names)
{
    ClnParent parent = slicer->slice->parent;
    if (super.data)
        parent.super = super;
    return cln_interval_of_names(&parent, names, &slicer->name, slicer->cursor.txn->arena);
}

static void resume(ClnSlicer *slicer, const ClnResumePoint *at)
{
    ClnInterval interval = interval_of(
        slicer, at->super, (ClnRange){at->name, at->name, at->is_skipped, at->is_skipped});
    if (slicer->slice->reversed)
        slicer->resumed.to = interval.to;
    else
        slicer->resumed.from = interval.from;
}

void cln_slicer_init(ClnSlicer *slicer, ClnTxn *txn, const ClnSlice *slice, ClnSink *sink)
{
    guint outer = slice->ranges->len;
    guint count = outer + (slice->inner_ranges ? slice->inner_ranges->len : 0);
    *slicer = (ClnSlicer){{txn, slice->parent.family}, slice, sink, CLN_UNBOUNDED};
    slicer->cursor.skips_values = sink->count || sink->table_cell;
    slicer->intervals = g_new(ClnInterval, count);
    slicer->n_intervals = count;
    for (guint i = 0; i < outer; i++)
        slicer->intervals[i] =
            interval_of(slicer, CLN_ABSENT, g_array_index(slice->ranges, ClnRange, i));
    for (guint i = outer; i < count; i++) {
        const ClnInnerRange *inner = &g_array_index(slice->inner_ranges, ClnInnerRange, i - outer);
        slicer->intervals[i] = interval_of(slicer, inner->super, inner->names);
    }
    if (count > 1)
        merge_intervals(slicer);
    if (slice->resumption.name.len)
        resume(slicer, &slice->resumption);
}

void cln_slicer_clear(ClnSlicer *slicer)
{
    cln_cursor_clear(&slicer->cursor);
    g_free(slicer->intervals);
    cln_buffer_clear(&slicer->name);
    cln_buffer_clear(&slicer->table_row);
    cln_buffer_clear(&slicer->super_name);
    cln_buffer_clear(&slicer->super_path);
    cln_buffer_clear(&slicer->super_key);
    cln_subcolumns_clear(&slicer->subcolumns);
}

static ClnBytes check_name(const ClnSlicer *slicer, ClnBytes name)
{
    if (G_UNLIKELY(!name.data))
        cln_txn_report_damage(slicer->cursor.txn, slicer->cursor.family,
                              "name, which its comparator no longer restores,");
    return name;
}

static inline ClnColumn named(const ClnSlicer *slicer, const ClnCell *cell, ClnBytes name)
{
    return (ClnColumn){name, cell->value, cell->timestamp, cell->ttl,
                       cell->ttl ? (gint32)(cell->expires - slicer->cursor.txn->now) : 0};
}

static ClnColumn column_of(ClnSlicer *slicer, const ClnCell *cell, gsize super_size)
{
    ClnBytes name = cln_cell_name(cell, slicer->cursor.family, super_size, &slicer->name);
    return named(slicer, cell, check_name(slicer, name));
}

static gboolean enter_table_row(ClnSlicer *slicer, const ClnCell *cell)
{
    const ClnType *comparator = slicer->cursor.family->comparator;
    gboolean is_static = !cell->path.data[0];
    ClnBytes row = cell->path, prefix = CLN_ABSENT;
    if (is_static || cell->name.form == CLN_NAME_VERBATIM) {
        row = cln_table_split_key(comparator, cell->path).row;
        prefix = is_static ? prefix : cln_table_split_name(comparator, cell->name.verbatim).row;
    } else {
        slicer->name.len = 0;
        row.len = cln_table_restore_row(comparator, cell->path, &slicer->name);
        prefix = check_name(slicer, row.len ? cln_buffer_bytes(&slicer->name) : CLN_ABSENT);
    }
    cln_buffer_set(&slicer->table_row, row);
    return row.len && slicer->sink->table_row(slicer->sink, prefix);
}

static ClnBytes element_of(ClnSlicer *slicer, const ClnCell *cell, const ClnTableCell *key)
{
    const ClnType *comparator = slicer->cursor.family->comparator;
    if (cell->name.form == CLN_NAME_VERBATIM)
        return cln_table_split_name(comparator, cell->name.verbatim).element;
    const ClnType *type = cln_composite_type_at(comparator, comparator->count - 1, key->column);
    slicer->name.len = 0;
    gboolean is_restored =
        type && cln_type_restore_prefix_free(type, key->element, &slicer->name) > 0;
    return check_name(slicer, is_restored ? cln_buffer_bytes(&slicer->name) : CLN_ABSENT);
}

/* Loads a table cell's large value, unless the sink has no use for it. */
static gboolean load_if_needed(ClnSlicer *slicer, ClnCell *cell)
{
    ClnSink *sink = slicer->sink;
    ClnBytes column = cln_table_split_key(slicer->cursor.family->comparator, cell->path).column;
    if (!sink->needs_value || sink->needs_value(sink, column))
        return cln_cursor_load_value(&slicer->cursor, cell);
    cell->value = CLN_EMPTY;
    return TRUE;
}

/* Each take_ and count_ function below passes the sink up to *@left entries of @interval, or only
 * counts them. It decrements *@left for each, and returns whether the sink wants more. */

static gboolean take_columns(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    gsize super_size = cln_path_super_size(slicer->cursor.family, interval.from);
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (ClnCell cell; *left && cln_cursor_next(&slicer->cursor, &cell); --*left) {
        ClnColumn column = column_of(slicer, &cell, super_size);
        if (!slicer->sink->column(slicer->sink, &column))
            return FALSE;
    }
    return TRUE;
}

static gboolean take_table_cells(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (ClnCell cell; *left && cln_cursor_next(&slicer->cursor, &cell); --*left) {
        if (G_UNLIKELY(!cell.value.data) && !load_if_needed(slicer, &cell))
            continue;
        if ((!slicer->table_row.len ||
             !cln_bytes_has_prefix(cell.path, cln_buffer_bytes(&slicer->table_row))) &&
            !enter_table_row(slicer, &cell))
            return FALSE;
        ClnTableCell key = {.row = cln_buffer_bytes(&slicer->table_row)};
        cln_table_split_rest(cell.path, &key);
        if (!key.column.len)
            continue;
        ClnColumn column = named(slicer, &cell, key.column);
        ClnBytes element = key.element.data ? element_of(slicer, &cell, &key) : CLN_ABSENT;
        if (!slicer->sink->table_cell(slicer->sink, &column, element))
            return FALSE;
    }
    return TRUE;
}

static gboolean count_columns(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    cln_cursor_seek(&slicer->cursor, interval, FALSE);
    for (ClnCell cell; *left && cln_cursor_next(&slicer->cursor, &cell);)
        --*left;
    return TRUE;
}

static void enter_super(ClnSlicer *slicer, const ClnCell *cell)
{
    slicer->super_key.len = 0;
    gsize size = cln_ordered_read(cell->path, &slicer->super_key);
    cln_buffer_set(&slicer->super_path, cln_bytes(cell->path.data, size));
}

static gboolean take_flat(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    ClnSink *sink = slicer->sink;
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (ClnCell cell; *left && cln_cursor_next(&slicer->cursor, &cell); --*left) {
        enter_super(slicer, &cell);
        ClnBytes name = cln_cell_super_name(&cell, slicer->cursor.family,
                                            cln_buffer_bytes(&slicer->super_key), &slicer->name);
        if (!sink->super(sink, check_name(slicer, name), 0))
            return FALSE;
        ClnColumn column = column_of(slicer, &cell, slicer->super_path.len);
        if (!sink->column(sink, &column))
            return FALSE;
    }
    return TRUE;
}

static gboolean count_supers(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    for (ClnCell cell; *left && cln_precedes(interval.from, interval.to); --*left) {
        cln_cursor_seek(&slicer->cursor, interval, FALSE);
        if (!cln_cursor_next(&slicer->cursor, &cell))
            break;
        enter_super(slicer, &cell);
        cln_prefix_successor(&slicer->super_path);
        interval.from = cln_buffer_bytes(&slicer->super_path);
    }
    return TRUE;
}

/* Names that differ can compare equal, such as "a" and "A" under a case-insensitive comparator. A
 * super column is returned under the name that its newest column was written with. */
static void update_super_name(ClnSlicer *slicer, const ClnCell *cell, gint64 *newest)
{
    gboolean is_first = cln_subcolumns_is_empty(&slicer->subcolumns);
    if (!is_first && cell->timestamp < *newest)
        return;
    if (is_first || cell->super.form != slicer->super_form ||
        cell->super.form == CLN_NAME_VERBATIM) {
        ClnBytes name = check_name(slicer, cln_cell_super_name(cell, slicer->cursor.family,
                                                               cln_buffer_bytes(&slicer->super_key),
                                                               &slicer->name));
        if (is_first || cell->timestamp > *newest ||
            cln_bytes_compare(name, cln_buffer_bytes(&slicer->super_name)) > 0) {
            cln_buffer_set(&slicer->super_name, name);
            slicer->super_form = cell->super.form;
        }
    }
    *newest = cell->timestamp;
}

static gboolean add_subcolumn(ClnSlicer *slicer, const ClnCell *cell)
{
    ClnColumn column = column_of(slicer, cell, slicer->super_path.len);
    if (!cln_subcolumns_try_reserve(&slicer->subcolumns, &column)) {
        ClnTxn *txn = slicer->cursor.txn;
        if (!txn->error)
            cln_family_set_error(slicer->cursor.family, &txn->error,
                                 "there is no memory for a whole super column; slice its columns");
        return FALSE;
    }
    gsize before = cln_subcolumns_size(&slicer->subcolumns);
    cln_subcolumns_add(&slicer->subcolumns, &column);
    gsize size = cln_subcolumns_size(&slicer->subcolumns);
    return before / SIZE_CHECK_BYTES == size / SIZE_CHECK_BYTES || !slicer->sink->fits ||
           slicer->sink->fits(slicer->sink, size);
}

static gboolean take_supers(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    ClnCell cell;
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (gboolean more = cln_cursor_next(&slicer->cursor, &cell); more && *left; --*left) {
        gint64 newest = 0;
        enter_super(slicer, &cell);
        cln_subcolumns_restart(&slicer->subcolumns);
        do {
            update_super_name(slicer, &cell, &newest);
            if (!add_subcolumn(slicer, &cell))
                return FALSE;
            more = cln_cursor_next(&slicer->cursor, &cell);
        } while (more && cln_bytes_has_prefix(cell.path, cln_buffer_bytes(&slicer->super_path)));
        if (!cln_subcolumns_emit(&slicer->subcolumns, cln_buffer_bytes(&slicer->super_name),
                                 slicer->slice->reversed, slicer->sink))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_slicer_begin(ClnSlicer *slicer, ClnBytes key)
{
    slicer->left = slicer->slice->count;
    slicer->table_row.len = 0;
    return slicer->sink->row(slicer->sink, key) &&
           (!slicer->slice->with_statics ||
            take_table_cells(slicer, (ClnInterval){CLN_EMPTY, CLN_TABLE_ROWS_KEY},
                             &(gint32){G_MAXINT32}));
}

gboolean cln_slicer_take(ClnSlicer *slicer, ClnInterval window)
{
    const ClnSlice *slice = slicer->slice;
    gboolean counts = slicer->sink->count != NULL, wanted = TRUE;
    gboolean (*take)(ClnSlicer *, ClnInterval, gint32 *) = counts ? count_columns : take_columns;
    if (slicer->sink->table_cell)
        take = take_table_cells;
    if (cln_parent_holds_supers(&slice->parent))
        take = slice->is_flat ? take_flat : counts ? count_supers : take_supers;
    for (guint i = 0; wanted && slicer->left && i < slicer->n_intervals; i++) {
        ClnInterval interval = cln_interval_intersect(
            slicer->intervals[slice->reversed ? slicer->n_intervals - 1 - i : i], window);
        if (cln_precedes(interval.from, interval.to))
            wanted = take(slicer, interval, &slicer->left);
    }
    return wanted && !slicer->cursor.txn->error;
}

gboolean cln_slicer_run(ClnSlicer *slicer, ClnBytes key, gboolean is_first)
{
    ClnSink *sink = slicer->sink;
    return cln_slicer_begin(slicer, key) &&
           cln_slicer_take(slicer, is_first ? slicer->resumed : CLN_UNBOUNDED) &&
           (!sink->count || sink->count(sink, slicer->slice->count - slicer->left));
}
