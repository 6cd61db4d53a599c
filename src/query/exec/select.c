#include "query/exec/select.h"

#include "model/composite.h"
#include "query/exec/key-ranges.h"
#include "query/exec/pipeline.h"
#include "query/exec/predicate.h"
#include "query/exec/row-reader.h"

typedef struct {
    const ClnCqlSelect *select;
    const ClnCqlScope *scope;
    const ClnCqlExecution *exec;
    ClnCqlPipeline pipeline;
    ClnCqlRowReader reader;
    ClnScan scan; /* a plain read by keys uses only its slice */
} Fetch;

static void fetch_clear(Fetch *fetch)
{
    cln_cql_reader_clear(&fetch->reader);
    cln_cql_pipeline_clear(&fetch->pipeline);
    cln_scan_clear(&fetch->scan);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fetch, fetch_clear)

/* Where the slice resumes: just past the last row of the previous page. */
static ClnResumePoint resumption_of(const Fetch *fetch)
{
    const ClnCqlPosition *from = &fetch->pipeline.from;
    ClnResumePoint at = {from->super, from->name, TRUE};
    if (from->name.len && fetch->select->table->layout == CLN_LAYOUT_TABLE)
        cln_cql_join_components(from->name, NULL, 0,
                                fetch->select->is_reversed ? CLN_EOC_BEFORE : CLN_EOC_AFTER,
                                fetch->scope->arena, &at.name, NULL);
    return at;
}

static gboolean set_slice(Fetch *fetch, GError **error)
{
    const ClnCqlSelect *select = fetch->select;
    const ClnCqlWhere *where = &select->where;
    ClnCqlRowReader *reader = &fetch->reader;
    ClnSlice *slice = &fetch->scan.slice;
    cln_cql_slice_init(slice, select->table, fetch->exec->memory);
    slice->reversed = reader->is_reversed = select->is_reversed;
    slice->with_statics = select->with_statics;
    slice->resumption = resumption_of(fetch);
    if (select->is_distinct)
        slice->count = 1;
    reader->wanted = select->wanted;
    reader->needs_value = select->needs_value;
    reader->emits_static_rows =
        !where->restricts[CLN_COLUMN_CLUSTERING] && !where->restricts[CLN_COLUMN_REGULAR];
    reader->resumed = fetch->pipeline.from.key;
    reader->is_resumed_exhausted = !fetch->pipeline.from.name.len;
    return cln_cql_slice_add(slice, where, fetch->scope, error);
}

/* Scans */

static gboolean add_index_lookup(Fetch *fetch, const ClnCqlPredicate *predicate, GError **error)
{
    ClnCqlBoundPredicate bound;
    if (!cln_cql_bind_predicate(predicate, fetch->scope, FALSE, &bound, error))
        return FALSE;
    const ClnColumnDef *def = predicate->column->def;
    ClnFilter filter = {predicate->column->cell, CLN_EQ, *bound.values,
                        def->is_multi_cell ? predicate->type : def->type, def};
    g_array_append_val(fetch->scan.filters, filter);
    return TRUE;
}

static gboolean set_scan(Fetch *fetch, GError **error)
{
    const ClnCqlWhere *where = &fetch->select->where;
    ClnScan *scan = &fetch->scan;
    *scan =
        (ClnScan){fetch->exec->schema, scan->slice, {CLN_EMPTY},
                  {CLN_EMPTY},         G_MAXINT32,  g_array_new(FALSE, FALSE, sizeof(ClnFilter))};
    for (guint i = 0; fetch->select->uses_index && i < where->indexed.count; i++) {
        if (!add_index_lookup(fetch, where->indexed.items[i], error))
            return FALSE;
    }
    return cln_cql_set_token_range(where, fetch->scope, scan, error);
}

static gboolean scan_ring(Fetch *fetch, GError **error)
{
    if (fetch->pipeline.from.key.len)
        fetch->scan.start.key = fetch->pipeline.from.key;
    return cln_store_scan(fetch->exec->service->store, &fetch->scan, &fetch->reader.sink, error);
}

/* Reads by partition key */

static gboolean read_keys(Fetch *fetch, const ClnSlice *slice, const ClnBytes *keys, guint count,
                          GError **error)
{
    ClnRead read = {fetch->exec->schema, slice, keys, count, fetch->exec->mode};
    return cln_store_read(fetch->exec->service->store, &read, &fetch->reader.sink, error);
}

static gboolean read_one(Fetch *fetch, ClnBytes key, GError **error)
{
    ClnScan scan = fetch->scan;
    if (!cln_bytes_equal(key, fetch->pipeline.from.key))
        scan.slice.resumption = (ClnResumePoint){0};
    if (scan.filters && !cln_cql_scan_contains(&scan, key))
        return TRUE;
    if (!fetch->select->uses_index)
        return read_keys(fetch, &scan.slice, &key, 1, error);
    scan.start = scan.end = (ClnRowBound){key};
    return cln_store_scan(fetch->exec->service->store, &scan, &fetch->reader.sink, error);
}

/* All partitions go to the store in one read, unless each needs its own: for an index lookup, a
 * range of tokens, or the per-partition limit before a sort. */
static gboolean read_partitions(Fetch *fetch, GError **error)
{
    const ClnCqlSelect *select = fetch->select;
    ClnCqlRowReader *reader = &fetch->reader;
    guint count;
    const ClnBytes *keys = cln_cql_find_keys(&select->where, fetch->scope, &count, error);
    if (!keys)
        return FALSE;
    guint first = 0;
    while (reader->resumed.data && first < count && !cln_bytes_equal(keys[first], reader->resumed))
        first++;
    reader->reads_one_partition = count - first == 1;
    if (!fetch->scan.filters && !select->n_sort_columns)
        return read_keys(fetch, &fetch->scan.slice, keys + first, count - first, error);
    if (!cln_cql_require_blocking(fetch->exec, error))
        return FALSE;
    reader->reads_one_partition = TRUE;
    for (guint i = first; i < count && reader->flow != CLN_CQL_STOP; i++) {
        if (!read_one(fetch, keys[i], error) || !cln_cql_reader_finish(reader, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_cql_execute_select(const ClnCqlPlan *plan, const ClnCqlScope *scope, GError **error)
{
    const ClnCqlSelect *select = plan->body;
    const ClnCqlWhere *where = &select->where;
    g_auto(Fetch) fetch = {select, scope, scope->exec};
    gboolean scans =
        !where->partition || select->uses_index || where->tokens[0] || where->tokens[1];
    if ((scans && !cln_cql_require_blocking(scope->exec, error)) ||
        !cln_cql_pipeline_init(&fetch.pipeline, plan, scope, TRUE, error))
        return FALSE;
    cln_cql_reader_init(&fetch.reader, scope->exec, select->table, fetch.pipeline.first);
    if (select->outputs_of_columns)
        cln_cql_reader_project(&fetch.reader, select);
    return set_slice(&fetch, error) && (!scans || set_scan(&fetch, error)) &&
           (where->partition ? read_partitions : scan_ring)(&fetch, error) &&
           cln_cql_reader_finish(&fetch.reader, error) &&
           cln_cql_pipeline_finish(&fetch.pipeline, error);
}
