/* slice-plan.h: turns a slice into the SELECTs that read it from one row. They do not overlap, and
 * are in the slice's order. For example, the ranges a..c, b..d, x and y become one SELECT for
 * a..d, and one with "IN (x, y)". Threads: any. */
#pragma once

#include "model/query.h"
#include "store/cluster/table.h"

typedef struct {
    ClnBoundStatement *selects; /* the caller sets the first value of each to the row key */
    guint count;
} ClnSlicePlan;

/* The plan lives in @arena, and borrows the slice's names. */
ClnSlicePlan cln_plan_slice(ClnTable *table, const ClnSlice *slice, ClnTableOperation operation,
                            ClnArena *arena);
