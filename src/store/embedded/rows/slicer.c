#include "store/embedded/rows/slicer.h"

#include "base/ordered.h"
#include "model/composite.h"
#include "model/table.h"

enum {
    /* While a super column is collected, the sink is asked this often whether it still fits. */
    SIZE_CHECK_BYTES = 1 << 20,
    /* Skipping costs a seek, so it starts only after this many intervals in which a row has no
     * cells, or this many elements of a collection. */
    EMPTY_INTERVALS_BEFORE_SKIP = 4,
    ELEMENTS_BEFORE_SKIP = 8,
};

/* The slicer's intervals from index @low up to, but without, @high. */
typedef struct {
    guint low, high;
} IntervalSpan;

static int compare_starts(const void *a, const void *b)
{
    return cln_bytes_compare(((const ClnInterval *)a)->from, ((const ClnInterval *)b)->from);
}

static void merge_intervals(ClnSlicer *slicer)
{
    qsort(slicer->intervals, slicer->n_intervals, sizeof *slicer->intervals, compare_starts);
    ClnInterval *last = NULL;
    guint count = 0;
    for (guint i = 0; i < slicer->n_intervals; i++) {
        ClnInterval interval = slicer->intervals[i];
        if (!cln_precedes(interval.from, interval.to))
            continue;
        if (!last || !cln_precedes(interval.from, last->to)) {
            last = &slicer->intervals[count++];
            *last = interval;
        } else if (cln_ends_before(last->to, interval.to)) {
            last->to = interval.to;
        }
    }
    slicer->n_intervals = count;
}

/* Returns the index of the first interval of @span that ends after @path, or the span's end. */
static guint first_ending_after(const ClnSlicer *slicer, IntervalSpan span, ClnBytes path)
{
    while (span.low < span.high) {
        guint middle = span.low + (span.high - span.low) / 2;
        if (cln_precedes(path, slicer->intervals[middle].to))
            span.high = middle;
        else
            span.low = middle + 1;
    }
    return span.low;
}

/* Returns the intervals that meet @window, and perhaps one more. */
static inline IntervalSpan intervals_in(const ClnSlicer *slicer, ClnInterval window)
{
    IntervalSpan span = {0, slicer->n_intervals};
    if (span.high > 1 && window.from.len)
        span.low = first_ending_after(slicer, span, window.from);
    if (span.high - span.low > 1 && window.to.data)
        span.high =
            first_ending_after(slicer, (IntervalSpan){span.low, span.high - 1}, window.to) + 1;
    return span;
}

