/* Reads rows by key. The first pages of up to 128 SELECTs (a window) are requested concurrently,
 * and any further page is requested when the decoder gets to it. */
#include "base/error.h"
#include "store/cluster/catalog.h"
#include "store/cluster/cluster-private.h"
#include "store/cluster/query.h"
#include "store/cluster/row-decoder.h"

enum {
    WINDOW_REQUESTS = 128,
    WINDOW_BYTES = 1024 * 1024, /* no request is added once the bound values reach this size */
    MAX_PAGE_SIZE = 2000,       /* in CQL rows */
    MAX_NONBLOCKING_BYTES = 256 * 1024,
    MAX_IN_LIST = 100, /* what ScyllaDB allows, and a common guardrail of Cassandra's */
};

/* One request is made for each key and each SELECT. They are numbered by key first, so
 * with two SELECTs, requests 0 and 1 are those of the first key. */
typedef struct {
    ClnDriver *driver;
    ClnTable *table;
    ClnSlice slice;
    ClnBoundStatement *selects; /* the first value of each is set to the row key when it is sent */
    guint n_selects;
    ClnBytes *keys;
    gsize n_keys;
    ClnArena arena;
    gsize counted; /* in the slice's reservation, beside the pages */

    /* The first pages of the requests from @window_start on, or NULL. */
    ClnRequestGroup *window;
    gsize window_start;
    gboolean is_sink_full;
} Fetch;

/* Planning */

typedef struct {
    ClnRange names;
    ClnBytes low, high; /* sort keys; absent at an open end */
} KeyedRange;

static ClnBytes sort_key(const ClnType *type, ClnBytes name, ClnBuffer *scratch, ClnArena *arena)
{
    if (!name.len)
        return CLN_ABSENT;
    scratch->len = 0;
    cln_type_append_key(type, name, scratch);
    return cln_arena_copy(arena, cln_buffer_bytes(scratch));
}

static int compare_lows(const void *a, const void *b)
{
    ClnBytes left = ((const KeyedRange *)a)->low, right = ((const KeyedRange *)b)->low;
    return left.data && right.data ? cln_bytes_compare(left, right) : !!left.data - !!right.data;
}

/* Sorts the ranges and merges those that overlap. Returns how many are left. */
static guint merge_ranges(ClnRange *ranges, guint count, const ClnType *type)
{
    g_auto(ClnArena) arena = {0};
    g_auto(ClnBuffer) scratch = {0};
    KeyedRange *keyed = cln_arena_new(&arena, KeyedRange, count), *last = keyed;
    for (guint i = 0; i < count; i++)
        keyed[i] = (KeyedRange){ranges[i], sort_key(type, ranges[i].low, &scratch, &arena),
                                sort_key(type, ranges[i].high, &scratch, &arena)};
    qsort(keyed, count, sizeof *keyed, compare_lows);
    for (const KeyedRange *next = keyed + 1; next < keyed + count && last->high.data; next++) {
        if (cln_bytes_compare(next->low, last->high) > 0) {
            *++last = *next;
        } else if (!next->high.data || cln_bytes_compare(next->high, last->high) > 0) {
            last->high = next->high;
            last->names.high = next->names.high;
        }
    }
    for (const KeyedRange *next = keyed; next <= last; next++)
        ranges[next - keyed] = next->names;
    return (guint)(last - keyed) + 1;
}

/* Returns how many of the ranges from @first on are single names that fit in one IN list. */
static guint count_single_names(const ClnRange *first, guint count)
{
    guint taken = 0;
    while (taken < MIN(count, MAX_IN_LIST) && cln_range_is_one_name(first[taken]))
        taken++;
    return taken;
}

/* Makes the SELECTs that read @slice from one row. They do not overlap, and are in the slice's
 * order. For example, the ranges a..c, b..d, x and y become one SELECT for a..d, and one with
 * "IN (x, y)". They borrow the slice's names. */
static void plan_selects(Fetch *fetch, const ClnSlice *slice, ClnTableOperation operation)
{
    guint count = slice->count ? slice->ranges->len : 0;
    ClnRange *ranges = cln_arena_new(&fetch->arena, ClnRange, count);
    for (guint i = 0; i < count; i++)
        ranges[i] = g_array_index(slice->ranges, ClnRange, i);
    if (count > 1)
        count = merge_ranges(ranges, count, cln_parent_comparator(&slice->parent));

    fetch->selects = cln_arena_new(&fetch->arena, ClnBoundStatement, count);
    ClnBoundStatement *end = fetch->selects + count;
    ClnBinding binding = cln_binding_start(fetch->table, slice->parent, &fetch->arena);
    for (guint at = 0, taken = 0; at < count; at += MAX(taken, 1), fetch->n_selects++) {
        if (at)
            cln_binding_restart(&binding);
        taken = count_single_names(ranges + at, count - at);
        if (taken > 1)
            cln_bind_list(&binding, CLN_ABSENT, ranges + at, taken);
        else
            cln_bind_range(&binding, CLN_ABSENT, ranges[at]);
        *(slice->reversed ? --end : fetch->selects + fetch->n_selects) =
            cln_binding_end(&binding, operation, slice->reversed);
    }
    if (slice->reversed)
        fetch->selects = end;
}

