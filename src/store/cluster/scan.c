#include "store/cluster/scan.h"

#include "store/cluster/ask.h"
#include "store/cluster/catalog.h"
#include "store/cluster/fetch.h"

enum {
    FIRST_PAGE = 16, /* of a scan whose sink will say when it has enough */
    LARGEST_PAGE = 1024,
};

typedef struct {
    ClnStore *store;
    const ClnScan *scan;
    ClnSink *sink;
    ClnTable *table;
    ClnFinding finding;
    const ClnFilter *filter; /* that finds the keys; may be NULL */
    gint32 left;             /* rows */
    gint32 page_size;
} Scanner;

/* Sifting: the keys that the cluster lists are only candidates. */

typedef struct {
    ClnSink sink;
    const GArray *filters;
    const ClnType *comparator;
    guint *scores; /* of each row: how many filters it meets, or without any, its columns */
    gsize rows;
} Sieve;

static gboolean sift_row(ClnSink *sink, ClnBytes key G_GNUC_UNUSED)
{
    ((Sieve *)sink)->rows++;
    return TRUE;
}

static gboolean sift_column(ClnSink *sink, const ClnColumn *column)
{
    const Sieve *sieve = (Sieve *)sink;
    for (guint i = 0; i < sieve->filters->len; i++) {
        const ClnFilter *filter = &g_array_index(sieve->filters, ClnFilter, i);
        sieve->scores[sieve->rows - 1] +=
            !cln_type_check(sieve->comparator, column->name) &&
            !cln_type_compare(sieve->comparator, filter->name, column->name) &&
            cln_filter_accepts(filter, column->value);
    }
    return TRUE;
}

static gboolean sift_count(ClnSink *sink, gint32 entries)
{
    ((Sieve *)sink)->scores[((Sieve *)sink)->rows - 1] = (guint)entries;
    return TRUE;
}

/* A guard, or the marker of a CQL INSERT, keeps a row without columns in the list. */
static gboolean sift(const Scanner *scanner, GArray *keys, GError **error)
{
    const ClnScan *scan = scanner->scan;
    const GArray *filters = scan->filters;
    if (!filters->len && !scan->only_live)
        return TRUE;
    g_auto(ClnSlice) slice = {0};
    cln_slice_init(&slice, scan->slice.parent, NULL);
    slice.level = scan->slice.level;
    for (guint i = 0; i < filters->len; i++)
        cln_slice_add_name(&slice, g_array_index(filters, ClnFilter, i).name, NULL);
    if (!filters->len) {
        cln_slice_add_all(&slice);
        slice.count = 1;
    }
    g_auto(ClnArena) arena = {0};
    Sieve sieve = {{sift_row, .column = sift_column, .count = filters->len ? NULL : sift_count},
                   filters,
                   slice.parent.family->comparator,
                   cln_arena_new(&arena, guint, keys->len)};
    ClnBytes *all = (ClnBytes *)(void *)keys->data;
    if (!cln_cluster_read(scanner->store,
                          &(ClnRead){scan->schema, &slice, all, keys->len, CLN_BLOCKING},
                          &sieve.sink, error))
        return FALSE;
    guint kept = 0;
    for (guint i = 0; i < keys->len; i++) {
        if (sieve.scores[i] >= MAX(filters->len, 1))
            all[kept++] = all[i];
    }
    g_array_set_size(keys, kept);
    return TRUE;
}

/* Delivering */

static gboolean deliver(Scanner *scanner, const ClnSlice *slice, const ClnBytes *keys, guint count,
                        GError **error)
{
    const ClnRead read = {scanner->scan->schema, slice, keys, MIN(count, (guint)scanner->left),
                          CLN_BLOCKING};
    gboolean is_sink_full;
    if (!cln_cluster_read_until_full(scanner->store, &read, scanner->sink, &is_sink_full, error))
        return FALSE;
    scanner->left = is_sink_full ? 0 : MAX(scanner->left - (gint32)count, 0);
    return TRUE;
}

/* Only get_paged_slice resumes, and it takes whole rows. */
static gboolean deliver_resumed(Scanner *scanner, GError **error)
{
    const ClnScan *scan = scanner->scan;
    g_auto(ClnSlice) rest = {0};
    cln_slice_init(&rest, scan->slice.parent, NULL);
    rest.level = scan->slice.level;
    rest.count = scan->slice.count;
    return cln_slice_add_range(&rest, scan->slice.resumption.name, CLN_EMPTY, error) &&
           deliver(scanner, &rest, &scan->start.key, 1, error);
}

/* Cassandra's OrderPreservingPartitioner has text for tokens, and takes the hex of any other key.
 */
static void append_token_of(const ClnPartitioner *partitioner, ClnBytes key, ClnBuffer *out)
{
    if (g_str_equal(partitioner->name, "OrderPreservingPartitioner") &&
        cln_type_check(cln_type_builtin("UTF8Type"), key))
        cln_buffer_append_hex(out, key);
    else
        partitioner->token_of(key, out);
}

