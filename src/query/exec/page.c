#include "query/exec/page.h"

#include "base/error.h"

enum {
    /* A page ends early after this, however many rows were asked for. */
    FULL_PAGE_BYTES = 4 << 20,
    ROW_SCRATCH_BYTES = 16 * 1024,
};

/* Positions */

static void write_position(ClnCqlPage *page, const ClnCqlRow *row)
{
    const ClnCqlSelect *select = page->select;
    gboolean is_over = select->is_distinct || row->is_static || !select->table->n_clustering;
    cln_pack_number(&page->paging_state, page->from.left - page->count);
    cln_pack_string(&page->paging_state, row->key);
    cln_pack_string(&page->paging_state, is_over ? CLN_EMPTY : row->super);
    cln_pack_string(&page->paging_state, is_over ? CLN_EMPTY : row->name);
    cln_pack_number(&page->paging_state, page->matched);
    cln_pack_number(&page->paging_state, cln_cql_fingerprint(page->plan->shape.columns));
}

static gboolean read_position(ClnCqlPage *page, ClnBytes state, GError **error)
{
    const ClnCqlTable *table = page->select->table;
    ClnUnpacker in = {state};
    ClnCqlPosition *from = &page->from;
    guint64 left = cln_unpack_number(&in);
    from->left = MIN(from->left, left);
    from->key = cln_unpack_string(&in);
    from->super = cln_unpack_string(&in);
    from->name = cln_unpack_string(&in);
    from->skipped = cln_unpack_number(&in);
    guint64 columns = in.rest.len ? cln_unpack_number(&in) : 0;
    if (!from->super.len)
        from->super = CLN_ABSENT;
    ClnParent parent = {table->family, from->super};
    gboolean is_sound =
        !in.overrun && !in.rest.len && from->left && from->key.len <= CLN_LONGEST_NAME &&
        cln_check_parent(&parent, NULL) && (!from->name.len || !cln_parent_holds_supers(&parent)) &&
        cln_check_range(&parent, from->name, CLN_EMPTY, FALSE, &(ClnRange){0}, NULL);
    /* Some drivers decode every page by the columns of the first. */
    if (!in.overrun && !in.rest.len && columns &&
        columns != cln_cql_fingerprint(page->plan->shape.columns))
        return cln_invalid(error, "the result's columns are not those of its earlier pages; run "
                                  "the query again from the start");
    return is_sound || cln_native_fail(error, CLN_NATIVE_PROTOCOL_ERROR,
                                       "the paging state is not one that this query has given");
}

/* Rows */

/* A family's value can be older than its type, and a driver drops the connection over one. */
static gboolean check_row(ClnCqlPage *page, const ClnCqlRow *row)
{
    const ClnCqlTable *table = page->select->table;
    for (const ClnCqlColumn *column = table->columns; column < table->columns + table->count;
         column++) {
        const char *problem = page->select->wanted[column->place]
                                  ? cln_type_check(column->type, row->values[column->place].value)
                                  : NULL;
        if (problem)
            return cln_family_refuse(
                table->family, &page->reader.error,
                "in the row %s, %s is older than its type and does not fit it: %s",
                CLN_QUOTE(row->key), CLN_QUOTE_COLUMN(column), problem);
    }
    return TRUE;
}

