#include "store/cluster/fetch.h"

#include "base/error.h"
#include "store/cluster/ask.h"
#include "store/cluster/catalog.h"
#include "store/cluster/feeder.h"
#include "store/cluster/pieces.h"

enum {
    WINDOW = 128,               /* requests at a time */
    WINDOW_BYTES = 1024 * 1024, /* of their values, after which no request is added */
    LARGEST_PAGE = 2000,        /* rows of the table */
    MOST_NONBLOCKING_BYTES = 256 * 1024,
};

/* Its requests are numbered row by row, and within a row piece by piece. */
typedef struct {
    ClnDriver *driver;
    ClnTable *table;
    ClnSlice slice;
    ClnPieces pieces;
    ClnBytes *keys;
    gsize n_keys;
    ClnArena arena;

    ClnExchange *window; /* the first pages of the requests from @window_start on; may be NULL */
    gsize window_start;
    gboolean was_cut_short;
} ClnFetch;

static ClnFetch *fetch_new(ClnStore *store, const ClnRead *read, const ClnSink *sink)
{
    const ClnSlice *slice = read->slice;
    ClnFetch *fetch = g_new(ClnFetch, 1);
    *fetch =
        (ClnFetch){cln_cluster_driver(store), cln_catalog_table(read->schema, slice->parent.family),
                   *slice, .n_keys = read->n_keys};
    fetch->slice.ranges = NULL;
    fetch->pieces = cln_pieces_of(fetch->table, slice,
                                  sink->count ? CLN_SELECT_NAMES : CLN_SELECT_CELLS, &fetch->arena);
    fetch->keys = cln_arena_new(&fetch->arena, ClnBytes, read->n_keys);
    for (gsize i = 0; i < read->n_keys; i++)
        fetch->keys[i] = read->keys[i];
    return fetch;
}

