#include <sys/statvfs.h>

#include "base/error.h"
#include "store/embedded/db-private.h"

static gboolean is_busy(const char *status)
{
    return g_str_has_prefix(status, "Result incomplete");
}

gboolean cln_db_check(char *status, const char *doing, GError **error)
{
    if (!status)
        return TRUE;
    /* Where a table is missing, RocksDB names the last place that it looked in. */
    g_autoptr(GString) text = g_string_new(status);
    g_string_replace(text, ".ldb:", ".sst:", 1);
    g_set_error(error, CLN_ERROR, is_busy(status) ? CLN_ERROR_WOULD_BLOCK : CLN_ERROR_SYSTEM,
                "could not %s: %s", doing, text->str);
    rocksdb_free(status);
    return FALSE;
}

const ClnFolder *cln_db_folder(const ClnDb *db)
{
    return db->folder;
}

/* Before RocksDB 8.7, an iterator that honours range tombstones can lose an error as it steps into
 * the next file of a level, and then skips the rest of that level. */
rocksdb_readoptions_t *cln_db_read_options(void)
{
    rocksdb_readoptions_t *options = rocksdb_readoptions_create();
    rocksdb_readoptions_set_ignore_range_deletions(options, TRUE);
    return options;
}

/* Writing */

gboolean cln_db_check_synced(ClnDb *db, GError **error)
{
    if (G_LIKELY(!db->has_sync_failed))
        return TRUE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&db->failure_mutex);
    return cln_fail(error, CLN_ERROR_SYSTEM, "%s", db->sync_failure);
}

gboolean cln_db_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnWaitMode mode, GError **error)
{
    if (!cln_db_check_synced(db, error))
        return FALSE;
    char *status = NULL;
    rocksdb_write(db->rocks, mode == CLN_NONBLOCKING ? db->quick_write : db->patient_write, batch,
                  &status);
    if (!cln_db_check(status, "write", error))
        return FALSE;
    cln_db_note_write(db, batch);
    return TRUE;
}

gboolean cln_db_delete_range(ClnDb *db, ClnSpace space, ClnSpan keys, GError **error)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    rocksdb_writebatch_delete_range_cf(batch, db->spaces[space], (const char *)keys.from.data,
                                       keys.from.len, (const char *)keys.to.data, keys.to.len);
    gboolean written = cln_db_write(db, batch, CLN_BLOCKING, error);
    rocksdb_writebatch_destroy(batch);
    return written;
}

gboolean cln_db_merge(const ClnDb *db, ClnBytes record, ClnBytes patch, ClnBuffer *out)
{
    return db->merge(record, &patch, 1, out);
}

/* Upkeep */

static guint64 room_in(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) ? 0 : (guint64)disk.f_bavail * disk.f_frsize;
}

ClnDbStats cln_db_stats(ClnDb *db)
{
    ClnDbStats stats = {
        .disk_free_bytes = MIN(room_in(db->folder->data), room_in(db->folder->log)),
        .compactions_running = cln_db_property(db, 0, "rocksdb.num-running-compactions") +
                               cln_db_property(db, 0, "rocksdb.num-running-flushes"),
        .is_throttled = cln_db_property(db, 0, "rocksdb.actual-delayed-write-rate") ||
                        cln_db_property(db, 0, "rocksdb.is-write-stopped"),
        .cache = cln_cache_stats(db->cache),
    };
    for (ClnSpace space = 0; space < CLN_SPACES; space++) {
        stats.disk_bytes += cln_db_property(db, space, "rocksdb.total-sst-files-size");
        stats.unflushed_bytes += cln_db_property(db, space, "rocksdb.cur-size-all-mem-tables");
        stats.compaction_backlog +=
            cln_db_property(db, space, "rocksdb.estimate-pending-compaction-bytes");
    }
    return stats;
}

static gboolean verify_space(ClnDb *db, ClnSpace space, ClnProgressFunc progress, gpointer data,
                             GError **error)
{
    rocksdb_readoptions_t *options = cln_db_read_options();
    rocksdb_readoptions_set_fill_cache(options, FALSE);
    rocksdb_iterator_t *records = rocksdb_create_iterator_cf(db->rocks, options, db->spaces[space]);
    gboolean goes_on = TRUE;
    for (rocksdb_iter_seek_to_first(records); goes_on && rocksdb_iter_valid(records);
         rocksdb_iter_next(records)) {
        gsize size = 0;
        rocksdb_iter_value(records, &size);
        goes_on = !progress || progress(data, size, error);
    }
    char *status = NULL;
    if (goes_on)
        rocksdb_iter_get_error(records, &status);
    rocksdb_iter_destroy(records);
    rocksdb_readoptions_destroy(options);
    return goes_on && cln_db_check(status, "read", error);
}

gboolean cln_db_verify(ClnDb *db, ClnProgressFunc progress, gpointer data, GError **error)
{
    for (ClnSpace space = 0; space < CLN_SPACES; space++) {
        if (!verify_space(db, space, progress, data, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_db_checkpoint(ClnDb *db, const char *path, GError **error)
{
    char *status = NULL;
    rocksdb_checkpoint_t *checkpoint = rocksdb_checkpoint_object_create(db->rocks, &status);
    if (checkpoint) {
        rocksdb_checkpoint_create(checkpoint, path, 0, &status);
        rocksdb_checkpoint_object_destroy(checkpoint);
        cln_db_fill_memtable(db);
    }
    return cln_db_check(status, "make a snapshot", error);
}

gboolean cln_db_flush(ClnDb *db, GError **error)
{
    char *status = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    for (ClnSpace space = 0; space < CLN_SPACES && !status; space++)
        rocksdb_flush_cf(db->rocks, options, db->spaces[space], &status);
    rocksdb_flushoptions_destroy(options);
    return cln_db_check(status, "write the data files", error);
}

void cln_db_compact(ClnDb *db, ClnSpace space, ClnSpan keys)
{
    rocksdb_compactoptions_t *options = rocksdb_compactoptions_create();
    rocksdb_compactoptions_set_exclusive_manual_compaction(options, FALSE);
    rocksdb_compact_range_cf_opt(db->rocks, db->spaces[space], options,
                                 (const char *)keys.from.data, keys.from.len,
                                 (const char *)keys.to.data, keys.to.len);
    rocksdb_compactoptions_destroy(options);
}
