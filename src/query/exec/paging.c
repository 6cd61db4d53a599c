#include "query/exec/paging.h"

enum {
    /* A page ends once it is this large, however many rows were asked for. It also ends at a
     * quarter of the limit on a reply. */
    MAX_PAGE_BYTES = 4 << 20,
};

typedef struct {
    ClnCqlStage stage;
    const ClnCqlPlan *plan;
    const ClnCqlPosition *from;
    ClnBuffer *next_state;
    const ClnCqlResultSink *sink;
    guint64 max_rows;
    gsize max_bytes;
    guint64 seen; /* rows, including those that were skipped */
} Paging;

gboolean cln_cql_read_paging_state(const ClnCqlPlan *plan, ClnBytes state, ClnCqlPosition *from,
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

static void write_paging_state(const Paging *paging, guint64 remaining, const ClnCqlRow *last)
{
    const ClnCqlSelect *select = paging->plan->body;
    gboolean ends_partition =
        select->is_distinct || last->is_static || !select->table->n_clustering;
    ClnBuffer *out = paging->next_state;
    cln_pack_varint(out, remaining);
    cln_pack_string(out, last->key);
    cln_pack_string(out, ends_partition ? CLN_EMPTY : last->super);
    cln_pack_string(out, ends_partition ? CLN_EMPTY : last->name);
    cln_pack_varint(out, paging->seen);
    cln_pack_varint(out, cln_cql_fingerprint(paging->plan->metadata.columns));
}

static ClnCqlFlow paging_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Paging *paging = (Paging *)stage;
    if (++paging->seen <= paging->from->offset)
        return CLN_CQL_CONTINUE;
    ClnCqlFlow flow = cln_cql_push(stage->next, row, error);
    if (flow != CLN_CQL_CONTINUE)
        return flow;
    guint64 count = paging->seen - paging->from->offset;
    if (count == paging->from->remaining)
        return CLN_CQL_STOP;
    if (count < paging->max_rows && paging->sink->size < paging->max_bytes)
        return CLN_CQL_CONTINUE;
    write_paging_state(paging, paging->from->remaining - count, row);
    return CLN_CQL_STOP;
}

ClnCqlStage *cln_cql_paging_stage(const ClnCqlPlan *plan, const ClnCqlPosition *from,
                                  ClnBuffer *next_state, ClnCqlExecution *exec)
{
    Paging *paging = cln_arena_new(&exec->arena, Paging, 1);
    *paging = (Paging){{paging_push}, plan, from, next_state, exec->sink, G_MAXUINT64, G_MAXSIZE};
    if (exec->options.page_size > 0) {
        paging->max_rows = (guint64)exec->options.page_size;
        paging->max_bytes = MIN(MAX_PAGE_BYTES, cln_service_reply_limit(exec->service) / 4);
    }
    return &paging->stage;
}
