/* change.h: INSERT, UPDATE and DELETE, alone or in a batch. */
#pragma once

#include "query/plan/where.h"

typedef struct {
    ClnCqlPart part;
    ClnCqlOperator op;
    const ClnCqlExpr *value; /* NULL for a removal */
    gboolean is_deferred;    /* its column is among the change's read lists */
} ClnCqlAssignment;

typedef struct {
    const ClnCqlTree *tree;
    const ClnCqlTable *table;
    ClnCqlWhere where;
    ClnCqlList assignments; /* of ClnCqlAssignment; none where whole rows are deleted */
    ClnCqlList conditions;  /* of ClnCqlTest */
    ClnCqlList read_lists;  /* of ClnCqlColumn: those that are edited by index or by value */
    const ClnCqlExpr *ttl, *timestamp; /* may be NULL */
    gboolean has_statics;              /* among its assignments or its conditions */
    gboolean is_static;                /* it is about static columns alone, and no row */
} ClnCqlChange;

static inline gboolean cln_cql_is_conditional(const ClnCqlChange *change)
{
    return cln_cql_has_if(change->tree);
}

const ClnCqlChange *cln_cql_plan_change(ClnCqlPlan *plan, const ClnCqlTree *tree,
                                        const ClnCqlTable *table, GError **error);

/* A change with its values. */
typedef struct {
    const ClnCqlChange *change;
    ClnCqlScope scope;
} ClnCqlStep;

typedef struct {
    gint64 value;
    gboolean is_given; /* by USING TIMESTAMP, and not by the client's or the server's clock */
} ClnCqlTimestamp;

/* Leaves *@timestamp where @expr is NULL, or its value unset. */
gboolean cln_cql_read_timestamp(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                ClnCqlTimestamp *timestamp, GError **error);

/* Adds the mutations of @step to the run's write, with @timestamp unless it has its own. Edits that
 * read a list are deferred; see list.h. */
gboolean cln_cql_edit(const ClnCqlStep *step, ClnCqlTimestamp timestamp, GError **error);

/* Runs @steps, of which some are conditional, and writes the result. Blocking. */
gboolean cln_cql_run_conditional(const ClnCqlStep *steps, guint count, gboolean is_batch,
                                 GError **error);
