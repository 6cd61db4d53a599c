#include "store/embedded/rocksdb/reader.h"

#include <sys/resource.h>

#include "base/error.h"
#include "base/ordered.h"
#include "store/embedded/rocksdb/compaction.h"
#include "store/embedded/rocksdb/private.h"

enum {
    MEMORY_ONLY = 1, /* RocksDB's kBlockCacheTier */

    SLOW_LOOKUP_US = 100,
    /* A few short waits cost less than handing every read to a worker. */
    MAX_WAIT_PER_WINDOW_US = 5000,
    WINDOW_US = G_USEC_PER_SEC / 10,
    STAYS_BUSY_US = G_USEC_PER_SEC,

    /* An iterator keeps flushed memtables in memory, so a long read replaces it now and then. */
    SEEKS_PER_ITERATOR = 4096,
};

typedef struct ClnDbIterator {
    rocksdb_iterator_t *rocks;
    rocksdb_readoptions_t *options;
    rocksdb_perfcontext_t *counters; /* RocksDB's, for this thread */
    guint seeks;
    ClnBuffer prefix;      /* with the CF byte */
    ClnBuffer upper_bound; /* the least key after those with the prefix; empty for a whole CF */
    ClnBuffer key;         /* the current key, with the CF byte; empty if there is none */
} Iterator;

static void iterator_free(Iterator *iterator)
{
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    rocksdb_readoptions_destroy(iterator->options);
    rocksdb_perfcontext_destroy(iterator->counters);
    cln_buffer_clear(&iterator->prefix);
    cln_buffer_clear(&iterator->upper_bound);
    cln_buffer_clear(&iterator->key);
    g_free(iterator);
}

void cln_db_reader_clear(ClnDbReader *reader)
{
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++)
        g_clear_pointer(&reader->iterators[cf], iterator_free);
    if (reader->snapshot)
        rocksdb_release_snapshot(reader->db->rocks, reader->snapshot);
    g_clear_pointer(&reader->read, rocksdb_readoptions_destroy);
    cln_buffer_clear(&reader->seek_key);
    cln_buffer_clear(&reader->page.key);
    cln_buffer_clear(&reader->page.value);
}

void cln_db_reader_take_snapshot(ClnDbReader *reader)
{
    reader->snapshot = rocksdb_create_snapshot(reader->db->rocks);
}

/* Measuring disk waits. While the files are in the kernel's page cache, reading them on an event
 * loop is cheaper than a hand-off to a worker thread. Once they are not, workers must read them. */

static void record_wait(ClnDiskMonitor *disk, gint64 started, gint64 now)
{
    if (started - disk->window_start > WINDOW_US) {
        disk->window_start = started;
        disk->waited = 0;
    }
    disk->waited += now - started;
    if (disk->waited > MAX_WAIT_PER_WINDOW_US)
        disk->busy_until = now + STAYS_BUSY_US;
}

/* Call this right after a lookup, on its thread. A lookup is also slow if its thread was preempted,
 * so it counts only if the thread read blocks. */
static void record_lookup(ClnDiskMonitor *disk, gint64 started)
{
    static _Thread_local long blocks_read;
    gint64 now = g_get_monotonic_time();
    struct rusage usage;
    if (now - started < SLOW_LOOKUP_US || getrusage(RUSAGE_THREAD, &usage))
        return;
    if (usage.ru_inblock > blocks_read)
        record_wait(disk, started, now);
    blocks_read = usage.ru_inblock;
}

/* Whether, in the last second, lookups waited for the disk for over 5 ms of a 100 ms window. */
static gboolean is_disk_busy(const ClnDiskMonitor *disk)
{
    return disk->busy_until && g_get_monotonic_time() < disk->busy_until;
}

/* RocksDB */

static rocksdb_readoptions_t *new_options(ClnDbReader *reader)
{
    const ClnDb *db = reader->db;
    rocksdb_readoptions_t *options = cln_db_read_options();
    rocksdb_readoptions_set_snapshot(options, reader->snapshot);
    if (reader->mode == CLN_NONBLOCKING && (db->always_cache_only || is_disk_busy(&db->disk))) {
        rocksdb_readoptions_set_read_tier(options, MEMORY_ONLY);
        reader->is_cache_only = TRUE;
    }
    return options;
}