/* Orders @key against @bound where they have one token, and otherwise returns 0. */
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

/* The cluster has compared the tokens. Keys that share a bound's may be on either side of it. */
static gboolean is_within_keys(const ClnScan *scan, ClnBytes key)
{
    const ClnPartitioner *partitioner = scan->schema->partitioner;
    return compare_within_token(partitioner, key, scan->start.key) >= 0 &&
           compare_within_token(partitioner, key, scan->end.key) <= 0;
}

static gboolean take_page(Scanner *scanner, ClnRows *page, GError **error)
{
    const ClnScan *scan = scanner->scan;
    g_autoptr(GArray) keys = g_array_sized_new(FALSE, FALSE, sizeof(ClnBytes), page->left);
    for (ClnBytes key; cln_rows_next(page, &key);) {
        if (key.len && is_within_keys(scan, key))
            g_array_append_val(keys, key);
    }
    if (!sift(scanner, keys, error))
        return FALSE;
    const ClnBytes *first = (ClnBytes *)(void *)keys->data;
    guint resumed = keys->len && scan->start.key.data && scan->slice.resumption.name.len &&
                    cln_bytes_equal(*first, scan->start.key);
    return !keys->len ||
           ((!resumed || deliver_resumed(scanner, error)) &&
            deliver(scanner, &scan->slice, first + resumed, keys->len - resumed, error));
}

/* Listing */

/* An index finds only the spelling that it is given. */
static void choose_finding(Scanner *scanner)
{
    const GArray *filters = scanner->scan->filters;
    for (guint i = 0; i < filters->len && scanner->finding != CLN_FIND_BY_VALUE; i++) {
        const ClnFilter *filter = &g_array_index(filters, ClnFilter, i);
        gboolean is_found = cln_filter_is_indexed(filter) && filter->type->is_exact &&
                            scanner->table->layout->index;
        scanner->filter = filter;
        scanner->finding = is_found ? CLN_FIND_BY_VALUE : CLN_FIND_BY_NAME;
    }
}

static void bind_token(ClnBinding *binding, const ClnPartitioner *partitioner, ClnBytes token)
{
    g_auto(ClnBuffer) value = {0};
    if (!token.len)
        return;
    cln_partitioner_append_value(partitioner, token, &value);
    cln_bind(binding, cln_arena_keep(binding->arena, cln_buffer_bytes(&value)));
}

/* An empty token is open. */
static gboolean scan_tokens(Scanner *scanner, ClnBytes start, ClnBytes end, GError **error)
{
    const ClnScan *scan = scanner->scan;
    g_auto(ClnArena) arena = {0};
    ClnBinding binding = cln_binding_start(scanner->table, scan->slice.parent, &arena);
    bind_token(&binding, scan->schema->partitioner, start);
    bind_token(&binding, scan->schema->partitioner, end);
    if (scanner->finding != CLN_FIND_ALL)
        cln_bind(&binding, cln_binding_clustering(&binding, scanner->filter->name));
    if (scanner->finding == CLN_FIND_BY_VALUE)
        cln_bind(&binding, scanner->filter->value);
    ClnBoundStatement select = {cln_table_scan(scanner->table, scanner->finding, start.len > 0,
                                               scan->start.key.len > 0, end.len > 0),
                                binding.bound};

    g_autoptr(ClnExchange) exchange = NULL;
    for (ClnRows page = {0}; scanner->left && (!exchange || page.paging_state.data);) {
        /* Where filters drop rows, pages grow past what is left. */
        gint32 size = scanner->filter ? scanner->page_size : MIN(scanner->page_size, scanner->left);
        ClnRequest request = cln_ask_to_read(&select, scan->slice.level, size);
        request.options.paging_state = page.paging_state;
        g_autoptr(ClnExchange) earlier = exchange;
        exchange = cln_ask(cln_cluster_driver(scanner->store), &request);
        if (!cln_ask_rows(exchange, 0, 1, &page, error) || !take_page(scanner, &page, error))
            return FALSE;
        scanner->page_size = MIN(2 * scanner->page_size, LARGEST_PAGE);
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
                       .page_size =
                           scan->count == G_MAXINT32 ? FIRST_PAGE : MIN(scan->count, LARGEST_PAGE)};
    choose_finding(&scanner);
    g_auto(ClnBuffer) start_token = {0};
    g_auto(ClnBuffer) end_token = {0};
    ClnBytes start = token_of_bound(scan, &scan->start, &start_token);
    ClnBytes end = token_of_bound(scan, &scan->end, &end_token);
    if (scan->start.key.data || !end.len || cln_bytes_compare(start, end) < 0)
        return scan_tokens(&scanner, start, end, error);
    return scan_tokens(&scanner, start, CLN_EMPTY, error) &&
           scan_tokens(&scanner, CLN_EMPTY, end, error);
}