/* The most that planning the read and sending one window of it takes. */
static gsize size_of_requests(const ClnRead *read)
{
    const ClnSlice *slice = read->slice;
    gsize n_requests = MIN(read->n_keys * slice->ranges->len, WINDOW_REQUESTS);
    gsize size = read->n_keys * sizeof(ClnBytes) + n_requests * CLN_CLUSTER_STATEMENT_SIZE;
    for (guint i = 0; i < slice->ranges->len; i++) {
        const ClnRange *range = &g_array_index(slice->ranges, ClnRange, i);
        size += 2 * sizeof(KeyedRange) + CLN_REQUEST_COPIES * (range->low.len + range->high.len);
    }
    return size;
}

static Fetch *fetch_new(ClnStore *store, const ClnRead *read, const ClnSink *sink, GError **error)
{
    const ClnSlice *slice = read->slice;
    gsize size = size_of_requests(read);
    if (!cln_reservation_grow(slice->memory, size, error))
        return NULL;
    Fetch *fetch = g_new(Fetch, 1);
    *fetch = (Fetch){cln_cluster_of(store)->driver,
                     cln_catalog_table(read->schema, slice->parent.family), *slice,
                     .n_keys = read->n_keys, .counted = size};
    fetch->slice.ranges = NULL;
    plan_selects(fetch, slice, sink->count ? CLN_SELECT_NAMES : CLN_SELECT_CELLS);
    fetch->keys = cln_arena_new(&fetch->arena, ClnBytes, read->n_keys);
    for (gsize i = 0; i < read->n_keys; i++)
        fetch->keys[i] = read->keys[i];
    return fetch;
}

