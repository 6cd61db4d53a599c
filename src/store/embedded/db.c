#include "base/error.h"
#include "store/embedded/folder.h"
#include "store/embedded/hooks.h"
#include "store/embedded/profile.h"

static const char *const space_names[CLN_SPACES] = {"default", "heads", "pages", "marks", "index"};

static gboolean is_busy(const char *status)
{
    return g_str_has_prefix(status, "Result incomplete");
}

gboolean cln_db_check(char *status, const char *doing, GError **error)
{
    if (!status)
        return TRUE;
    g_set_error(error, CLN_ERROR, is_busy(status) ? CLN_ERROR_WOULD_WAIT : CLN_ERROR_SYSTEM,
                "could not %s: %s", doing, status);
    rocksdb_free(status);
    return FALSE;
}

/* Opening and closing */

static gboolean open_rocks(ClnDb *db, const char *log, ClnBudget budget, GError **error)
{
    rocksdb_options_t *common = cln_profile_of_db(budget, log), *options[CLN_SPACES];
    rocksdb_cache_t *cache = rocksdb_cache_create_lru(budget.block_cache);
    for (ClnSpace space = 0; space < CLN_SPACES; space++) {
        options[space] = cln_profile_of_space(space, common, cache);
        cln_hooks_install(options[space], db, space);
    }

    char *status = NULL;
    db->rocks = rocksdb_open_column_families(common, db->folder->data, CLN_SPACES, space_names,
                                             (const rocksdb_options_t *const *)options, db->spaces,
                                             &status);
    for (ClnSpace space = 0; space < CLN_SPACES; space++)
        rocksdb_options_destroy(options[space]);
    rocksdb_cache_destroy(cache);
    rocksdb_options_destroy(common);
    g_autofree char *doing = g_strconcat("open ", db->folder->data, NULL);
    return cln_db_check(status, doing, error);
}

static void close_rocks(ClnDb *db)
{
    for (ClnSpace space = 0; space < CLN_SPACES; space++)
        rocksdb_column_family_handle_destroy(db->spaces[space]);
    g_clear_pointer(&db->rocks, rocksdb_close);
}

/* Opening moves a log's writes into files. */
static gboolean replay_former_log(ClnDb *db, ClnBudget budget, GError **error)
{
    if (!db->folder->former_log)
        return TRUE;
    if (!open_rocks(db, db->folder->former_log, budget, error))
        return FALSE;
    gboolean flushed = cln_db_flush(db, error);
    close_rocks(db);
    return flushed;
}

static void db_free(ClnDb *db)
{
    if (db->rocks)
        close_rocks(db);
    g_clear_pointer(&db->folder, cln_folder_release);
    cln_cache_free(db->cache);
    rocksdb_writeoptions_destroy(db->patient_write);
    rocksdb_writeoptions_destroy(db->quick_write);
    g_free(db);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnDb, db_free)

ClnDb *cln_db_open(const ClnStoreOptions *options, const ClnCollector *collector,
                   ClnMergeFunc merge, GError **error)
{
    ClnBudget budget = cln_budget_of(options->memory_mb);
    g_autoptr(ClnDb) db = g_new0(ClnDb, 1);
    db->cache = cln_cache_new(budget.record_cache);
    db->merge = merge;
    db->collector = *collector;
    db->patient_write = rocksdb_writeoptions_create();
    db->quick_write = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_no_slowdown(db->quick_write, TRUE);
    db->folder = cln_folder_claim(options->data_dir, options->log_dir, error);
    if (!db->folder || !replay_former_log(db, budget, error) ||
        !open_rocks(db, db->folder->log, budget, error) || !cln_folder_open_log(db->folder, error))
        return NULL;
    return g_steal_pointer(&db);
}

void cln_db_interrupt(ClnDb *db)
{
    rocksdb_disable_manual_compaction(db->rocks);
}

gboolean cln_db_close(ClnDb *db, GError **error)
{
    gboolean flushed = cln_db_sync(db, error) && cln_db_flush(db, error);
    if (flushed)
        cln_folder_close_log(db->folder);
    db_free(db);
    return flushed;
}

/* Writing */

gboolean cln_db_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnPace pace, GError **error)
{
    char *status = NULL;
    rocksdb_write(db->rocks, pace == CLN_QUICK ? db->quick_write : db->patient_write, batch,
                  &status);
    gboolean has_failed = status && !is_busy(status);
    if (db->is_failing != has_failed)
        db->is_failing = has_failed;
    return cln_db_check(status, "write", error);
}

gboolean cln_db_merge(const ClnDb *db, ClnBytes record, ClnBytes patch, ClnBuffer *out)
{
    return db->merge(record, &patch, 1, out);
}

/* Upkeep */

static guint64 property(const ClnDb *db, ClnSpace space, const char *name)
{
    guint64 value = 0;
    rocksdb_property_int_cf(db->rocks, db->spaces[space], name, &value);
    return value;
}

ClnStoreStats cln_db_stats(ClnDb *db)
{
    ClnStoreStats stats = {
        .compactions_running = property(db, 0, "rocksdb.num-running-compactions") +
                               property(db, 0, "rocksdb.num-running-flushes"),
        .is_throttled = property(db, 0, "rocksdb.actual-delayed-write-rate") ||
                        property(db, 0, "rocksdb.is-write-stopped"),
        .is_failing = db->is_failing,
    };
    for (ClnSpace space = 0; space < CLN_SPACES; space++) {
        stats.disk_bytes += property(db, space, "rocksdb.total-sst-files-size");
        stats.unflushed_bytes += property(db, space, "rocksdb.cur-size-all-mem-tables");
        stats.compaction_backlog +=
            property(db, space, "rocksdb.estimate-pending-compaction-bytes");
    }
    cln_cache_add_stats(db->cache, &stats);
    return stats;
}

gboolean cln_db_sync(ClnDb *db, GError **error)
{
    char *status = NULL;
    rocksdb_flush_wal(db->rocks, TRUE, &status);
    return cln_db_check(status, "sync the commit log", error);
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
