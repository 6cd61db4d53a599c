/* Scans rows in token order. One query lists a page of keys, and read.c then reads those rows
 * concurrently, so that only the wanted slice of a wide row is fetched. */
#include "store/cluster/catalog.h"
#include "store/cluster/cluster-private.h"
#include "store/cluster/query.h"

enum {
    INITIAL_PAGE_SIZE = 16, /* for a scan that runs until its sink stops it */
    MAX_PAGE_SIZE = 1024,
};

typedef struct {
    ClnStore *store;
    const ClnScan *scan;
    ClnSink *sink;
    ClnTable *table;
    ClnScanKind kind;
    const ClnFilter *filter; /* the one that the cluster applies; may be NULL */
    gint32 left;             /* rows still wanted */
    gint32 page_size;
} Scanner;

/* Filtering */

typedef struct {
    ClnSink sink;
    const GArray *filters;
    const ClnType *comparator;
    guint *matches; /* for each row: how many filters it passes or, without filters, its columns */
    gsize rows;
} Matcher;

static gboolean match_row(ClnSink *sink, ClnBytes key G_GNUC_UNUSED)
{
    ((Matcher *)sink)->rows++;
    return TRUE;
}

static gboolean match_column(ClnSink *sink, const ClnColumn *column)
{
    const Matcher *matcher = (Matcher *)sink;
    for (guint i = 0; i < matcher->filters->len; i++) {
        const ClnFilter *filter = &g_array_index(matcher->filters, ClnFilter, i);
        matcher->matches[matcher->rows - 1] +=
            !cln_type_check(matcher->comparator, column->name) &&
            !cln_type_compare(matcher->comparator, filter->name, column->name) &&
            cln_filter_accepts(filter, column->value);
    }
    return TRUE;
}

static gboolean match_count(ClnSink *sink, gint32 entries)
{
    ((Matcher *)sink)->matches[((Matcher *)sink)->rows - 1] = (guint)entries;
    return TRUE;
}

/* The keys from the cluster are only candidates. This reads those rows, and keeps the keys that
 * pass all filters. The cluster also lists a row that has only a guard or a CQL INSERT's row
 * marker, so a scan for live rows must read each row too. */
static gboolean filter_keys(const Scanner *scanner, GArray *keys, GError **error)
{
    const ClnScan *scan = scanner->scan;
    const GArray *filters = scan->filters;
    if (!filters->len && !scan->only_live)
        return TRUE;
    g_auto(ClnSlice) slice = {0};
    cln_slice_init(&slice, scan->slice.parent, NULL);
    slice.level = scan->slice.level;
    slice.memory = scan->slice.memory;
    for (guint i = 0; i < filters->len; i++)
        cln_slice_add_name(&slice, g_array_index(filters, ClnFilter, i).name, NULL);
    if (!filters->len) {
        cln_slice_add_all(&slice);
        slice.count = 1;
    }
    g_auto(ClnArena) arena = {0};
    Matcher matcher = {
        {match_row, .column = match_column, .count = filters->len ? NULL : match_count},
        filters,
        slice.parent.family->comparator,
        cln_arena_new(&arena, guint, keys->len)};
    ClnBytes *all = (ClnBytes *)(void *)keys->data;
    if (!cln_cluster_read(scanner->store,
                          &(ClnRead){scan->schema, &slice, all, keys->len, CLN_BLOCKING},
                          &matcher.sink, error))
        return FALSE;
    guint kept = 0;
    for (guint i = 0; i < keys->len; i++) {
        if (matcher.matches[i] >= MAX(filters->len, 1))
            all[kept++] = all[i];
    }
    g_array_set_size(keys, kept);
    return TRUE;
}

/* Reading the rows */

static gboolean read_rows(Scanner *scanner, const ClnSlice *slice, const ClnBytes *keys,
                          guint count, GError **error)
{
    const ClnRead read = {scanner->scan->schema, slice, keys, MIN(count, (guint)scanner->left),
                          CLN_BLOCKING};
    gboolean is_sink_full;
    if (!cln_cluster_read_until_full(scanner->store, &read, scanner->sink, &is_sink_full, error))
        return FALSE;
    scanner->left = is_sink_full ? 0 : MAX(scanner->left - (gint32)count, 0);
    return TRUE;
}

/* Reads the first row from the column at which an earlier scan stopped. Only get_paged_slice does
 * this, and its slices have no upper bound. */
static gboolean read_resumed_row(Scanner *scanner, GError **error)
{
    const ClnScan *scan = scanner->scan;
    g_auto(ClnSlice) rest = {0};
    cln_slice_init(&rest, scan->slice.parent, NULL);
    rest.level = scan->slice.level;
    rest.memory = scan->slice.memory;
    rest.count = scan->slice.count;
    return cln_slice_add_range(&rest, scan->slice.resumption.name, CLN_EMPTY, error) &&
           read_rows(scanner, &rest, &scan->start.key, 1, error);
}

/* The tokens of Cassandra's OrderPreservingPartitioner are text. For a key that is not UTF-8, it
 * uses the key's hex digits. */
static void append_token_of(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out)
{
    if (g_str_equal(partitioner->name, "OrderPreservingPartitioner") &&
        cln_type_check(cln_type_builtin("UTF8Type"), key))
        cln_buffer_append_hex(out, key);
    else
        partitioner->token_of(key, out);
}

/* Compares @key with @bound if they have the same token, and otherwise returns 0. */
static int compare_within_token(const ClnPartitioner *partitioner, ClnBytes key, ClnBytes bound)
{
    g_auto(ClnBuffer) token = {0};
    g_auto(ClnBuffer) bound_token = {0};
    if (!bound.len)
        return 0;
    append_token_of(partitioner, key, &token);
    append_token_of(partitioner, bound, &bound_token);
    return cln_bytes_equal(cln_buffer_bytes(&token), cln_buffer_bytes(&bound_token))
               ? cln_bytes_compare(key, bound)
               : 0;
}

