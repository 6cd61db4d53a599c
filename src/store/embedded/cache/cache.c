/* The cache's memory and eviction, and its lookups by key. Eviction is CLOCK (second
 * chance): the oldest entry is evicted, or requeued if it was read since it was queued. */
#include "store/embedded/cache/private.h"

enum {
    SHARD_BITS = 6,
    SHARDS = 1 << SHARD_BITS,
    MAX_RECORD_BYTES = 60 * 1024,
    /* The bytes that an entry costs in the hash table, or in the tree. */
    BY_KEY_OVERHEAD = 24,
    PAGE_OVERHEAD = 48,
    TICK_MASK = G_MAXINT32,
};

struct ClnCache {
    ClnCacheShard shards[SHARDS];
    gsize capacity;
    atomic_size_t used;
    atomic_uint tick;       /* counts enqueues, which gives entries their age */
    atomic_uint next_shard; /* the next one that eviction looks at */
};

ClnCache *cln_cache_new(gsize capacity)
{
    ClnCache *cache = g_aligned_alloc0(1, sizeof *cache, _Alignof(ClnCache));
    cache->capacity = capacity;
    for (ClnCacheShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_mutex_init(&shard->mutex);
        shard->by_key = cln_bytes_table_new();
        shard->pages = cln_bytes_tree_new(NULL);
        TAILQ_INIT(&shard->queue);
    }
    return cache;
}

void cln_cache_free(ClnCache *cache)
{
    for (ClnCacheShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_hash_table_unref(shard->by_key);
        g_tree_unref(shard->pages);
        cln_slabs_clear(&shard->slabs);
        g_mutex_clear(&shard->mutex);
    }
    g_aligned_free(cache);
}

gboolean cln_cache_is_full(const ClnCache *cache)
{
    return cache->used + MAX_RECORD_BYTES > cache->capacity;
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

static gboolean is_page(ClnBytes key)
{
    return key.data[0] == CLN_CF_PAGES;
}

/* Sizes are rounded up to a slot, which lets most updates happen in place. */
static gsize slot_size_for(ClnBytes key, gsize value_len)
{
    gsize size = sizeof(ClnCacheEntry) + key.len + value_len;
    if (is_page(key))
        size += key.len + CLN_GAP_SLACK;
    return cln_slot_size(size);
}

static gsize cost_of(const ClnCacheEntry *entry)
{
    return slot_size_for(entry->key, entry->value_len) +
           (is_page(entry->key) ? PAGE_OVERHEAD : BY_KEY_OVERHEAD);
}

static void enqueue(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry)
{
    entry->queued_at = cache->tick++ & TICK_MASK;
    entry->was_used = FALSE;
    if (TAILQ_EMPTY(&shard->queue))
        shard->oldest = entry->queued_at;
    TAILQ_INSERT_TAIL(&shard->queue, entry, queue);
}

/* If the key is indexed already, this only repoints it, so the tree's nodes stay valid. */
static void index_entry(ClnCacheShard *shard, ClnCacheEntry *entry)
{
    if (is_page(entry->key))
        g_tree_replace(shard->pages, entry, entry);
    else
        g_hash_table_add(shard->by_key, entry);
}

/* Moves the top entry of the same size class into the freed slot; see slabs.h. */
static void free_entry(ClnCacheShard *shard, ClnCacheEntry *entry)
{
    gsize slot_size = slot_size_for(entry->key, entry->value_len);
    ClnCacheEntry *top = cln_slabs_top(&shard->slabs, slot_size);
    if (top != entry) {
        memcpy(entry, top, slot_size);
        entry->key.data = (guint8 *)(entry + 1);
        TAILQ_INSERT_AFTER(&shard->queue, top, entry, queue);
        TAILQ_REMOVE(&shard->queue, top, queue);
        index_entry(shard, entry);
    }
    cln_slabs_pop(&shard->slabs, slot_size);
}

void cln_shard_remove(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry)
{
    if (is_page(entry->key)) {
        g_tree_remove(shard->pages, entry);
        shard->removals++;
    } else {
        g_hash_table_remove(shard->by_key, entry);
    }
    TAILQ_REMOVE(&shard->queue, entry, queue);
    cache->used -= cost_of(entry);
    free_entry(shard, entry);
}

static ClnCacheEntry *add(ClnCache *cache, ClnCacheShard *shard, ClnRecord record)
{
    ClnCacheEntry *entry =
        cln_slabs_push(&shard->slabs, slot_size_for(record.key, record.value.len));
    *entry = (ClnCacheEntry){
        cln_bytes(memcpy(entry + 1, record.key.data, record.key.len), record.key.len),
        .value_len = (guint16)record.value.len,
    };
    index_entry(shard, entry);
    enqueue(cache, shard, entry);
    cache->used += cost_of(entry);
    return entry;
}

ClnCacheEntry *cln_shard_store(ClnCache *cache, ClnCacheShard *shard, ClnCacheEntry *entry,
                               ClnRecord record)
{
    gboolean is_kept = record.value.data && record.key.len + record.value.len <= MAX_RECORD_BYTES;
    if (entry && is_kept &&
        slot_size_for(record.key, record.value.len) ==
            slot_size_for(record.key, entry->value_len)) {
        entry->value_len = (guint16)record.value.len;
    } else {
        if (entry)
            cln_shard_remove(cache, shard, entry);
        if (!is_kept)
            return NULL;
        entry = add(cache, shard, record);
    }
    memcpy((guint8 *)(entry + 1) + record.key.len, record.value.data, record.value.len);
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
    cln_buffer_set(value, cln_entry_value(entry));
    return TRUE;
}

/* Shards */

ClnCacheShard *cln_shard_lock(ClnCache *cache, ClnBytes key)
{
    if (is_page(key))
        key.len -= cln_page_key_path(key).len;
    ClnCacheShard *shard = &cache->shards[cln_bytes_hash(key) >> (32 - SHARD_BITS)];
    g_mutex_lock(&shard->mutex);
    return shard;
}

static guint age_of(const ClnCache *cache, const ClnCacheShard *shard)
{
    return (cache->tick - shard->oldest) & TICK_MASK;
}

static void evict_or_requeue(ClnCache *cache, ClnCacheShard *shard)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    ClnCacheEntry *entry = TAILQ_FIRST(&shard->queue);
    if (entry && entry->was_used) {
        TAILQ_REMOVE(&shard->queue, entry, queue);
        enqueue(cache, shard, entry);
    } else if (entry) {
        cln_shard_remove(cache, shard, entry);
    }
    entry = TAILQ_FIRST(&shard->queue);
    shard->oldest = entry ? entry->queued_at : cache->tick;
}

