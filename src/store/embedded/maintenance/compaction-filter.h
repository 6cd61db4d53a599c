/* compaction-filter.h: what compaction may drop. Reads and writes go by the clock, and treat the
 * same things as gone already, so it never changes an answer. */
#pragma once

#include "store/embedded/core/state.h"

ClnCompactionFilter cln_compaction_filter_for(ClnEmbedded *store);
