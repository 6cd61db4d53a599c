/* The cache's memory and eviction, and its lookups by key.
 *
 * Eviction is CLOCK: a hand goes round each shard's entries, and evicts those that have not been
 * read since it last passed. One wide row may need most of the cache, so the shards share one
 * capacity, and all their hands take the same time for a round. */
#include "store/embedded/cache/private.h"

enum {
    SHARD_BITS = 6,
    SHARDS = 1 << SHARD_BITS,
    MAX_RECORD_BYTES = 60 * 1024,
    /* The shards take turns to evict. In one turn each, their hands together pass this much. */
    SWEEP_BYTES = 256 * 1024,
    /* A shard counts its memory ahead by up to this much, so that it seldom writes to the total. */
    MAX_COUNT_AHEAD = 16 * 1024,
    PREFETCHED_BYTES = 320,
    BYTES_PER_RECENT_MISS = 8 * 1024,
    MIN_RECENT_MISSES = 1024,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): next_turn has its own cache line */
struct ClnCache {
    ClnCacheShard shards[SHARDS];
    atomic_size_t capacity, used;
    atomic_ushort *recent_misses; /* a hash table of the keys' hashes, in which the last one wins */
    gsize n_recent_misses;
    _Alignas(64) atomic_uint next_turn;
};

ClnCache *cln_cache_new(gsize capacity)
{
    ClnCache *cache = g_aligned_alloc0(1, sizeof *cache, _Alignof(ClnCache));
    cache->capacity = capacity;
    cache->n_recent_misses = MAX(capacity / BYTES_PER_RECENT_MISS, MIN_RECENT_MISSES);
    cache->recent_misses = g_new0(atomic_ushort, cache->n_recent_misses);
    for (ClnCacheShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++)
        g_mutex_init(&shard->mutex);
    return cache;
}

void cln_cache_free(ClnCache *cache)
{
    for (ClnCacheShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_autoptr(GPtrArray) pages = cln_radix_tree_items(&shard->pages);
        for (guint i = 0; i < pages->len; i++)
            cln_radix_tree_remove(&shard->pages, ((ClnCacheEntry *)pages->pdata[i])->key);
        cln_hash_index_clear(&shard->by_key);
        cln_slabs_clear(&shard->slabs);
        g_mutex_clear(&shard->mutex);
    }
    g_free(cache->recent_misses);
    g_aligned_free(cache);
}

gboolean cln_cache_is_full(const ClnCache *cache)
{
    gsize capacity = cache->capacity;
    return cache->used + MAX(MAX_RECORD_BYTES, capacity / 64) > capacity;
}

ClnCacheStats cln_cache_stats(ClnCache *cache)
{
    ClnCacheStats stats = {cache->used, cache->capacity};
    for (ClnCacheShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
        stats.hits += shard->hits;
        stats.misses += shard->misses;
    }
    return stats;
}

/* Entries */

static guint8 *value_of(ClnCacheEntry *entry)
{
    return (guint8 *)(entry + 1) + entry->key.len + cln_gap_room(entry->key);
}

/* Sizes are rounded up to a slot, which lets most updates happen in place. */
static gsize slot_size_for(ClnBytes key, gsize value_len)
{
    return cln_slot_size(sizeof(ClnCacheEntry) + key.len + cln_gap_room(key) + value_len);
}

/* Moves the top entry of the same size class into the freed slot; see slabs.h. */
static void free_entry(ClnCacheShard *shard, ClnCacheEntry *entry)
{
    gsize slot_size = slot_size_for(entry->key, entry->value_len);
    ClnCacheEntry *top = cln_slabs_top(&shard->slabs, slot_size);
    if (top != entry) {
        memcpy(entry, top, slot_size);
        entry->key.data = (guint8 *)(entry + 1);
        if (cln_is_page_key(entry->key))
            cln_radix_tree_put(&shard->pages, entry, NULL);
        else
            cln_hash_index_move(&shard->by_key, cln_bytes_hash(entry->key), top, entry);
    }
    cln_slabs_pop(&shard->slabs, slot_size);
    shard->entry_bytes -= slot_size;
}

