/* indexed-batch.h: a write batch that can be searched before it is committed, like RocksDB's
 * WriteBatchWithIndex. It has one entry for each key. All zeros is an empty batch, which must not
 * be moved once it has an entry. Ownership: it copies keys, and borrows values and operands until
 * it is cleared. Threads: one. */
#pragma once

#include "store/embedded/rocksdb/reader.h"

typedef struct {
    ClnBytes key;
    ClnBytes value;   /* the record's new value; absent for a delete or a blind write */
    ClnBytes operand; /* if present, this merge operand is written instead of the value */
} ClnBatchEntry;

typedef struct {
    ClnArena arena;
    ClnRadixTree puts;    /* and merge operands */
    ClnRadixTree deletes; /* are kept apart, so that seeks need not step over them */
    gsize count;
    const struct ClnAddedEntry *added; /* since the last savepoint, the newest first */
} ClnIndexedBatch;

void cln_indexed_batch_clear(ClnIndexedBatch *indexed);

/* Each returns NULL if it finds nothing. A seek finds no deletes, and considers only keys
 * that begin with @prefix. */
const ClnBatchEntry *cln_indexed_batch_find(const ClnIndexedBatch *indexed, ClnBytes key);
const ClnBatchEntry *cln_indexed_batch_seek(const ClnIndexedBatch *indexed, ClnSeek how,
                                            ClnBytes key, ClnBytes prefix);

/* Replaces any entry that has the same key. */
void cln_indexed_batch_add(ClnIndexedBatch *indexed, ClnBatchEntry entry);

/* Keeps or rolls back what was added since the last savepoint, and sets a new one. */
void cln_indexed_batch_savepoint(ClnIndexedBatch *indexed, gboolean keep);

/* Commits the batch atomically, and then applies it to the cache. */
gboolean cln_indexed_batch_commit(ClnIndexedBatch *indexed, ClnDb *db, ClnWaitMode mode,
                                  GError **error);
