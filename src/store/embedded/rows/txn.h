/* txn.h: a transaction, which reads records, sees its own changes, and commits them atomically. It
 * takes no lock itself: the caller keeps each changed row locked until after the commit.
 *
 * Errors are sticky. The first is kept in @error. From then on every lookup finds nothing and every
 * change is ignored, so callers can run to their end and check once.
 * Threads: one. */
#pragma once

#include "store/embedded/rocksdb/indexed-batch.h"

typedef struct {
    gint64 now; /* Unix seconds */
    GError *error;
    ClnArena arena; /* lasts as long as the transaction */
    ClnDbReader reader;
    const ClnPartitioner *partitioner; /* set once rows are locked */
    gsize memory;                      /* about how many bytes it holds, or will need to commit */
    /* Where @memory is counted too, until the transaction ends; may be NULL. If it has no room, the
     * transaction fails with CLN_ERROR_WOULD_BLOCK, even in blocking mode. */
    ClnReservation *reservation;
    GPtrArray *expired_runs; /* that its reads have found, see expired-runs.h; may be NULL */

    /* Private. */
    gsize largest_value;
    gssize work_budget;
    ClnIndexedBatch batch;
} ClnTxn;

ClnTxn cln_txn_begin(ClnDb *db, gint64 now, ClnWaitMode mode);
/* Discards what was not committed, and frees the transaction's memory. */
void cln_txn_end(ClnTxn *txn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnTxn, cln_txn_end)

/* Returns TRUE if nothing has failed. Otherwise moves the transaction's error to @error. */
gboolean cln_txn_check(ClnTxn *txn, GError **error);

/* Fails the transaction because a stored @what, such as "page", is malformed. */
void cln_txn_report_damage(ClnTxn *txn, const ClnFamily *family, const char *what);

/* The same for records that can be read, but that contradict one another. */
void cln_txn_report_inconsistency(ClnTxn *txn, const ClnFamily *family, const char *what);

/* Counts @bytes more in @memory, and returns whether the transaction may go on. */
gboolean cln_txn_hold(ClnTxn *txn, gsize bytes);

/* Returns a copy of @bytes in the transaction's arena, and counts it in @memory. */
ClnBytes cln_txn_copy(ClnTxn *txn, ClnBytes bytes);

/* Makes room for a large value in @buffer, which it empties. Fails the transaction if it cannot. */
gboolean cln_txn_reserve_value(ClnTxn *txn, ClnBuffer *buffer, gsize size);

gboolean cln_txn_get(ClnTxn *txn, ClnBytes key, ClnBuffer *value);

/* Whether to read the row header @key before writing it. If not, the write is blind: it only
 * appends a merge operand. */
gboolean cln_txn_should_read(const ClnTxn *txn, ClnBytes key);

/* Finds the record nearest to @key, among those that share its first @prefix_len bytes, of which
 * the CF is one. The result lasts until the next seek in the same CF, so it must be copied to serve
 * as that seek's @key. Seeking on from the last result is cheap. */
gboolean cln_txn_seek(ClnTxn *txn, ClnSeek how, ClnBytes key, gsize prefix_len, ClnRecord *found);

/* For loops over a prefix: seeks the record after @position, and moves @position to its key. */
gboolean cln_txn_next(ClnTxn *txn, ClnBuffer *position, gsize prefix_len, ClnRecord *found);

/* Both copy their arguments. Putting an absent value is a delete. */
void cln_txn_put(ClnTxn *txn, ClnBytes key, ClnBytes value);
void cln_txn_delete(ClnTxn *txn, ClnBytes key);

/* Like cln_txn_put, for a page. With a @gap, as for cln_cache_update, the cache can take it. */
void cln_txn_put_page(ClnTxn *txn, ClnBytes key, ClnBytes value, ClnBytes gap);

/* Like cln_txn_put, but borrows @value until the transaction ends. */
void cln_txn_put_borrowed(ClnTxn *txn, ClnBytes key, ClnBytes value);

/* For records whose value is one 64-bit integer. The first returns @fallback if there is none. */
gint64 cln_txn_get_int64(ClnTxn *txn, ClnBytes key, gint64 fallback);
void cln_txn_put_int64(ClnTxn *txn, ClnBytes key, gint64 number);

/* Changes the row header @key to @value, but writes only the merge @operand. @value is absent for a
 * blind write, which cln_txn_should_read must have allowed. The transaction may not seek among row
 * headers afterwards. */
void cln_txn_merge(ClnTxn *txn, ClnBytes key, ClnBytes operand, ClnBytes value);

/* Ends one of the independent writes of a group commit. If it failed, it is rolled back and its
 * error moves to @error. The next one starts with a full work budget. */
gboolean cln_txn_savepoint(ClnTxn *txn, GError **error);

/* Only cln_txn_end may follow. */
gboolean cln_txn_commit(ClnTxn *txn, GError **error);

/* Commits, and begins again in @txn. It is for long work that takes no row locks. */
gboolean cln_txn_commit_and_continue(ClnTxn *txn, GError **error);
