/* paging.h: the stage that applies LIMIT and ends a page, and the paging state. The client sends
 * that state back for the next page, so the server keeps nothing between pages. */
#pragma once

#include "query/exec/stage.h"

/* Where a page starts: just after the last row of the page before. */
typedef struct {
    guint64 remaining;    /* of the LIMIT */
    ClnBytes key;         /* of that row; absent on the first page */
    ClnBytes super, name; /* as in ClnCqlRow; no name means that the partition has no more rows */
    guint64 offset;       /* rows to skip, for a source that cannot seek */
} ClnCqlPosition;

/* Decodes and validates a client's paging @state. The caller has set @from's remaining to the
 * LIMIT, which the state can only lower. @from borrows from @state. */
gboolean cln_cql_read_paging_state(const ClnCqlPlan *plan, ClnBytes state, ClnCqlPosition *from,
                                   GError **error);

/* Skips the offset of @from, and then passes rows until the LIMIT is used up or the page is full.
 * In the second case, it appends the paging state of the next page to @next_state. */
ClnCqlStage *cln_cql_paging_stage(const ClnCqlPlan *plan, const ClnCqlPosition *from,
                                  ClnBuffer *next_state, ClnCqlExecution *exec);
