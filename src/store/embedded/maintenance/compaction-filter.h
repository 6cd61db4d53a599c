/* compaction-filter.h: drops expired cells and index entries, and tombstones whose grace period is
 * over, as RocksDB compacts them. Reads and writes check the clock and treat these as gone already,
 * so the filter never changes a result.
 * Ownership: the filter borrows @store. Threads: RocksDB's. */
#pragma once

#include "store/embedded/core/state.h"

ClnCompactionFilter cln_compaction_filter_for(ClnEmbedded *store);
