#include "store/embedded/view.h"

#include "base/error.h"
#include "base/ordered.h"
#include "store/embedded/db-private.h"

enum {
    MEMORY_ONLY = 1, /* RocksDB's kBlockCacheTier */
};

typedef struct ClnIterator {
    rocksdb_iterator_t *rocks;
    rocksdb_readoptions_t *options;
    ClnBuffer prefix; /* with the space */
    ClnBuffer past;   /* the least key after those with the prefix */
    ClnBuffer key;    /* where it stands, with the space; empty if nowhere */
} Iterator;

static void iterator_free(Iterator *iterator)
{
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    rocksdb_readoptions_destroy(iterator->options);
    cln_buffer_clear(&iterator->prefix);
    cln_buffer_clear(&iterator->past);
    cln_buffer_clear(&iterator->key);
    g_free(iterator);
}

void cln_view_clear(ClnView *view)
{
    for (ClnSpace space = 0; space < CLN_SPACES; space++)
        g_clear_pointer(&view->iterators[space], iterator_free);
    if (view->snapshot)
        rocksdb_release_snapshot(view->db->rocks, view->snapshot);
    g_clear_pointer(&view->read, rocksdb_readoptions_destroy);
    cln_buffer_clear(&view->sought);
    cln_buffer_clear(&view->page.key);
    cln_buffer_clear(&view->page.value);
}

void cln_view_freeze(ClnView *view)
{
    view->snapshot = rocksdb_create_snapshot(view->db->rocks);
}

/* RocksDB */

static rocksdb_readoptions_t *new_options(ClnView *view)
{
    const ClnDb *db = view->db;
    rocksdb_readoptions_t *options = cln_db_read_options();
    rocksdb_readoptions_set_snapshot(options, view->snapshot);
    if (view->mode == CLN_NONBLOCKING && (db->always_cache_only || cln_disk_is_busy(&db->disk))) {
        rocksdb_readoptions_set_read_tier(options, MEMORY_ONLY);
        view->is_cache_only = TRUE;
    }
    return options;
}

static gboolean get_stored(ClnView *view, ClnBytes key, ClnBuffer *value, GError **error)
{
    if (!view->read)
        view->read = new_options(view);
    char *status = NULL;
    gint64 started = g_get_monotonic_time();
    rocksdb_pinnableslice_t *found = rocksdb_get_pinned_cf(
        view->db->rocks, view->read, view->db->spaces[key.data[0]], CLN_STORED(key), &status);
    cln_disk_note_lookup(&view->db->disk, started);
    if (!cln_db_check(status, "read", error) || !found)
        return FALSE;
    gsize len = 0;
    const char *data = rocksdb_pinnableslice_value(found, &len);
    cln_buffer_set(value, cln_bytes(data, len));
    rocksdb_pinnableslice_destroy(found);
    return TRUE;
}

/* The bounds keep RocksDB from wading through its own delete markers beyond them. */
static Iterator *iterator_within(ClnView *view, ClnBytes prefix)
{
    Iterator *iterator = view->iterators[prefix.data[0]];
    if (!iterator) {
        iterator = view->iterators[prefix.data[0]] = g_new0(Iterator, 1);
        iterator->options = new_options(view);
    } else if (cln_bytes_equal(prefix, cln_buffer_bytes(&iterator->prefix))) {
        return iterator;
    }
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    iterator->key.len = 0;
    cln_buffer_set(&iterator->prefix, prefix);
    cln_buffer_set(&iterator->past, prefix);
    cln_ordered_skip_past(&iterator->past);
    rocksdb_readoptions_set_iterate_lower_bound(iterator->options, CLN_STORED(iterator->prefix));
    rocksdb_readoptions_set_iterate_upper_bound(iterator->options, CLN_STORED(iterator->past));
    iterator->rocks = rocksdb_create_iterator_cf(view->db->rocks, iterator->options,
                                                 view->db->spaces[prefix.data[0]]);
    return iterator;
}

