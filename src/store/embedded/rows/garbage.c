#include "store/embedded/rows/garbage.h"

#include "base/packed.h"

enum {
    BYTES_PER_SAMPLE = 64 * 1024,
    /* Keys only choose the files to compact, so the start of a long one is enough. */
    MAX_KEY_BYTES = 96,
};

/* GLib's generator takes a lock, which every write with a TTL would share. */
static guint32 next_random(void)
{
    static _Thread_local guint64 state;
    if (G_UNLIKELY(!state))
        state = (guint64)g_random_int() << 32 | g_random_int();
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (guint32)(state >> 32);
}

ClnBytes cln_garbage_key_start(ClnBuffer *key, gint64 due)
{
    cln_key_of_meta(key, CLN_META_GARBAGE);
    cln_buffer_append_be(key, (guint64)MAX(due, 0), 8);
    return cln_buffer_bytes(key);
}

void cln_garbage_put_at(ClnTxn *txn, ClnBytes key, const ClnGarbage *garbage)
{
    ClnBytes first = garbage->first_key, last = garbage->last_key;
    g_auto(ClnBuffer) value = {0};
    cln_pack_varint(&value, garbage->bytes);
    cln_pack_string(&value, cln_bytes(first.data, MIN(first.len, MAX_KEY_BYTES)));
    cln_buffer_append(&value, cln_bytes(last.data, MIN(last.len, MAX_KEY_BYTES)));
    if (last.len > MAX_KEY_BYTES)
        cln_buffer_append_byte(&value, 0xff);
    cln_txn_put(txn, key, cln_buffer_bytes(&value));
}

void cln_garbage_put(ClnTxn *txn, const ClnGarbage *garbage)
{
    g_auto(ClnBuffer) key = {0};
    cln_garbage_key_start(&key, garbage->due);
    cln_buffer_append_be(&key, next_random(), 4);
    cln_buffer_append_be(&key, next_random(), 4);
    cln_garbage_put_at(txn, cln_buffer_bytes(&key), garbage);
}

gboolean cln_garbage_decode(ClnRecord record, ClnGarbage *garbage)
{
    ClnUnpacker key = {cln_bytes_after(record.key, 2)}, value = {record.value};
    garbage->due = (gint64)cln_unpack_be(&key, 8);
    garbage->bytes = cln_unpack_varint(&value);
    garbage->first_key = cln_unpack_string(&value);
    garbage->last_key = value.rest;
    return garbage->first_key.len && garbage->last_key.len &&
           garbage->first_key.data[0] < CLN_CF_COUNT;
}

void cln_garbage_sample(ClnTxn *txn, ClnBytes key, gint64 due, gsize bytes)
{
    if (next_random() % BYTES_PER_SAMPLE < bytes)
        cln_garbage_put(txn, &(ClnGarbage){due, MAX(bytes, BYTES_PER_SAMPLE), key, key});
}

void cln_garbage_sample_cell(ClnTxn *txn, ClnBytes key, const ClnFamily *family,
                             const ClnRawCell *raw, gsize more)
{
    if (!cln_raw_cell_has_ttl(raw))
        return;
    ClnCell cell;
    cln_cell_decode(raw, &cell);
    cln_garbage_sample(txn, key, cell.expires, cell.value.len);
    cln_garbage_sample(txn, key, cell.expires + family->gc_grace,
                       raw->record.len - cell.value.len + more);
}

void cln_garbage_sample_header(ClnTxn *txn, ClnBytes key, const ClnFamily *family,
                               const ClnRowHeader *header)
{
    if (!header->cells.count && !header->page_group)
        cln_garbage_sample(txn, key, header->deleted_at + family->gc_grace, key.len);
}
