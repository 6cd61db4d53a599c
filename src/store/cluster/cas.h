/* cas.h: compare-and-set as a lightweight transaction.
 *
 * A refused transaction tells no timestamps, so the row is first read at the serial level and
 * compared here. The transaction then holds only where that is still so. CQL has no condition for
 * a row without columns: there, it holds where no other such cas has renewed the row's guard.
 *
 * The coordinating node stamps the updates with its own time, and reports success even where they
 * lose to a later timestamp. So a cas is refused where a column that it would replace is stamped
 * ahead of that node's clock. CQL cannot read a tombstone, so the columns that the cas adds are
 * read back, and the cas fails with CLN_ERROR_TIMED_OUT where one is missing. */
#pragma once

#include "store/cluster/cluster.h"

gboolean cln_cluster_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                         GError **error);
