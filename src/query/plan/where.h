/* where.h: a WHERE clause, split into the predicates that the primary key can serve and those that
 * only filter the rows that were read. */
#pragma once

#include "query/plan/predicate.h"

/* Each predicate is in @all, and in one of @partition, @tokens, @prefix, @bounds and @filters. For
 * example, with PRIMARY KEY (k, a, b), "k = 1 AND a = 2 AND b > 3 AND v = 4" has k in @partition, a
 * in @prefix, b in @bounds[0] and v in @filters. */
typedef struct {
    const ClnCqlTable *table;
    ClnCqlList all; /* of ClnCqlPredicate */

    const ClnCqlPredicate **partition; /* = or IN for each key column; NULL if any lacks one */
    const ClnCqlPredicate *tokens[2];  /* the lower and the upper bound on token(); = is both */
    ClnCqlList prefix;                 /* = or IN on the first @depth clustering columns */
    guint depth;
    /* The lower and the upper bound on the next clustering columns. */
    const ClnCqlPredicate *bounds[2];
    ClnCqlList filters;
    ClnCqlList indexed; /* the predicates that a secondary index can serve */

    /* Where each of their columns has = to itself, the operands of @partition and of @prefix. That
     * is one key, or one prefix, which needs no expanding. Otherwise they are NULL. */
    const ClnCqlExpr **one_key, **one_prefix;

    gboolean restricts[CLN_COLUMN_CLUSTERING + 1]; /* whether a column of each kind is restricted */
} ClnCqlWhere;

/* @relations are of ClnCqlClause. */
gboolean cln_cql_plan_where(ClnCqlPlan *plan, const ClnCqlList *relations, ClnCqlWhere *where,
                            GError **error);

/* If markers supply the whole partition key, records which ones in the plan's metadata. Drivers use
 * that for token-aware routing. */
void cln_cql_set_key_markers(ClnCqlPlan *plan, const ClnCqlWhere *where);

/* Returns the first predicate that a secondary index can serve, or NULL. */
static inline const ClnCqlPredicate *cln_cql_find_indexed(const ClnCqlWhere *where)
{
    return where->indexed.count ? where->indexed.items[0] : NULL;
}

/* Returns the first column of the partition key that has no = or IN. There must be one. */
const ClnCqlColumn *cln_cql_first_unrestricted(const ClnCqlWhere *where);
