/* expired-runs.h: records that let a read skip the pages whose cells have all expired. Those cells
 * must stay for their grace period, to suppress older writes.
 *
 * A run is an interval of paths in which no page of the row holds a live cell. A read that steps
 * over many such pages reports them, and the maintenance thread then records the run. A write that
 * stores a live cell in a page cuts that page out of the run. The runs of a row never overlap, and
 * losing one changes no result.
 * Threads: the transaction's. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

/* Starts as all zeros. */
typedef struct {
    ClnInterval paths; /* has an end; lasts until the next lookup */

    /* Private. */
    ClnBuffer key, value;
} ClnExpiredRun;

void cln_expired_run_clear(ClnExpiredRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnExpiredRun, cln_expired_run_clear)

/* Finds the first run that ends after @path, in the row that has @header. */
gboolean cln_expired_run_find(ClnTxn *txn, const ClnRowHeader *header, ClnBytes path,
                              ClnExpiredRun *run);

/* Records @paths as a run, joined with those that it overlaps, and sets the flag in @header. */
void cln_expired_runs_add(ClnTxn *txn, const ClnFamily *family, ClnRowHeader *header,
                          ClnInterval paths);

/* Cuts the live cells from the index @from up to @to, which are one page, out of the runs. Returns
 * whether a run had any of them. */
gboolean cln_expired_runs_cut(ClnTxn *txn, const ClnFamily *family, const ClnRowHeader *header,
                              const ClnCellArray *cells, guint from, guint to);

/* When compaction may drop the stored run @value, in Unix seconds. */
gint64 cln_expired_run_ends_at(ClnBytes value);

/* Reports that many dead pages of @row begin at @path. It adds a GBytes to @txn->expired_runs, with
 * the family's id, the row's id and the path. */
void cln_expired_runs_report(ClnTxn *txn, const ClnRow *row, ClnBytes path);