/* One wide row may need most of the cache, so the shards share one capacity. Each pass compares the
 * current shard with another, and evicts from the one whose oldest entry is older. */
void cln_shard_unlock_and_evict(ClnCache *cache, ClnCacheShard *shard)
{
    g_mutex_unlock(&shard->mutex);
    for (guint turns = 0; cache->used > cache->capacity; turns++) {
        /* If all entries were read lately, requeuing them is too much work for one caller. */
        if (turns >= SHARDS && cache->used < cache->capacity + cache->capacity / 256)
            return;
        ClnCacheShard *other = &cache->shards[cache->next_shard++ % SHARDS];
        if (age_of(cache, other) > age_of(cache, shard))
            shard = other;
        evict_or_requeue(cache, shard);
    }
}

/* Row headers and large values */

gboolean cln_cache_has(ClnCache *cache, ClnBytes key)
{
    ClnCacheShard *shard = cln_shard_lock(cache, key);
    gboolean found = g_hash_table_contains(shard->by_key, &key);
    g_mutex_unlock(&shard->mutex);
    return found;
}

gboolean cln_cache_get(ClnCache *cache, ClnBytes key, ClnBuffer *value)
{
    ClnCacheShard *shard = cln_shard_lock(cache, key);
    gboolean found = cln_shard_read(shard, g_hash_table_lookup(shard->by_key, &key), value);
    g_mutex_unlock(&shard->mutex);
    return found;
}

void cln_cache_insert(ClnCache *cache, ClnRecord record, const ClnVersionCheck *version_check)
{
    ClnCacheShard *shard = cln_shard_lock(cache, record.key);
    if (!version_check || cln_version_is_unchanged(version_check))
        cln_shard_store(cache, shard, g_hash_table_lookup(shard->by_key, &record.key), record);
    cln_shard_unlock_and_evict(cache, shard);
}
