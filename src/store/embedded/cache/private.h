/* private.h: the cache's entries and shards, for cache.c and cache-pages.c. */
#pragma once

#include <sys/queue.h>

#include "store/embedded/cache/cache.h"
#include "store/embedded/cache/slabs.h"

enum {
    /* How much longer than its key a page's gap may be spelled. */
    CLN_GAP_SLACK = 64,
};

/* The key's bytes follow, then the value's, and for a page those of @gap. */
typedef struct ClnCacheEntry {
    ClnBytes key; /* first, so that the indexes can take an entry for its key */
    TAILQ_ENTRY(ClnCacheEntry) queue;
    guint32 queued_at : 31;
    guint32 was_used : 1;
    guint16 value_len;
    guint16 gap_len; /* of a key from which on no page is stored, up to this one */
} ClnCacheEntry;

typedef struct {
    _Alignas(64) GMutex mutex;
    GHashTable *headers;
    GTree *pages;
    guint64 removals; /* of pages: while it stays the same, so do the tree's nodes */
    TAILQ_HEAD(, ClnCacheEntry) queue; /* the oldest first */
    atomic_uint oldest;                /* its queued_at; may be read without the mutex */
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

/* Counts a lookup that found @entry, which may be NULL, and copies the value. */
gboolean cln_shard_read(ClnCacheShard *shard, ClnCacheEntry *entry, ClnBuffer *value);

/* Puts @record in place of @entry, which may be NULL. Returns its entry, whose gap is not set; or
 * NULL where the value is absent or too large. */
ClnCacheEntry *cln_shard_store(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry,
                               ClnRecord record);

/* This, and so cln_shard_store(), may move the shard's other entries. */
void cln_shard_remove(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry);
