#include "store/embedded/rows/large-values.h"

#include "store/embedded/rows/garbage.h"

enum {
    /* RocksDB holds a few copies of a record while it reads or compresses it. */
    CHUNK_BYTES = 256 * 1024,
};

static ClnBytes key_of_chunk(ClnBuffer *key, const ClnFamily *family, const ClnCell *cell,
                             guint chunk)
{
    return cln_key_of_value(key, (ClnValueKey){family->id, cell->expires, cell->large.id, chunk});
}

static guint count_chunks(const ClnCell *cell)
{
    return (guint)((cell->large.size + CHUNK_BYTES - 1) / CHUNK_BYTES);
}

void cln_large_value_store(ClnTxn *txn, const ClnFamily *family, ClnCell *cell, guint64 id)
{
    g_auto(ClnBuffer) key = {0};
    cell->large = (ClnValueRef){id, cell->value.len};
    for (guint chunk = 0; chunk < count_chunks(cell); chunk++) {
        ClnBytes rest = cln_bytes_after(cell->value, (gsize)chunk * CHUNK_BYTES);
        cln_txn_put_borrowed(txn, key_of_chunk(&key, family, cell, chunk),
                             cln_bytes(rest.data, MIN(rest.len, CHUNK_BYTES)));
    }
    if (cell->ttl)
        cln_garbage_track(txn, CLN_GARBAGE_EXPECT, cln_buffer_bytes(&key), cell->expires,
                          cell->large.size);
}

gboolean cln_large_value_load(ClnTxn *txn, const ClnFamily *family, ClnCell *cell,
                              ClnBuffer *buffer)
{
    if (cell->value.data)
        return TRUE;
    if (!cln_txn_reserve_value(txn, buffer, cell->large.size))
        return FALSE;
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) more = {0};
    for (guint chunk = 0; chunk < count_chunks(cell); chunk++) {
        if (!cln_txn_get(txn, key_of_chunk(&key, family, cell, chunk), chunk ? &more : buffer))
            return FALSE;
        cln_buffer_append(buffer, cln_buffer_bytes(&more));
    }
    if (buffer->len != cell->large.size)
        cln_txn_report_damage(txn, family, "value");
    cell->value = cln_buffer_bytes(buffer);
    return !txn->error;
}

gboolean cln_large_value_is_whole(ClnTxn *txn, const ClnFamily *family, const ClnCell *cell)
{
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) bytes = {0};
    gsize size = 0;
    for (guint chunk = 0; chunk < count_chunks(cell) &&
                          cln_txn_get(txn, key_of_chunk(&key, family, cell, chunk), &bytes);
         chunk++)
        size += bytes.len;
    return size == cell->large.size;
}

void cln_large_value_delete(ClnTxn *txn, const ClnFamily *family, const ClnCell *cell)
{
    if (G_LIKELY(!cell->large.id))
        return;
    g_auto(ClnBuffer) key = {0};
    for (guint chunk = 0; chunk < count_chunks(cell); chunk++)
        cln_txn_delete(txn, key_of_chunk(&key, family, cell, chunk));
    if (cell->ttl)
        cln_garbage_track(txn, CLN_GARBAGE_FORGET, cln_buffer_bytes(&key), cell->expires,
                          cell->large.size);
    cln_garbage_sample(txn, cln_buffer_bytes(&key), txn->now, cell->large.size);
}

/* All families */

/* Moves @first to the first value of the next family that has any. It starts as all zeros. */
static gboolean next_family(ClnTxn *txn, ClnValueKey *first)
{
    g_auto(ClnBuffer) key = {0};
    ClnRecord found;
    if (!cln_txn_seek(txn, CLN_AFTER, cln_key_start(&key, CLN_CF_VALUES, first->family_id + 1), 1,
                      &found))
        return FALSE;
    *first = cln_value_key_decode(found.key);
    return TRUE;
}

gboolean cln_large_values_delete_expired(ClnDb *db, gint64 now, GError **error)
{
    g_auto(ClnTxn) txn = cln_txn_begin(db, now, CLN_BLOCKING);
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    for (ClnValueKey first = {0}; next_family(&txn, &first);) {
        ClnInterval expired = {cln_key_of_value(&from, first),
                               cln_key_of_value(&to, (ClnValueKey){first.family_id, now + 1})};
        if (first.expires <= now && !cln_db_delete_range(db, expired, error))
            return FALSE;
    }
    return cln_txn_check(&txn, error);
}

void cln_large_value_families_add(ClnLargeValueFamilies *set, guint32 id)
{
    if (!cln_large_value_families_have(set, id))
        set->bits[id / 64 % G_N_ELEMENTS(set->bits)] |= (guint64)1 << id % 64;
}

/* If a file cannot be read, any family may have values. Reads of other files can still succeed. */
void cln_large_value_families_load(ClnLargeValueFamilies *set, ClnTxn *txn)
{
    for (ClnValueKey first = {0}; next_family(txn, &first);)
        cln_large_value_families_add(set, first.family_id);
    if (cln_txn_check(txn, NULL))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(set->bits); i++)
        set->bits[i] = G_MAXUINT64;
}
