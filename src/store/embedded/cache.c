/* Memory and eviction, and the lookup of heads. Entries leave in the order that they came, but one
 * that was used meanwhile goes round again. */
#include "store/embedded/cache-private.h"

enum {
    SHARD_BITS = 6,
    SHARDS = 1 << SHARD_BITS,
    LARGEST_RECORD = 60 * 1024,
    /* What an entry costs in its index. */
    HEAD_OVERHEAD = 24,
    PAGE_OVERHEAD = 48,
    TICK_MASK = G_MAXINT32,
};

struct ClnCache {
    ClnShard shards[SHARDS];
    gsize capacity;
    atomic_size_t used;
    atomic_uint tick; /* counts what joins a queue */
    atomic_uint hand; /* goes round the shards */
};

ClnCache *cln_cache_new(gsize capacity)
{
    ClnCache *cache = g_aligned_alloc0(1, sizeof *cache, _Alignof(ClnCache));
    cache->capacity = capacity;
    for (ClnShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_mutex_init(&shard->mutex);
        shard->heads = cln_bytes_table_new();
        shard->pages = cln_bytes_tree_new(NULL);
        TAILQ_INIT(&shard->queue);
    }
    return cache;
}

void cln_cache_free(ClnCache *cache)
{
    for (ClnShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_hash_table_unref(shard->heads);
        g_tree_unref(shard->pages);
        cln_slots_clear(&shard->slots);
        g_mutex_clear(&shard->mutex);
    }
    g_aligned_free(cache);
}

gboolean cln_cache_is_full(const ClnCache *cache)
{
    return cache->used + LARGEST_RECORD > cache->capacity;
}

ClnCacheStats cln_cache_stats(ClnCache *cache)
{
    ClnCacheStats stats = {cache->used, cache->capacity};
    for (ClnShard *shard = cache->shards; shard < cache->shards + SHARDS; shard++) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
        stats.hits += shard->hits;
        stats.misses += shard->misses;
    }
    return stats;
}

/* Entries */

static gboolean is_page(ClnBytes key)
{
    return key.data[0] == CLN_SPACE_PAGES;
}

/* The rounding lets most changes happen in place. */
static gsize room_for(ClnBytes key, gsize value_len)
{
    gsize size = sizeof(ClnEntry) + key.len + value_len;
    if (is_page(key))
        size += key.len + CLN_GAP_SLACK;
    return cln_slot_size(size);
}

static gsize cost_of(const ClnEntry *entry)
{
    return room_for(entry->key, entry->value_len) +
           (is_page(entry->key) ? PAGE_OVERHEAD : HEAD_OVERHEAD);
}

static void enqueue(ClnCache *cache, ClnShard *shard, ClnEntry *entry)
{
    entry->queued_at = cache->tick++ & TICK_MASK;
    entry->was_used = FALSE;
    if (TAILQ_EMPTY(&shard->queue))
        shard->oldest = entry->queued_at;
    TAILQ_INSERT_TAIL(&shard->queue, entry, queue);
}

/* If the key is there already, this changes its entry, and the tree keeps its nodes. */
static void index_entry(ClnShard *shard, ClnEntry *entry)
{
    if (is_page(entry->key))
        g_tree_replace(shard->pages, entry, entry);
    else
        g_hash_table_add(shard->heads, entry);
}

static void free_entry(ClnShard *shard, ClnEntry *entry)
{
    gsize room = room_for(entry->key, entry->value_len);
    ClnEntry *top = cln_slots_top(&shard->slots, room);
    if (top != entry) {
        memcpy(entry, top, room);
        entry->key.data = (guint8 *)(entry + 1);
        TAILQ_INSERT_AFTER(&shard->queue, top, entry, queue);
        TAILQ_REMOVE(&shard->queue, top, queue);
        index_entry(shard, entry);
    }
    cln_slots_pop(&shard->slots, room);
}

