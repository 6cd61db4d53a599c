/* page.h: takes the rows that a SELECT reads, and writes one page of its result. */
#pragma once

#include "query/exec/reader.h"
#include "query/plan/select.h"

/* Where a page has ended. The client keeps this, so the server holds nothing between pages. */
typedef struct {
    guint64 left;         /* of LIMIT */
    ClnBytes key;         /* absent before the first page */
    ClnBytes super, name; /* as in ClnCqlRow; no name where the partition has no more */
    guint64 skipped;      /* in their place, for the server's own tables */
} ClnCqlPosition;

typedef struct {
    ClnCqlReader reader;
    const ClnCqlPlan *plan;
    const ClnCqlSelect *select;
    ClnCqlPosition from;

    /* Private. */
    ClnCqlScope scope;
    ClnArena row_arena;
    ClnCqlCheck *filters;
    guint n_filters;
    guint64 matched, count, most;
    gboolean is_paged;
    ClnBuffer paging_state;
    guint64 *counts;  /* for each output that is one */
    ClnBytes *firsts; /* and the others' values in the first row */
    GArray *unsorted;
    ClnArena sort_keys;
} ClnCqlPage;

/* With @tests_all, no test has been served by a seek. Clear the page even where this fails. */
gboolean cln_cql_page_begin(ClnCqlPage *page, const ClnCqlPlan *plan, const ClnCqlScope *scope,
                            gboolean tests_all, GError **error);
void cln_cql_page_clear(ClnCqlPage *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnCqlPage, cln_cql_page_clear)

/* Where partitions are merged, each has the whole LIMIT. */
void cln_cql_page_turn_partition(ClnCqlPage *page);

gboolean cln_cql_page_end(ClnCqlPage *page, GError **error);
