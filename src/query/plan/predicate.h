/* predicate.h: comparisons of columns with terms: the restrictions of WHERE, and the conditions of
 * IF. exec/predicate.h evaluates them.
 * Ownership: a predicate lives in the arena of its plan. */
#pragma once

#include "query/plan/expr.h"

typedef struct {
    const ClnCqlColumn *column; /* of a tuple, the first column; NULL for token() */
    guint width;                /* the number of columns in a tuple; 0 for a single column */
    ClnCqlOperator op;
    const ClnType *type;         /* of the operands */
    const ClnCqlExpr *element;   /* the k of m[k], as in ClnCqlPart; may be NULL */
    const ClnCqlExpr **operands; /* exactly one, except for IN */
    guint count;
    gboolean is_list; /* "IN ?": the one operand is a list of the values */
} ClnCqlPredicate;

static inline gboolean cln_cql_is_equality(ClnCqlOperator op)
{
    return op == CLN_CQL_EQ || op == CLN_CQL_IN;
}

static inline gboolean cln_cql_is_lower_bound(ClnCqlOperator op)
{
    return op == CLN_CQL_GT || op == CLN_CQL_GTE;
}

static inline gboolean cln_cql_is_range_op(ClnCqlOperator op)
{
    return op >= CLN_CQL_LT && op <= CLN_CQL_GTE;
}

/* Plans the operands in @right for @predicate, whose column and operator are set. They are values
 * of @type, and a marker among them is called @name. */
gboolean cln_cql_plan_operands(ClnCqlPlan *plan, ClnCqlPredicate *predicate,
                               const ClnCqlTerm *right, const char *name, const ClnType *type,
                               GError **error);

/* A column, or an element or a field of one: v, m[k] or u.x. */
typedef struct {
    const ClnCqlColumn *column;
    const ClnCqlExpr *element; /* a list index, a map key or a field's number; NULL for the whole */
    const char *name;          /* the name that a marker for its value gets */
    const ClnType *type;       /* of its value */
} ClnCqlPart;

/* Resolves @term against the table of @plan, and fills in @part. */
gboolean cln_cql_plan_part(ClnCqlPlan *plan, const ClnCqlTerm *term, ClnCqlPart *part,
                           GError **error);
