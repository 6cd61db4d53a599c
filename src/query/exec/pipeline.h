/* pipeline.h: the chain of stages that makes one page of the result of a SELECT. The caller is the
 * source: it pushes rows into the first stage, and then finishes the pipeline.
 *
 *   source > DISTINCT > filter > validate > paging > project                     > result sink
 *                                         > per-partition limit > project > sort >
 *                                         > aggregate                            >
 *
 * The first three are left out where the query does not need them. */
#pragma once

#include "query/exec/stage.h"

/* Where a page starts: just after the last row of the page before. The client sends this back as
 * the paging state, so the server keeps nothing between pages. */
typedef struct {
    guint64 remaining;    /* of the LIMIT */
    ClnBytes key;         /* of that row; absent on the first page */
    ClnBytes super, name; /* as in ClnCqlRow; no name means that the partition has no more rows */
    guint64 offset;       /* rows to skip, for a source that cannot seek */
} ClnCqlPosition;

typedef struct {
    ClnCqlStage output; /* private: the last stage, which feeds the sink */
    ClnCqlStage *first;
    ClnCqlPosition from; /* where the source must start */

    /* Private. */
    const ClnCqlPlan *plan;
    ClnCqlResultSink *sink;
    ClnBuffer next_state; /* the paging state of the next page; empty if there is none */
} ClnCqlPipeline;

/* Builds the stages, and begins the result. If @seeks, the source applies the key restrictions of
 * WHERE itself, starts at @from, and projects its rows if the plan has @outputs_of_columns.
 * Otherwise it pushes all its rows, and the stages drop those that are not wanted. Clear the
 * pipeline even if this fails. */
gboolean cln_cql_pipeline_init(ClnCqlPipeline *pipeline, const ClnCqlPlan *plan,
                               const ClnCqlScope *scope, gboolean seeks, GError **error);

/* Flushes the stages that hold rows back, and ends the result. */
gboolean cln_cql_pipeline_finish(ClnCqlPipeline *pipeline, GError **error);

void cln_cql_pipeline_clear(ClnCqlPipeline *pipeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCqlPipeline, cln_cql_pipeline_clear)
