#include "store/embedded/rows/txn.h"

#include "base/error.h"
#include "store/embedded/format/row-header.h"

/* The work that a non-blocking transaction may do between savepoints: about a millisecond. Work is
 * counted in bytes, and each lookup or change has a fixed cost too. */
enum {
    NONBLOCKING_BUDGET = 512 * 1024,
    COST_OF_LOOKUP = 4096,
    COST_OF_CHANGE = 512,
};

enum {
    /* What a change takes beside its bytes: in the batch's tree, and in a memtable's. */
    MEMORY_PER_CHANGE = 256,
};

ClnTxn cln_txn_begin(ClnDb *db, gint64 now, ClnWaitMode mode)
{
    return (ClnTxn){
        .now = now,
        .reader = {db, mode},
        .work_budget = NONBLOCKING_BUDGET,
    };
}

void cln_txn_end(ClnTxn *txn)
{
    if (!txn->reader.db)
        return;
    cln_reservation_uncount(txn->reservation, txn->memory);
    cln_db_reader_clear(&txn->reader);
    cln_arena_clear(&txn->arena);
    g_clear_pointer(&txn->expired_runs, g_ptr_array_unref);
    g_clear_error(&txn->error);
    txn->reader.db = NULL;
}

/* Failures */

gboolean cln_txn_check(ClnTxn *txn, GError **error)
{
    if (!txn->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&txn->error));
    return FALSE;
}

void cln_txn_report_damage(ClnTxn *txn, const ClnFamily *family, const char *what)
{
    if (!txn->error)
        g_set_error(&txn->error, CLN_ERROR, CLN_ERROR_DAMAGED,
                    "keyspace \"%s\", column family \"%s\": a stored %s cannot be read",
                    family->keyspace, family->name, what);
}

void cln_txn_report_inconsistency(ClnTxn *txn, const ClnFamily *family, const char *what)
{
    if (!txn->error)
        g_set_error(&txn->error, CLN_ERROR, CLN_ERROR_DAMAGED,
                    "keyspace \"%s\", column family \"%s\": %s; run \"colonnade scrub\"",
                    family->keyspace, family->name, what);
}

/* Charges @cost to the work budget, and returns whether the transaction may go on. */
static gboolean spend(ClnTxn *txn, gsize cost)
{
    txn->work_budget -= (gssize)cost;
    txn->reader.skips_cache_fill = txn->work_budget < 0;
    if (txn->work_budget < 0 && txn->reader.mode == CLN_NONBLOCKING && !txn->error)
        g_set_error_literal(&txn->error, CLN_ERROR, CLN_ERROR_WOULD_BLOCK, "too much work");
    return !txn->error;
}

/* Memory */

gboolean cln_txn_hold(ClnTxn *txn, gsize bytes)
{
    txn->memory += bytes;
    cln_reservation_count(txn->reservation, bytes);
    return !txn->error && cln_reservation_ensure(txn->reservation, 0, &txn->error);
}

ClnBytes cln_txn_copy(ClnTxn *txn, ClnBytes bytes)
{
    cln_txn_hold(txn, bytes.len);
    return cln_arena_copy(&txn->arena, bytes);
}

/* Readers reuse their buffer, so only the largest value counts. */
gboolean cln_txn_reserve_value(ClnTxn *txn, ClnBuffer *buffer, gsize size)
{
    if (txn->reader.mode == CLN_NONBLOCKING && (gssize)size > txn->work_budget)
        return spend(txn, size);
    if (size > txn->largest_value && cln_txn_hold(txn, size - txn->largest_value))
        txn->largest_value = size;
    if (size >= buffer->capacity)
        cln_buffer_clear(buffer); /* growing it would double it */
    buffer->len = 0;
    return !txn->error && (cln_buffer_try_reserve(buffer, size) ||
                           cln_fail(&txn->error, CLN_ERROR_SYSTEM,
                                    "there is no memory for a value of %zu bytes", size));
}

/* Lookups */

static gboolean apply_operand(ClnTxn *txn, ClnBytes record, ClnBytes operand, ClnBuffer *out)
{
    g_auto(ClnBuffer) merged = {0};
    if (!txn->error)
        cln_row_header_apply(record, operand, &merged, &txn->error);
    cln_buffer_set(out, cln_buffer_bytes(&merged));
    return !txn->error;
}

gboolean cln_txn_get(ClnTxn *txn, ClnBytes key, ClnBuffer *value)
{
    if (!spend(txn, COST_OF_LOOKUP))
        return FALSE;
    const ClnBatchEntry *change = cln_indexed_batch_find(&txn->batch, key);
    if (change && (change->value.data || !change->operand.data)) {
        cln_buffer_set(value, change->value.data ? change->value : CLN_EMPTY);
        return change->value.data && spend(txn, value->len);
    }
    gboolean found = cln_db_reader_get(&txn->reader, key, value, &txn->error);
    if (change)
        found = apply_operand(txn, found ? cln_buffer_bytes(value) : CLN_ABSENT, change->operand,
                              value);
    return found && spend(txn, value->len);
}

gboolean cln_txn_should_read(const ClnTxn *txn, ClnBytes key)
{
    return cln_db_reader_should_read(&txn->reader, key) || cln_indexed_batch_find(&txn->batch, key);
}

