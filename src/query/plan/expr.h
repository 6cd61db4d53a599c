/* expr.h: typed expressions, which the planner makes from the terms and the selectors of the AST.
 * exec/evaluate.h evaluates them.
 * Ownership: an expression lives in the arena of its plan. */
#pragma once

#include "query/plan/function.h"
#include "query/plan/plan.h"

typedef enum {
    CLN_EXPR_CONSTANT,
    CLN_EXPR_MARKER,
    CLN_EXPR_ELEMENTS, /* a literal collection, tuple or user type */
    CLN_EXPR_CALL,
    CLN_EXPR_TOKEN,
    CLN_EXPR_COLUMN,
    CLN_EXPR_WRITETIME,
    CLN_EXPR_TTL,
    CLN_EXPR_FIELD,
} ClnCqlExprKind;

typedef struct ClnCqlExpr ClnCqlExpr;
struct ClnCqlExpr {
    ClnCqlExprKind kind;
    const ClnType *type;
    const char *name; /* a selector's name in the result, or the name of a term's receiver */
    union {
        ClnBytes constant;
        guint ordinal; /* of a marker in its statement, or of a field in its type */
        const ClnCqlColumn *column;
        const ClnCqlTable *table; /* for token() */
        ClnCqlFunction function;
    };
    const ClnCqlExpr **operands;
    guint count;
};

/* Both return NULL if @term is invalid. The first plans a value of @type for the receiver @name,
 * which is what the value is assigned to or compared with, such as a column. The second plans an
 * item of a SELECT list, which may refer to columns. */
const ClnCqlExpr *cln_cql_plan_term(ClnCqlPlan *plan, const ClnCqlTerm *term, const char *name,
                                    const ClnType *type, GError **error);
const ClnCqlExpr *cln_cql_plan_selector(ClnCqlPlan *plan, const ClnCqlTerm *term, GError **error);

/* Plans the value of a LIMIT, a TTL or a TIMESTAMP. Does nothing if @term is NULL. */
gboolean cln_cql_plan_number(ClnCqlPlan *plan, const ClnCqlTerm *term, const char *name,
                             ClnScalarId type, const ClnCqlExpr **expr, GError **error);

const ClnCqlExpr *cln_cql_select_column(ClnCqlPlan *plan, const ClnCqlColumn *column);

/* Sets @used[ordinal] for each column that @expr reads, and @needs_value[ordinal] too unless it
 * takes only the WRITETIME or the TTL. */
void cln_cql_mark_columns(const ClnCqlExpr *expr, gboolean *used, gboolean *needs_value);

/* Returns "@what(@name)". For example, the marker of "m[?]" is called "key(m)". */
const char *cln_cql_marker_name(ClnCqlPlan *plan, const char *what, const char *name);
