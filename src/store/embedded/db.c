#include "base/error.h"
#include "store/embedded/db-private.h"
#include "store/embedded/folder.h"

#define MB ((gsize)1 << 20)

enum {
    /* With anything chattier, RocksDB aborts when the disk is full. */
    LOG_FATAL_ONLY = 4,
    XXH3 = 4,
    /* A file that no write disturbs is still rewritten, to drop what has expired in it. */
    REWRITE_AFTER_DAYS = 7,
};

static const char *const space_names[CLN_SPACES] = {"default", "heads", "pages", "marks", "index"};

gboolean cln_db_check(char *status, const char *doing, GError **error)
{
    if (!status)
        return TRUE;
    gboolean busy = g_str_has_prefix(status, "Result incomplete");
    g_set_error(error, CLN_ERROR, busy ? CLN_ERROR_WOULD_WAIT : CLN_ERROR_SYSTEM,
                "could not %s: %s", doing, status);
    rocksdb_free(status);
    return FALSE;
}

/* The collector, as a compaction filter */

typedef struct {
    const ClnCollector *collector;
    ClnSpace space;
    gpointer state;
    ClnBuffer rewritten;
} Filter;

static const char *filter_name(void *data G_GNUC_UNUSED)
{
    return "colonnade";
}

static unsigned char filter_record(void *data, int level G_GNUC_UNUSED, const char *key,
                                   size_t key_len, const char *value, size_t value_len,
                                   char **new_value, size_t *new_len, unsigned char *changed)
{
    Filter *filter = data;
    filter->rewritten.len = 0;
    ClnFate fate = filter->collector->judge(filter->state, filter->space, cln_bytes(key, key_len),
                                            cln_bytes(value, value_len), &filter->rewritten);
    *new_value = (char *)filter->rewritten.data;
    *new_len = filter->rewritten.len;
    *changed = fate == CLN_REWRITE;
    return fate == CLN_DISCARD;
}

static void filter_free(void *data)
{
    Filter *filter = data;
    filter->collector->end(filter->state);
    cln_buffer_clear(&filter->rewritten);
    g_free(filter);
}

static rocksdb_compactionfilter_t *
filter_new(void *pattern, rocksdb_compactionfiltercontext_t *context G_GNUC_UNUSED)
{
    Filter *filter = g_memdup2(pattern, sizeof *filter);
    filter->state = filter->collector->begin(filter->collector->data);
    return rocksdb_compactionfilter_create(filter, filter_free, filter_record, filter_name);
}

/* Options */

static rocksdb_options_t *common_options(const char *log, gsize memory)
{
    rocksdb_options_t *defaults = rocksdb_options_create(), *options = rocksdb_options_create();
    /* The C API has no setter for this. */
    g_autofree char *text =
        g_strdup_printf("periodic_compaction_seconds=%d", REWRITE_AFTER_DAYS * 24 * 60 * 60);
    char *status = NULL;
    rocksdb_get_options_from_string(defaults, text, options, &status);
    g_assert(!status);
    rocksdb_options_destroy(defaults);

    rocksdb_options_set_create_if_missing(options, TRUE);
    rocksdb_options_set_create_missing_column_families(options, TRUE);
    rocksdb_options_set_wal_dir(options, log);
    rocksdb_options_set_info_log_level(options, LOG_FATAL_ONLY);
    rocksdb_options_set_keep_log_file_num(options, 2);
    rocksdb_options_set_stats_dump_period_sec(options, 0);
    rocksdb_options_set_stats_persist_period_sec(options, 0);
    rocksdb_options_set_max_background_jobs(options, MAX(2, (int)g_get_num_processors()));
    rocksdb_options_set_max_file_opening_threads(options, 2);
    rocksdb_options_set_avoid_unnecessary_blocking_io(options, TRUE);
    rocksdb_options_set_bytes_per_sync(options, MB);

    rocksdb_options_set_db_write_buffer_size(options, memory / 4);
    rocksdb_options_set_max_total_wal_size(options, memory);
    rocksdb_options_set_write_buffer_size(options, memory / 8);
    rocksdb_options_set_max_write_buffer_number(options, 3);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(options, TRUE);
    rocksdb_options_set_compression(options, rocksdb_lz4_compression);
    return options;
}

static rocksdb_options_t *space_options(ClnDb *db, ClnSpace space, rocksdb_options_t *common,
                                        rocksdb_cache_t *cache)
{
    rocksdb_options_t *options = rocksdb_options_create_copy(common);
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_block_cache(table, cache);
    rocksdb_block_based_options_set_checksum(table, XXH3);
    rocksdb_block_based_options_set_cache_index_and_filter_blocks(table, TRUE);
    rocksdb_block_based_options_set_pin_l0_filter_and_index_blocks_in_cache(table, TRUE);
    /* These are looked up by whole keys, which are often absent. */
    if (space == CLN_SPACE_HEADS || space == CLN_SPACE_MARKS) {
        rocksdb_block_based_options_set_filter_policy(table,
                                                      rocksdb_filterpolicy_create_bloom_full(10));
        rocksdb_options_set_memtable_whole_key_filtering(options, TRUE);
        rocksdb_options_set_memtable_prefix_bloom_size_ratio(options, 0.01);
    }
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_block_based_options_destroy(table);

    Filter pattern = {&db->collector, space};
    rocksdb_options_set_compaction_filter_factory(
        options, rocksdb_compactionfilterfactory_create(g_memdup2(&pattern, sizeof pattern), g_free,
                                                        filter_new, filter_name));
    return options;
}

/* Opening and closing */

static gboolean open_rocks(ClnDb *db, const char *log, gsize memory, GError **error)
{
    rocksdb_options_t *common = common_options(log, memory), *options[CLN_SPACES];
    rocksdb_cache_t *cache = rocksdb_cache_create_lru(memory / 2);
    for (ClnSpace space = 0; space < CLN_SPACES; space++)
        options[space] = space_options(db, space, common, cache);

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
static gboolean replay_former_log(ClnDb *db, gsize memory, GError **error)
{
    if (!db->folder->former_log)
        return TRUE;
    if (!open_rocks(db, db->folder->former_log, memory, error))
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
    rocksdb_writeoptions_destroy(db->patient_write);
    rocksdb_writeoptions_destroy(db->quick_write);
    g_free(db);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnDb, db_free)

ClnDb *cln_db_open(const char *data_dir, const char *log_dir, guint memory_mb,
                   const ClnCollector *collector, GError **error)
{
    g_autoptr(ClnDb) db = g_new0(ClnDb, 1);
    db->collector = *collector;
    db->patient_write = rocksdb_writeoptions_create();
    db->quick_write = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_no_slowdown(db->quick_write, TRUE);
    db->folder = cln_folder_claim(data_dir, log_dir, error);
    if (!db->folder || !replay_former_log(db, memory_mb * MB, error) ||
        !open_rocks(db, db->folder->log, memory_mb * MB, error) ||
        !cln_folder_open_log(db->folder, error))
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

/* Upkeep */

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
