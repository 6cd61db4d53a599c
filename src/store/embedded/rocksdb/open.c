/* Opening RocksDB, recovering its log, and closing it. */
#include "base/error.h"
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

typedef enum {
    READ_WRITE,
    READ_ONLY, /* changes no file */
} OpenMode;

/* Each format has the CFs of the one before, and may add more at the end. */
static guint count_stored_cfs(const rocksdb_options_t *options, const char *path)
{
    char *status = NULL;
    gsize count = 0;
    char **names = rocksdb_list_column_families(options, path, &count, &status);
    rocksdb_list_column_families_destroy(names, count);
    /* The opening will meet the same error, and report it. */
    return cln_db_check(status, "read", NULL) ? (guint)CLAMP(count, CLN_CF_VALUES, CLN_CF_COUNT)
                                              : CLN_CF_COUNT;
}

static gboolean open_rocks(ClnDb *db, const char *log, OpenMode mode, GError **error)
{
    rocksdb_options_t *common = cln_db_options(db->budget, log), *options[CLN_CF_COUNT];
    /* Only a new store may be created. Recreating one that lost a file would delete the rest. */
    rocksdb_options_set_create_if_missing(common, db->folder->is_new);
    rocksdb_options_set_create_missing_column_families(common, db->folder->is_new);
    rocksdb_cache_t *cache = rocksdb_cache_create_lru(db->budget.block_cache);
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        options[cf] = cln_db_cf_options(cf, db->budget, common, cache);
        cln_db_install_callbacks(options[cf], db, cf);
    }

    char *status = NULL;
    const char *path = db->folder->data;
    const rocksdb_options_t *const *each = (const rocksdb_options_t *const *)options;
    db->n_cfs = mode == READ_WRITE ? CLN_CF_COUNT : count_stored_cfs(common, path);
    db->rocks =
        mode == READ_WRITE
            ? rocksdb_open_column_families(common, path, CLN_CF_COUNT, cln_cf_names, each, db->cfs,
                                           &status)
            : rocksdb_open_for_read_only_column_families(common, path, (int)db->n_cfs, cln_cf_names,
                                                         each, db->cfs, FALSE, &status);
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++)
        rocksdb_options_destroy(options[cf]);
    rocksdb_cache_destroy(cache);
    rocksdb_options_destroy(common);
    g_autofree char *doing = g_strconcat("open ", path, NULL);
    return cln_db_check(status, doing, error);
}

static void close_rocks(ClnDb *db)
{
    for (ClnCf cf = 0; cf < db->n_cfs; cf++)
        rocksdb_column_family_handle_destroy(db->cfs[cf]);
    g_clear_pointer(&db->rocks, rocksdb_close);
}

/* Recovery after a crash */

static gboolean refuse_log(const ClnFolder *folder, const char *log, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(log, error);
    g_autoptr(GString) files = g_string_new(NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (cln_folder_is_log_file(names->pdata[i]))
            g_string_append_printf(files, "%s%s", files->len ? ", " : "", (char *)names->pdata[i]);
    }
    return names && cln_fail(error, CLN_ERROR_DAMAGED,
                             "the commit log in %s (%s) is damaged: it lacks writes that were "
                             "synced; restore a snapshot, or delete %s/" CLN_SYNCED_FILE
                             " to start with the writes before the damage",
                             log, files->len ? files->str : "no file", folder->data);
}

/* RocksDB deletes a log once it has replayed what it can. So a read-only opening checks first that
 * the replay reaches the last synced write. */
static gboolean check_unclosed_log(ClnDb *db, const ClnRecoveryInfo *recovery, GError **error)
{
    if (!recovery->unclosed_log || !recovery->sequence)
        return TRUE;
    if (!open_rocks(db, recovery->unclosed_log, READ_ONLY, error))
        return FALSE;
    guint64 reached = cln_db_sequence(db);
    close_rocks(db);
    return reached >= recovery->sequence || refuse_log(db->folder, recovery->unclosed_log, error);
}

/* If the log's folder has been changed since the crash, flushes the old log into data files. */
static gboolean replay_moved_log(ClnDb *db, const ClnRecoveryInfo *recovery, GError **error)
{
    g_autofree char *log = g_canonicalize_filename(db->folder->log, NULL);
    if (!recovery->unclosed_log || g_str_equal(recovery->unclosed_log, log))
        return TRUE;
    if (!open_rocks(db, recovery->unclosed_log, READ_WRITE, error))
        return FALSE;
    gboolean flushed = cln_db_flush(db, error);
    close_rocks(db);
    return flushed;
}

