#include "tools/migrate/core/pipeline.h"

#include <stdio.h>

#include "base/status-line.h"

enum {
    REDRAW_US = G_USEC_PER_SEC / 5,
    LINE_US = 10 * G_USEC_PER_SEC,
    MAX_BATCH_SIZE = 512 * 1024, /* below the lowest limit that a server puts on a call */
    MAX_BATCH_COLUMNS = 4096,
    MIN_BATCHES_PER_SECOND = 10, /* under a rate limit */
};

/* Showing progress: as a status line on a terminal, and elsewhere as a line every 10 s */

typedef struct {
    char *title;
    gint64 began, shown;
    guint64 columns_before; /* columns done in earlier families */
    gint64 first_time;      /* when a fraction was first known; after a resume, it starts above 0 */
    double first_fraction;
} ProgressMeter;

/* @fraction is negative if it is not known. */
static void progress_update(ProgressMeter *progress, guint64 columns, double fraction)
{
    gint64 now = g_get_monotonic_time();
    if (!progress->first_time && fraction >= 0) {
        progress->first_time = now;
        progress->first_fraction = fraction;
    }
    gboolean is_redrawn = cln_status_line_is_shown();
    if (now - progress->shown < (is_redrawn ? REDRAW_US : LINE_US))
        return;
    progress->shown = now;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" G_GUINT64_FORMAT " columns, %.0f a second", columns,
                    (double)(columns - progress->columns_before) * G_USEC_PER_SEC /
                        (double)MAX(now - progress->began, 1));
    if (fraction > progress->first_fraction && fraction <= 1) {
        double taken = (double)(now - progress->first_time) / G_USEC_PER_SEC;
        int left =
            (int)MIN(taken * (1 - fraction) / (fraction - progress->first_fraction) + 1, G_MAXINT);
        g_string_append_printf(text, ", about %d:%02d:%02d left", left / 3600, left / 60 % 60,
                               left % 60);
    }
    if (is_redrawn)
        cln_status_line_show(progress->title, fraction, text->str);
    else
        fprintf(stderr, "%s: %s\n", progress->title, text->str);
}

/* The pipeline and its worker threads */

struct ClnMovePipeline {
    ClnMoveLimits limits;
    ClnMoveSink sink;
    ClnMoveStats *stats;
    ProgressMeter progress;
    double fraction;
    gint64 due; /* when the rate limit allows the next batch */

    ClnMoveBatch *filling;
    GQueue in_flight;
    const ClnMoveFamily *last_family; /* of the row that was last counted */
    ClnBuffer last_key;

    /* Not a GThreadPool, whose threads cannot be joined. A thread that has used TLS must end
     * before the process does, because OpenSSL tears itself down at exit. */
    GPtrArray *workers;
    GAsyncQueue *waiting; /* batches; the pipeline's own address tells a worker to stop */
    GMutex mutex;         /* guards is_done in each batch */
    GCond batch_done;
};

static gpointer work(gpointer data)
{
    ClnMovePipeline *pipeline = data;
    for (gpointer item; (item = g_async_queue_pop(pipeline->waiting)) != pipeline;) {
        ClnMoveBatch *batch = item;
        pipeline->sink.work(pipeline->sink.data, batch, &batch->error);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pipeline->mutex);
        batch->is_done = TRUE;
        g_cond_signal(&pipeline->batch_done);
    }
    return NULL;
}

ClnMovePipeline *cln_pipeline_new(const ClnMoveLimits *limits, ClnMoveSink sink,
                                  ClnMoveStats *stats)
{
    ClnMovePipeline *pipeline = g_new(ClnMovePipeline, 1);
    *pipeline = (ClnMovePipeline){*limits, sink, stats, .fraction = -1};
    g_mutex_init(&pipeline->mutex);
    g_cond_init(&pipeline->batch_done);
    pipeline->waiting = g_async_queue_new();
    pipeline->workers = g_ptr_array_new();
    for (guint i = 0; i < limits->jobs; i++)
        g_ptr_array_add(pipeline->workers, g_thread_new("pipeline", work, pipeline));
    return pipeline;
}

void cln_pipeline_free(ClnMovePipeline *pipeline)
{
    for (guint i = 0; i < pipeline->workers->len; i++)
        g_async_queue_push_front(pipeline->waiting, pipeline);
    for (guint i = 0; i < pipeline->workers->len; i++)
        g_thread_join(pipeline->workers->pdata[i]);
    g_ptr_array_unref(pipeline->workers);
    g_async_queue_unref(pipeline->waiting);
    g_queue_clear_full(&pipeline->in_flight, (GDestroyNotify)cln_move_batch_free);
    g_clear_pointer(&pipeline->filling, cln_move_batch_free);
    cln_buffer_clear(&pipeline->last_key);
    cln_status_line_clear();
    g_free(pipeline->progress.title);
    g_mutex_clear(&pipeline->mutex);
    g_cond_clear(&pipeline->batch_done);
    g_free(pipeline);
}

/* Finishing */