/* The cluster compares only tokens, so a key with the same token as a bound may be outside it. */
static gboolean is_within_keys(const ClnScan *scan, ClnBytes key)
{
    const ClnPartitioner *partitioner = scan->schema->partitioner;
    return compare_within_token(partitioner, key, scan->start.key) >= 0 &&
           compare_within_token(partitioner, key, scan->end.key) <= 0;
}

static gboolean handle_page(Scanner *scanner, ClnRows *page, GError **error)
{
    const ClnScan *scan = scanner->scan;
    g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(ClnBytes), page->left);
    for (ClnBytes key; cln_rows_next(page, &key);) {
        if (key.len && is_within_keys(scan, key))
            g_array_append_val(keys, key);
    }
    if (!filter_keys(scanner, keys, error))
        return FALSE;
    const ClnBytes *first = (ClnBytes *)(void *)keys->data;
    guint resumed = keys->len && scan->start.key.data && scan->slice.resumption.name.len &&
                    cln_bytes_equal(*first, scan->start.key);
    return !keys->len ||
           ((!resumed || read_resumed_row(scanner, error)) &&
            read_rows(scanner, &scan->slice, first + resumed, keys->len - resumed, error));
}

/* Listing the keys */

/* An index matches bytes, so it is used only for a type whose equal values have equal bytes. */
static void choose_scan_kind(Scanner *scanner)
{
    const GArray *filters = scanner->scan->filters;
    for (guint i = 0; i < filters->len && scanner->kind != CLN_SCAN_BY_VALUE; i++) {
        const ClnFilter *filter = &g_array_index(filters, ClnFilter, i);
        gboolean uses_index = cln_filter_is_indexed(filter) && filter->type->is_exact &&
                              scanner->table->layout->index;
        scanner->filter = filter;
        scanner->kind = uses_index ? CLN_SCAN_BY_VALUE : CLN_SCAN_BY_NAME;
    }
}

static void bind_token(ClnBinding *binding, const ClnPartitioner *partitioner, ClnBytes token)
{
    g_auto(ClnBuffer) value = {0};
    if (!token.len)
        return;
    cln_partitioner_append_value(partitioner, token, &value);
    cln_bind(binding, cln_arena_copy(binding->arena, cln_buffer_bytes(&value)));
}

/* An empty token leaves that end of the range open. */
static gboolean scan_tokens(Scanner *scanner, ClnBytes start, ClnBytes end, GError **error)
{
    const ClnScan *scan = scanner->scan;
    g_auto(ClnArena) arena = {0};
    ClnBinding binding = cln_binding_start(scanner->table, scan->slice.parent, &arena);
    bind_token(&binding, scan->schema->partitioner, start);
    bind_token(&binding, scan->schema->partitioner, end);
    if (scanner->kind != CLN_SCAN_ALL)
        cln_bind(&binding, cln_binding_clustering(&binding, scanner->filter->name));
    if (scanner->kind == CLN_SCAN_BY_VALUE)
        cln_bind(&binding, scanner->filter->value);
    ClnBoundStatement select = {cln_table_scan(scanner->table, scanner->kind, start.len > 0,
                                               scan->start.key.len > 0, end.len > 0),
                                binding.bound};

    g_autoptr(ClnRequestGroup) group = NULL;
    for (ClnRows page = {0}; scanner->left && (!group || page.paging_state.data);) {
        /* Filters drop rows, so with them a page may be larger than the rows still wanted. */
        gint32 size = scanner->filter ? scanner->page_size : MIN(scanner->page_size, scanner->left);
        ClnRequest request = cln_cluster_select_request(&select, scan->slice.level, size);
        request.options.paging_state = page.paging_state;
        g_autoptr(ClnRequestGroup) previous_page = group;
        group =
            cln_cluster_fetch(cln_cluster_of(scanner->store)->driver, &request, scan->slice.memory);
        if (!cln_request_group_rows(group, 0, 1, &page, error) ||
            !handle_page(scanner, &page, error))
            return FALSE;
        scanner->page_size = MIN(2 * scanner->page_size, MAX_PAGE_SIZE);
    }
    return TRUE;
}

/* Returns the token of @bound as the cluster has it, which may be in @scratch. */
static ClnBytes token_of_bound(const ClnScan *scan, const ClnRowBound *bound, ClnBuffer *scratch)
{
    if (!bound->key.len)
        return cln_buffer_bytes(&bound->token);
    append_token_of(scan->schema->partitioner, bound->key, scratch);
    return cln_buffer_bytes(scratch);
}

gboolean cln_cluster_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error)
{
    Scanner scanner = {store,
                       scan,
                       sink,
                       cln_catalog_table(scan->schema, scan->slice.parent.family),
                       .left = scan->count,
                       .page_size = scan->count == G_MAXINT32 ? INITIAL_PAGE_SIZE
                                                              : MIN(scan->count, MAX_PAGE_SIZE)};
    choose_scan_kind(&scanner);
    g_auto(ClnBuffer) start_token = {0};
    g_auto(ClnBuffer) end_token = {0};
    ClnBytes start = token_of_bound(scan, &scan->start, &start_token);
    ClnBytes end = token_of_bound(scan, &scan->end, &end_token);
    if (scan->start.key.data || !end.len || cln_bytes_compare(start, end) < 0)
        return scan_tokens(&scanner, start, end, error);
    /* The token range wraps around the end of the ring. */
    return scan_tokens(&scanner, start, CLN_EMPTY, error) &&
           scan_tokens(&scanner, CLN_EMPTY, end, error);
}
