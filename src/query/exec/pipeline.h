/* pipeline.h: the chain of stages that makes one page of the result of a SELECT. The caller is the
 * source: it pushes rows into the first stage, and then finishes the pipeline.
 *
 *   source > DISTINCT > filter > validate > paging > project                     > result sink
 *                                         > per-partition limit > project > sort >
 *                                         > aggregate                            >
 *
 * The first three are left out where the query does not need them. */
#pragma once

#include "query/exec/paging.h"

typedef struct {
    ClnCqlStage output; /* private: the last stage, which feeds the sink */
    ClnCqlStage *first;
    ClnCqlPosition from; /* where the source must start */

    /* Private. */
    ClnCqlResultSink *sink;
    ClnBuffer next_state;
} ClnCqlPipeline;

/* Builds the stages, and begins the result. A source that @seeks reads only the rows that WHERE
 * selects by their keys, and starts at @from. Any other pushes all its rows, and the stages drop
 * those that are not wanted. Clear the pipeline even if this fails. */
gboolean cln_cql_pipeline_init(ClnCqlPipeline *pipeline, const ClnCqlPlan *plan,
                               const ClnCqlScope *scope, gboolean seeks, GError **error);

/* Flushes the stages that hold rows back, and ends the result. */
gboolean cln_cql_pipeline_finish(ClnCqlPipeline *pipeline, GError **error);

void cln_cql_pipeline_clear(ClnCqlPipeline *pipeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCqlPipeline, cln_cql_pipeline_clear)