gboolean cln_txn_seek(ClnTxn *txn, ClnSeek how, ClnBytes key, gsize prefix_len, ClnRecord *found)
{
    const ClnBatchEntry *put =
        cln_indexed_batch_seek(&txn->batch, how, key, cln_bytes(key.data, prefix_len));
    while (spend(txn, COST_OF_LOOKUP)) {
        gboolean stored =
            cln_db_reader_seek(&txn->reader, how, key, prefix_len, found, &txn->error);
        if (put && (!stored || cln_seek_compare(how, put->key, found->key) <= 0)) {
            g_assert(!put->operand.data);
            *found = (ClnRecord){put->key, put->value};
            return spend(txn, found->value.len);
        }
        const ClnBatchEntry *deleted =
            stored ? cln_indexed_batch_find(&txn->batch, found->key) : NULL;
        if (!deleted)
            return stored && spend(txn, found->value.len);
        key = deleted->key;
        how = cln_seek_onward(how);
    }
    return FALSE;
}

gboolean cln_txn_next(ClnTxn *txn, ClnBuffer *position, gsize prefix_len, ClnRecord *found)
{
    if (!cln_txn_seek(txn, CLN_AFTER, cln_buffer_bytes(position), prefix_len, found))
        return FALSE;
    cln_buffer_set(position, found->key);
    return TRUE;
}

/* Changes */

/* At the commit, what is written is copied to the memtable, and by the flush to RocksDB's. */
static gboolean charge_change(ClnTxn *txn, ClnBytes key, gsize written, gsize copied)
{
    return spend(txn, COST_OF_CHANGE + MAX(written, copied)) &&
           cln_txn_hold(txn, MEMORY_PER_CHANGE + 3 * key.len + 2 * written + copied);
}

static void change(ClnTxn *txn, ClnBatchEntry entry)
{
    gsize written = entry.operand.data ? entry.operand.len : entry.value.len;
    if (!charge_change(txn, entry.key, written, entry.value.len + entry.operand.len))
        return;
    entry.value = cln_arena_copy(&txn->arena, entry.value);
    entry.operand = cln_arena_copy(&txn->arena, entry.operand);
    cln_indexed_batch_add(&txn->batch, &txn->arena, entry);
}

void cln_txn_put_borrowed(ClnTxn *txn, ClnBytes key, ClnBytes value)
{
    if (charge_change(txn, key, value.len, 0))
        cln_indexed_batch_add(&txn->batch, &txn->arena, (ClnBatchEntry){key, value});
}

void cln_txn_put(ClnTxn *txn, ClnBytes key, ClnBytes value)
{
    change(txn, (ClnBatchEntry){key, value});
}

void cln_txn_put_page(ClnTxn *txn, ClnBytes key, ClnBytes value, ClnBytes gap)
{
    change(txn, (ClnBatchEntry){key, value, .gap = cln_txn_copy(txn, gap)});
}

void cln_txn_delete(ClnTxn *txn, ClnBytes key)
{
    change(txn, (ClnBatchEntry){key});
}

gint64 cln_txn_get_int64(ClnTxn *txn, ClnBytes key, gint64 fallback)
{
    g_auto(ClnBuffer) value = {0};
    if (!cln_txn_get(txn, key, &value))
        return fallback;
    if (value.len == sizeof(gint64))
        return (gint64)cln_load_be(value.data, value.len);
    g_set_error_literal(&txn->error, CLN_ERROR, CLN_ERROR_DAMAGED,
                        "a stored number cannot be read");
    return fallback;
}

void cln_txn_put_int64(ClnTxn *txn, ClnBytes key, gint64 number)
{
    guint8 value[8];
    cln_put_be(value, (guint64)number, sizeof value);
    cln_txn_put(txn, key, cln_bytes(value, sizeof value));
}

void cln_txn_merge(ClnTxn *txn, ClnBytes key, ClnBytes operand, ClnBytes value)
{
    const ClnBatchEntry *earlier = cln_indexed_batch_find(&txn->batch, key);
    g_auto(ClnBuffer) both = {0};
    g_assert(value.data || !earlier);
    if (!earlier)
        change(txn, (ClnBatchEntry){key, value, operand});
    else if (earlier->operand.data && apply_operand(txn, earlier->operand, operand, &both))
        change(txn, (ClnBatchEntry){key, value, cln_buffer_bytes(&both)});
    else
        cln_txn_put(txn, key, value);
}

gboolean cln_txn_savepoint(ClnTxn *txn, GError **error)
{
    cln_indexed_batch_savepoint(&txn->batch, !txn->error);
    txn->work_budget = NONBLOCKING_BUDGET;
    return cln_txn_check(txn, error);
}

gboolean cln_txn_commit(ClnTxn *txn, GError **error)
{
    return cln_txn_check(txn, error) &&
           cln_indexed_batch_commit(&txn->batch, &txn->arena, txn->reader.db, txn->reader.mode,
                                    error);
}

gboolean cln_txn_commit_and_continue(ClnTxn *txn, GError **error)
{
    gboolean committed = cln_txn_commit(txn, error);
    ClnTxn next = cln_txn_begin(txn->reader.db, txn->now, txn->reader.mode);
    cln_txn_end(txn);
    *txn = next;
    return committed;
}
