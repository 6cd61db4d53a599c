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
    gboolean is_sorted;
} ClnCqlBoundPredicate;

/* A null operand is an error unless @with_null is set, as it is for IF. Null is always an error
 * with <, <=, > and >=, and as the value of "IN ?". */
gboolean cln_cql_bind_predicate(const ClnCqlPredicate *predicate, const ClnCqlScope *scope,
                                gboolean with_null, ClnCqlBoundPredicate *bound, GError **error);

/* Sorts the operands of an IN, none of which is null, and removes duplicates. A row is then tested
 * by binary search. */
void cln_cql_sort_operands(ClnCqlBoundPredicate *bound);

/* Brings the predicates on each column together, so that they can share the work on its value. */
void cln_cql_group_predicates(ClnCqlBoundPredicate *predicates, guint count);

/* Sets *@holds to whether all @predicates hold. None is on token(). @row is NULL for a row that
 * does not exist. It fails only for lack of room in @memory. */
gboolean cln_cql_test_predicates(const ClnCqlBoundPredicate *predicates, guint count,
                                 const ClnCqlRow *row, ClnReservation *memory, gboolean *holds,
                                 GError **error);
