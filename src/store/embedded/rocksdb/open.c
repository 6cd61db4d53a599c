/* Opening RocksDB, replaying the commit log, and closing both. */
#include "base/error.h"
#include "store/embedded/log/replay.h"
#include "store/embedded/rocksdb/private.h"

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

static gboolean open_rocks(ClnDb *db, gboolean is_read_only, GError **error)
{
    rocksdb_options_t *common = cln_db_options(db->budget), *options[CLN_CF_COUNT];
    /* The commit log of format 1 is RocksDB's own, and RocksDB replays it. */
    if (is_read_only)
        rocksdb_options_set_wal_dir(common, db->folder->log);
    /* Only a new store may be created. Recreating one that lost a file would delete the rest. */
    rocksdb_options_set_create_if_missing(common, db->folder->is_new);
    rocksdb_options_set_create_missing_column_families(common, db->folder->is_new);
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++) {
        options[cf] = cln_db_cf_options(cf, db->budget, common, db->block_cache);
        cln_db_install_callbacks(options[cf], db, cf);
    }

    char *status = NULL;
    const char *path = db->folder->data;
    const rocksdb_options_t *const *each = (const rocksdb_options_t *const *)options;
    db->n_cfs = is_read_only ? count_stored_cfs(common, path) : CLN_CF_COUNT;
    db->rocks = is_read_only
                    ? rocksdb_open_for_read_only_column_families(
                          common, path, (int)db->n_cfs, cln_cf_names, each, db->cfs, FALSE, &status)
                    : rocksdb_open_column_families(common, path, CLN_CF_COUNT, cln_cf_names, each,
                                                   db->cfs, &status);
    for (ClnCf cf = 0; cf < CLN_CF_COUNT; cf++)
        rocksdb_options_destroy(options[cf]);
    rocksdb_options_destroy(common);
    g_autofree char *doing = g_strconcat("open ", path, NULL);
    if (!cln_db_check(status, doing, error))
        return FALSE;
    cln_db_balance_caches(db);
    return TRUE;
}

static void close_rocks(ClnDb *db)
{
    for (ClnCf cf = 0; cf < db->n_cfs; cf++)
        rocksdb_column_family_handle_destroy(db->cfs[cf]);
    g_clear_pointer(&db->rocks, rocksdb_close);
}

/* Recovery after a crash */

static gboolean read_flushed_sequence(ClnDb *db, GError **error)
{
    if (!cln_db_has_cf(db, CLN_CF_VALUES)) {
        db->sequence = rocksdb_get_latest_sequence_number(db->rocks); /* in format 1 */
        return TRUE;
    }
    ClnDbReader reader = {db, CLN_BLOCKING};
    g_auto(ClnBuffer) key = {0};
    g_auto(ClnBuffer) value = {0};
    g_autoptr(GError) failure = NULL;
    if (cln_db_reader_get(&reader, cln_key_of_meta(&key, CLN_META_FLUSHED), &value, &failure))
        db->sequence = db->flusher.copied = cln_load_be(value.data, MIN(value.len, 8));
    cln_db_reader_clear(&reader);
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return !failure;
}

/* If @flushes, it also writes the commits to the data files. */
static gboolean replay(ClnDb *db, const char *log, const ClnRecoveryInfo *recovery,
                       gboolean flushes, GError **error)
{
    if (!read_flushed_sequence(db, error))
        return FALSE;
    g_auto(ClnLogReplay) commits = {db->folder->data, log, recovery, db->sequence, flushes};
    for (ClnBytes record; cln_log_replay_next(&commits, &db->active->arena, &record, error);) {
        if (record.data)
            cln_db_add_to_memtable(db, record);
        if (flushes && (!record.data || cln_db_is_memtable_full(db)) && !cln_db_flush(db, error))
            return FALSE;
        if (!record.data)
            return TRUE;
    }
    return FALSE;
}

/* Opening and closing */