/* Notes where @iterator has come to, and returns whether that is @key. */
static gboolean arrive(Iterator *iterator, ClnBytes key)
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
                                                                             CLN_STORED(key));
        at_key = arrive(iterator, key);
    }
    if (at_key && how != CLN_AT_OR_AFTER) {
        (how == CLN_BEFORE ? rocksdb_iter_prev : rocksdb_iter_next)(iterator->rocks);
        arrive(iterator, key);
    }
}

/* Returns FALSE only where it fails. */
static gboolean seek_stored(ClnView *view, ClnSeek how, ClnBytes key, gsize shared,
                            ClnRecord *found, GError **error)
{
    gint64 started = g_get_monotonic_time();
    Iterator *iterator = iterator_within(view, cln_bytes(key.data, shared));
    move(iterator, how, key);
    cln_disk_note_lookup(&view->db->disk, started);
    char *status = NULL;
    *found = (ClnRecord){0};
    if (iterator->key.len) {
        found->key = cln_buffer_bytes(&iterator->key);
        found->value.data = (const guint8 *)rocksdb_iter_value(iterator->rocks, &found->value.len);
    } else {
        rocksdb_iter_get_error(iterator->rocks, &status);
    }
    return cln_db_check(status, "read", error);
}

guint64 cln_view_deletes_skipped(void)
{
    rocksdb_perfcontext_t *counts = rocksdb_perfcontext_create();
    guint64 skipped = rocksdb_perfcontext_metric(counts, rocksdb_internal_delete_skipped_count);
    rocksdb_perfcontext_destroy(counts);
    return skipped;
}

/* The cache first. The watch is asked after each lookup, since only then does it vouch for it. */

static gboolean is_watching(const ClnView *view, ClnBytes key, ClnSpace space)
{
    return key.data[0] == space && view->watch.stamp;
}

static gboolean check_unchanged(const ClnView *view, GError **error)
{
    return view->snapshot || cln_watch_holds(&view->watch) ||
           cln_fail(error, CLN_ERROR_WOULD_BLOCK, "the row is being changed");
}

gboolean cln_view_is_near(const ClnView *view, ClnBytes key)
{
    ClnDb *db = view->db;
    return !(cln_cache_is_full(db->cache) || cln_disk_is_busy(&db->disk)) ||
           cln_cache_has(db->cache, key);
}

gboolean cln_view_get(ClnView *view, ClnBytes key, ClnBuffer *value, GError **error)
{
    if (is_watching(view, key, CLN_SPACE_PAGES))
        return get_stored(view, key, value, error) && check_unchanged(view, error);
    if (!is_watching(view, key, CLN_SPACE_HEADS))
        return get_stored(view, key, value, error);
    if (cln_cache_get(view->db->cache, key, value) && cln_watch_holds(&view->watch))
        return TRUE;
    if (!get_stored(view, key, value, error))
        return FALSE;
    if (!view->is_sated)
        cln_cache_offer(view->db->cache, (ClnRecord){key, cln_buffer_bytes(value)}, &view->watch);
    return TRUE;
}

gboolean cln_view_seek(ClnView *view, ClnSeek how, ClnBytes key, gsize shared, ClnRecord *found,
                       GError **error)
{
    if (!is_watching(view, key, CLN_SPACE_PAGES))
        return seek_stored(view, how, key, shared, found, error) && found->key.data;

    ClnCacheSeek seek = {key, how == CLN_BEFORE};
    if (how == CLN_AFTER)
        seek.key = cln_successor(&view->sought, key);
    if (cln_cache_seek(view->db->cache, seek, &view->page) && cln_watch_holds(&view->watch)) {
        *found =
            (ClnRecord){cln_buffer_bytes(&view->page.key), cln_buffer_bytes(&view->page.value)};
        return TRUE;
    }
    if (!seek_stored(view, how, key, shared, found, error) || !check_unchanged(view, error))
        return FALSE;
    /* A cache-only seek has not read every file, so its result is used but never remembered. */
    ClnCacheKeep keep = view->is_sated ? CLN_CACHE_KEEP_GAP : CLN_CACHE_KEEP_PAGE;
    cln_cache_learn(view->db->cache, seek, *found,
                    view->is_cache_only ? CLN_CACHE_KEEP_NOTHING : keep, &view->watch);
    return found->key.data != NULL;
}
