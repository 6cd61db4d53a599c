/* select.h: SELECT. */
#pragma once

#include "query/plan/where.h"

typedef struct {
    const ClnCqlExpr *value; /* NULL for COUNT(*) */
    gboolean is_count;
} ClnCqlOutput;

typedef struct {
    const ClnCqlTable *table;
    ClnCqlWhere where;
    const ClnCqlTest *lookup; /* may be NULL */
    ClnCqlOutput *outputs;    /* one for each column of the plan's result */
    gboolean *wanted;         /* by place: the columns that are output or tested */
    const ClnCqlExpr *limit;  /* may be NULL */
    gboolean counts, is_distinct, with_statics;
    gboolean is_reversed;
    guint sorted_depth; /* the clustering columns by which several partitions are merged */
} ClnCqlSelect;

gboolean cln_cql_plan_select(ClnCqlPlan *plan, const ClnCqlTable *table, GError **error);
gboolean cln_cql_run_select(const ClnCqlPlan *plan, const ClnCqlScope *scope, GError **error);
