/* hash-index.h: a hash table of items, each of which starts with its key. Unlike a GHashTable, it
 * keeps an item's hash beside its address, so a lookup waits for memory twice and not three times,
 * and it can prefetch. All zeros is an empty table.
 * Ownership: it borrows its items. Threads: one at a time. */
#pragma once

#include "base/bytes.h"

typedef struct __attribute__((packed)) {
    gpointer item; /* NULL for an empty slot */
    guint32 hash;
} ClnHashSlot;

typedef struct {
    ClnHashSlot *slots;
    gsize size, count;
} ClnHashIndex;

void cln_hash_index_clear(ClnHashIndex *index);

/* Returns the item that has @key, whose hash is @hash, or NULL. */
gpointer cln_hash_index_find(const ClnHashIndex *index, guint32 hash, ClnBytes key);

/* No item may have the key of @item yet. */
void cln_hash_index_add(ClnHashIndex *index, guint32 hash, gpointer item);

/* Each needs an @item that is in the table. */
void cln_hash_index_move(ClnHashIndex *index, guint32 hash, gconstpointer item, gpointer to);
void cln_hash_index_remove(ClnHashIndex *index, guint32 hash, gconstpointer item);

/* The first starts to fetch the slot for @hash into the CPU's cache. The second returns the item
 * that probably has that hash, or NULL, without reading it. */
void cln_hash_index_prefetch(const ClnHashIndex *index, guint32 hash);
gconstpointer cln_hash_index_guess(const ClnHashIndex *index, guint32 hash);