void cln_shard_remove(ClnCache *cache, ClnShard *shard, ClnEntry *entry)
{
    if (is_page(entry->key)) {
        g_tree_remove(shard->pages, entry);
        shard->removals++;
    } else {
        g_hash_table_remove(shard->heads, entry);
    }
    TAILQ_REMOVE(&shard->queue, entry, queue);
    cache->used -= cost_of(entry);
    free_entry(shard, entry);
}

static ClnEntry *add(ClnCache *cache, ClnShard *shard, ClnRecord record)
{
    ClnEntry *entry = cln_slots_push(&shard->slots, room_for(record.key, record.value.len));
    *entry = (ClnEntry){
        cln_bytes(memcpy(entry + 1, record.key.data, record.key.len), record.key.len),
        .value_len = (guint16)record.value.len,
    };
    index_entry(shard, entry);
    enqueue(cache, shard, entry);
    cache->used += cost_of(entry);
    return entry;
}

ClnEntry *cln_shard_store(ClnCache *cache, ClnShard *shard, ClnEntry *entry, ClnRecord record)
{
    gboolean is_kept = record.value.data && record.key.len + record.value.len <= LARGEST_RECORD;
    if (entry && is_kept &&
        room_for(record.key, record.value.len) == room_for(record.key, entry->value_len)) {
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

gboolean cln_shard_use(ClnShard *shard, ClnEntry *entry, ClnBuffer *value)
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

ClnShard *cln_shard_enter(ClnCache *cache, ClnBytes key)
{
    if (is_page(key))
        key.len -= cln_page_key_path(key).len;
    ClnShard *shard = &cache->shards[cln_bytes_hash(key) >> (32 - SHARD_BITS)];
    g_mutex_lock(&shard->mutex);
    return shard;
}

static guint age_of(const ClnCache *cache, const ClnShard *shard)
{
    return (cache->tick - shard->oldest) & TICK_MASK;
}

static void turn_queue(ClnCache *cache, ClnShard *shard)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard->mutex);
    ClnEntry *entry = TAILQ_FIRST(&shard->queue);
    if (entry && entry->was_used) {
        TAILQ_REMOVE(&shard->queue, entry, queue);
        enqueue(cache, shard, entry);
    } else if (entry) {
        cln_shard_remove(cache, shard, entry);
    }
    entry = TAILQ_FIRST(&shard->queue);
    shard->oldest = entry ? entry->queued_at : cache->tick;
}

/* One wide row may deserve most of the cache, so shards have no share of their own: of two, the
 * one that holds the older entry gives way. */
void cln_shard_leave(ClnCache *cache, ClnShard *shard)
{
    g_mutex_unlock(&shard->mutex);
    for (guint turns = 0; cache->used > cache->capacity; turns++) {
        /* A queue full of entries that were used is not to be worked off by one caller. */
        if (turns >= SHARDS && cache->used < cache->capacity + cache->capacity / 256)
            return;
        ClnShard *other = &cache->shards[cache->hand++ % SHARDS];
        if (age_of(cache, other) > age_of(cache, shard))
            shard = other;
        turn_queue(cache, shard);
    }
}

/* Heads */

gboolean cln_cache_has(ClnCache *cache, ClnBytes key)
{
    ClnShard *shard = cln_shard_enter(cache, key);
    gboolean found = g_hash_table_contains(shard->heads, &key);
    g_mutex_unlock(&shard->mutex);
    return found;
}

gboolean cln_cache_get(ClnCache *cache, ClnBytes key, ClnBuffer *value)
{
    ClnShard *shard = cln_shard_enter(cache, key);
    gboolean found = cln_shard_use(shard, g_hash_table_lookup(shard->heads, &key), value);
    g_mutex_unlock(&shard->mutex);
    return found;
}

void cln_cache_offer(ClnCache *cache, ClnRecord record, const ClnWatch *watch)
{
    ClnShard *shard = cln_shard_enter(cache, record.key);
    if (!watch || cln_watch_holds(watch))
        cln_shard_store(cache, shard, g_hash_table_lookup(shard->heads, &record.key), record);
    cln_shard_leave(cache, shard);
}
