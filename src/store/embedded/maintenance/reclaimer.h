/* reclaimer.h: the thread that gives disk space back. Every few seconds it deletes the records of
 * dropped families and indexes (dropped.h), compacts where garbage has fallen due (segments.h), and
 * copies the last live values out of blob files. It takes no row lock, and changes no read's
 * result. Ownership: it borrows @store until it is stopped. Threads: any. */
#pragma once

#include "store/embedded/core/state.h"

typedef struct ClnReclaimer ClnReclaimer;

ClnReclaimer *cln_reclaimer_start(ClnEmbedded *store);
/* Call cln_db_interrupt first, or this waits for the compaction that is running. */
void cln_reclaimer_stop(ClnReclaimer *reclaimer);

/* Blocking. Does now, on the caller's thread, what the thread would do next. */
gboolean cln_reclaimer_run_once(ClnReclaimer *reclaimer, GError **error);

/* Blocking. Finishes the maintenance tasks, and compacts all data, however little garbage it has.
 */
gboolean cln_reclaimer_compact_all(ClnReclaimer *reclaimer, GError **error);
