/* test.h: comparisons of columns with terms, for WHERE and for IF. */
#pragma once

#include "query/plan/expr.h"

typedef struct {
    const ClnCqlColumn *column; /* the first, of a tuple; NULL for a token */
    guint width;                /* how many clustering columns a tuple has; 0 for no tuple */
    ClnCqlOperator op;
    const ClnType *type;         /* of the operands */
    const ClnCqlExpr *element;   /* the part of the column that a condition is about; may be NULL */
    const ClnCqlExpr **operands; /* several or none only for IN */
    guint count;
    gboolean is_list; /* the one operand is a list of them */
} ClnCqlTest;

static inline gboolean cln_cql_is_equality(ClnCqlOperator op)
{
    return op == CLN_CQL_EQ || op == CLN_CQL_IN;
}

static inline gboolean cln_cql_is_lower_bound(ClnCqlOperator op)
{
    return op == CLN_CQL_GT || op == CLN_CQL_GTE;
}

static inline gboolean cln_cql_is_bound(ClnCqlOperator op)
{
    return op >= CLN_CQL_LT && op <= CLN_CQL_GTE;
}

/* Gives @test, which has its column and its operator, the operands in @right. They are values of
 * @type for what has the @name. */
gboolean cln_cql_plan_operands(ClnCqlPlan *plan, const ClnCqlTable *table, ClnCqlTest *test,
                               const ClnCqlTerm *right, const char *name, const ClnType *type,
                               GError **error);

/* A column, or an element or a field of one. */
typedef struct {
    const ClnCqlColumn *column;
    const ClnCqlExpr *element; /* an index, a key or a field's number; NULL for the whole */
    const char *name;          /* for a marker of its value */
    const ClnType *type;       /* of that */
} ClnCqlPart;

gboolean cln_cql_plan_part(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlTerm *term,
                           ClnCqlPart *part, GError **error);

/* A test with its values. */
typedef struct {
    const ClnCqlTest *test;
    ClnBytes element;
    ClnBytes *values;
    guint count;
} ClnCqlCheck;

/* Only equality can be @with_null, and only where that is allowed. */
gboolean cln_cql_bind_test(const ClnCqlTest *test, const ClnCqlScope *scope, gboolean with_null,
                           ClnCqlCheck *check, GError **error);

/* @row is NULL where there is none. Not for a token. */
gboolean cln_cql_check_holds(const ClnCqlCheck *check, const ClnCqlRow *row);
