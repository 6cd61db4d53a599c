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

/* Validates @values against the markers of @plan, and sets up @scope with them. */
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

/* Evaluates a WRITETIME or TTL expression into @room, without allocating. */
static inline ClnBytes cln_cql_liveness_of(const ClnCqlExpr *expr, const ClnCqlRow *row,
                                           guint8 room[8])
{
    const ClnCqlLiveness *cell = &row->liveness[expr->column->ordinal];
    gboolean is_ttl = expr->kind == CLN_EXPR_TTL;
    if (!row->values[expr->column->ordinal].data || (is_ttl && !cell->ttl_left))
        return CLN_ABSENT;
    cln_put_be(room, (guint64)(is_ttl ? cell->ttl_left : cell->timestamp), 8);
    return is_ttl ? cln_bytes(room + 4, 4) : cln_bytes(room, 8);
}

/* Like cln_cql_evaluate, but fails if the value is unset, or if it is null and not @may_be_null. */
gboolean cln_cql_evaluate_set(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                              gboolean may_be_null, ClnBytes *value, GError **error);

/* Evaluates an int or a bigint. Leaves *@number as it is if @expr is NULL or its value is unset. */
gboolean cln_cql_evaluate_number(const ClnCqlExpr *expr, const ClnCqlScope *scope, gint64 *number,
                                 GError **error);
