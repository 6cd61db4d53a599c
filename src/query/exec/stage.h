/* stage.h: the stages that the rows of a SELECT pass through. A source pushes each row into the
 * first stage, and each stage pushes rows into the next. pipeline.c chooses and links them.
 * Ownership: a stage lives in the arena of its execution, and borrows its arguments. */
#pragma once

#include "query/exec/evaluate.h"
#include "query/plan/select.h"

/* What a stage tells the source of its rows. */
typedef enum {
    CLN_CQL_CONTINUE,
    CLN_CQL_SKIP_PARTITION, /* a hint that the rest of this partition will be discarded */
    CLN_CQL_STOP,           /* no more rows are needed */
    CLN_CQL_FAILED,         /* the error is set */
} ClnCqlFlow;

typedef struct ClnCqlStage ClnCqlStage;
struct ClnCqlStage {
    /* @row lasts only for the call. */
    ClnCqlFlow (*push)(ClnCqlStage *stage, const ClnCqlRow *row, GError **error);
    /* Optional. Called after the last row, so that the stage can push what it has held back. */
    gboolean (*finish)(ClnCqlStage *stage, GError **error);
    /* Optional. Frees what is not in the arena. Called after a failure too. */
    void (*clear)(ClnCqlStage *stage);
    ClnCqlStage *next;
};

static inline ClnCqlFlow cln_cql_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    return stage->push(stage, row, error);
}

/* filter.c: stages that pass some rows on unchanged. */

/* Passes the rows for which all @predicates hold. Returns NULL if they cannot be bound. */
ClnCqlStage *cln_cql_filter_stage(const ClnCqlList *predicates, const ClnCqlScope *scope,
                                  GError **error);
/* Passes the first @limit rows of each partition. */
ClnCqlStage *cln_cql_partition_limit_stage(guint64 limit, ClnCqlExecution *exec);
/* Fails at a stored value that is not valid for the type of its column. */
ClnCqlStage *cln_cql_validate_stage(const ClnCqlSelect *select, ClnCqlExecution *exec);

/* project.c: stages that turn the table's columns into the result's. A pipeline has one of them. */

/* Evaluates the outputs of @select for each row. */
ClnCqlStage *cln_cql_project_stage(const ClnCqlSelect *select, const ClnCqlScope *scope);
/* Reduces all rows to one. An output that is not an aggregate is taken from the first row. */
ClnCqlStage *cln_cql_aggregate_stage(const ClnCqlSelect *select, const ClnCqlScope *scope);

/* sort.c: orders projected rows by the sort columns of @select, and passes the first @limit. */
ClnCqlStage *cln_cql_sort_stage(const ClnCqlSelect *select, guint64 limit, ClnCqlExecution *exec);
