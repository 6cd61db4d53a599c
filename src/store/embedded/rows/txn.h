/* txn.h: a view of the records, with changes of its own that it sees and commits together.
 *
 * The first failure is kept in @error. From then on every lookup finds nothing and every change is
 * ignored, so the code above runs to its end and checks once.
 * Threads: one. A transaction takes no lock: whoever changes a row holds its lock throughout. */
#pragma once

#include "store/embedded/rocksdb/indexed-batch.h"

typedef struct {
    gint64 now; /* Unix seconds */
    GError *error;
    GStringChunk *arena; /* lasts as long as the transaction */
    ClnDbReader reader;
    const ClnPartitioner *partitioner; /* once it has locked rows */

    /* Private. */
    gssize work_budget;
    ClnIndexedBatch batch;
} ClnTxn;

void cln_txn_begin(ClnTxn *txn, ClnDb *db, gint64 now, ClnWaitMode mode);
/* Forgets what was not committed. */
void cln_txn_end(ClnTxn *txn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnTxn, cln_txn_end)

/* Returns whether all has gone well, and otherwise hands the failure to @error. */
gboolean cln_txn_check(ClnTxn *txn, GError **error);

/* Fails the transaction for a record that cannot be what it should. */
void cln_txn_report_damage(ClnTxn *txn, const ClnFamily *family, const char *what);

/* The same for records that can be read, but that contradict one another. */
void cln_txn_report_inconsistency(ClnTxn *txn, const ClnFamily *family, const char *what);

gboolean cln_txn_get(ClnTxn *txn, ClnBytes key, ClnBuffer *value);

/* Whether the head @key is better got than patched unseen. */
gboolean cln_txn_should_read(const ClnTxn *txn, ClnBytes key);

/* Finds the record nearest to @key among those that share its first @prefix_len bytes. The result
 * lasts until the next seek in that space, which must not be given it as @key. Going on from the
 * last result is cheap. */
gboolean cln_txn_seek(ClnTxn *txn, ClnSeek how, ClnBytes key, gsize prefix_len, ClnRecord *found);

/* For loops over a prefix: seeks the record after @position, and moves @position to its key. */
gboolean cln_txn_next(ClnTxn *txn, ClnBuffer *position, gsize prefix_len, ClnRecord *found);

/* Both copy. Putting an absent value deletes. */
void cln_txn_put(ClnTxn *txn, ClnBytes key, ClnBytes value);
void cln_txn_delete(ClnTxn *txn, ClnBytes key);

/* For records whose value is one 64-bit integer. The first returns @fallback if there is none. */
gint64 cln_txn_get_int64(ClnTxn *txn, ClnBytes key, gint64 fallback);
void cln_txn_put_int64(ClnTxn *txn, ClnBytes key, gint64 number);

/* Turns the head @key into @value by writing only @operand. Where the head is not near, @value may
 * be absent. No seek among heads may follow. */
void cln_txn_merge(ClnTxn *txn, ClnBytes key, ClnBytes operand, ClnBytes value);

/* Ends one of several independent steps. A step that failed is undone, and hands over @error. The
 * next one starts with a full allowance of work. */
gboolean cln_txn_savepoint(ClnTxn *txn, GError **error);

/* The last thing that a transaction does. */
gboolean cln_txn_commit(ClnTxn *txn, GError **error);
