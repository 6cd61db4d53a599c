#include "store/embedded/rocksdb/compaction.h"

#include "base/error.h"
#include "store/embedded/rocksdb/private.h"

enum {
    /* RocksDB's kForce, which also rewrites the last level. kForceOptimized can stop early. */
    FORCE = 2,
    MIN_SKIPS = 256,
    /* Compacting this many bytes takes about as long as stepping over one dead record. */
    BYTES_PER_SKIP = 64,
};

/* Files */

guint64 cln_db_size_of(ClnDb *db, ClnInterval keys)
{
    ClnBytes from = cln_bytes_after(keys.from, 1);
    /* Every key starts with an id or a letter, and no id gets this high. */
    ClnBytes to = keys.to.data ? cln_bytes_after(keys.to, 1) : cln_bytes_of("\xff\xff\xff\xff");
    guint64 size = 0;
    char *status = NULL;
    rocksdb_approximate_sizes_cf(db->rocks, db->cfs[keys.from.data[0]], 1,
                                 (const char *const *)&from.data, &from.len,
                                 (const char *const *)&to.data, &to.len, &size, &status);
    rocksdb_free(status);
    return size;
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    return cln_bytes_compare(((const ClnDataFile *)a)->first_key,
                             ((const ClnDataFile *)b)->first_key);
}

GArray *cln_db_last_level(ClnDb *db, ClnCf cf, GStringChunk *arena)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(ClnDataFile));
    const rocksdb_livefiles_t *live = rocksdb_livefiles(db->rocks);
    g_auto(ClnBuffer) key = {0};
    int last_level = 1; /* the files of level 0 overlap */
    for (int i = 0, count = rocksdb_livefiles_count(live); i < count; i++) {
        int level = rocksdb_livefiles_level(live, i);
        if (level < last_level ||
            !g_str_equal(rocksdb_livefiles_column_family_name(live, i), cln_cf_names[cf]))
            continue;
        if (level > last_level)
            g_array_set_size(files, 0);
        last_level = level;
        gsize len = 0;
        const char *first = rocksdb_livefiles_smallestkey(live, i, &len);
        cln_key_of_cf(&key, cf);
        cln_buffer_append(&key, cln_bytes(first, len));
        ClnDataFile file = {cln_bytes_copy(arena, cln_buffer_bytes(&key)),
                            rocksdb_livefiles_size(live, i)};
        g_array_append_val(files, file);
    }
    rocksdb_livefiles_destroy(live);
    g_array_sort(files, compare_files);
    return files;
}

/* Compacting */

static guint64 count_failures(const ClnDb *db)
{
    return cln_db_property(db, 0, "rocksdb.background-errors");
}

/* Flushes, unless RocksDB already has every change to @keys and every range delete. */
static gboolean flush_for(ClnDb *db, ClnInterval keys, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->flusher.running);
    const ClnMemtable *active = db->view->active;
    const ClnVersion *first = cln_radix_tree_seek(&active->keys, CLN_AT_OR_AFTER, keys.from);
    gboolean overlaps =
        first && first->key.data[0] == keys.from.data[0] && !cln_ends_before(keys.to, first->key);
    return !(overlaps || active->ranges || db->flusher.flushing_bytes) ||
           cln_db_flush_locked(db, error);
}

gboolean cln_db_compact(ClnDb *db, ClnInterval keys, GError **error)
{
    if (!cln_db_check_health(db, error) || !flush_for(db, keys, error))
        return FALSE;
    guint64 failures = count_failures(db);
    ClnBytes to = keys.to.data ? cln_bytes_after(keys.to, 1) : CLN_ABSENT;
    rocksdb_compactoptions_t *options = rocksdb_compactoptions_create();
    rocksdb_compactoptions_set_exclusive_manual_compaction(options, FALSE);
    rocksdb_compactoptions_set_bottommost_level_compaction(options, FORCE);
    rocksdb_compact_range_cf_opt(db->rocks, db->cfs[keys.from.data[0]], options,
                                 CLN_ROCKSDB_KEY(keys.from), (const char *)to.data, to.len);
    rocksdb_compactoptions_destroy(options);
    /* The C API drops the status. Most failures also stop writes, but a lack of room does not. */
    if (!cln_db_check_health(db, error))
        return FALSE;
    if (cln_db_is_interrupted(db))
        return cln_fail(error, CLN_ERROR_SYSTEM, "the compaction was stopped");
    return count_failures(db) == failures ||
           cln_fail(error, CLN_ERROR_SYSTEM, "a compaction failed in %s; is the disk nearly full?",
                    db->folder->data);
}

