/* expr.h: terms and selectors, given their types; and their values. */
#pragma once

#include "query/exec/row.h"
#include "query/exec/run.h"
#include "query/plan/function.h"

typedef enum {
    CLN_EXPR_CONSTANT,
    CLN_EXPR_MARKER,
    CLN_EXPR_MEMBERS, /* of its type */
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
    const char *name; /* of a selector, as a result has it; of a term, what it is for */
    union {
        ClnBytes constant;
        guint place; /* of a marker, or of a field */
        const ClnCqlColumn *column;
        const ClnCqlTable *table; /* of a token */
        ClnCqlFunction function;
    };
    const ClnCqlExpr **operands;
    guint count;
};

/* Both return NULL where @term is refused. A term is a value of @type for what has the @name. */
const ClnCqlExpr *cln_cql_plan_term(ClnCqlPlan *plan, const ClnCqlTable *table,
                                    const ClnCqlTerm *term, const char *name, const ClnType *type,
                                    GError **error);
const ClnCqlExpr *cln_cql_plan_selector(ClnCqlPlan *plan, const ClnCqlTable *table,
                                        const ClnCqlTerm *term, GError **error);

const ClnCqlExpr *cln_cql_select_column(ClnCqlPlan *plan, const ClnCqlColumn *column);

/* Sets the places in @used of the columns that @expr reads. */
void cln_cql_note_columns(const ClnCqlExpr *expr, gboolean *used);

/* The name "@what(@name)", which markers get. */
const char *cln_cql_marker_name(ClnCqlPlan *plan, const char *what, const char *name);

/* What an expression is worked out with. */
typedef struct {
    ClnCqlRun *run;
    const ClnSchema *schema;
    const ClnBytes *bound; /* by the markers' places */
    ClnArena *arena;       /* for the results */
    const ClnCqlRow *row;  /* for selectors */
} ClnCqlScope;

/* Checks the @values for the markers of @plan, and makes a scope of them. */
gboolean cln_cql_bind(ClnCqlRun *run, const ClnCqlPlan *plan, const ClnBoundValues *values,
                      ClnCqlScope *scope, GError **error);

gboolean cln_cql_evaluate_further(const ClnCqlExpr *expr, const ClnCqlScope *scope, ClnBytes *value,
                                  GError **error);

/* A value is absent for null. Only that of a marker can be unset. */
static inline gboolean cln_cql_evaluate(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                                        ClnBytes *value, GError **error)
{
    if (expr->kind == CLN_EXPR_COLUMN)
        *value = scope->row->values[expr->column->place].value;
    else if (expr->kind == CLN_EXPR_MARKER)
        *value = scope->bound[expr->place];
    else
        return cln_cql_evaluate_further(expr, scope, value, error);
    return TRUE;
}

/* The same for WRITETIME and TTL, in @room. */
static inline ClnBytes cln_cql_age_of(const ClnCqlExpr *expr, const ClnCqlRow *row, guint8 room[8])
{
    const ClnCqlValue *cell = &row->values[expr->column->place];
    gboolean is_ttl = expr->kind == CLN_EXPR_TTL;
    if (!cell->value.data || (is_ttl && !cell->ttl_left))
        return CLN_ABSENT;
    cln_put_be(room, (guint64)(is_ttl ? cell->ttl_left : cell->timestamp), 8);
    return is_ttl ? cln_bytes(room + 4, 4) : cln_bytes(room, 8);
}

/* As cln_cql_evaluate, but refuses an unset value and, unless it @may_be_null, null. */
gboolean cln_cql_evaluate_set(const ClnCqlExpr *expr, const ClnCqlScope *scope,
                              gboolean may_be_null, ClnBytes *value, GError **error);

/* For a whole number. Leaves *@number where @expr is NULL, or its value unset. */
gboolean cln_cql_evaluate_number(const ClnCqlExpr *expr, const ClnCqlScope *scope, gint64 *number,
                                 GError **error);
