/* reader.h: gets and seeks of committed records, from the cache if possible and otherwise from
 * the memtables and RocksDB. With only @db and @mode set, a reader bypasses the cache and sees
 * recent records, but not necessarily all of a commit that is under way.
 * Ownership: it owns its snapshot and its iterators until it is cleared. Threads: one. */
#pragma once

#include "store/embedded/rocksdb/db.h"

typedef struct {
    ClnDb *db;
    ClnWaitMode mode;
    /* For the row being read. The cache is used while this check passes. Once it fails, a reader
     * with a snapshot goes on without the cache, and any other fails with CLN_ERROR_WOULD_BLOCK. */
    ClnVersionCheck version_check;
    gboolean skips_cache_fill; /* set once it has read so much that the rest is not worth caching */

    /* Private. */
    struct ClnDbSnapshot *snapshot;
    struct rocksdb_readoptions_t *read;
    struct ClnDbIterator *iterators[CLN_CF_COUNT];
    gboolean is_cache_only; /* some of its lookups were not allowed to read files */
    ClnBuffer seek_key, page_key, page;
} ClnDbReader;

void cln_db_reader_clear(ClnDbReader *reader);

/* Makes all lookups see the records as they are now. Call it before the first lookup. */
void cln_db_reader_take_snapshot(ClnDbReader *reader);

/* As cln_cache_prefetch. */
void cln_db_reader_prefetch(const ClnDbReader *reader, const guint32 *hashes, gsize count);

/* Whether a write should read the row header @key: either it is cached, or the cache has room for
 * it and the disk is not busy. */
gboolean cln_db_reader_should_read(const ClnDbReader *reader, ClnBytes key);

/* Each returns FALSE both for "not found" and for an error, so @error must not be NULL. See
 * cln_txn_seek for the arguments. */
gboolean cln_db_reader_get(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error);
gboolean cln_db_reader_seek(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error);
