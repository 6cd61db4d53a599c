#include "query/exec/pipeline.h"

enum {
    /* A page ends once it is this large, however many rows were asked for. It also ends at a
     * quarter of the limit on a reply. */
    MAX_PAGE_BYTES = 4 << 20,
};

/* The stage that skips the offset of the page, and then passes rows until the LIMIT is used up or
 * the page is full. */
typedef struct {
    ClnCqlStage stage;
    ClnCqlPipeline *pipeline;
    guint64 max_rows;
    gsize max_bytes;
    guint64 seen; /* rows, including those that were skipped */
} Paging;

/* Decodes and validates a client's paging @state. The caller has set @from's remaining to the
 * LIMIT, which the state can only lower. @from borrows from @state. */
static gboolean read_paging_state(const ClnCqlPlan *plan, ClnBytes state, ClnCqlPosition *from,
                                  GError **error)
{
    const ClnCqlSelect *select = plan->body;
    ClnUnpacker in = {state};
    guint64 remaining = cln_unpack_varint(&in);
    from->remaining = MIN(from->remaining, remaining);
    from->key = cln_unpack_string(&in);
    from->super = cln_unpack_string(&in);
    from->name = cln_unpack_string(&in);
    from->offset = cln_unpack_varint(&in);
    guint64 columns = in.rest.len ? cln_unpack_varint(&in) : 0;
    if (!from->super.len)
        from->super = CLN_ABSENT;
    gboolean is_whole = !in.overrun && !in.rest.len;
    /* Some drivers decode every page by the columns of the first. */
    if (is_whole && columns && columns != cln_cql_fingerprint(plan->metadata.columns))
        return cln_invalid(error, "the result's columns are not those of its earlier pages; run "
                                  "the query again from the start");
    ClnParent parent = {select->table->family, from->super};
    gboolean is_valid =
        is_whole && from->remaining && from->key.len <= CLN_MAX_NAME_LEN &&
        cln_check_parent(&parent, NULL) && (!from->name.len || !cln_parent_holds_supers(&parent)) &&
        cln_check_range(&parent, from->name, CLN_EMPTY, FALSE, &(ClnRange){0}, NULL);
    return is_valid || cln_native_fail(error, CLN_NATIVE_PROTOCOL_ERROR,
                                       "the paging state is not one that this query has given");
}

/* Kept out of line, since it runs once for a page, and its caller for each row. */
G_NO_INLINE static void write_paging_state(const Paging *paging, guint64 remaining,
                                           const ClnCqlRow *last)
{
    const ClnCqlSelect *select = paging->pipeline->plan->body;
    gboolean ends_partition =
        select->is_distinct || last->is_static || !select->table->n_clustering;
    ClnBuffer *out = &paging->pipeline->next_state;
    cln_pack_varint(out, remaining);
    cln_pack_string(out, last->key);
    cln_pack_string(out, ends_partition ? CLN_EMPTY : last->super);
    cln_pack_string(out, ends_partition ? CLN_EMPTY : last->name);
    cln_pack_varint(out, paging->seen);
    cln_pack_varint(out, cln_cql_fingerprint(paging->pipeline->plan->metadata.columns));
}

static ClnCqlFlow paging_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Paging *paging = (Paging *)stage;
    const ClnCqlPosition *from = &paging->pipeline->from;
    if (++paging->seen <= from->offset)
        return CLN_CQL_CONTINUE;
    ClnCqlFlow flow = cln_cql_push(stage->next, row, error);
    if (flow != CLN_CQL_CONTINUE)
        return flow;
    guint64 count = paging->seen - from->offset;
    if (count == from->remaining)
        return CLN_CQL_STOP;
    if (count < paging->max_rows && paging->pipeline->sink->size < paging->max_bytes)
        return CLN_CQL_CONTINUE;
    write_paging_state(paging, from->remaining - count, row);
    return CLN_CQL_STOP;
}

static ClnCqlStage *paging_stage(ClnCqlPipeline *pipeline, ClnCqlExecution *exec)
{
    Paging *paging = cln_arena_new(&exec->arena, Paging, 1);
    *paging = (Paging){{paging_push}, pipeline, G_MAXUINT64, G_MAXSIZE};
    if (exec->options.page_size > 0) {
        paging->max_rows = (guint64)exec->options.page_size;
        paging->max_bytes = MIN(MAX_PAGE_BYTES, cln_service_reply_limit(exec->service) / 4);
    }
    return &paging->stage;
}

/* The chain of stages */

static ClnCqlFlow output_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    ClnCqlResultSink *sink = ((ClnCqlPipeline *)stage)->sink;
    return sink->row(sink, row->values, error) ? CLN_CQL_CONTINUE : CLN_CQL_FAILED;
}

/* Returns FALSE if @stage is NULL, because building it failed. */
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
                                     const ClnCqlScope *scope, gboolean is_projected,
                                     GError **error)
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
        /* Each partition is read in the order asked for, so only its first LIMIT rows matter. */
        append(pipeline, cln_cql_partition_limit_stage((guint64)limit, exec));
        append(pipeline, cln_cql_project_stage(select, scope));
        append(pipeline, cln_cql_sort_stage(select, (guint64)limit, exec));
    } else {
        ClnBytes state = exec->options.paging_state;
        pipeline->from.remaining = (guint64)limit;
        if (state.data && !read_paging_state(plan, state, &pipeline->from, error))
            return FALSE;
        append(pipeline, paging_stage(pipeline, exec));
        if (!is_projected)
            append(pipeline, cln_cql_project_stage(select, scope));
    }
    return TRUE;
}

gboolean cln_cql_pipeline_init(ClnCqlPipeline *pipeline, const ClnCqlPlan *plan,
                               const ClnCqlScope *scope, gboolean seeks, GError **error)
{
    const ClnCqlSelect *select = plan->body;
    const ClnCqlList *filters = seeks ? &select->where.filters : &select->where.all;
    *pipeline = (ClnCqlPipeline){{output_push}, .plan = plan, .sink = scope->exec->sink};
    if (select->is_distinct)
        append(pipeline, cln_cql_partition_limit_stage(1, scope->exec));
    if (filters->count && !append(pipeline, cln_cql_filter_stage(filters, scope, error)))
        return FALSE;
    if (select->table->layout != CLN_LAYOUT_TABLE)
        append(pipeline, cln_cql_validate_stage(select, scope->exec));
    if (!append_result_stages(pipeline, plan, scope, seeks && select->outputs_of_columns, error))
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