void cln_shard_remove(ClnCacheShard *shard, ClnCacheEntry *entry)
{
    if (cln_is_page_key(entry->key))
        cln_radix_tree_remove(&shard->pages, entry->key);
    else
        cln_hash_index_remove(&shard->by_key, cln_bytes_hash(entry->key), entry);
    free_entry(shard, entry);
}

static ClnCacheEntry *add(ClnCacheShard *shard, ClnBytes key, gsize slot_size)
{
    ClnCacheEntry *entry = cln_slabs_push(&shard->slabs, slot_size);
    *entry = (ClnCacheEntry){cln_bytes(memcpy(entry + 1, key.data, key.len), key.len)};
    if (cln_is_page_key(key))
        cln_radix_tree_put(&shard->pages, entry, NULL);
    else
        cln_hash_index_add(&shard->by_key, cln_bytes_hash(key), entry);
    shard->entry_bytes += slot_size;
    return entry;
}

ClnCacheEntry *cln_shard_store(ClnCacheShard *shard, ClnCacheEntry *entry, ClnRecord record)
{
    gboolean is_kept = record.value.data && record.key.len + record.value.len <= MAX_RECORD_BYTES;
    gsize slot_size = slot_size_for(record.key, record.value.len);
    if (!is_kept || !entry || slot_size != slot_size_for(record.key, entry->value_len)) {
        gboolean was_used = entry && entry->was_used;
        if (entry)
            cln_shard_remove(shard, entry);
        if (!is_kept)
            return NULL;
        entry = add(shard, record.key, slot_size);
        entry->was_used = was_used;
    }
    entry->value_len = (guint16)record.value.len;
    memcpy(value_of(entry), record.value.data, record.value.len);
    return entry;
}

gboolean cln_shard_read(ClnCacheShard *shard, ClnCacheEntry *entry, ClnBuffer *value)
{
    if (!entry) {
        shard->misses++;
        return FALSE;
    }
    shard->hits++;
    entry->was_used = TRUE;
    cln_buffer_set(value, cln_bytes(value_of(entry), entry->value_len));
    return TRUE;
}

/* Shards */

static ClnCacheShard *lock_shard(ClnCache *cache, guint32 hash)
{
    ClnCacheShard *shard = &cache->shards[hash % SHARDS];
    g_mutex_lock(&shard->mutex);
    return shard;
}

ClnCacheShard *cln_shard_lock_for_page(ClnCache *cache, ClnBytes key)
{
    key.len -= cln_page_key_path(key).len;
    return lock_shard(cache, cln_bytes_hash(key));
}

static gsize size_of(const ClnCacheShard *shard)
{
    return shard->entry_bytes + shard->by_key.size * sizeof(ClnHashSlot) +
           shard->pages.n_branches * CLN_RADIX_BRANCH_SIZE;
}

static void count_and_unlock(ClnCache *cache, ClnCacheShard *shard)
{
    gsize size = size_of(shard), counted = shard->counted_bytes;
    gsize ahead = MIN(size / 64, MAX_COUNT_AHEAD);
    if (counted < size || counted > size + 2 * ahead) {
        shard->counted_bytes = size + ahead;
        cache->used += size + ahead - counted;
    }
    g_mutex_unlock(&shard->mutex);
}

/* Eviction */

static void sweep(ClnCache *cache, ClnCacheShard *shard)
{
    g_mutex_lock(&shard->mutex);
    gsize total = MAX(cache->used, SWEEP_BYTES);
    shard->sweep_credit += (gssize)(1 + (guint64)shard->entry_bytes * SWEEP_BYTES / total);
    while (shard->sweep_credit > 0 && shard->entry_bytes) {
        ClnCacheEntry *entry = cln_slabs_next(&shard->slabs);
        shard->sweep_credit -= (gssize)slot_size_for(entry->key, entry->value_len);
        if (entry->was_used)
            entry->was_used = FALSE;
        else
            cln_shard_remove(shard, entry);
    }
    shard->sweep_credit = MIN(shard->sweep_credit, 0);
    count_and_unlock(cache, shard);
}

