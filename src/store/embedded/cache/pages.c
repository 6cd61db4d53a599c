/* Seeks among cached pages. The cache has only some of a row's pages, so the nearest cached page
 * may not be the nearest stored one. Each entry therefore records its gap: the range of keys just
 * before its own in which no page is stored. A seek for a key in that range is a hit. A gap is a
 * fact about the database, so it stays true when neighbouring entries are evicted. */
#include "store/embedded/cache/private.h"

static ClnCacheEntry *nearest(const ClnCacheShard *shard, ClnSeek how, ClnBytes key)
{
    return cln_radix_tree_seek(&shard->pages, how, key);
}

static ClnBytes gap_of(const ClnCacheEntry *entry)
{
    return cln_bytes(entry->key.data + entry->key.len, entry->gap_len);
}

/* Starts the gap at @from or, if @is_after, just after it. If that key does not fit in the entry,
 * the gap becomes empty. */
static void set_gap(ClnCacheEntry *entry, ClnBytes from, gboolean is_after)
{
    if (from.len >= cln_gap_room(entry->key)) {
        from = entry->key;
        is_after = FALSE;
    }
    guint8 *at = (guint8 *)(entry + 1) + entry->key.len;
    memcpy(at, from.data, from.len);
    if (is_after)
        at[from.len] = 0;
    entry->gap_len = (guint16)(from.len + (is_after ? 1 : 0));
}

/* Whether no page is stored from @key up to @entry, whose own key must not be before @key. */
static gboolean gap_covers(const ClnCacheEntry *entry, ClnBytes key)
{
    return entry && cln_bytes_compare(gap_of(entry), key) <= 0;
}

/* Returns the first page at or after @key, if that is known. */
static ClnCacheEntry *find_next(const ClnCacheShard *shard, ClnBytes key)
{
    ClnCacheEntry *next = nearest(shard, CLN_AT_OR_AFTER, key);
    return gap_covers(next, key) ? next : NULL;
}

static ClnCacheEntry *find_previous(const ClnCacheShard *shard, ClnBytes key)
{
    ClnCacheEntry *previous = nearest(shard, CLN_BEFORE, key);
    if (!previous || cln_interval_is_point((ClnInterval){previous->key, key}))
        return previous;
    const ClnCacheEntry *next = find_next(shard, key);
    return next && cln_interval_is_point((ClnInterval){previous->key, gap_of(next)}) ? previous
                                                                                     : NULL;
}

gboolean cln_cache_seek(ClnCache *cache, ClnCacheSeek seek, ClnBuffer *key, ClnBuffer *value)
{
    ClnCacheShard *shard = cln_shard_lock_for_page(cache, seek.key);
    ClnCacheEntry *entry = (seek.backward ? find_previous : find_next)(shard, seek.key);
    if (cln_shard_read(shard, entry, value))
        cln_buffer_set(key, entry->key);
    g_mutex_unlock(&shard->mutex);
    return entry != NULL;
}

/* Evicts the cached pages that RocksDB's seek passed over. Compaction has removed them, and a write
 * may now put cells with their paths in a neighbouring page. */
static void evict_missing(ClnCacheShard *shard, ClnCacheSeek seek, ClnBytes found)
{
    ClnBytes row = cln_bytes(seek.key.data, seek.key.len - cln_page_key_path(seek.key).len);
    ClnBytes to = seek.backward ? seek.key : found;
    for (;;) {
        ClnCacheEntry *entry = seek.backward ? nearest(shard, CLN_AFTER, found.data ? found : row)
                                             : nearest(shard, CLN_AT_OR_AFTER, seek.key);
        if (!entry || !cln_bytes_has_prefix(entry->key, row) || !cln_precedes(entry->key, to))
            return;
        cln_shard_remove(shard, entry);
    }
}

static void record_page(ClnCacheShard *shard, ClnCacheSeek seek, ClnRecord found, gboolean admit)
{
    ClnCacheEntry *entry = cln_radix_tree_get(&shard->pages, found.key);
    if (!entry && admit && (entry = cln_shard_store(shard, NULL, found)))
        set_gap(entry, entry->key, FALSE);
    if (!seek.backward) {
        if (entry && !gap_covers(entry, seek.key))
            set_gap(entry, seek.key, FALSE);
        return;
    }
    ClnCacheEntry *next = find_next(shard, seek.key);
    if (next)
        set_gap(next, found.key, TRUE);
}

void cln_cache_record_seek(ClnCache *cache, ClnCacheSeek seek, ClnRecord found, ClnCacheKeep keep,
                           const ClnVersionCheck *version_check)
{
    ClnCacheShard *shard = cln_shard_lock_for_page(cache, seek.key);
    if (cln_version_is_unchanged(version_check)) {
        evict_missing(shard, seek, found.key);
        if (found.key.data && keep != CLN_CACHE_KEEP_NOTHING)
            record_page(shard, seek, found,
                        keep == CLN_CACHE_KEEP_PAGE && cln_cache_admits(cache, found.key));
    }
    cln_shard_unlock_and_evict(cache, shard);
}

/* The next page inherits the gap of a deleted one. Otherwise a seek to where a queue once began
 * would go to RocksDB, and step over every page that was deleted there. */
static void delete_page(ClnCacheShard *shard, ClnBytes key, ClnCacheEntry *next)
{
    ClnCacheEntry *entry = cln_radix_tree_get(&shard->pages, key);
    if (!entry)
        return;
    if (next && cln_interval_is_point((ClnInterval){key, gap_of(next)}))
        set_gap(next, gap_of(entry), FALSE);
    cln_shard_remove(shard, entry);
}

/* A new page is inserted only if its gap is known: either it divides one, whose first part it then
 * takes, or the writer has given it. */
static void put_page(ClnCacheShard *shard, ClnRecord record, ClnBytes known_gap,
                     ClnCacheEntry *next)
{
    ClnCacheEntry *entry = cln_radix_tree_get(&shard->pages, record.key);
    gboolean divides_gap = gap_covers(next, record.key);
    if (!entry && !divides_gap && !known_gap.data)
        return;
    g_auto(ClnBuffer) gap = {0};
    cln_buffer_set(&gap, known_gap.data ? known_gap : gap_of(entry ? entry : next));
    if (divides_gap)
        set_gap(next, record.key, TRUE);
    if ((entry = cln_shard_store(shard, entry, record)))
        set_gap(entry, cln_buffer_bytes(&gap), FALSE);
}

static void update_page(ClnCache *cache, ClnRecord record, ClnBytes gap)
{
    ClnCacheShard *shard = cln_shard_lock_for_page(cache, record.key);
    ClnCacheEntry *next = nearest(shard, CLN_AFTER, record.key);
    if (record.value.data)
        put_page(shard, record, gap, next);
    else
        delete_page(shard, record.key, next);
    cln_shard_unlock_and_evict(cache, shard);
}

void cln_cache_update(ClnCache *cache, ClnRecord record, ClnBytes gap)
{
    ClnCf cf = record.key.data[0];
    /* A large value enters the cache only once it is read. */
    if (cf == CLN_CF_PAGES)
        update_page(cache, record, gap);
    else if (cf == CLN_CF_HEADERS || (cf == CLN_CF_VALUES && !record.value.data))
        cln_cache_store(cache, record, NULL);
}