/* Opening and closing */

static gboolean open_folder(ClnDb *db, GError **error)
{
    ClnFolder *folder = db->folder;
    g_auto(ClnRecoveryInfo) recovery = {0};
    if (!cln_folder_lock_data(folder, error) || !cln_folder_check_if_new(folder, error) ||
        !cln_recovery_info_read(&recovery, folder, error) || !cln_folder_lock_log(folder, error) ||
        !check_unclosed_log(db, &recovery, error) || !replay_moved_log(db, &recovery, error) ||
        !cln_recovery_check_log(&recovery, folder, error) ||
        !open_rocks(db, folder->log, READ_WRITE, error) || !cln_db_check_library(db, error) ||
        (folder->is_new && !cln_folder_write_format(folder, error)))
        return FALSE;
    db->log_sync = cln_log_sync_begin(folder, error);
    return db->log_sync != NULL;
}

static void db_free(ClnDb *db)
{
    if (db->rocks)
        close_rocks(db);
    g_clear_pointer(&db->log_sync, cln_log_sync_free);
    cln_folder_free(db->folder);
    g_mutex_clear(&db->syncing);
    g_mutex_clear(&db->failure_mutex);
    g_mutex_clear(&db->making_room);
    g_mutex_clear(&db->skips.mutex);
    cln_buffer_clear(&db->skips.from);
    cln_buffer_clear(&db->skips.to);
    g_free(db->sync_failure);
    cln_cache_free(db->cache);
    rocksdb_writeoptions_destroy(db->blocking_write);
    rocksdb_writeoptions_destroy(db->nonblocking_write);
    g_free(db);
}

static ClnDb *db_new(ClnFolder *folder, guint memory_mb, const ClnEmbeddedTuning *tuning)
{
    ClnDb *db = g_new0(ClnDb, 1);
    db->folder = folder;
    db->budget = cln_memory_budget_of(memory_mb, tuning);
    db->cache = cln_cache_new(db->budget.record_cache);
    db->blocking_write = rocksdb_writeoptions_create();
    db->nonblocking_write = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_no_slowdown(db->nonblocking_write, TRUE);
    g_mutex_init(&db->syncing);
    g_mutex_init(&db->failure_mutex);
    g_mutex_init(&db->making_room);
    g_mutex_init(&db->skips.mutex);
    return db;
}

ClnDb *cln_db_open(ClnFolder *folder, guint memory_mb, const ClnEmbeddedTuning *tuning,
                   const ClnCompactionFilter *compaction_filter, GError **error)
{
    ClnDb *db = db_new(folder, memory_mb, tuning);
    if (compaction_filter)
        db->compaction_filter = *compaction_filter;
    db->always_cache_only = tuning->always_cache_only;
    if (open_folder(db, error))
        return db;
    db_free(db);
    return NULL;
}

ClnDb *cln_db_open_read_only(const char *path, const ClnRecoveryInfo *recovery, guint memory_mb,
                             GError **error)
{
    const char *log = recovery->unclosed_log ? recovery->unclosed_log : path;
    ClnDb *db = db_new(cln_folder_new_at(path, log), memory_mb, &(ClnEmbeddedTuning){0});
    if (open_rocks(db, log, READ_ONLY, error) &&
        (cln_db_sequence(db) >= recovery->sequence ||
         (recovery->unclosed_log ? refuse_log(db->folder, log, error)
                                 : cln_fail(error, CLN_ERROR_DAMAGED,
                                            "the commit log lacks writes that were synced"))))
        return db;
    db_free(db);
    return NULL;
}

void cln_db_interrupt(ClnDb *db)
{
    db->interruptions++;
    rocksdb_disable_manual_compaction(db->rocks);
}

void cln_db_end_interruption(ClnDb *db)
{
    rocksdb_enable_manual_compaction(db->rocks);
    db->interruptions--;
}

gboolean cln_db_is_interrupted(const ClnDb *db)
{
    return db->interruptions > 0;
}

gboolean cln_db_close(ClnDb *db, GError **error)
{
    if (!db->log_sync) {
        db_free(db); /* It was opened read-only. */
        return TRUE;
    }
    gboolean flushed = cln_db_sync(db, error) && cln_db_flush(db, error) && cln_db_sync(db, error);
    close_rocks(db);
    if (flushed)
        cln_log_sync_end(db->log_sync);
    db_free(db);
    return flushed;
}