static gboolean write_row(ClnCqlPage *page)
{
    const ClnCqlOutput *outputs = page->select->outputs;
    GError **error = &page->reader.error;
    for (guint i = 0; i < page->plan->shape.columns.count; i++) {
        const ClnCqlExpr *expr = outputs[i].value;
        guint8 number[8];
        ClnBytes value;
        if (expr->kind == CLN_EXPR_WRITETIME || expr->kind == CLN_EXPR_TTL)
            value = cln_cql_age_of(expr, page->scope.row, number);
        else if (!cln_cql_evaluate(expr, &page->scope, &value, error))
            return FALSE;
        if (!cln_cql_write_value(page->scope.run, value, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean count_row(ClnCqlPage *page)
{
    for (guint i = 0; i < page->plan->shape.columns.count; i++) {
        const ClnCqlOutput *output = &page->select->outputs[i];
        ClnBytes value = CLN_EMPTY;
        if (output->value && (output->is_count || page->matched == 1) &&
            !cln_cql_evaluate(output->value, &page->scope, &value, &page->reader.error))
            return FALSE;
        page->counts[i] += value.data != NULL;
        if (page->matched == 1)
            page->firsts[i] = cln_arena_keep(&page->scope.run->arena, value);
    }
    return TRUE;
}

/* A row that has been written, and is yet to be put in order. */
typedef struct {
    ClnBytes sort_key;
    gsize start, end;
} Unsorted;

static void note_unsorted(ClnCqlPage *page, const ClnCqlRow *row, gsize start)
{
    const ClnCqlSelect *select = page->select;
    ClnCqlRun *run = page->scope.run;
    g_auto(ClnBuffer) key = {0};
    for (guint i = 0; i < select->sorted_depth; i++) {
        const ClnCqlColumn *column = cln_cql_clustering(select->table, i);
        gsize at = key.len;
        cln_type_append_closed(column->type, row->values[column->place].value, &key);
        if (column->is_descending != select->is_reversed)
            cln_buffer_invert(&key, at);
    }
    Unsorted unsorted = {cln_arena_keep(&page->sort_keys, cln_buffer_bytes(&key)), start,
                         run->out->bytes.len};
    g_array_append_val(page->unsorted, unsorted);
}

static gboolean take_row(ClnCqlReader *reader, const ClnCqlRow *row)
{
    ClnCqlPage *page = (ClnCqlPage *)reader;
    ClnCqlRun *run = page->scope.run;
    for (guint i = 0; i < page->n_filters; i++) {
        if (!cln_cql_check_holds(&page->filters[i], row))
            return TRUE;
    }
    if (++page->matched <= page->from.skipped)
        return TRUE;
    if (page->row_arena.size > ROW_SCRATCH_BYTES)
        cln_arena_clear(&page->row_arena);
    page->scope.row = row;
    if (page->select->table->layout != CLN_LAYOUT_TABLE && !check_row(page, row))
        return FALSE;
    if (page->select->counts)
        return count_row(page);

    gsize start = run->out->bytes.len;
    if (!write_row(page))
        return FALSE;
    if (page->unsorted)
        note_unsorted(page, row, start);
    if (++page->count == page->from.left)
        return FALSE;
    if (!page->is_paged ||
        (page->count < page->most &&
         cln_cql_result_size(run) < MIN(FULL_PAGE_BYTES, (run->end - run->start) / 4)))
        return TRUE;
    write_position(page, row);
    return FALSE;
}

/* Beginning and ending */

static gboolean bind_filters(ClnCqlPage *page, const ClnCqlList *tests, GError **error)
{
    page->filters = cln_arena_new(page->scope.arena, ClnCqlCheck, tests->count);
    for (guint i = 0; i < tests->count; i++) {
        const ClnCqlTest *test = tests->items[i];
        if (test->column &&
            !cln_cql_bind_test(test, &page->scope, FALSE, &page->filters[page->n_filters++], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean set_size(ClnCqlPage *page, GError **error)
{
    const ClnQueryOptions *options = &page->scope.run->options;
    gint64 limit = G_MAXINT64;
    if (!cln_cql_evaluate_number(page->select->limit, &page->scope, &limit, error))
        return FALSE;
    if (limit <= 0)
        return cln_invalid(error, "LIMIT is %" G_GINT64_FORMAT "; it must be positive", limit);
    page->from.left = (guint64)limit;
    page->most = options->page_size > 0 ? (guint64)options->page_size : G_MAXUINT64;
    if (page->select->sorted_depth) {
        page->unsorted = g_array_new(FALSE, FALSE, sizeof(Unsorted));
        return page->from.left <= page->most ||
               cln_invalid(error, "ORDER BY over several partitions cannot be paged; give a LIMIT "
                                  "that fits in a page, or turn paging off");
    }
    page->is_paged = options->page_size > 0 && !page->select->counts;
    return !options->paging_state.data || page->select->counts ||
           read_position(page, options->paging_state, error);
}

gboolean cln_cql_page_begin(ClnCqlPage *page, const ClnCqlPlan *plan, const ClnCqlScope *scope,
                            gboolean tests_all, GError **error)
{
    const ClnCqlSelect *select = plan->body;
    ClnCqlRun *run = scope->run;
    *page = (ClnCqlPage){.plan = plan, .select = select, .scope = *scope};
    cln_cql_reader_init(&page->reader, run, select->table, take_row);
    if (!bind_filters(page, tests_all ? &select->where.all : &select->where.filters, error) ||
        !set_size(page, error))
        return FALSE;
    if (!tests_all)
        page->from.skipped = 0;
    page->scope.arena = &page->row_arena;
    if (select->counts) {
        page->counts = cln_arena_new(&run->arena, guint64, plan->shape.columns.count);
        page->firsts = cln_arena_new(&run->arena, ClnBytes, plan->shape.columns.count);
    }
    return cln_cql_begin_rows(run, plan->shape.columns, !run->options.skips_metadata, error);
}

void cln_cql_page_clear(ClnCqlPage *page)
{
    cln_cql_reader_clear(&page->reader);
    cln_arena_clear(&page->row_arena);
    cln_arena_clear(&page->sort_keys);
    cln_buffer_clear(&page->paging_state);
    g_clear_pointer(&page->unsorted, g_array_unref);
}

static gint compare_unsorted(gconstpointer a, gconstpointer b)
{
    return cln_bytes_compare(((const Unsorted *)a)->sort_key, ((const Unsorted *)b)->sort_key);
}

/* Puts the rows so far in order, and keeps those within the LIMIT. */
static void merge(ClnCqlPage *page)
{
    ClnBuffer *out = &page->scope.run->out->bytes;
    GArray *rows = page->unsorted;
    gsize first = rows->len ? g_array_index(rows, Unsorted, 0).start : out->len;
    g_autofree guint8 *written = g_memdup2(out->data + first, out->len - first);
    g_array_sort(rows, compare_unsorted);
    out->len = first;
    page->count = MIN(rows->len, page->from.left);
    g_array_set_size(rows, (guint)page->count);
    ClnArena sort_keys = {0};
    for (guint i = 0; i < rows->len; i++) {
        Unsorted *row = &g_array_index(rows, Unsorted, i);
        gsize start = out->len;
        cln_buffer_append(out, cln_bytes(written + (row->start - first), row->end - row->start));
        *row = (Unsorted){cln_arena_keep(&sort_keys, row->sort_key), start, out->len};
    }
    cln_arena_clear(&page->sort_keys);
    page->sort_keys = sort_keys;
}

void cln_cql_page_turn_partition(ClnCqlPage *page)
{
    if (!page->unsorted)
        return;
    if (page->unsorted->len / 2 >= page->from.left)
        merge(page);
    page->count = 0;
    page->reader.has_stopped = FALSE;
}

static gboolean write_counts(ClnCqlPage *page, GError **error)
{
    page->count = 1;
    for (guint i = 0; i < page->plan->shape.columns.count; i++) {
        guint8 number[8];
        cln_put_be(number, page->counts[i], sizeof number);
        gboolean is_count = page->select->outputs[i].is_count;
        if (!cln_cql_write_value(page->scope.run,
                                 is_count ? cln_bytes(number, sizeof number) : page->firsts[i],
                                 error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_cql_page_end(ClnCqlPage *page, GError **error)
{
    if (!cln_cql_reader_finish(&page->reader, error) ||
        (page->select->counts && !write_counts(page, error)))
        return FALSE;
    if (page->unsorted)
        merge(page);
    cln_cql_end_rows(page->scope.run, (guint)page->count,
                     page->paging_state.len ? cln_buffer_bytes(&page->paging_state) : CLN_ABSENT);
    return TRUE;
}
