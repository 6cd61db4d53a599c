/* Reads rows by key. The first pages of up to 128 SELECTs (a window) are requested concurrently,
 * and any further page is requested when the decoder gets to it. */
#include "base/error.h"
#include "store/cluster/catalog.h"
#include "store/cluster/cluster-private.h"
#include "store/cluster/query.h"
#include "store/cluster/row-decoder.h"
#include "store/cluster/slice-plan.h"

enum {
    WINDOW_REQUESTS = 128,
    WINDOW_BYTES = 1024 * 1024, /* no request is added once the bound values reach this size */
    MAX_PAGE_SIZE = 2000,       /* in CQL rows */
    MAX_NONBLOCKING_BYTES = 256 * 1024,
};

/* One request is made for each key and each SELECT of the plan. They are numbered by key first, so
 * with two SELECTs, requests 0 and 1 are those of the first key. */
typedef struct {
    ClnDriver *driver;
    ClnTable *table;
    ClnSlice slice;
    ClnSlicePlan plan;
    ClnBytes *keys;
    gsize n_keys;
    ClnArena arena;

    ClnRequestGroup
        *window; /* the first pages of the requests from @window_start on; may be NULL */
    gsize window_start;
    gboolean is_sink_full;
} Fetch;

static Fetch *fetch_new(ClnStore *store, const ClnRead *read, const ClnSink *sink)
{
    const ClnSlice *slice = read->slice;
    Fetch *fetch = g_new(Fetch, 1);
    *fetch = (Fetch){cln_cluster_of(store)->driver,
                     cln_catalog_table(read->schema, slice->parent.family), *slice,
                     .n_keys = read->n_keys};
    fetch->slice.ranges = NULL;
    fetch->plan = cln_plan_slice(fetch->table, slice,
                                 sink->count ? CLN_SELECT_NAMES : CLN_SELECT_CELLS, &fetch->arena);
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
    const ClnBoundStatement *select = &fetch->plan.selects[number % fetch->plan.count];
    ClnRequest request = cln_cluster_select_request(select, fetch->slice.level, rows);
    request.keyspace = fetch->table->layout->keyspace;
    request.key = select->bound.values[0] = fetch->keys[number / fetch->plan.count];
    return request;
}

static void fill_window(Fetch *fetch, gsize start)
{
    g_clear_pointer(&fetch->window, cln_request_group_free);
    fetch->window = cln_request_group_new(fetch->driver);
    fetch->window_start = start;
    gint32 rows = page_size(fetch, fetch->slice.count);
    gsize end = MIN(start + WINDOW_REQUESTS, fetch->n_keys * fetch->plan.count);
    for (gsize i = start, bytes = 0; i < end && bytes < WINDOW_BYTES; i++) {
        ClnRequest request = request_for(fetch, i, rows);
        cln_request_group_add(fetch->window, &request);
        for (guint value = 0; value < request.statements->bound.count; value++)
            bytes += request.statements->bound.values[value].len;
    }
}

static void fetch_start(Fetch *fetch, void (*done)(gpointer data), gpointer data)
{
    if (!fetch->n_keys || !fetch->plan.count) {
        done(data);
        return;
    }
    fill_window(fetch, 0);
    cln_request_group_start(fetch->window, done, data);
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
    if (!cln_cluster_open_rows(fetch->window, (guint)(number - fetch->window_start),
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
                             CLN_QUOTE(fetch->keys[number / fetch->plan.count]),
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
        if (fetch->is_sink_full || !decoder->left || !page.paging_state.data)
            return TRUE;
        if (!check_may_block(reader, error))
            return FALSE;
        gint32 rows = page_size(fetch, decoder->left);
        ClnRequest request =
            request_for(fetch, number, decoder->is_in_super ? MAX(rows, doubled) : rows);
        request.options.paging_state = page.paging_state;
        g_autoptr(ClnRequestGroup) previous_page = next_page;
        next_page = cln_cluster_query(fetch->driver, &request);
        if (!cln_cluster_open_rows(next_page, 0, page.columns, &page, error))
            return FALSE;
    }
}

static gboolean read_row(Reader *reader, gsize row, GError **error)
{
    Fetch *fetch = reader->fetch;
    fetch->is_sink_full = !cln_row_decoder_begin(&reader->decoder, fetch->keys[row]);
    for (guint i = 0; i < fetch->plan.count && reader->decoder.left && !fetch->is_sink_full; i++) {
        if (!read_select(reader, row * fetch->plan.count + i, error))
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
    g_autoptr(Fetch) fetch = fetch_new(store, read, sink);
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
    pending->fetched = fetch_new(store, read, sink);
    pending->free_fetched = fetch_free;
    fetch_start(pending->fetched, pending->ready, pending->data);
    return cln_fail(error, CLN_ERROR_PENDING, "the rows are on their way");
}