static gboolean open_folder(ClnDb *db, gint64 (*clock)(void), GError **error)
{
    ClnFolder *folder = db->folder;
    g_auto(ClnRecoveryInfo) recovery = {0};
    if (!cln_folder_lock_data(folder, error) || !cln_folder_check_if_new(folder, error) ||
        !cln_recovery_info_read(&recovery, folder, error) || !cln_folder_lock_log(folder, error) ||
        !cln_recovery_check_log(&recovery, folder, error) || !open_rocks(db, FALSE, error) ||
        !cln_db_check_library(db, error) ||
        (folder->is_new && !cln_folder_write_format(folder, error)))
        return FALSE;
    /* The log's folder may have been changed since a crash. */
    const char *old_log = recovery.unclosed_log ? recovery.unclosed_log : folder->log;
    if (!replay(db, old_log, &recovery, TRUE, error) ||
        !cln_log_files_delete(old_log, G_MAXUINT64, error) ||
        !(db->log = cln_log_open(folder, db->sequence, clock, error)))
        return FALSE;
    cln_flusher_start(db);
    return TRUE;
}

static void db_free(ClnDb *db)
{
    if (db->rocks)
        close_rocks(db);
    cln_folder_free(db->folder);
    cln_memtable_free(db->active);
    g_clear_pointer(&db->view->frozen, cln_memtable_free);
    g_free(db->view);
    g_mutex_clear(&db->flusher.running);
    g_mutex_clear(&db->flusher.mutex);
    g_cond_clear(&db->flusher.wanted);
    g_cond_clear(&db->flusher.progressed);
    g_free(db->flusher.failure);
    g_mutex_clear(&db->throttle.mutex);
    g_cond_clear(&db->throttle.lifted);
    g_mutex_clear(&db->snapshots.mutex);
    g_mutex_clear(&db->skips.mutex);
    cln_buffer_clear(&db->skips.from);
    cln_buffer_clear(&db->skips.to);
    cln_cache_free(db->cache);
    rocksdb_cache_destroy(db->block_cache);
    rocksdb_writeoptions_destroy(db->unlogged);
    g_aligned_free(db);
}

static ClnDb *db_new(ClnFolder *folder, guint memory_mb, const ClnEmbeddedTuning *tuning)
{
    ClnDb *db = g_aligned_alloc0(1, sizeof *db, _Alignof(ClnDb));
    db->folder = folder;
    db->budget = cln_memory_budget_of(memory_mb, tuning);
    db->cache = cln_cache_new(MIN(db->budget.caches, db->budget.max_record_cache));
    /* Its first capacity decides how many shards it has, and each must hold many blocks. */
    db->block_cache = rocksdb_cache_create_lru(db->budget.caches / 16);
    db->active = cln_memtable_new();
    db->view = g_memdup2(&(ClnMemtableView){db->active}, sizeof(ClnMemtableView));
    db->unlogged = rocksdb_writeoptions_create();
    rocksdb_writeoptions_disable_WAL(db->unlogged, TRUE);
    g_mutex_init(&db->flusher.running);
    g_mutex_init(&db->flusher.mutex);
    g_cond_init(&db->flusher.wanted);
    g_cond_init(&db->flusher.progressed);
    g_mutex_init(&db->throttle.mutex);
    g_cond_init(&db->throttle.lifted);
    g_mutex_init(&db->snapshots.mutex);
    g_mutex_init(&db->skips.mutex);
    return db;
}

ClnDb *cln_db_open(ClnFolder *folder, guint memory_mb, const ClnEmbeddedTuning *tuning,
                   const ClnCompactionFilter *compaction_filter, gint64 (*clock)(void),
                   GError **error)
{
    ClnDb *db = db_new(folder, memory_mb, tuning);
    if (compaction_filter)
        db->compaction_filter = *compaction_filter;
    db->always_cache_only = tuning->always_cache_only;
    if (open_folder(db, clock, error))
        return db;
    db_free(db);
    return NULL;
}

ClnDb *cln_db_open_read_only(const char *path, const ClnRecoveryInfo *recovery, guint memory_mb,
                             GError **error)
{
    const char *log = recovery->unclosed_log ? recovery->unclosed_log : path;
    ClnDb *db = db_new(cln_folder_new_at(path, log), memory_mb, &(ClnEmbeddedTuning){0});
    if (open_rocks(db, TRUE, error) && replay(db, log, recovery, FALSE, error))
        return db;
    db_free(db);
    return NULL;
}

gboolean cln_db_close(ClnDb *db, GError **error)
{
    if (!db->log) {
        db_free(db); /* It was opened read-only. */
        return TRUE;
    }
    cln_flusher_stop(db);
    gboolean flushed = cln_db_sync(db, error) && cln_db_flush(db, error) && cln_db_sync(db, error);
    close_rocks(db);
    cln_log_close(db->log, flushed);
    db_free(db);
    return flushed;
}
