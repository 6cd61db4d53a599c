/* The stages that pass rows on unchanged: the filter, the per-partition limit and validation. */
#include "query/exec/predicate.h"
#include "query/exec/stage.h"

typedef struct {
    ClnCqlBoundPredicate *predicates;
    guint count;
} Conjunction;

typedef struct {
    ClnCqlStage stage;
    /* Predicates on the partition key and on static columns are tested once for each partition. */
    Conjunction of_partition, of_row;
    guint64 partition; /* the last one that was tested */
    gboolean partition_matches;
    ClnReservation *memory;
} Filter;

static gboolean test_row(const Filter *filter, const Conjunction *conjunction, const ClnCqlRow *row,
                         gboolean *matches, GError **error)
{
    return cln_cql_test_predicates(conjunction->predicates, conjunction->count, row, filter->memory,
                                   matches, error);
}

static ClnCqlFlow filter_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Filter *filter = (Filter *)stage;
    if (row->partition != filter->partition) {
        filter->partition = row->partition;
        if (!test_row(filter, &filter->of_partition, row, &filter->partition_matches, error))
            return CLN_CQL_FAILED;
    }
    if (!filter->partition_matches)
        return CLN_CQL_SKIP_PARTITION;
    gboolean matches;
    if (!test_row(filter, &filter->of_row, row, &matches, error))
        return CLN_CQL_FAILED;
    return matches ? cln_cql_push(stage->next, row, error) : CLN_CQL_CONTINUE;
}

ClnCqlStage *cln_cql_filter_stage(const ClnCqlList *predicates, const ClnCqlScope *scope,
                                  GError **error)
{
    Filter *filter = cln_arena_new(scope->arena, Filter, 1);
    *filter = (Filter){{filter_push},
                       {cln_arena_new(scope->arena, ClnCqlBoundPredicate, predicates->count)},
                       {cln_arena_new(scope->arena, ClnCqlBoundPredicate, predicates->count)},
                       G_MAXUINT64,
                       .memory = scope->exec->memory};
    for (guint i = 0; i < predicates->count; i++) {
        const ClnCqlPredicate *predicate = predicates->items[i];
        if (!predicate->column)
            continue;
        ClnColumnKind kind = predicate->column->kind;
        Conjunction *conjunction = kind == CLN_COLUMN_PARTITION || kind == CLN_COLUMN_STATIC
                                       ? &filter->of_partition
                                       : &filter->of_row;
        ClnCqlBoundPredicate *bound = &conjunction->predicates[conjunction->count++];
        if (!cln_cql_bind_predicate(predicate, scope, FALSE, bound, error))
            return NULL;
        if (predicate->op == CLN_CQL_IN)
            cln_cql_sort_operands(bound);
    }
    cln_cql_group_predicates(filter->of_partition.predicates, filter->of_partition.count);
    cln_cql_group_predicates(filter->of_row.predicates, filter->of_row.count);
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
    const ClnFamily *family;
    ClnCqlList columns; /* of ClnCqlColumn: those that are selected or filtered on */
} Validate;

/* A Thrift family can hold values that were written before their type was declared. A driver drops
 * its connection if it cannot decode a value, so the query fails here with a clear message. */
static ClnCqlFlow validate_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    const Validate *validate = (Validate *)stage;
    for (guint i = 0; i < validate->columns.count; i++) {
        const ClnCqlColumn *column = validate->columns.items[i];
        const char *problem = cln_type_check(column->type, row->values[column->ordinal]);
        if (problem) {
            cln_family_set_error(validate->family, error,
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
    *validate = (Validate){{validate_push}, select->table->family};
    for (guint i = 0; i < select->table->count; i++) {
        if (select->wanted[i])
            cln_cql_list_add(&validate->columns, &select->table->columns[i], &exec->arena);
    }
    return &validate->stage;
}
