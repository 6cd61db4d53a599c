/* dropped.h: the reclaimer's work on dropped and truncated families: it discards those that are no
 * longer to be kept, and deletes their records.
 * Threads: one at a time. The call blocks. */
#pragma once

#include "store/embedded/core/state.h"

gboolean cln_dropped_reclaim(ClnEmbedded *store, GError **error);
