/* indexed-batch.h: what a transaction will commit, in key order, with one change for each key.
 * Ownership: values are borrowed until the end. Threads: one. All zeros is no changes. */
#pragma once

#include "store/embedded/rocksdb/reader.h"

typedef struct {
    ClnBytes key;
    ClnBytes value; /* what the record becomes; absent if it is deleted, or if that is not known */
    ClnBytes operand; /* if not absent, is written in place of the value */
} ClnBatchEntry;

typedef struct {
    GTree *tree;
    ClnBuffer undo;
} ClnIndexedBatch;

void cln_indexed_batch_clear(ClnIndexedBatch *indexed);

/* Each may return NULL. A seek keeps to the keys that begin with @prefix. */
const ClnBatchEntry *cln_indexed_batch_find(const ClnIndexedBatch *indexed, ClnBytes key);
const ClnBatchEntry *cln_indexed_batch_seek(const ClnIndexedBatch *indexed, ClnSeek how,
                                            ClnBytes key, ClnBytes prefix);

/* Replaces any change to the same key. Copies the key. */
void cln_indexed_batch_add(ClnIndexedBatch *indexed, ClnBatchEntry entry);

/* Keeps, or takes back, what was added since the last call. */
void cln_indexed_batch_savepoint(ClnIndexedBatch *indexed, gboolean keep);

/* Writes them all or none, to the database and then to its cache. */
gboolean cln_indexed_batch_commit(const ClnIndexedBatch *indexed, ClnDb *db, ClnWaitMode mode,
                                  GError **error);
