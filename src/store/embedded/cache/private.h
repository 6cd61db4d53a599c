/* private.h: the cache's entries and shards, for cache.c and pages.c. A shard and its entries may
 * be used only under the shard's mutex. */
#pragma once

#include "base/radix-tree.h"
#include "store/embedded/cache/cache.h"
#include "store/embedded/cache/hash-index.h"
#include "store/embedded/cache/slabs.h"

enum {
    /* The key at which a page's gap starts may be this much longer than the page's own key. */
    CLN_GAP_SLACK = 64,
};

/* In memory, an entry is followed by its key, for a page the start of its gap, and its value. */
typedef struct {
    ClnBytes key; /* first, so that an entry is an item for either index */
    guint16 value_len;
    guint16 gap_len; /* the length of the key at which the gap starts; see pages.c */
    gboolean was_used;
} ClnCacheEntry;

typedef struct {
    _Alignas(64) GMutex mutex;
    ClnHashIndex by_key; /* row headers and large values */
    guint64 hits, misses;
    ClnRadixTree pages;
    gsize entry_bytes;
    atomic_size_t counted_bytes; /* its part of the cache's total; needs no mutex to be read */
    gssize sweep_credit;         /* how many more bytes the clock hand is due to pass */
    ClnSlabs slabs;
} ClnCacheShard;

static inline gboolean cln_is_page_key(ClnBytes key)
{
    return key.data[0] == CLN_CF_PAGES;
}

/* The room that an entry has for the start of its gap. */
static inline gsize cln_gap_room(ClnBytes key)
{
    return cln_is_page_key(key) ? key.len + CLN_GAP_SLACK : 0;
}

/* Returns the shard of the page @key, locked. All pages of a row share one. */
ClnCacheShard *cln_shard_lock_for_page(ClnCache *cache, ClnBytes key);

/* Whether a record that a read has missed is worth an entry. */
gboolean cln_cache_admits(ClnCache *cache, ClnBytes key);

/* As cln_cache_insert, but always admits the record. An absent value removes the entry. */
void cln_cache_store(ClnCache *cache, ClnRecord record, const ClnVersionCheck *version_check);

/* Unlocks @shard, and then evicts until the cache is within its capacity. */
void cln_shard_unlock_and_evict(ClnCache *cache, ClnCacheShard *shard);

/* Copies the value of @entry, and counts a hit. If @entry is NULL, counts a miss instead. */
gboolean cln_shard_read(ClnCacheShard *shard, ClnCacheEntry *entry, ClnBuffer *value);

/* Stores @record in place of @entry, which may be NULL. Returns the record's entry, whose gap the
 * caller must set, or NULL if the value is absent or too large to cache. */
ClnCacheEntry *cln_shard_store(ClnCacheShard *shard, ClnCacheEntry *entry, ClnRecord record);

/* This function and cln_shard_store may move the shard's other entries in memory. */
void cln_shard_remove(ClnCacheShard *shard, ClnCacheEntry *entry);