static void fetch_free(gpointer data)
{
    Fetch *fetch = data;
    g_clear_pointer(&fetch->window, cln_request_group_free);
    cln_arena_clear(&fetch->arena);
    cln_reservation_uncount(fetch->slice.memory, fetch->counted);
    g_free(fetch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fetch, fetch_free)

/* Sending requests */

/* Estimates the CQL rows needed for @entries columns or super columns. For super columns it adds
 * one, because only the next row shows that the last super column has ended. */
static gint32 page_size(const Fetch *fetch, gint32 entries)
{
    gint64 rows = entries;
    if (cln_parent_holds_supers(&fetch->slice.parent))
        rows = rows * fetch->table->super_width + 1;
    return (gint32)MIN(rows, MAX_PAGE_SIZE);
}

static ClnRequest request_for(const Fetch *fetch, gsize number, gint32 rows)
{
    const ClnBoundStatement *select = &fetch->selects[number % fetch->n_selects];
    ClnRequest request = cln_cluster_select_request(select, fetch->slice.level, rows);
    request.keyspace = fetch->table->layout->keyspace;
    request.key = select->bound.values[0] = fetch->keys[number / fetch->n_selects];
    return request;
}

static void fill_window(Fetch *fetch, gsize start)
{
    g_clear_pointer(&fetch->window, cln_request_group_free);
    fetch->window = cln_request_group_new(fetch->driver);
    cln_request_group_count_responses(fetch->window, fetch->slice.memory);
    fetch->window_start = start;
    gint32 rows = page_size(fetch, fetch->slice.count);
    gsize end = MIN(start + WINDOW_REQUESTS, fetch->n_keys * fetch->n_selects);
    for (gsize i = start, bytes = 0; i < end && bytes < WINDOW_BYTES; i++) {
        ClnRequest request = request_for(fetch, i, rows);
        cln_request_group_add(fetch->window, &request);
        for (guint value = 0; value < request.statements->bound.count; value++)
            bytes += request.statements->bound.values[value].len;
    }
}

/* Passing the rows to the sink */

typedef struct {
    Fetch *fetch;
    ClnRowDecoder decoder;
    ClnWaitMode mode;
    gsize bytes; /* of the first pages, so far */
} Reader;

static gboolean check_may_block(const Reader *reader, GError **error)
{
    return reader->mode == CLN_BLOCKING ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the read takes long");
}

static gboolean open_first_page(Reader *reader, gsize number, ClnRows *page, GError **error)
{
    Fetch *fetch = reader->fetch;
    if (!fetch->window || number < fetch->window_start ||
        number >= fetch->window_start + cln_request_group_count(fetch->window)) {
        if (!check_may_block(reader, error))
            return FALSE;
        fill_window(fetch, number);
        cln_request_group_run(fetch->window);
    }
    if (!cln_request_group_rows(fetch->window, (guint)(number - fetch->window_start),
                                cln_row_decoder_width(&reader->decoder), page, error))
        return FALSE;
    reader->bytes += page->in.rest.len;
    return reader->bytes <= MAX_NONBLOCKING_BYTES || check_may_block(reader, error);
}

static gboolean refuse_null_clustering(const Fetch *fetch, gsize number, GError **error)
{
    const ClnLayout *layout = fetch->table->layout;
    return cln_family_refuse(fetch->slice.parent.family, error,
                             "row %s has a value whose %s is null, so the table was made from a "
                             "CompositeType and is no super family; read it with CQL",
                             CLN_QUOTE(fetch->keys[number / fetch->n_selects]),
                             CLN_QUOTE_TEXT(layout->names[layout->depth - 1].name));
}

/* Decodes all pages of request @number. Inside a super column, whose width is unknown, the page
 * size doubles each time. */
static gboolean read_select(Reader *reader, gsize number, GError **error)
{
    Fetch *fetch = reader->fetch;
    ClnRowDecoder *decoder = &reader->decoder;
    g_autoptr(ClnRequestGroup) next_page = NULL;
    ClnRows page;
    if (!open_first_page(reader, number, &page, error))
        return FALSE;
    for (;;) {
        gint32 doubled = 2 * (gint32)MIN(page.left, MAX_PAGE_SIZE / 2);
        fetch->is_sink_full = !cln_row_decoder_add_page(decoder, &page);
        if (decoder->has_met_null_clustering)
            return refuse_null_clustering(fetch, number, error);
        if (decoder->error) {
            g_propagate_error(error, g_steal_pointer(&decoder->error));
            return FALSE;
        }
        if (fetch->is_sink_full || !decoder->left || !page.paging_state.data)
            return TRUE;
        if (!check_may_block(reader, error))
            return FALSE;
        gint32 rows = page_size(fetch, decoder->left);
        ClnRequest request =
            request_for(fetch, number, decoder->is_in_super ? MAX(rows, doubled) : rows);
        request.options.paging_state = page.paging_state;
        g_autoptr(ClnRequestGroup) previous_page = next_page;
        next_page = cln_cluster_fetch(fetch->driver, &request, fetch->slice.memory);
        if (!cln_request_group_rows(next_page, 0, page.columns, &page, error))
            return FALSE;
    }
}

static gboolean read_row(Reader *reader, gsize row, GError **error)
{
    Fetch *fetch = reader->fetch;
    fetch->is_sink_full = !cln_row_decoder_begin(&reader->decoder, fetch->keys[row]);
    for (guint i = 0; i < fetch->n_selects && reader->decoder.left && !fetch->is_sink_full; i++) {
        if (!read_select(reader, row * fetch->n_selects + i, error))
            return FALSE;
    }
    fetch->is_sink_full = fetch->is_sink_full || !cln_row_decoder_end(&reader->decoder);
    return TRUE;
}

static gboolean read_rows(Fetch *fetch, ClnWaitMode mode, ClnSink *sink, GError **error)
{
    Reader reader = {fetch, {fetch->table, &fetch->slice, sink}, mode};
    gboolean ok = TRUE;
    fetch->is_sink_full = FALSE;
    for (gsize row = 0; ok && row < fetch->n_keys && !fetch->is_sink_full; row++)
        ok = read_row(&reader, row, error);
    cln_row_decoder_clear(&reader.decoder);
    return ok;
}

gboolean cln_cluster_read_until_full(ClnStore *store, const ClnRead *read, ClnSink *sink,
                                     gboolean *out_is_sink_full, GError **error)
{
    g_autoptr(Fetch) fetch = fetch_new(store, read, sink, error);
    if (!fetch)
        return FALSE;
    gboolean ok = read_rows(fetch, read->mode, sink, error);
    *out_is_sink_full = fetch->is_sink_full;
    return ok;
}

gboolean cln_cluster_read(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error)
{
    ClnPendingRead *pending = read->pending;
    if (pending && pending->fetched)
        return read_rows(pending->fetched, read->mode, sink, error);
    if (!pending || read->mode == CLN_BLOCKING)
        return cln_cluster_read_until_full(store, read, sink, &(gboolean){0}, error);
    Fetch *fetch = pending->fetched = fetch_new(store, read, sink, error);
    if (!fetch)
        return FALSE;
    pending->free_fetched = fetch_free;
    if (fetch->n_keys && fetch->n_selects) {
        fill_window(fetch, 0);
        cln_request_group_start(fetch->window, pending->ready, pending->data);
    } else {
        pending->ready(pending->data);
    }
    return cln_fail(error, CLN_ERROR_PENDING, "the rows are on their way");
}