/* If all entries were read lately, a whole round is too much work for one caller. So after
 * @min_turns, it leaves a small excess to the next. */
static void evict(ClnCache *cache, guint min_turns)
{
    gsize capacity = cache->capacity;
    for (guint turns = 0; cache->used > capacity + (turns < min_turns ? 0 : capacity / 256);
         turns++) {
        ClnCacheShard *shard = &cache->shards[cache->next_turn++ % SHARDS];
        if (shard->counted_bytes)
            sweep(cache, shard);
    }
}

void cln_shard_unlock_and_evict(ClnCache *cache, ClnCacheShard *shard)
{
    gsize counted = shard->counted_bytes;
    count_and_unlock(cache, shard);
    if (shard->counted_bytes > counted)
        evict(cache, 4 * SHARDS);
}

void cln_cache_resize(ClnCache *cache, gsize capacity)
{
    /* In steps, so that other threads find no large excess to evict. */
    do {
        gsize now = cache->capacity;
        cache->capacity = MAX(capacity, now - MIN(now, SWEEP_BYTES));
        evict(cache, G_MAXUINT);
    } while (cache->capacity != capacity);
}

/* Admission. Making room for an entry costs as much as several hits. So a full cache admits a
 * record only when it is missed again soon, which also keeps a pass over much data from emptying
 * it. */

gboolean cln_cache_admits(ClnCache *cache, ClnBytes key)
{
    if (!cln_cache_is_full(cache))
        return TRUE;
    guint32 hash = cln_bytes_hash(key);
    atomic_ushort *missed = &cache->recent_misses[(guint64)hash * cache->n_recent_misses >> 32];
    gboolean is_repeated = *missed == (guint16)hash;
    atomic_store_explicit(missed, (guint16)hash, memory_order_relaxed);
    return is_repeated;
}

/* Row headers and large values */

gboolean cln_cache_has(ClnCache *cache, ClnBytes key)
{
    guint32 hash = cln_bytes_hash(key);
    ClnCacheShard *shard = lock_shard(cache, hash);
    gboolean found = cln_hash_index_find(&shard->by_key, hash, key) != NULL;
    g_mutex_unlock(&shard->mutex);
    return found;
}

gboolean cln_cache_get(ClnCache *cache, ClnBytes key, ClnBuffer *value)
{
    guint32 hash = cln_bytes_hash(key);
    ClnCacheShard *shard = lock_shard(cache, hash);
    gboolean found = cln_shard_read(shard, cln_hash_index_find(&shard->by_key, hash, key), value);
    g_mutex_unlock(&shard->mutex);
    return found;
}

void cln_cache_store(ClnCache *cache, ClnRecord record, const ClnVersionCheck *version_check)
{
    guint32 hash = cln_bytes_hash(record.key);
    ClnCacheShard *shard = lock_shard(cache, hash);
    if (!version_check || cln_version_is_unchanged(version_check))
        cln_shard_store(shard, cln_hash_index_find(&shard->by_key, hash, record.key), record);
    cln_shard_unlock_and_evict(cache, shard);
}

void cln_cache_insert(ClnCache *cache, ClnRecord record, const ClnVersionCheck *version_check)
{
    if (cln_cache_admits(cache, record.key))
        cln_cache_store(cache, record, version_check);
}

void cln_cache_prefetch(ClnCache *cache, const guint32 *hashes, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        ClnCacheShard *shard = lock_shard(cache, hashes[i]);
        cln_hash_index_prefetch(&shard->by_key, hashes[i]);
        g_mutex_unlock(&shard->mutex);
    }
    for (gsize i = 0; i < count; i++) {
        ClnCacheShard *shard = lock_shard(cache, hashes[i]);
        const guint8 *entry = cln_hash_index_guess(&shard->by_key, hashes[i]);
        for (gsize at = 0; entry && at < PREFETCHED_BYTES; at += 64)
            __builtin_prefetch(entry + at);
        g_mutex_unlock(&shard->mutex);
    }
}
