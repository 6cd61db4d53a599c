/* private.h: the cache's entries and shards, for cache.c and pages.c. A shard and its entries may
 * be used only under the shard's mutex. */
#pragma once

#include <sys/queue.h>

#include "store/embedded/cache/cache.h"
#include "store/embedded/cache/slabs.h"

enum {
    /* The key at which a page's gap starts may be this much longer than the page's own key. */
    CLN_GAP_SLACK = 64,
};

/* In memory, an entry is followed by its key, its value and, for a page, the start of its gap. */
typedef struct ClnCacheEntry {
    ClnBytes key; /* first, so that the hash table and the tree can use an entry as a key */
    TAILQ_ENTRY(ClnCacheEntry) queue;
    guint32 queued_at : 31;
    guint32 was_used : 1;
    guint16 value_len;
    guint16 gap_len; /* the length of the key at which the gap starts; see pages.c */
} ClnCacheEntry;

typedef struct {
    _Alignas(64) GMutex mutex;
    GHashTable *by_key; /* row headers and large values */
    GTree *pages;
    guint64 removals;                  /* counts removed pages, which invalidate cursors */
    TAILQ_HEAD(, ClnCacheEntry) queue; /* the oldest first */
    atomic_uint oldest;                /* the queued_at of the oldest; needs no mutex */
    guint64 hits, misses;
    ClnSlabs slabs;
} ClnCacheShard;

static inline ClnBytes cln_entry_value(const ClnCacheEntry *entry)
{
    return cln_bytes(entry->key.data + entry->key.len, entry->value_len);
}

/* Returns the shard of @key, locked. All pages of a row share one. */
ClnCacheShard *cln_shard_lock(ClnCache *cache, ClnBytes key);

/* Unlocks @shard, and then evicts until the cache is within its capacity. */
void cln_shard_unlock_and_evict(ClnCache *cache, ClnCacheShard *shard);

/* Copies the value of @entry, and counts a hit. If @entry is NULL, counts a miss instead. */
gboolean cln_shard_read(ClnCacheShard *shard, ClnCacheEntry *entry, ClnBuffer *value);

/* Stores @record in place of @entry, which may be NULL. Returns the record's entry, whose gap the
 * caller must set, or NULL if the value is absent or too large to cache. */
ClnCacheEntry *cln_shard_store(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry,
                               ClnRecord record);

/* This function and cln_shard_store may move the shard's other entries in memory. */
void cln_shard_remove(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry);
