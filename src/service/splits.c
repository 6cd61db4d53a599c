#include "service/splits.h"

#include "base/arena.h"
#include "base/error.h"

enum {
    /* With several families, each is sampled this many times more often than its share of a split,
     * so that the merged samples give even splits. */
    OVERSAMPLING = 8,
    SIZE_IN_REPLY = 64, /* the bytes that a sample may take in the reply, besides its token */
    SPLIT_SIZE = 384,   /* the memory for a sample and for the ClnSplit that it may become */
};

typedef struct {
    gboolean has_wrapped;
    ClnBytes token;
} Sample;

typedef struct {
    ClnSink sink;
    const ClnPartitioner *partitioner;
    ClnBuffer start, end, token;
    gint64 stride, rows;
    GArray *samples; /* of Sample: the last of every @stride rows */
    ClnArena arena;
    gssize reply_bytes_left;
    GError *error;
} Sampler;

static void sampler_clear(Sampler *sampler)
{
    cln_buffer_clear(&sampler->start);
    cln_buffer_clear(&sampler->end);
    cln_buffer_clear(&sampler->token);
    g_array_unref(sampler->samples);
    cln_arena_clear(&sampler->arena);
    g_clear_error(&sampler->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampler, sampler_clear)

static gboolean take_row(ClnSink *sink, ClnBytes key)
{
    Sampler *sampler = (Sampler *)sink;
    if (++sampler->rows % sampler->stride)
        return TRUE;
    sampler->token.len = 0;
    sampler->partitioner->token_of(key, &sampler->token);
    ClnBytes token = cln_arena_copy(&sampler->arena, cln_buffer_bytes(&sampler->token));
    Sample sample = {cln_bytes_compare(token, cln_buffer_bytes(&sampler->start)) <= 0, token};
    g_array_append_val(sampler->samples, sample);
    gsize size = 2 * token.len + SIZE_IN_REPLY;
    sampler->reply_bytes_left -= (gssize)size;
    return sampler->reply_bytes_left > 0 &&
           cln_reservation_grow(sampler->arena.memory, SPLIT_SIZE + 3 * size, &sampler->error);
}

static gboolean sample_family(ClnService *service, const ClnSchema *schema, const ClnFamily *family,
                              const ClnKeyRange *range, Sampler *sampler, GError **error)
{
    g_auto(ClnScan) scan = {0};
    if (!cln_scan_init(&scan, schema, (ClnParent){family}, error) ||
        !cln_scan_set_range(&scan, range, error))
        return FALSE;
    scan.count = G_MAXINT32;
    if (!cln_store_scan(service->store, &scan, &sampler->sink, error))
        return FALSE;
    if (!sampler->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&sampler->error));
    return FALSE;
}

static int compare_samples(gconstpointer left, gconstpointer right)
{
    const Sample *a = left, *b = right;
    return a->has_wrapped != b->has_wrapped ? a->has_wrapped - b->has_wrapped
                                            : cln_bytes_compare(a->token, b->token);
}

static void split_clear(gpointer split)
{
    cln_buffer_clear(&((ClnSplit *)split)->end_token);
}

static GArray *make_splits(Sampler *sampler, const ClnKeyRange *range)
{
    GArray *splits = g_array_new(FALSE, FALSE, sizeof(ClnSplit));
    g_array_set_clear_func(splits, split_clear);
    g_array_sort(sampler->samples, compare_samples);
    gint64 rows = 0, left = sampler->rows;
    for (guint i = 0; i < sampler->samples->len; i++) {
        const Sample *sample = &g_array_index(sampler->samples, Sample, i);
        rows += sampler->stride;
        gboolean next_has_same_token =
            i + 1 < sampler->samples->len && !compare_samples(sample, sample + 1);
        /* A split from the end token to itself would be the whole ring. */
        if (rows < range->count || rows >= left || next_has_same_token ||
            cln_bytes_equal(sample->token, cln_buffer_bytes(&sampler->end)))
            continue;
        ClnSplit split = {.rows = rows};
        sampler->partitioner->format(sample->token, &split.end_token);
        g_array_append_val(splits, split);
        left -= rows;
        rows = 0;
    }
    ClnSplit last = {.rows = left};
    cln_buffer_set(&last.end_token, range->end_token);
    return g_array_append_val(splits, last);
}

GArray *cln_splits_find(ClnService *service, const ClnConnection *connection,
                        ClnReservation *memory, const ClnSchema *schema, const GPtrArray *families,
                        const ClnKeyRange *range, GError **error)
{
    gint64 shares = families->len > 1 ? OVERSAMPLING * families->len : 1;
    g_auto(Sampler) sampler = {
        .sink.row = take_row,
        .partitioner = schema->partitioner,
        .stride = MAX(1, range->count / shares),
        .samples = g_array_new(FALSE, FALSE, sizeof(Sample)),
        .arena.memory = memory,
        .reply_bytes_left = (gssize)cln_service_reply_limit(service),
    };
    if (range->count <= 0)
        return cln_invalid_null(error, "keys_per_split is %d; it must be positive", range->count);
    if (!cln_partitioner_parse(schema->partitioner, range->start_token, &sampler.start, error) ||
        !cln_partitioner_parse(schema->partitioner, range->end_token, &sampler.end, error))
        return NULL;
    for (guint i = 0; i < families->len; i++) {
        if (!sample_family(service, schema, families->pdata[i], range, &sampler, error) ||
            (sampler.reply_bytes_left <= 0 &&
             !cln_service_refuse(service, connection, CLN_LIMIT_REPLY, families->pdata[i], error)))
            return NULL;
    }
    return make_splits(&sampler, range);
}
