/* RocksDB's options. None of them is part of the format. */
#include "store/embedded/rocksdb/private.h"

#define MB ((gsize)1 << 20)

enum {
    /* With a more verbose info log, RocksDB aborts when the disk is full. */
    LOG_FATAL_ONLY = 4,
    XXH3 = 4,
    /* Even a file that no write overlaps is compacted this often, to drop what has expired. */
    REWRITE_AFTER_DAYS = 7,
    /* The more flushes a compaction waits for, the less often the next level is rewritten. */
    FLUSHES_PER_COMPACTION = 8,
    FILES_PER_CACHE_SHARD = 16,
    /* With fewer partitions, more of the block cache's bookkeeping stays in the CPU's cache. */
    PARTITION_BYTES = 16 * 1024,
    /* The keys between two restart points are delta-encoded, which about halves an index. */
    INDEX_RESTART_INTERVAL = 16,
    /* A slice mostly reads several adjacent pages. Larger blocks cost more to decompress than they
     * save. */
    PAGE_BLOCK_BYTES = 8 * 1024,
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

/* The first level is rewritten by each compaction of level 0, so with small memtables it has to be
 * small too. If that makes its files tiny, they double in size from level to level. */
static void size_levels(rocksdb_options_t *options, gsize write_buffer)
{
    gsize first_level = MIN(FLUSHES_PER_COMPACTION * write_buffer, 256 * MB);
    rocksdb_options_set_level0_file_num_compaction_trigger(options, FLUSHES_PER_COMPACTION);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(options, TRUE);
    rocksdb_options_set_max_bytes_for_level_base(options, first_level);
    rocksdb_options_set_target_file_size_base(options, first_level / 4);
    rocksdb_options_set_target_file_size_multiplier(options, first_level < 32 * MB ? 2 : 1);
}

rocksdb_options_t *cln_db_options(ClnMemoryBudget budget)
{
    /* The C API has no setter for this. */
    g_autofree char *text =
        g_strdup_printf("periodic_compaction_seconds=%d", REWRITE_AFTER_DAYS * 24 * 60 * 60);
    rocksdb_options_t *options = amend(rocksdb_options_create(), text);

    rocksdb_options_set_info_log_level(options, LOG_FATAL_ONLY);
    rocksdb_options_set_keep_log_file_num(options, 2);
    rocksdb_options_set_stats_dump_period_sec(options, 0);
    rocksdb_options_set_stats_persist_period_sec(options, 0);
    /* Before RocksDB 8.7, a failed flush can lose or misorder the output of a concurrent one. */
    rocksdb_options_set_max_background_flushes(options, 1);
    /* With one thread, a long manual compaction would make writes stall. */
    rocksdb_options_set_max_background_compactions(options,
                                                   MAX(2, (int)g_get_num_processors() - 1));
    rocksdb_options_set_max_open_files(options, (int)budget.open_files);
    /* Each shard rounds its capacity up, so a small cache needs few shards to keep its limit. */
    rocksdb_options_set_table_cache_numshardbits(
        options, (int)MIN(g_bit_storage(budget.open_files / FILES_PER_CACHE_SHARD) - 1, 6));
    rocksdb_options_set_max_manifest_file_size(options, 64 * MB);
    rocksdb_options_set_max_file_opening_threads(options, 2);
    rocksdb_options_set_avoid_unnecessary_blocking_io(options, TRUE);
    rocksdb_options_set_bytes_per_sync(options, MB);

    /* RocksDB's memtables are flushed as soon as ours has been copied to them, and not before. */
    rocksdb_options_set_write_buffer_size(options, budget.memtables);
    size_levels(options, budget.write_buffer);
    /* The files of level 0 are few and are soon rewritten, so compressing them does not pay. */
    int compression[] = {rocksdb_no_compression, rocksdb_lz4_compression};
    rocksdb_options_set_compression_per_level(options, compression, G_N_ELEMENTS(compression));
    return options;
}

/* Most of these records are soon deleted, and the maintenance threads keep seeking past them. */
static void tune_for_metadata(rocksdb_options_t *options)
{
    rocksdb_options_set_level0_file_num_compaction_trigger(options, 2);
}

/* The values go to blob files, which compaction does not rewrite; see cln_db_collect_blobs. */
static void tune_for_large_values(rocksdb_options_t *options)
{
    rocksdb_options_set_enable_blob_files(options, TRUE);
    rocksdb_options_set_min_blob_size(options, 0);
    rocksdb_options_set_blob_file_size(options, 64 * MB);
    rocksdb_options_set_blob_compression_type(options, rocksdb_lz4_compression);
    rocksdb_options_set_enable_blob_gc(options, TRUE);
    rocksdb_options_set_blob_gc_age_cutoff(options, 0);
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
    rocksdb_block_based_options_set_metadata_block_size(table, PARTITION_BYTES);
    rocksdb_block_based_options_set_index_block_restart_interval(table, INDEX_RESTART_INTERVAL);
    rocksdb_block_based_options_set_pin_top_level_index_and_filter(table, TRUE);
    rocksdb_block_based_options_set_pin_l0_filter_and_index_blocks_in_cache(table, TRUE);
    /* These CFs get point lookups of keys that often do not exist, so they have Bloom filters. */
    if (cf == CLN_CF_HEADERS || cf == CLN_CF_TOMBSTONES) {
        rocksdb_block_based_options_set_filter_policy(table,
                                                      rocksdb_filterpolicy_create_bloom_full(10));
        rocksdb_block_based_options_set_partition_filters(table, TRUE);
    }
    if (cf == CLN_CF_PAGES)
        rocksdb_block_based_options_set_block_size(table, PAGE_BLOCK_BYTES);
    if (cf == CLN_CF_META)
        tune_for_metadata(options);
    if (cf == CLN_CF_VALUES)
        tune_for_large_values(options);
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_block_based_options_destroy(table);
    return budget.rocksdb_options ? amend(options, budget.rocksdb_options) : options;
}
