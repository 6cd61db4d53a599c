/* predicate.h: tests rows against the predicates of WHERE and IF. */
#pragma once

#include "query/exec/evaluate.h"
#include "query/plan/predicate.h"

/* A predicate whose operands have been evaluated. It lives in the arena of its scope. */
typedef struct {
    const ClnCqlPredicate *predicate;
    ClnBytes element; /* the value of the predicate's @element */
    ClnBytes *values; /* one operand, or any number for IN */
    guint count;
} ClnCqlBoundPredicate;

/* A null operand is an error unless @with_null is set, as it is for IF. Null is always an error
 * with <, <=, > and >=, and as the value of "IN ?". */
gboolean cln_cql_bind_predicate(const ClnCqlPredicate *predicate, const ClnCqlScope *scope,
                                gboolean with_null, ClnCqlBoundPredicate *bound, GError **error);

/* @row is NULL for a row that does not exist. The predicate must not be one on token(). */
gboolean cln_cql_predicate_holds(const ClnCqlBoundPredicate *bound, const ClnCqlRow *row);
