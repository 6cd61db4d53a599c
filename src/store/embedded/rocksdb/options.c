/* RocksDB's options, and the division of the memory setting. None of this is part of the format. */
#include "store/embedded/rocksdb/private.h"

#define MB ((gsize)1 << 20)

enum {
    /* Set aside for code, stacks, connections and the allocator's caches. */
    PROCESS_MB = 48,
    MIN_STORE_MB = 16,
    /* With a more verbose info log, RocksDB aborts when the disk is full. */
    LOG_FATAL_ONLY = 4,
    XXH3 = 4,
    /* Even a file that no write overlaps is compacted this often, to drop what has expired. */
    REWRITE_AFTER_DAYS = 7,
    /* The more flushes a compaction waits for, the less often the next level is rewritten. */
    FLUSHES_PER_COMPACTION = 8,
};

/* Frees @base, and returns a copy with the settings in @text, which never come from a user. */
static rocksdb_options_t *amend(rocksdb_options_t *base, const char *text)
{
    char *status = NULL;
    rocksdb_options_t *amended = rocksdb_options_create();
    rocksdb_get_options_from_string(base, text, amended, &status);
    g_assert_cmpstr(status, ==, NULL);
    rocksdb_options_destroy(base);
    return amended;
}

ClnMemoryBudget cln_memory_budget_of(guint memory_mb, const ClnEmbeddedTuning *tuning)
{
    gsize percent = (MAX(memory_mb, PROCESS_MB + MIN_STORE_MB) - PROCESS_MB) * MB / 100;
    /* Up to three write buffers are in use: while one is flushed, two CFs may be filling. */
    return (ClnMemoryBudget){tuning->cache_bytes ? tuning->cache_bytes : 65 * percent, 11 * percent,
                             7 * percent, tuning->rocksdb_options};
}

rocksdb_options_t *cln_db_options(ClnMemoryBudget budget, const char *log_dir)
{
    /* The C API has no setter for this. */
    g_autofree char *text =
        g_strdup_printf("periodic_compaction_seconds=%d", REWRITE_AFTER_DAYS * 24 * 60 * 60);
    rocksdb_options_t *options = amend(rocksdb_options_create(), text);

    rocksdb_options_set_wal_dir(options, log_dir);
    rocksdb_options_set_info_log_level(options, LOG_FATAL_ONLY);
    rocksdb_options_set_keep_log_file_num(options, 2);
    rocksdb_options_set_stats_dump_period_sec(options, 0);
    rocksdb_options_set_stats_persist_period_sec(options, 0);
    /* Before RocksDB 8.7, a failed flush can lose or misorder the output of a concurrent one. */
    rocksdb_options_set_max_background_flushes(options, 1);
    rocksdb_options_set_max_background_compactions(options,
                                                   MAX(1, (int)g_get_num_processors() - 1));
    /* Before 9.1, a cache-only read of a file that is not open finds an empty value. */
    rocksdb_options_set_max_open_files(options, -1);
    rocksdb_options_set_max_file_opening_threads(options, 2);
    rocksdb_options_set_avoid_unnecessary_blocking_io(options, TRUE);
    rocksdb_options_set_bytes_per_sync(options, MB);

    rocksdb_options_set_write_buffer_size(options, budget.write_buffer);
    rocksdb_options_set_db_write_buffer_size(options, 2 * budget.write_buffer);
    rocksdb_options_set_max_write_buffer_number(options, 3);
    rocksdb_options_set_max_total_wal_size(options, 16 * budget.write_buffer);
    rocksdb_options_set_level0_file_num_compaction_trigger(options, FLUSHES_PER_COMPACTION);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(options, TRUE);
    rocksdb_options_set_compression(options, rocksdb_lz4_compression);
    return options;
}

rocksdb_options_t *cln_db_cf_options(ClnCf cf, ClnMemoryBudget budget, rocksdb_options_t *of_db,
                                     rocksdb_cache_t *block_cache)
{
    rocksdb_options_t *options = rocksdb_options_create_copy(of_db);
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_block_cache(table, block_cache);
    rocksdb_block_based_options_set_checksum(table, XXH3);
    /* Indexes and filters grow with the data, so they are partitioned and cached like it. */
    rocksdb_block_based_options_set_cache_index_and_filter_blocks(table, TRUE);
    rocksdb_block_based_options_set_index_type(
        table, rocksdb_block_based_table_index_type_two_level_index_search);
    rocksdb_block_based_options_set_pin_top_level_index_and_filter(table, TRUE);
    /* These CFs get point lookups of keys that often do not exist, so they have Bloom filters. */
    if (cf == CLN_CF_HEADERS || cf == CLN_CF_TOMBSTONES) {
        rocksdb_block_based_options_set_filter_policy(table,
                                                      rocksdb_filterpolicy_create_bloom_full(10));
        rocksdb_block_based_options_set_partition_filters(table, TRUE);
        rocksdb_options_set_memtable_whole_key_filtering(options, TRUE);
        rocksdb_options_set_memtable_prefix_bloom_size_ratio(options, 0.01);
    }
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_block_based_options_destroy(table);
    return budget.rocksdb_options ? amend(options, budget.rocksdb_options) : options;
}
