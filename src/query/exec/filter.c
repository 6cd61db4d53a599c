/* The stages that pass rows on unchanged: the filter, the per-partition limit and validation. */
#include "query/exec/predicate.h"
#include "query/exec/stage.h"

typedef struct {
    ClnCqlStage stage;
    ClnCqlBoundPredicate *predicates;
    guint count;
} Filter;

static ClnCqlFlow filter_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    const Filter *filter = (Filter *)stage;
    for (guint i = 0; i < filter->count; i++) {
        if (!cln_cql_predicate_holds(&filter->predicates[i], row))
            return CLN_CQL_CONTINUE;
    }
    return cln_cql_push(stage->next, row, error);
}

ClnCqlStage *cln_cql_filter_stage(const ClnCqlList *predicates, const ClnCqlScope *scope,
                                  GError **error)
{
    Filter *filter = cln_arena_new(scope->arena, Filter, 1);
    *filter = (Filter){{filter_push},
                       cln_arena_new(scope->arena, ClnCqlBoundPredicate, predicates->count)};
    for (guint i = 0; i < predicates->count; i++) {
        const ClnCqlPredicate *predicate = predicates->items[i];
        if (predicate->column &&
            !cln_cql_bind_predicate(predicate, scope, FALSE, &filter->predicates[filter->count++],
                                    error))
            return NULL;
    }
    return &filter->stage;
}

typedef struct {
    ClnCqlStage stage;
    guint64 limit;
    guint64 partition, count; /* the current partition, and how many of its rows have passed */
} PartitionLimit;

static ClnCqlFlow partition_limit_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    PartitionLimit *self = (PartitionLimit *)stage;
    if (row->partition != self->partition)
        self->count = 0;
    self->partition = row->partition;
    if (self->count == self->limit)
        return CLN_CQL_SKIP_PARTITION;
    ClnCqlFlow flow = cln_cql_push(stage->next, row, error);
    return ++self->count == self->limit && flow == CLN_CQL_CONTINUE ? CLN_CQL_SKIP_PARTITION : flow;
}

ClnCqlStage *cln_cql_partition_limit_stage(guint64 limit, ClnCqlExecution *exec)
{
    PartitionLimit *self = cln_arena_new(&exec->arena, PartitionLimit, 1);
    *self = (PartitionLimit){{partition_limit_push}, limit};
    return &self->stage;
}

typedef struct {
    ClnCqlStage stage;
    const ClnCqlSelect *select;
} Validate;

/* A Thrift family can hold values that were written before their type was declared. A driver drops
 * its connection if it cannot decode a value, so the query fails here with a clear message. */
static ClnCqlFlow validate_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    const ClnCqlSelect *select = ((Validate *)stage)->select;
    for (guint i = 0; i < select->table->count; i++) {
        const ClnCqlColumn *column = &select->table->columns[i];
        const char *problem =
            select->wanted[i] ? cln_type_check(column->type, row->values[i]) : NULL;
        if (problem) {
            cln_family_set_error(select->table->family, error,
                                 "in the row %s, %s is older than its type and does not fit it: %s",
                                 CLN_QUOTE(row->key), CLN_QUOTE_COLUMN(column), problem);
            return CLN_CQL_FAILED;
        }
    }
    return cln_cql_push(stage->next, row, error);
}

ClnCqlStage *cln_cql_validate_stage(const ClnCqlSelect *select, ClnCqlExecution *exec)
{
    Validate *validate = cln_arena_new(&exec->arena, Validate, 1);
    *validate = (Validate){{validate_push}, select};
    return &validate->stage;
}
