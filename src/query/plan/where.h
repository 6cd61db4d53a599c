/* where.h: a WHERE clause, sorted into what finds rows and what only filters them. */
#pragma once

#include "query/plan/test.h"

/* Each test is in @all, and in one other place. */
typedef struct {
    const ClnCqlTable *table;
    ClnCqlList all; /* of ClnCqlTest */

    const ClnCqlTest **partition; /* an equality for each column; NULL where one has none */
    const ClnCqlTest *tokens[2];  /* the lower and the upper bound; an equality is both */
    ClnCqlList prefix;            /* equalities on the first @depth clustering columns */
    guint depth;
    const ClnCqlTest *bounds[2]; /* on those after them */
    ClnCqlList filters;

    gboolean restricts[CLN_COLUMN_CLUSTERING + 1]; /* by the kind of column */
} ClnCqlWhere;

/* @relations are of ClnCqlClause. */
gboolean cln_cql_plan_where(ClnCqlPlan *plan, const ClnCqlTable *table, const ClnCqlList *relations,
                            ClnCqlWhere *where, GError **error);

/* Says in the plan which markers make the partition key, where they do. */
void cln_cql_note_key_markers(ClnCqlPlan *plan, const ClnCqlWhere *where);

/* Returns the test that an index can look up, or NULL. */
const ClnCqlTest *cln_cql_find_lookup(const ClnCqlWhere *where);

/* Refuses a query that would read rows only to drop them, with the reason and the remedies. */
gboolean cln_cql_check_seeks(const ClnCqlWhere *where, GError **error);

/* For a clause that does not have the partition key: the first column of that without = or IN. */
const ClnCqlColumn *cln_cql_first_unfixed(const ClnCqlWhere *where);
