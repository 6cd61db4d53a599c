/* indexed-batch.h: a write batch that can be searched before it is committed, like RocksDB's
 * WriteBatchWithIndex. It has one entry for each key. All zeros is an empty batch.
 * Ownership: it lives in an arena, which must be the same in each call. It copies keys there, and
 * borrows values and operands. Threads: one. */
#pragma once

#include "store/embedded/rocksdb/reader.h"

typedef struct {
    ClnBytes key;
    ClnBytes value;   /* the record's new value; absent for a delete or a blind write */
    ClnBytes operand; /* if present, this merge operand is written instead of the value */
    ClnBytes gap;     /* see cln_cache_update */
} ClnBatchEntry;

typedef struct {
    ClnRadixTree puts;    /* and merge operands */
    ClnRadixTree deletes; /* are kept apart, so that seeks need not step over them */
    gsize count;
    const struct ClnAddedEntry *added; /* since the last savepoint, the newest first */
} ClnIndexedBatch;

/* Each returns NULL if it finds nothing. A seek finds no deletes, and considers only keys
 * that begin with @prefix. */
const ClnBatchEntry *cln_indexed_batch_find(const ClnIndexedBatch *indexed, ClnBytes key);
const ClnBatchEntry *cln_indexed_batch_seek(const ClnIndexedBatch *indexed, ClnSeek how,
                                            ClnBytes key, ClnBytes prefix);

/* Replaces any entry that has the same key. */
void cln_indexed_batch_add(ClnIndexedBatch *indexed, ClnArena *arena, ClnBatchEntry entry);

/* Keeps or rolls back what was added since the last savepoint, and sets a new one. */
void cln_indexed_batch_savepoint(ClnIndexedBatch *indexed, gboolean keep);

/* Commits the batch atomically, and then applies it to the cache. */
gboolean cln_indexed_batch_commit(const ClnIndexedBatch *indexed, ClnArena *arena, ClnDb *db,
                                  ClnWaitMode mode, GError **error);
