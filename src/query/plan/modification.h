/* modification.h: the plan of an INSERT, an UPDATE or a DELETE, alone or in a batch.
 * Ownership: it lives in the arena of its plan. */
#pragma once

#include "query/plan/where.h"

typedef struct {
    ClnCqlPart part;
    ClnCqlOperator op;
    const ClnCqlExpr *value; /* NULL in a DELETE */
    gboolean is_deferred;    /* its column is one of the modification's @lists_to_read */
} ClnCqlAssignment;

typedef struct {
    const ClnCqlAst *ast;
    const ClnCqlTable *table;
    ClnCqlWhere where;
    ClnCqlList assignments;   /* of ClnCqlAssignment; empty if whole rows are deleted */
    ClnCqlList conditions;    /* of ClnCqlPredicate */
    ClnCqlList lists_to_read; /* of ClnCqlColumn: lists that are edited by index or by value */
    /* The indexes of @assignments, in the order in which their columns are stored. The first
     * @n_static_assignments are to static columns. */
    guint *stored_order, n_static_assignments;
    const ClnCqlExpr *ttl, *timestamp; /* may be NULL */
    gboolean has_statics;              /* an assignment or a condition is on a static column */
    /* It sets or deletes regular cells of one row of a CLN_LAYOUT_TABLE, each to a constant or a
     * marker. Most statements do; see cln_cql_write_plain_row. */
    gboolean is_plain;
    gsize names_size;   /* if it is plain: the lengths of those columns' names, added up */
    gboolean is_static; /* it touches only static columns, and no row */
} ClnCqlModification;

const ClnCqlModification *cln_cql_plan_modification(ClnCqlPlan *plan, const ClnCqlAst *ast,
                                                    GError **error);
