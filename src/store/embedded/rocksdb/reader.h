/* reader.h: committed records, from the cache where it may answer and otherwise from RocksDB.
 * Threads: one. All zeros but @db and @mode is a view of the newest records, without the cache. */
#pragma once

#include "store/embedded/rocksdb/db.h"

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
    ClnVersionCheck version_check;
    gboolean skips_cache_fill; /* has read so much that the rest is not worth caching */

    /* Private. */
    const struct rocksdb_snapshot_t *snapshot;
    struct rocksdb_readoptions_t *read;
    struct ClnDbIterator *iterators[CLN_CF_COUNT];
    gboolean is_cache_only; /* some of its lookups may not read files */
    ClnBuffer seek_key;
    ClnCacheCursor page;
} ClnDbReader;

void cln_db_reader_clear(ClnDbReader *reader);

/* Makes all lookups see the records as they are now. None may have come before. */
void cln_db_reader_take_snapshot(ClnDbReader *reader);

/* Whether getting the head @key is cheap, or else a good use of the cache's free room. */
gboolean cln_db_reader_should_read(const ClnDbReader *reader, ClnBytes key);

/* Counts the deleted records that this thread's seeks have stepped over. */
guint64 cln_db_deletes_skipped(void);

/* Each returns FALSE where it finds nothing, and where it fails. txn.h has the rest. */
gboolean cln_db_reader_get(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error);
gboolean cln_db_reader_seek(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error);
