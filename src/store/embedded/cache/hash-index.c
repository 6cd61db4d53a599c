/* Open addressing with linear probing. The table is between a quarter and three quarters full. */
#include "store/embedded/cache/hash-index.h"

enum {
    MIN_SIZE = 8,
};

static gsize home_of(const ClnHashIndex *index, guint32 hash)
{
    return (gsize)((guint64)hash * index->size >> 32);
}

static gsize after(const ClnHashIndex *index, gsize at)
{
    return at + 1 < index->size ? at + 1 : 0;
}

/* Returns the slot that holds @item. For NULL, that is the first empty one. */
static gsize slot_of(const ClnHashIndex *index, guint32 hash, gconstpointer item)
{
    gsize at = home_of(index, hash);
    while (index->slots[at].item != item)
        at = after(index, at);
    return at;
}

void cln_hash_index_clear(ClnHashIndex *index)
{
    g_free(index->slots);
    *index = (ClnHashIndex){0};
}

/* Lookups */

/* An absent @key matches any. */
static inline gpointer find(const ClnHashIndex *index, guint32 hash, ClnBytes key)
{
    for (gsize at = home_of(index, hash); index->size && index->slots[at].item;
         at = after(index, at)) {
        gpointer item = index->slots[at].item;
        if (index->slots[at].hash == hash && (!key.data || cln_bytes_equal(*(ClnBytes *)item, key)))
            return item;
    }
    return NULL;
}

gpointer cln_hash_index_find(const ClnHashIndex *index, guint32 hash, ClnBytes key)
{
    return find(index, hash, key);
}

gconstpointer cln_hash_index_guess(const ClnHashIndex *index, guint32 hash)
{
    return find(index, hash, CLN_ABSENT);
}

void cln_hash_index_prefetch(const ClnHashIndex *index, guint32 hash)
{
    if (index->size)
        __builtin_prefetch(&index->slots[home_of(index, hash)]);
}

/* Changes */

static void make_half_full(ClnHashIndex *index)
{
    ClnHashIndex old = *index;
    index->size = old.count ? MAX(2 * old.count, MIN_SIZE) : 0;
    index->slots = g_new0(ClnHashSlot, index->size);
    for (gsize at = 0; old.count && at < old.size; at++) {
        if (old.slots[at].item)
            index->slots[slot_of(index, old.slots[at].hash, NULL)] = old.slots[at];
    }
    g_free(old.slots);
}

void cln_hash_index_add(ClnHashIndex *index, guint32 hash, gpointer item)
{
    if (++index->count * 4 > index->size * 3)
        make_half_full(index);
    index->slots[slot_of(index, hash, NULL)] = (ClnHashSlot){item, hash};
}

void cln_hash_index_move(ClnHashIndex *index, guint32 hash, gconstpointer item, gpointer to)
{
    index->slots[slot_of(index, hash, item)].item = to;
}

static gsize distance(const ClnHashIndex *index, gsize from, gsize to)
{
    return to >= from ? to - from : to + index->size - from;
}

/* Closes the hole with each later item whose probe would otherwise stop there. */
void cln_hash_index_remove(ClnHashIndex *index, guint32 hash, gconstpointer item)
{
    gsize hole = slot_of(index, hash, item);
    for (gsize at = after(index, hole); index->slots[at].item; at = after(index, at)) {
        if (distance(index, home_of(index, index->slots[at].hash), at) >=
            distance(index, hole, at)) {
            index->slots[hole] = index->slots[at];
            hole = at;
        }
    }
    index->slots[hole].item = NULL;
    if (--index->count * 4 < index->size)
        make_half_full(index);
}
