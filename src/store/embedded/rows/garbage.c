#include "store/embedded/rows/garbage.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/packed.h"
#include "base/random.h"

enum {
    BYTES_PER_SAMPLE = 64 * 1024,
    /* Keys only choose the files to compact, so the start of a long one is enough. */
    MAX_KEY_BYTES = 96,
    CELL_OVERHEAD = 16, /* about what a cell takes beside its path and its value */
};

/* These count bytes of garbage. The next @pick is 0 until the first has been made. */
typedef struct {
    guint64 seen, pick, stratum_end;
} Sampler;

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

static ClnBytes key_of(ClnBuffer *key, gint64 due, guint64 number)
{
    cln_garbage_key_start(key, due);
    cln_buffer_append_be(key, number, 8);
    return cln_buffer_bytes(key);
}

void cln_garbage_put(ClnTxn *txn, const ClnGarbage *garbage)
{
    g_auto(ClnBuffer) key = {0};
    guint64 number = (guint64)cln_random() << 32 | cln_random();
    cln_garbage_put_at(txn, key_of(&key, garbage->due, number), garbage);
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

/* Stratified sampling: of every BYTES_PER_SAMPLE bytes of garbage that this thread makes in @cf,
 * one is picked at random. Returns how many of the next @bytes are. Independent picks would often
 * miss half of a small delete. */
static guint64 count_picks(ClnCf cf, gsize bytes)
{
    static _Thread_local Sampler samplers[CLN_CF_COUNT];
    Sampler *sampler = &samplers[cf];
    guint64 picks = 0;
    for (sampler->seen += bytes; sampler->pick <= sampler->seen;) {
        picks += sampler->pick > 0;
        sampler->stratum_end += BYTES_PER_SAMPLE;
        sampler->pick = sampler->stratum_end - cln_random() % BYTES_PER_SAMPLE;
    }
    return picks;
}

void cln_garbage_sample(ClnTxn *txn, ClnBytes key, gint64 due, gsize bytes)
{
    guint64 picks = count_picks(key.data[0], bytes);
    if (picks)
        cln_garbage_put(txn, &(ClnGarbage){due, picks * BYTES_PER_SAMPLE, key, key});
}

/* A record that has fallen due stays, since the reclaimer may have added others to it. */
static void track(ClnTxn *txn, ClnGarbageChange change, guint64 hash, ClnGarbage garbage)
{
    if (hash % BYTES_PER_SAMPLE >= garbage.bytes)
        return;
    g_auto(ClnBuffer) key = {0};
    garbage.bytes = MAX(garbage.bytes, BYTES_PER_SAMPLE);
    if (change == CLN_GARBAGE_EXPECT)
        cln_garbage_put_at(txn, key_of(&key, garbage.due, hash), &garbage);
    else if (garbage.due > txn->now)
        cln_txn_delete(txn, key_of(&key, garbage.due, hash));
}

static guint64 hash_of(ClnBytes bytes, guint64 seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.len, seed);
}

void cln_garbage_track(ClnTxn *txn, ClnGarbageChange change, ClnBytes key, gint64 due, gsize bytes)
{
    track(txn, change, hash_of(key, (guint64)due), (ClnGarbage){due, bytes, key, key});
}

void cln_garbage_track_cell(ClnTxn *txn, ClnGarbageChange change, ClnBytes key,
                            const ClnFamily *family, const ClnCell *cell)
{
    /* A cell keeps its hash when its page is split. */
    gsize row_len = key.len - (key.data[0] == CLN_CF_PAGES ? cln_page_key_path(key).len : 0);
    ClnBytes row = cln_bytes(key.data, MIN(row_len, MAX_KEY_BYTES));
    guint64 hash = hash_of(cell->path, hash_of(row, (guint64)cell->timestamp));
    track(txn, change, hash,
          (ClnGarbage){cell->expires, cell->large.id ? 0 : cell->value.len, key, key});
    track(txn, change, GUINT64_SWAP_LE_BE(hash),
          (ClnGarbage){cell->expires + family->gc_grace, cell->path.len + CELL_OVERHEAD, key, key});
}

void cln_garbage_sample_header(ClnTxn *txn, ClnBytes key, const ClnFamily *family,
                               const ClnRowHeader *header)
{
    if (!header->cells.count && !header->page_group)
        cln_garbage_sample(txn, key, header->deleted_at + family->gc_grace, key.len);
}
