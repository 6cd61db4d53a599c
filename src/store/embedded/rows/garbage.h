/* garbage.h: estimates of where and when stored bytes become garbage, which only a compaction
 * removes. RocksDB compacts where writes arrive, and knows nothing of expiry, so it would never
 * revisit an old time bucket. ../maintenance/reclaimer.h compacts by these estimates instead.
 *
 * A write that deletes something, or stores something that will expire, adds a record to its own
 * transaction. To keep that cheap the records are a sample, of one for each 64 KB. No result
 * depends on them.
 * Threads: the transaction's. */
#pragma once

#include "store/embedded/format/row-header.h"
#include "store/embedded/rows/txn.h"

typedef struct {
    gint64 due; /* when compaction can drop the bytes, in Unix seconds */
    guint64 bytes;
    ClnBytes first_key, last_key; /* in one CF */
} ClnGarbage;

/* Says that @bytes of the record @key are garbage from the time @due on. */
void cln_garbage_sample(ClnTxn *txn, ClnBytes key, gint64 due, gsize bytes);

typedef enum {
    CLN_GARBAGE_EXPECT,
    CLN_GARBAGE_FORGET, /* what was expected has been removed or replaced before its time */
} ClnGarbageChange;

/* The same for a record that will expire. Whether it is sampled depends on a hash of the arguments,
 * so that a second call can take the sample back. */
void cln_garbage_track(ClnTxn *txn, ClnGarbageChange change, ClnBytes key, gint64 due, gsize bytes);

/* The same for a cell with a TTL, in the row header or the page @key. Its value is garbage when it
 * expires, and the rest after the grace period. */
void cln_garbage_track_cell(ClnTxn *txn, ClnGarbageChange change, ClnBytes key,
                            const ClnFamily *family, const ClnCell *cell);

/* Samples the header of a row that has been deleted, which stays for the grace period. */
void cln_garbage_sample_header(ClnTxn *txn, ClnBytes key, const ClnFamily *family,
                               const ClnRowHeader *header);

/* These store @garbage without sampling: in a new record, or in place of the record @key, which
 * falls due at the same time. */
void cln_garbage_put(ClnTxn *txn, const ClnGarbage *garbage);
void cln_garbage_put_at(ClnTxn *txn, ClnBytes key, const ClnGarbage *garbage);

/* Sets @key to the key that comes before all records that fall due at @due or later. */
ClnBytes cln_garbage_key_start(ClnBuffer *key, gint64 due);

/* The result borrows @record. Returns FALSE if that is malformed. */
gboolean cln_garbage_decode(ClnRecord record, ClnGarbage *garbage);