static void fetch_free(gpointer data)
{
    ClnFetch *fetch = data;
    g_clear_pointer(&fetch->window, cln_exchange_free);
    cln_arena_clear(&fetch->arena);
    g_free(fetch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnFetch, fetch_free)

/* Asking */

/* The end of a super column shows only in the row after it. */
static gint32 page_size(const ClnFetch *fetch, gint32 entries)
{
    gint64 rows = entries;
    if (cln_parent_holds_supers(&fetch->slice.parent))
        rows = rows * fetch->table->super_width + 1;
    return (gint32)MIN(rows, LARGEST_PAGE);
}

static ClnRequest request_for(const ClnFetch *fetch, gsize number, gint32 rows)
{
    const ClnBoundStatement *select = &fetch->pieces.selects[number % fetch->pieces.count];
    ClnRequest request = cln_ask_to_read(select, fetch->slice.level, rows);
    request.keyspace = fetch->table->layout->keyspace;
    request.key = select->bound.values[0] = fetch->keys[number / fetch->pieces.count];
    return request;
}

static void fill_window(ClnFetch *fetch, gsize start)
{
    g_clear_pointer(&fetch->window, cln_exchange_free);
    fetch->window = cln_exchange_new(fetch->driver);
    fetch->window_start = start;
    gint32 rows = page_size(fetch, fetch->slice.count);
    gsize end = MIN(start + WINDOW, fetch->n_keys * fetch->pieces.count);
    for (gsize i = start, bytes = 0; i < end && bytes < WINDOW_BYTES; i++) {
        ClnRequest request = request_for(fetch, i, rows);
        cln_exchange_add(fetch->window, &request);
        for (guint value = 0; value < request.statements->bound.count; value++)
            bytes += request.statements->bound.values[value].len;
    }
}

static void fetch_start(ClnFetch *fetch, void (*done)(gpointer data), gpointer data)
{
    if (!fetch->n_keys || !fetch->pieces.count) {
        done(data);
        return;
    }
    fill_window(fetch, 0);
    cln_exchange_start(fetch->window, done, data);
}

/* Delivering */

typedef struct {
    ClnFetch *fetch;
    ClnFeeder feeder;
    ClnWaitMode mode;
    gsize bytes; /* so far */
} Delivery;

static gboolean check_may_block(const Delivery *delivery, GError **error)
{
    return delivery->mode == CLN_BLOCKING ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the read takes long");
}

static gboolean open_first_page(Delivery *delivery, gsize number, ClnRows *page, GError **error)
{
    ClnFetch *fetch = delivery->fetch;
    if (!fetch->window || number < fetch->window_start ||
        number >= fetch->window_start + cln_exchange_count(fetch->window)) {
        if (!check_may_block(delivery, error))
            return FALSE;
        fill_window(fetch, number);
        cln_exchange_run(fetch->window);
    }
    if (!cln_ask_rows(fetch->window, (guint)(number - fetch->window_start),
                      cln_feeder_width(&delivery->feeder), page, error))
        return FALSE;
    delivery->bytes += page->in.rest.len;
    return delivery->bytes <= MOST_NONBLOCKING_BYTES || check_may_block(delivery, error);
}

static gboolean refuse_null_clustering(const ClnFetch *fetch, gsize number, GError **error)
{
    const ClnLayout *layout = fetch->table->layout;
    return cln_family_refuse(fetch->slice.parent.family, error,
                             "row %s has a value whose %s is null, so the table was made from a "
                             "CompositeType and is no super family; read it with CQL",
                             CLN_QUOTE(fetch->keys[number / fetch->pieces.count]),
                             CLN_QUOTE_TEXT(layout->names[layout->depth - 1].name));
}

/* Pages grow, in case what is left is in a wide super column. */
static gboolean deliver_piece(Delivery *delivery, gsize number, GError **error)
{
    ClnFetch *fetch = delivery->fetch;
    ClnFeeder *feeder = &delivery->feeder;
    g_autoptr(ClnExchange) further = NULL;
    ClnRows page;
    if (!open_first_page(delivery, number, &page, error))
        return FALSE;
    for (;;) {
        gint32 doubled = 2 * (gint32)MIN(page.left, LARGEST_PAGE / 2);
        fetch->was_cut_short = !cln_feeder_take(feeder, &page);
        if (feeder->has_met_null_clustering)
            return refuse_null_clustering(fetch, number, error);
        if (fetch->was_cut_short || !feeder->left || !page.paging_state.data)
            return TRUE;
        if (!check_may_block(delivery, error))
            return FALSE;
        gint32 rows = page_size(fetch, feeder->left);
        ClnRequest request =
            request_for(fetch, number, feeder->is_in_super ? MAX(rows, doubled) : rows);
        request.options.paging_state = page.paging_state;
        g_autoptr(ClnExchange) earlier = further;
        further = cln_ask(fetch->driver, &request);
        if (!cln_ask_rows(further, 0, page.columns, &page, error))
            return FALSE;
    }
}

static gboolean deliver_row(Delivery *delivery, gsize row, GError **error)
{
    ClnFetch *fetch = delivery->fetch;
    fetch->was_cut_short = !cln_feeder_begin(&delivery->feeder, fetch->keys[row]);
    for (guint i = 0; i < fetch->pieces.count && delivery->feeder.left && !fetch->was_cut_short;
         i++) {
        if (!deliver_piece(delivery, row * fetch->pieces.count + i, error))
            return FALSE;
    }
    fetch->was_cut_short = fetch->was_cut_short || !cln_feeder_end(&delivery->feeder);
    return TRUE;
}

static gboolean deliver(ClnFetch *fetch, ClnWaitMode mode, ClnSink *sink, GError **error)
{
    Delivery delivery = {fetch, {fetch->table, &fetch->slice, sink}, mode};
    gboolean is_well = TRUE;
    fetch->was_cut_short = FALSE;
    for (gsize row = 0; is_well && row < fetch->n_keys && !fetch->was_cut_short; row++)
        is_well = deliver_row(&delivery, row, error);
    cln_feeder_clear(&delivery.feeder);
    return is_well;
}

gboolean cln_cluster_read_until_full(ClnStore *store, const ClnRead *read, ClnSink *sink,
                                     gboolean *out_is_sink_full, GError **error)
{
    g_autoptr(ClnFetch) fetch = fetch_new(store, read, sink);
    gboolean is_done = deliver(fetch, read->mode, sink, error);
    *out_is_sink_full = fetch->was_cut_short;
    return is_done;
}

gboolean cln_cluster_read(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error)
{
    ClnPendingRead *pending = read->pending;
    if (pending && pending->fetched)
        return deliver(pending->fetched, read->mode, sink, error);
    if (!pending || read->mode == CLN_BLOCKING)
        return cln_cluster_read_until_full(store, read, sink, &(gboolean){0}, error);
    pending->fetched = fetch_new(store, read, sink);
    pending->free_fetched = fetch_free;
    fetch_start(pending->fetched, pending->ready, pending->data);
    return cln_fail(error, CLN_ERROR_PENDING, "the rows are on their way");
}