/* Compactions of @cf copy the live values out of this @fraction of its oldest blob files. */
static gboolean set_blob_cutoff(ClnDb *db, ClnCf cf, double fraction, GError **error)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE], *status = NULL;
    const char *name = "blob_garbage_collection_age_cutoff";
    const char *value = g_ascii_dtostr(text, sizeof text, fraction);
    rocksdb_set_options_cf(db->rocks, db->cfs[cf], 1, &name, &value, &status);
    return cln_db_check(status, "plan a compaction", error);
}

ClnBlobStats cln_db_blob_stats(const ClnDb *db)
{
    return (ClnBlobStats){
        cln_db_property(db, CLN_CF_VALUES, "rocksdb.num-blob-files"),
        cln_db_property(db, CLN_CF_VALUES, "rocksdb.live-blob-file-size"),
        cln_db_property(db, CLN_CF_VALUES, "rocksdb.live-blob-file-garbage-size"),
    };
}

/* The cutoff is 0 at all other times. Otherwise every compaction would copy those files, even if
 * they hold no garbage. */
gboolean cln_db_collect_blobs(ClnDb *db, guint64 files, GError **error)
{
    g_auto(ClnBuffer) start = {0};
    double fraction = MIN(((double)files + 0.5) / (double)MAX(cln_db_blob_stats(db).files, 1), 1);
    if (!cln_db_check_health(db, error))
        return FALSE;
    gboolean collected =
        set_blob_cutoff(db, CLN_CF_VALUES, fraction, error) &&
        cln_db_compact(db, (ClnInterval){cln_key_of_cf(&start, CLN_CF_VALUES)}, error);
    return set_blob_cutoff(db, CLN_CF_VALUES, 0, collected ? error : NULL) && collected;
}

/* Setting any option, even to the value that it has, makes RocksDB plan its compactions again. */
gboolean cln_db_check_file_ages(ClnDb *db, GError **error)
{
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        if (!cln_db_check_health(db, error) || !set_blob_cutoff(db, cf, 0, error))
            return FALSE;
    }
    return TRUE;
}

/* Dead records that slow reads down */

void cln_db_note_skips(ClnDb *db, ClnInterval keys, guint64 count)
{
    if (G_LIKELY(count < MIN_SKIPS))
        return;
    ClnSkipMonitor *skips = &db->skips;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&skips->mutex);
    skips->total += count;
    if (count < skips->most)
        return;
    skips->most = count;
    cln_buffer_set(&skips->from, keys.from);
    cln_buffer_set(&skips->to, keys.to);
}

gboolean cln_db_compact_skipped(ClnDb *db, GError **error)
{
    ClnSkipMonitor *skips = &db->skips;
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    g_mutex_lock(&skips->mutex);
    guint64 wasted = skips->total * BYTES_PER_SKIP;
    cln_buffer_set(&from, cln_buffer_bytes(&skips->from));
    cln_buffer_set(&to, cln_buffer_bytes(&skips->to));
    g_mutex_unlock(&skips->mutex);

    /* A compaction also flushes a memtable early, and rewrites the files at its edges whole. */
    ClnInterval keys = {cln_buffer_bytes(&from), to.len ? cln_buffer_bytes(&to) : CLN_ABSENT};
    if (!wasted || wasted < cln_db_size_of(db, keys) + db->budget.write_buffer / 2)
        return TRUE;
    gboolean compacted = cln_db_compact(db, keys, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&skips->mutex);
    skips->total = skips->most = 0;
    return compacted;
}
