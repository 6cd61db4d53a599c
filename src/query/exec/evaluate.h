/* evaluate.h: binds values to a statement's markers, and evaluates its expressions. */
#pragma once

#include "query/exec/execution.h"
#include "query/exec/row.h"
#include "query/plan/expr.h"

/* The context in which an expression is evaluated. */
typedef struct {
    ClnCqlExecution *exec;
    const ClnBytes *bound; /* the value of each marker */
    ClnArena *arena;       /* for computed values */
    const ClnCqlRow *row;  /* the current row; only selectors need one */
} ClnCqlScope;

/* Validates @values against the markers of @plan, and sets up @scope with them. The scope
 * borrows their array, in which a value with sets or maps is replaced by a sorted one. */
gboolean cln_cql_bind(ClnCqlExecution *exec, const ClnCqlPlan *plan, const ClnBoundValues *values,
                      ClnCqlScope *scope, GError **error);

/* The slow path of cln_cql_evaluate. */
gboolean cln_cql_evaluate_general(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBytes *value,
                                  GError **error);

/* *@value is absent for null. Only the value of a marker can be CLN_UNSET. */
static inline gboolean cln_cql_evaluate(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                        ClnBytes *value, GError **error)
{
    if (expr->kind == CLN_EXPR_COLUMN)
        *value = scope->row->values[expr->column->ordinal];
    else if (expr->kind == CLN_EXPR_MARKER)
        *value = scope->bound[expr->ordinal];
    else
        return cln_cql_evaluate_general(expr, scope, value, error);
    return TRUE;
}

/* Evaluates a WRITETIME or TTL expression. The result borrows from @row. */
static inline ClnBytes cln_cql_liveness_of(const ClnCqlExpr *expr, const ClnCqlRow *row)
{
    const ClnCqlLiveness *cell = &row->liveness[expr->column->ordinal];
    if (!row->values[expr->column->ordinal].data)
        return CLN_ABSENT;
    return expr->kind == CLN_EXPR_TTL ? cln_cql_ttl_of(cell) : cln_cql_writetime_of(cell);
}

/* The slow path of cln_cql_evaluate_set. */
gboolean cln_cql_refuse_missing(const ClnCqlExpr *expr, ClnBytes value, GError **error);

/* Like cln_cql_evaluate, but fails if the value is unset, or if it is null and not @may_be_null. */
static inline gboolean cln_cql_evaluate_set(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                            gboolean may_be_null, ClnBytes *value, GError **error)
{
    return cln_cql_evaluate(expr, scope, value, error) &&
           (G_LIKELY(!cln_is_unset(*value) && (value->data || may_be_null)) ||
            cln_cql_refuse_missing(expr, *value, error));
}

/* Evaluates an int or a bigint. Leaves *@number as it is if @expr is NULL or its value is unset. */
gboolean cln_cql_evaluate_number(const ClnCqlExpr *expr, const ClnCqlScope *scope, gint64 *number,
                                 GError **error);
