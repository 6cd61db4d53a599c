/* cache.h: copies of the heads and pages that were used lately, within a fixed amount of memory.
 *
 * Every commit passes through, under its rows' locks, so an entry is the stored record whenever its
 * row is not locked. What a read found is taken only while its watch says that the row is
 * unchanged. Compaction may collect from a stored record what its copy still has; no read can tell.
 * Threads: any. */
#pragma once

#include "store/embedded/cache/locks.h"

typedef struct ClnCache ClnCache;

ClnCache *cln_cache_new(gsize capacity);
void cln_cache_free(ClnCache *cache);

/* Whether a new entry would push out another. */
gboolean cln_cache_is_full(const ClnCache *cache);

typedef struct {
    guint64 bytes, capacity, hits, misses;
} ClnCacheStats;

ClnCacheStats cln_cache_stats(ClnCache *cache);

/* Follows a change that was committed. An absent @value forgets the record. */
void cln_cache_update(ClnCache *cache, ClnRecord record);

/* Heads, which are found by their keys. */
gboolean cln_cache_has(ClnCache *cache, ClnBytes key);
gboolean cln_cache_get(ClnCache *cache, ClnBytes key, ClnBuffer *value);
void cln_cache_insert(ClnCache *cache, ClnRecord record, const ClnVersionCheck *version_check);

/* Pages, which are found by seeks: the first at or after @key, or the last before it. */
typedef struct {
    ClnBytes key;
    gboolean backward;
} ClnCacheSeek;

/* A copy of the page that was found last. All zeros is none. Going on from it is cheap. */
typedef struct {
    ClnBuffer key, value;

    /* Private. */
    gconstpointer shard;
    guint64 removals;
    GTreeNode *node;
} ClnCacheCursor;

/* Returns FALSE where the cache does not know the answer. */
gboolean cln_cache_seek(ClnCache *cache, ClnCacheSeek seek, ClnCacheCursor *cursor);

/* What the cache keeps of the database's answer to a seek. */
typedef enum {
    CLN_CACHE_KEEP_NOTHING, /* it only evicts the pages that the seek shows to be gone */
    CLN_CACHE_KEEP_GAP,     /* that no page lies between the key and the page that was found */
    CLN_CACHE_KEEP_PAGE,    /* that, and the page */
} ClnCacheKeep;

/* Takes the database's answer to @seek, whose key is absent if there is no such page. Whoever may
 * go on to change the row must report every answer. */
void cln_cache_record_seek(ClnCache *cache, ClnCacheSeek seek, ClnRecord found, ClnCacheKeep keep,
                           const ClnVersionCheck *version_check);
