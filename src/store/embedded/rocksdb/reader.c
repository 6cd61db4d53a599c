#include "store/embedded/rocksdb/reader.h"

#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

void cln_db_reader_clear(ClnDbReader *reader)
{
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++)
        g_clear_pointer(&reader->iterators[cf], cln_db_iterator_free);
    if (reader->snapshot)
        cln_db_snapshot_free(reader->db, reader->snapshot);
    g_clear_pointer(&reader->read, rocksdb_readoptions_destroy);
    cln_buffer_clear(&reader->seek_key);
    cln_buffer_clear(&reader->page_key);
    cln_buffer_clear(&reader->page);
}

void cln_db_reader_take_snapshot(ClnDbReader *reader)
{
    reader->snapshot = cln_db_snapshot_new(reader->db);
}

/* The version is checked after each lookup, because a writer could begin between an earlier check
 * and the lookup. */
static gboolean check_unchanged(const ClnDbReader *reader, GError **error)
{
    return reader->snapshot || !reader->version_check.version ||
           cln_version_is_unchanged(&reader->version_check) ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the row is being changed");
}

void cln_db_reader_prefetch(const ClnDbReader *reader, const guint32 *hashes, gsize count)
{
    cln_cache_prefetch(reader->db->cache, hashes, count);
}

gboolean cln_db_reader_should_read(const ClnDbReader *reader, ClnBytes key)
{
    ClnDb *db = reader->db;
    return !(cln_cache_is_full(db->cache) || cln_disk_monitor_is_busy(&db->disk)) ||
           cln_cache_has(db->cache, key);
}

gboolean cln_db_reader_get(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error)
{
    ClnCache *cache = reader->db->cache;
    ClnCf cf = key.data[0];
    gboolean is_cached = cln_db_reader_caches(reader, key) && cf != CLN_CF_PAGES;
    /* A large value never changes, so one that is found needs no check. */
    const ClnVersionCheck *check = cf == CLN_CF_VALUES ? NULL : &reader->version_check;
    if (is_cached && cln_cache_get(cache, key, value) &&
        (!check || cln_version_is_unchanged(check)))
        return TRUE;
    gboolean found = cln_db_lookup_get(reader, key, value, error);
    if (*error || ((check || !found) && !check_unchanged(reader, error)))
        return FALSE;
    if (found && is_cached && !reader->skips_cache_fill)
        cln_cache_insert(cache, (ClnRecord){key, cln_buffer_bytes(value)}, check);
    return found;
}

gboolean cln_db_reader_seek(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error)
{
    if (key.data[0] != CLN_CF_PAGES || !reader->version_check.version)
        return cln_db_lookup_seek(reader, how, key, prefix_len, found, error) &&
               check_unchanged(reader, error) && found->key.data;

    ClnCacheSeek seek = {key, how == CLN_BEFORE};
    if (how == CLN_AFTER)
        seek.key = cln_successor(&reader->seek_key, key);
    if (cln_cache_seek(reader->db->cache, seek, &reader->page_key, &reader->page) &&
        cln_version_is_unchanged(&reader->version_check)) {
        *found = (ClnRecord){cln_buffer_bytes(&reader->page_key), cln_buffer_bytes(&reader->page)};
        return TRUE;
    }
    if (!cln_db_lookup_seek(reader, how, key, prefix_len, found, error) ||
        !check_unchanged(reader, error))
        return FALSE;
    /* A cache-only seek has not read every file, so its result is used but never cached. */
    ClnCacheKeep keep = reader->skips_cache_fill ? CLN_CACHE_KEEP_GAP : CLN_CACHE_KEEP_PAGE;
    cln_cache_record_seek(reader->db->cache, seek, *found,
                          reader->is_cache_only ? CLN_CACHE_KEEP_NOTHING : keep,
                          &reader->version_check);
    return found->key.data != NULL;
}