/* The paths of @names in the super column @super or, if that is absent, in the slice's parent. */
static ClnInterval interval_of(ClnSlicer *slicer, ClnBytes super, ClnRange names)
{
    ClnParent parent = slicer->slice->parent;
    if (super.data)
        parent.super = super;
    ClnTxn *txn = slicer->cursor.txn;
    ClnInterval interval = cln_interval_of_names(&parent, names, &slicer->name, &txn->arena);
    cln_txn_hold(txn, interval.from.len + interval.to.len);
    return interval;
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
    slicer->cursor.skips_values = sink->count || sink->table_cell ||
                                  (cln_parent_holds_supers(&slice->parent) && !slice->is_flat);
    txn->reservation = slicer->subcolumns.memory = slice->memory;
    /* Sorting the intervals takes a copy of them. */
    if (!cln_txn_hold(txn, 2 * count * sizeof(ClnInterval)))
        return;
    slicer->intervals = g_new(ClnInterval, count);
    for (guint i = 0; i < outer && !txn->error; i++)
        slicer->intervals[i] =
            interval_of(slicer, CLN_ABSENT, g_array_index(slice->ranges, ClnRange, i));
    for (guint i = outer; i < count && !txn->error; i++) {
        const ClnInnerRange *inner = &g_array_index(slice->inner_ranges, ClnInnerRange, i - outer);
        slicer->intervals[i] = interval_of(slicer, inner->super, inner->names);
    }
    slicer->n_intervals = txn->error ? 0 : count;
    if (slicer->n_intervals > 1)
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
    cln_buffer_clear(&slicer->column_edge);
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

static inline ClnColumn column_of(ClnSlicer *slicer, const ClnCell *cell, gsize super_size)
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

static gboolean needs_value(ClnSink *sink, ClnBytes column)
{
    return !sink->needs_value || sink->needs_value(sink, column);
}

/* Loads a table cell's large value, unless the sink has no use for it. */
static gboolean load_if_needed(ClnSlicer *slicer, ClnCell *cell)
{
    ClnBytes column = cln_table_split_key(slicer->cursor.family->comparator, cell->path).column;
    if (needs_value(slicer->sink, column))
        return cln_cursor_load_value(&slicer->cursor, cell);
    cell->value = CLN_EMPTY;
    return TRUE;
}

/* Seeks to what is left of @interval beyond the collection that has the @element of @path. */
static void skip_collection(ClnSlicer *slicer, ClnInterval interval, ClnBytes path,
                            ClnBytes element)
{
    ClnBuffer *edge = &slicer->column_edge;
    cln_buffer_set(edge, cln_bytes(path.data, (gsize)(element.data - path.data)));
    if (slicer->slice->reversed) {
        interval.to = cln_buffer_bytes(edge);
    } else {
        cln_prefix_successor(edge);
        interval.from = cln_buffer_bytes(edge);
    }
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
}

/* Each take_ and count_ function below passes the sink up to *@left entries of @interval, or only
 * counts them. It decrements *@left for each, and returns whether the sink wants more. */

static gboolean take_columns(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    ClnSink *sink = slicer->sink;
    gsize super_size = cln_path_super_size(slicer->cursor.family, interval.from);
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (ClnCell cell; *left && !sink->skips_row && cln_cursor_next(&slicer->cursor, &cell);
         --*left) {
        ClnColumn column = column_of(slicer, &cell, super_size);
        if (!sink->column(sink, &column))
            return FALSE;
    }
    return TRUE;
}

static gboolean take_table_cells(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    ClnSink *sink = slicer->sink;
    guint elements = 0;
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (ClnCell cell; *left && cln_cursor_next(&slicer->cursor, &cell); --*left) {
        if (G_UNLIKELY(!cell.value.data) && !load_if_needed(slicer, &cell))
            continue;
        if (!slicer->table_row.len ||
            !cln_bytes_has_prefix(cell.path, cln_buffer_bytes(&slicer->table_row))) {
            if (!enter_table_row(slicer, &cell))
                return FALSE;
            if (sink->skips_row)
                break;
            elements = 0;
        }
        ClnTableCell key = {.row = cln_buffer_bytes(&slicer->table_row)};
        cln_table_split_rest(cell.path, &key);
        if (!key.column.len)
            continue;
        ClnColumn column = named(slicer, &cell, key.column);
        ClnBytes element = key.element.data ? element_of(slicer, &cell, &key) : CLN_ABSENT;
        if (!sink->table_cell(sink, &column, element))
            return FALSE;
        if (key.element.data && !(++elements % ELEMENTS_BEFORE_SKIP) &&
            !needs_value(sink, key.column))
            skip_collection(slicer, interval, cell.path, key.element);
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
    for (ClnCell cell; *left && !sink->skips_row && cln_cursor_next(&slicer->cursor, &cell);
         --*left) {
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

/* *@next_check is the size at which the sink is next asked whether the super column fits. */
static gboolean add_subcolumn(ClnSlicer *slicer, const ClnCell *cell, gsize *next_check)
{
    ClnColumn column = column_of(slicer, cell, slicer->super_path.len);
    ClnTxn *txn = slicer->cursor.txn;
    if (txn->error || !cln_subcolumns_add(&slicer->subcolumns, &column, &txn->error))
        return FALSE;
    gsize size = cln_subcolumns_size(&slicer->subcolumns);
    if (G_LIKELY(size < *next_check))
        return TRUE;
    *next_check = size + SIZE_CHECK_BYTES;
    return !slicer->sink->fits || slicer->sink->fits(slicer->sink, size);
}

/* It finds the end of a super column by reading one more cell, whose value it must not load. */
static gboolean take_supers(ClnSlicer *slicer, ClnInterval interval, gint32 *left)
{
    ClnCell cell;
    cln_cursor_seek(&slicer->cursor, interval, slicer->slice->reversed);
    for (gboolean more = cln_cursor_next(&slicer->cursor, &cell); more && *left;) {
        gint64 newest = 0;
        gsize next_check = SIZE_CHECK_BYTES;
        enter_super(slicer, &cell);
        cln_subcolumns_restart(&slicer->subcolumns);
        do {
            if (G_LIKELY(cell.value.data) || cln_cursor_load_value(&slicer->cursor, &cell)) {
                update_super_name(slicer, &cell, &newest);
                if (!add_subcolumn(slicer, &cell, &next_check))
                    return FALSE;
            }
            more = cln_cursor_next(&slicer->cursor, &cell);
        } while (more && cln_bytes_has_prefix(cell.path, cln_buffer_bytes(&slicer->super_path)));
        if (cln_subcolumns_is_empty(&slicer->subcolumns))
            continue;
        --*left;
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

/* Removes from the start of @span, in the slice's order, the intervals before the row's next cell.
 */
static IntervalSpan skip_empty_intervals(ClnSlicer *slicer, IntervalSpan span)
{
    ClnInterval rest = {slicer->intervals[span.low].from, slicer->intervals[span.high - 1].to};
    ClnBytes path = cln_cursor_peek(&slicer->cursor, rest, slicer->slice->reversed);
    if (!path.data)
        return (IntervalSpan){0};
    guint next = first_ending_after(slicer, span, path);
    return slicer->slice->reversed ? (IntervalSpan){span.low, next + 1}
                                   : (IntervalSpan){next, span.high};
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
    IntervalSpan span = intervals_in(slicer, window);
    for (guint empty = 0; wanted && span.low < span.high && !cln_slicer_is_row_done(slicer);) {
        if (empty == EMPTY_INTERVALS_BEFORE_SKIP) {
            span = skip_empty_intervals(slicer, span);
            empty = 0;
            continue;
        }
        ClnInterval interval = cln_interval_intersect(
            slicer->intervals[slice->reversed ? --span.high : span.low++], window);
        gint32 left = slicer->left;
        if (cln_precedes(interval.from, interval.to))
            wanted = take(slicer, interval, &slicer->left);
        empty = slicer->left == left ? empty + 1 : 0;
    }
    return wanted && !slicer->cursor.txn->error;
}

ClnBytes cln_slicer_first_path(const ClnSlicer *slicer, ClnInterval window)
{
    IntervalSpan span = intervals_in(slicer, window);
    if (span.low >= span.high)
        return CLN_ABSENT;
    ClnInterval first = cln_interval_intersect(slicer->intervals[span.low], window);
    return cln_precedes(first.from, first.to) ? first.from : CLN_ABSENT;
}

gboolean cln_slicer_run(ClnSlicer *slicer, ClnBytes key, gboolean is_first)
{
    ClnSink *sink = slicer->sink;
    return cln_slicer_begin(slicer, key) &&
           cln_slicer_take(slicer, is_first ? slicer->resumed : CLN_UNBOUNDED) &&
           (!sink->count || sink->count(sink, slicer->slice->count - slicer->left));
}
