/* cache.h: a write-through cache of row headers, pages and large values, within a fixed amount of
 * memory.
 *
 * Every commit updates the cache while it holds its rows' locks, so an entry equals the stored
 * record whenever its row is not locked. A reader may insert what it found only if its version
 * check (locks.h) shows that the row has not changed since. Compaction may drop expired cells from
 * a stored record while the cache still has them, but that changes no read's result.
 * Ownership: records are copied in and out. Threads: any. */
#pragma once

#include "store/embedded/cache/locks.h"

typedef struct ClnCache ClnCache;

ClnCache *cln_cache_new(gsize capacity);
void cln_cache_free(ClnCache *cache);

/* Evicts what no longer fits. Only one thread at a time may call this. */
void cln_cache_resize(ClnCache *cache, gsize capacity);

/* Whether a new entry might evict another. */
gboolean cln_cache_is_full(const ClnCache *cache);

typedef struct {
    guint64 bytes, capacity, hits, misses;
} ClnCacheStats;

ClnCacheStats cln_cache_stats(ClnCache *cache);

/* Applies a committed change. A record whose value is absent is removed from the cache. For a page,
 * @gap may be a key from which on no other is stored before it. Otherwise it is absent. */
void cln_cache_update(ClnCache *cache, ClnRecord record, ClnBytes gap);

/* Row headers and large values are looked up by key. @version_check may be NULL if the caller holds
 * the lock, or for a large value, which never changes. A full cache may decline an insert. */
gboolean cln_cache_has(ClnCache *cache, ClnBytes key);
gboolean cln_cache_get(ClnCache *cache, ClnBytes key, ClnBuffer *value);
void cln_cache_insert(ClnCache *cache, ClnRecord record, const ClnVersionCheck *version_check);

/* Brings the entries for the keys with these @hashes (cln_bytes_hash) into the CPU's cache. Waiting
 * for all of them at once takes little longer than waiting for one. */
void cln_cache_prefetch(ClnCache *cache, const guint32 *hashes, gsize count);

/* Pages are looked up by seeking the first at or after @key or, @backward, the last before it. */
typedef struct {
    ClnBytes key;
    gboolean backward;
} ClnCacheSeek;

/* Copies the page that is found. Returns FALSE if the cache cannot tell which page is the answer.
 */
gboolean cln_cache_seek(ClnCache *cache, ClnCacheSeek seek, ClnBuffer *key, ClnBuffer *value);

/* What the cache keeps from a seek that RocksDB answered. */
typedef enum {
    CLN_CACHE_KEEP_NOTHING, /* only evict the pages that the seek shows to be gone */
    CLN_CACHE_KEEP_GAP,     /* also remember that no page lies between the key and the one found */
    CLN_CACHE_KEEP_PAGE,    /* also insert the page that was found */
} ClnCacheKeep;

/* Tells the cache RocksDB's answer to @seek. The key of @found is absent if there was no page. A
 * caller that may go on to change the row must report every answer, so that pages which compaction
 * has removed are evicted first. */
void cln_cache_record_seek(ClnCache *cache, ClnCacheSeek seek, ClnRecord found, ClnCacheKeep keep,
                           const ClnVersionCheck *version_check);