static gboolean get_stored(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error)
{
    if (key.data[0] >= reader->db->n_cfs)
        return FALSE;
    if (!reader->read)
        reader->read = new_options(reader);
    char *status = NULL;
    gint64 started = g_get_monotonic_time();
    rocksdb_pinnableslice_t *found =
        rocksdb_get_pinned_cf(reader->db->rocks, reader->read, reader->db->cfs[key.data[0]],
                              CLN_ROCKSDB_KEY(key), &status);
    record_lookup(&reader->db->disk, started);
    if (!cln_db_check(status, "read", error) || !found)
        return FALSE;
    gsize len = 0;
    const char *data = rocksdb_pinnableslice_value(found, &len);
    cln_buffer_set(value, cln_bytes(data, len));
    rocksdb_pinnableslice_destroy(found);
    /* Before RocksDB 9.1, a cache-only lookup in a file that is not open finds an empty value. */
    return len || !reader->is_cache_only ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "a file may have to be opened");
}

/* Returns the CF's iterator, bounded to @prefix. Without bounds, RocksDB would step through all its
 * own tombstones beyond the prefix in search of a live key. */
static Iterator *iterator_within(ClnDbReader *reader, ClnBytes prefix)
{
    Iterator *iterator = reader->iterators[prefix.data[0]];
    if (!iterator) {
        iterator = reader->iterators[prefix.data[0]] = g_new0(Iterator, 1);
        iterator->options = new_options(reader);
        iterator->counters = rocksdb_perfcontext_create();
    } else if (++iterator->seeks % SEEKS_PER_ITERATOR &&
               cln_bytes_equal(prefix, cln_buffer_bytes(&iterator->prefix))) {
        return iterator;
    }
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    iterator->key.len = 0;
    cln_buffer_set(&iterator->prefix, prefix);
    rocksdb_readoptions_set_iterate_lower_bound(iterator->options,
                                                CLN_ROCKSDB_KEY(iterator->prefix));
    if (prefix.len > 1) {
        cln_buffer_set(&iterator->upper_bound, prefix);
        cln_prefix_successor(&iterator->upper_bound);
        rocksdb_readoptions_set_iterate_upper_bound(iterator->options,
                                                    CLN_ROCKSDB_KEY(iterator->upper_bound));
    } else {
        iterator->upper_bound.len = 0;
        rocksdb_readoptions_set_iterate_upper_bound(iterator->options, NULL, 0);
    }
    iterator->rocks = rocksdb_create_iterator_cf(reader->db->rocks, iterator->options,
                                                 reader->db->cfs[prefix.data[0]]);
    return iterator;
}

/* Copies the iterator's current key, and returns whether that is @key. */
static gboolean update_position(Iterator *iterator, ClnBytes key)
{
    iterator->key.len = 0;
    if (!rocksdb_iter_valid(iterator->rocks))
        return FALSE;
    gsize len = 0;
    const char *data = rocksdb_iter_key(iterator->rocks, &len);
    cln_buffer_append_byte(&iterator->key, key.data[0]);
    cln_buffer_append(&iterator->key, cln_bytes(data, len));
    return cln_bytes_equal(cln_buffer_bytes(&iterator->key), key);
}

static void move(Iterator *iterator, ClnSeek how, ClnBytes key)
{
    gboolean at_key = cln_bytes_equal(cln_buffer_bytes(&iterator->key), key);
    if (!at_key) {
        (how == CLN_BEFORE ? rocksdb_iter_seek_for_prev : rocksdb_iter_seek)(iterator->rocks,
                                                                             CLN_ROCKSDB_KEY(key));
        at_key = update_position(iterator, key);
    }
    if (at_key && how != CLN_AT_OR_AFTER) {
        (how == CLN_BEFORE ? rocksdb_iter_prev : rocksdb_iter_next)(iterator->rocks);
        update_position(iterator, key);
    }
}

static guint64 deletes_skipped(const Iterator *iterator)
{
    return rocksdb_perfcontext_metric(iterator->counters, rocksdb_internal_delete_skipped_count);
}

/* The keys that a move from @key has passed. */
static ClnInterval keys_passed(const Iterator *iterator, ClnSeek how, ClnBytes key)
{
    const ClnBuffer *bound = how == CLN_BEFORE ? &iterator->prefix : &iterator->upper_bound;
    ClnBytes reached = cln_buffer_bytes(iterator->key.len ? &iterator->key : bound);
    return how == CLN_BEFORE ? (ClnInterval){reached, key}
                             : (ClnInterval){key, reached.len ? reached : CLN_ABSENT};
}

