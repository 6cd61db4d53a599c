/* view.h: committed records, from the cache where it may answer and otherwise from RocksDB.
 * Threads: one. All zeros but @db and @mode is a view of the newest records, without the cache. */
#pragma once

#include "store/embedded/db.h"

typedef enum {
    CLN_AT_OR_AFTER,
    CLN_AFTER,
    CLN_BEFORE,
} ClnSeek;

typedef struct {
    ClnDb *db;
    ClnWaitMode mode;
    /* Of the row at hand. While it holds, the cache answers for that row. After that a frozen view
     * goes on without the cache, and any other fails with CLN_ERROR_WOULD_BLOCK. */
    ClnWatch watch;
    gboolean is_sated; /* has read so much that the rest is not worth caching */

    /* Private. */
    const struct rocksdb_snapshot_t *snapshot;
    struct rocksdb_readoptions_t *read;
    struct ClnIterator *iterators[CLN_SPACES];
    gboolean is_cache_only; /* some of its lookups may not read files */
    ClnBuffer sought;
    ClnCacheFinger page;
} ClnView;

void cln_view_clear(ClnView *view);

/* Makes all lookups see the records as they are now. None may have come before. */
void cln_view_freeze(ClnView *view);

/* Whether getting the head @key is cheap, or else a good use of the cache's free room. */
gboolean cln_view_is_near(const ClnView *view, ClnBytes key);

/* Counts the deleted records that this thread's seeks have stepped over. */
guint64 cln_view_deletes_skipped(void);

/* Each returns FALSE where it finds nothing, and where it fails. txn.h has the rest. */
gboolean cln_view_get(ClnView *view, ClnBytes key, ClnBuffer *value, GError **error);
gboolean cln_view_seek(ClnView *view, ClnSeek how, ClnBytes key, gsize shared, ClnRecord *found,
                       GError **error);
