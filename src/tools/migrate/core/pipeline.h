/* pipeline.h: groups columns into batches, and processes several batches at once.
 *
 * The thread that reads the source pushes columns in. Worker threads process the batches in any
 * order, and the pushing thread then finishes them in their original order. At most two batches for
 * each worker are in flight, so a slow target slows the source down and memory stays bounded.
 * Ownership: a pipeline borrows its stats and its sink's data. Threads: call all of these functions
 * from one thread. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/core/stats.h"

typedef struct {
    guint jobs;
    guint64 rate; /* in columns a second, or 0 for no limit */
} ClnMoveLimits;

/* What a command does with each batch. */
typedef struct {
    /* Called on a worker thread, for several batches at once. */
    gboolean (*work)(gpointer data, ClnMoveBatch *batch, GError **error);
    /* Optional. Called on the pushing thread, once all earlier batches are finished. */
    gboolean (*finish)(gpointer data, ClnMoveBatch *batch, GError **error);
    gpointer data;
    /* The source may give a counter twice, so batches of counters are processed one at a time. */
    gboolean expects_duplicates;
} ClnMoveSink;

typedef struct ClnMovePipeline ClnMovePipeline;

/* Starts the worker threads. The pipeline counts finished batches in @stats, and shows progress. */
ClnMovePipeline *cln_pipeline_new(const ClnMoveLimits *limits, ClnMoveSink sink,
                                  ClnMoveStats *stats);

/* Waits for the batches that workers have started, and drops the rest. */
void cln_pipeline_free(ClnMovePipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnMovePipeline, cln_pipeline_free)

/* Drains the pipeline, and starts a new progress display, such as for the next family. */
gboolean cln_pipeline_begin(ClnMovePipeline *pipeline, const char *title, GError **error);

/* Sets the fraction of that family or file that has been read: 0 to 1, or negative if unknown. */
void cln_pipeline_set_fraction(ClnMovePipeline *pipeline, double fraction);

/* Copies @column into the current batch, and may block. An error may come from any earlier batch.
 * After an error, the pipeline may only be freed. */
gboolean cln_pipeline_push(ClnMovePipeline *pipeline, const ClnMoveFamily *family,
                           const ClnMoveColumn *column, GError **error);

/* Blocks until every column that was pushed is finished. */
gboolean cln_pipeline_drain(ClnMovePipeline *pipeline, GError **error);
