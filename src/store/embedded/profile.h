/* profile.h: how RocksDB is tuned, and how one memory setting is shared out. None of it is part of
 * the format. */
#pragma once

#include <rocksdb/c.h>

#include "store/embedded/embedded.h"
#include "store/embedded/keys.h"

typedef struct {
    gsize record_cache;
    gsize block_cache;
    gsize write_buffer;          /* one of them */
    const char *rocksdb_options; /* see ClnEmbeddedTuning; may be NULL */
} ClnBudget;

ClnBudget cln_budget_of(guint memory_mb, const ClnEmbeddedTuning *tuning);

/* The caller destroys each result. */
rocksdb_options_t *cln_profile_of_db(ClnBudget budget, const char *log_dir);
rocksdb_options_t *cln_profile_of_space(ClnSpace space, ClnBudget budget, rocksdb_options_t *of_db,
                                        rocksdb_cache_t *block_cache);
