#include "query/exec/pipeline.h"

static ClnCqlFlow output_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    ClnCqlResultSink *sink = ((ClnCqlPipeline *)stage)->sink;
    return sink->row(sink, row->values, error) ? CLN_CQL_CONTINUE : CLN_CQL_FAILED;
}

/* Returns FALSE if @stage is NULL, which means that it could not be made. */
static gboolean append(ClnCqlPipeline *pipeline, ClnCqlStage *stage)
{
    ClnCqlStage **end = &pipeline->first;
    while (*end)
        end = &(*end)->next;
    *end = stage;
    return stage != NULL;
}

/* Appends the stages that turn the rows that have passed the filter into the result. */
static gboolean append_result_stages(ClnCqlPipeline *pipeline, const ClnCqlPlan *plan,
                                     const ClnCqlScope *scope, GError **error)
{
    const ClnCqlSelect *select = plan->body;
    ClnCqlExecution *exec = scope->exec;
    gint64 limit = G_MAXINT64;
    if (!cln_cql_evaluate_number(select->limit, scope, &limit, error))
        return FALSE;
    if (limit <= 0)
        return cln_invalid(error, "LIMIT is %" G_GINT64_FORMAT "; it must be positive", limit);

    if (select->has_aggregates) {
        append(pipeline, cln_cql_aggregate_stage(select, scope));
    } else if (select->n_sort_columns) {
        if (exec->options.page_size > 0 && limit > exec->options.page_size)
            return cln_invalid(error, "ORDER BY over several partitions cannot be paged; give a "
                                      "LIMIT that fits in a page, or turn paging off");
        /* Each partition is read in the order asked for, so only its first rows can win. */
        append(pipeline, cln_cql_partition_limit_stage((guint64)limit, exec));
        append(pipeline, cln_cql_project_stage(select, scope));
        append(pipeline, cln_cql_sort_stage(select, (guint64)limit, exec));
    } else {
        ClnBytes state = exec->options.paging_state;
        pipeline->from.remaining = (guint64)limit;
        if (state.data && !cln_cql_read_paging_state(plan, state, &pipeline->from, error))
            return FALSE;
        append(pipeline, cln_cql_paging_stage(plan, &pipeline->from, &pipeline->next_state, exec));
        append(pipeline, cln_cql_project_stage(select, scope));
    }
    return TRUE;
}

gboolean cln_cql_pipeline_init(ClnCqlPipeline *pipeline, const ClnCqlPlan *plan,
                               const ClnCqlScope *scope, gboolean seeks, GError **error)
{
    const ClnCqlSelect *select = plan->body;
    const ClnCqlList *filters = seeks ? &select->where.filters : &select->where.all;
    *pipeline = (ClnCqlPipeline){{output_push}, .sink = scope->exec->sink};
    if (select->is_distinct)
        append(pipeline, cln_cql_partition_limit_stage(1, scope->exec));
    if (filters->count && !append(pipeline, cln_cql_filter_stage(filters, scope, error)))
        return FALSE;
    if (select->table->layout != CLN_LAYOUT_TABLE)
        append(pipeline, cln_cql_validate_stage(select, scope->exec));
    if (!append_result_stages(pipeline, plan, scope, error))
        return FALSE;
    append(pipeline, &pipeline->output);
    if (seeks)
        pipeline->from.offset = 0;
    return pipeline->sink->begin_rows(pipeline->sink, plan->metadata.columns, error);
}

gboolean cln_cql_pipeline_finish(ClnCqlPipeline *pipeline, GError **error)
{
    for (ClnCqlStage *stage = pipeline->first; stage; stage = stage->next) {
        if (stage->finish && !stage->finish(stage, error))
            return FALSE;
    }
    const ClnBuffer *state = &pipeline->next_state;
    pipeline->sink->end_rows(pipeline->sink, state->len ? cln_buffer_bytes(state) : CLN_ABSENT);
    return TRUE;
}

void cln_cql_pipeline_clear(ClnCqlPipeline *pipeline)
{
    for (ClnCqlStage *stage = pipeline->first; stage; stage = stage->next) {
        if (stage->clear)
            stage->clear(stage);
    }
    cln_buffer_clear(&pipeline->next_state);
}
