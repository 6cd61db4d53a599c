/* select.h: the plan of a SELECT. exec/pipeline.c turns it into stages. */
#pragma once

#include "query/plan/where.h"

/* One column of the result. */
typedef struct {
    const ClnCqlExpr *value;          /* for an aggregate, its argument; NULL for COUNT(*) */
    const ClnCqlAggregate *aggregate; /* NULL for a plain selector */
} ClnCqlOutput;

/* The outputs that one column of the table supplies. They are numbered from 1, and 0 is none. */
typedef struct {
    guint value, writetime, ttl;
} ClnCqlColumnOutputs;

typedef struct {
    const ClnCqlTable *table;
    ClnCqlWhere where;
    gboolean uses_index;     /* it looks up the @indexed predicates of @where */
    gboolean *wanted;        /* by ordinal: whether a column is selected or filtered on */
    gboolean *needs_value;   /* the same, but without those that have only WRITETIME or TTL */
    const ClnCqlExpr *limit; /* may be NULL */
    gboolean has_aggregates, is_distinct, with_statics, is_reversed;

    /* With ORDER BY and an IN on the partition key, the rows of several partitions have to be
     * sorted by their first @n_sort_columns clustering columns. Those follow the result's columns
     * in @outputs, and the client does not get them. */
    ClnCqlOutput *outputs;
    guint n_outputs, n_sort_columns;

    /* By ordinal, or NULL. It is set if each output is a part of the primary key or of one regular
     * cell, and no stage needs the table's columns. The reader then does the projection. */
    const ClnCqlColumnOutputs *outputs_of_columns;
} ClnCqlSelect;

/* Sets the body of @plan to a ClnCqlSelect. */
gboolean cln_cql_plan_select(ClnCqlPlan *plan, GError **error);