/* Returns FALSE only for an error. If there is no such record, the key of @found is absent. */
static gboolean seek_stored(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error)
{
    *found = (ClnRecord){0};
    if (key.data[0] >= reader->db->n_cfs)
        return TRUE;
    gint64 started = g_get_monotonic_time();
    Iterator *iterator = iterator_within(reader, cln_bytes(key.data, prefix_len));
    guint64 skipped = deletes_skipped(iterator);
    move(iterator, how, key);
    record_lookup(&reader->db->disk, started);
    cln_db_note_skips(reader->db, keys_passed(iterator, how, key),
                      deletes_skipped(iterator) - skipped);
    char *status = NULL;
    if (iterator->key.len) {
        found->key = cln_buffer_bytes(&iterator->key);
        found->value.data = (const guint8 *)rocksdb_iter_value(iterator->rocks, &found->value.len);
    } else {
        rocksdb_iter_get_error(iterator->rocks, &status);
    }
    return cln_db_check(status, "read", error);
}

/* Lookups that try the cache first. The version is checked after each lookup, because a writer
 * could begin between an earlier check and the lookup. */

static gboolean check_unchanged(const ClnDbReader *reader, GError **error)
{
    return reader->snapshot || !reader->version_check.version ||
           cln_version_is_unchanged(&reader->version_check) ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the row is being changed");
}

gboolean cln_db_reader_should_read(const ClnDbReader *reader, ClnBytes key)
{
    ClnDb *db = reader->db;
    return !(cln_cache_is_full(db->cache) || is_disk_busy(&db->disk)) ||
           cln_cache_has(db->cache, key);
}

static gboolean get_cached(ClnDbReader *reader, ClnBytes key, const ClnVersionCheck *version_check,
                           ClnBuffer *value, GError **error)
{
    if (cln_cache_get(reader->db->cache, key, value) &&
        (!version_check || cln_version_is_unchanged(version_check)))
        return TRUE;
    if (!get_stored(reader, key, value, error))
        return FALSE;
    if (!reader->skips_cache_fill)
        cln_cache_insert(reader->db->cache, (ClnRecord){key, cln_buffer_bytes(value)},
                         version_check);
    return TRUE;
}

gboolean cln_db_reader_get(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error)
{
    ClnCf cf = key.data[0];
    if (!reader->version_check.version)
        return get_stored(reader, key, value, error);
    if (cf == CLN_CF_HEADERS)
        return get_cached(reader, key, &reader->version_check, value, error);
    if (cf == CLN_CF_VALUES && get_cached(reader, key, NULL, value, error))
        return TRUE;
    gboolean found = cf != CLN_CF_VALUES && get_stored(reader, key, value, error);
    return !*error && check_unchanged(reader, error) && found;
}

gboolean cln_db_reader_seek(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error)
{
    if (key.data[0] != CLN_CF_PAGES || !reader->version_check.version)
        return seek_stored(reader, how, key, prefix_len, found, error) &&
               check_unchanged(reader, error) && found->key.data;

    ClnCacheSeek seek = {key, how == CLN_BEFORE};
    if (how == CLN_AFTER)
        seek.key = cln_successor(&reader->seek_key, key);
    if (cln_cache_seek(reader->db->cache, seek, &reader->page) &&
        cln_version_is_unchanged(&reader->version_check)) {
        *found =
            (ClnRecord){cln_buffer_bytes(&reader->page.key), cln_buffer_bytes(&reader->page.value)};
        return TRUE;
    }
    if (!seek_stored(reader, how, key, prefix_len, found, error) || !check_unchanged(reader, error))
        return FALSE;
    /* A cache-only seek has not read every file, so its result is used but never cached. */
    ClnCacheKeep keep = reader->skips_cache_fill ? CLN_CACHE_KEEP_GAP : CLN_CACHE_KEEP_PAGE;
    cln_cache_record_seek(reader->db->cache, seek, *found,
                          reader->is_cache_only ? CLN_CACHE_KEEP_NOTHING : keep,
                          &reader->version_check);
    return found->key.data != NULL;
}