static void count(ClnMovePipeline *pipeline, const ClnMoveBatch *batch)
{
    ClnMoveStats *stats = pipeline->stats;
    for (guint i = 0; i < batch->columns->len; i++) {
        const ClnMoveColumn *column = cln_move_batch_at(batch, i);
        if (column->is_left_out && !stats->is_comparison)
            continue;
        stats->columns++;
        stats->inexact_expiries += column->expiry == CLN_EXPIRY_UPPER_BOUND;
        if (pipeline->last_family == batch->family &&
            cln_bytes_equal(column->key, cln_buffer_bytes(&pipeline->last_key)))
            continue;
        stats->rows++;
        pipeline->last_family = batch->family;
        cln_buffer_set(&pipeline->last_key, column->key);
    }
    stats->problems += batch->problems->len;
    stats->expired += batch->expired;
    for (guint i = 0; i < batch->problems->len; i++)
        cln_move_stats_show(stats, batch->problems->pdata[i]);
}

/* Removes and returns the oldest batch if it is done, and otherwise returns NULL. Waits for it if
 * more than @limit batches are in flight. */
static ClnMoveBatch *take_done(ClnMovePipeline *pipeline, guint limit)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pipeline->mutex);
    const ClnMoveBatch *oldest = g_queue_peek_head(&pipeline->in_flight);
    while (pipeline->in_flight.length > limit && !oldest->is_done)
        g_cond_wait(&pipeline->batch_done, &pipeline->mutex);
    return oldest && oldest->is_done ? g_queue_pop_head(&pipeline->in_flight) : NULL;
}

static gboolean finish_down_to(ClnMovePipeline *pipeline, guint limit, GError **error)
{
    for (;;) {
        g_autoptr(ClnMoveBatch) batch = take_done(pipeline, limit);
        if (!batch)
            return TRUE;
        count(pipeline, batch);
        if (batch->error) {
            g_propagate_error(error, g_steal_pointer(&batch->error));
            return FALSE;
        }
        if (pipeline->sink.finish && !pipeline->sink.finish(pipeline->sink.data, batch, error))
            return FALSE;
        progress_update(&pipeline->progress, pipeline->stats->columns, batch->fraction);
    }
}

/* Pushing */

static void throttle(ClnMovePipeline *pipeline, guint columns)
{
    gint64 now = g_get_monotonic_time();
    if (pipeline->due > now)
        g_usleep((gulong)(pipeline->due - now));
    pipeline->due =
        MAX(pipeline->due, now) + columns * (gint64)G_USEC_PER_SEC / (gint64)pipeline->limits.rate;
}

static gboolean submit_batch(ClnMovePipeline *pipeline, GError **error)
{
    if (!pipeline->filling)
        return TRUE;
    if (pipeline->limits.rate)
        throttle(pipeline, pipeline->filling->columns->len);
    gboolean runs_alone =
        pipeline->sink.expects_duplicates && pipeline->filling->family->is_counter;
    if (!finish_down_to(pipeline, runs_alone ? 0 : 2 * pipeline->limits.jobs - 1, error))
        return FALSE;
    pipeline->filling->fraction = pipeline->fraction;
    g_queue_push_tail(&pipeline->in_flight, pipeline->filling);
    g_async_queue_push(pipeline->waiting, g_steal_pointer(&pipeline->filling));
    return TRUE;
}

static gboolean has_room(const ClnMovePipeline *pipeline, const ClnMoveFamily *family,
                         const ClnMoveColumn *column)
{
    const ClnMoveBatch *batch = pipeline->filling;
    guint64 rate = pipeline->limits.rate;
    return batch && batch->family == family &&
           batch->size + cln_move_column_size(column) <= MAX_BATCH_SIZE &&
           batch->columns->len < MAX_BATCH_COLUMNS &&
           (!rate || batch->columns->len < rate / MIN_BATCHES_PER_SECOND);
}

gboolean cln_pipeline_push(ClnMovePipeline *pipeline, const ClnMoveFamily *family,
                           const ClnMoveColumn *column, GError **error)
{
    if (!has_room(pipeline, family, column)) {
        if (!submit_batch(pipeline, error))
            return FALSE;
        pipeline->filling = cln_move_batch_new(family);
    }
    cln_move_batch_add(pipeline->filling, column);
    return TRUE;
}

gboolean cln_pipeline_drain(ClnMovePipeline *pipeline, GError **error)
{
    return submit_batch(pipeline, error) && finish_down_to(pipeline, 0, error);
}

gboolean cln_pipeline_begin(ClnMovePipeline *pipeline, const char *title, GError **error)
{
    if (!cln_pipeline_drain(pipeline, error))
        return FALSE;
    pipeline->fraction = -1;
    gint64 now = g_get_monotonic_time();
    gint64 shown = pipeline->progress.shown ? pipeline->progress.shown : now;
    g_free(pipeline->progress.title);
    pipeline->progress = (ProgressMeter){g_strdup(title), now, shown, pipeline->stats->columns};
    return TRUE;
}

void cln_pipeline_set_fraction(ClnMovePipeline *pipeline, double fraction)
{
    pipeline->fraction = fraction;
}
