#include "engine.h"

enum {
    FILES = 64,
    MIN_WRITE_BUFFER = 64 * 1024, /* that RocksDB allows */
    MIN_OPEN_FILES = 20,          /* the same */
};

/* From @least to @least << @doublings, with each power of two as likely. */
static gsize draw_size(GRand *rand, gsize least, gint doublings)
{
    return least << g_rand_int_range(rand, 0, doublings + 1);
}

ClnEmbeddedTuning random_tuning(gsize data_bytes)
{
    /* GLib starts every test from the same seed, and they should not all draw the same. */
    g_autoptr(GRand) rand =
        g_rand_new_with_seed((guint32)g_test_rand_int() ^ g_str_hash(g_test_get_path()));
    gsize file = draw_size(rand, data_bytes / FILES / 2, 3);
    gsize block = draw_size(rand, 256, 4), index_block = draw_size(rand, 64, 6);
    gsize block_cache = g_rand_int_range(rand, 0, 4) ? draw_size(rand, file / 2, 5) : 1;
    gsize write_buffer = MAX(draw_size(rand, file, 2), MIN_WRITE_BUFFER);
    gsize first_level = draw_size(rand, 2 * file, 2);
    gint level_ratio = g_rand_int_range(rand, 2, 6), flushes = g_rand_int_range(rand, 1, 6);
    gboolean are_levels_dynamic = g_rand_boolean(rand);
    g_autofree char *options = g_strdup_printf(
        "write_buffer_size=%zu;target_file_size_base=%zu;max_bytes_for_level_base=%zu;"
        "max_bytes_for_level_multiplier=%d;level0_file_num_compaction_trigger=%d;"
        "blob_file_size=%zu;level_compaction_dynamic_level_bytes=%s;block_based_table_factory="
        "{block_size=%zu;metadata_block_size=%zu;block_cache={capacity=%zu;num_shard_bits=0}}",
        write_buffer, file, first_level, level_ratio, flushes, 4 * file,
        are_levels_dynamic ? "true" : "false", block, index_block, block_cache);

    ClnEmbeddedTuning tuning = {.rocksdb_options = g_intern_string(options)};
    /* With the larger sizes, RocksDB flushes by itself while a memtable is copied to it. */
    tuning.memtable_bytes = draw_size(rand, write_buffer / 2, 2);
    tuning.cache_bytes = g_rand_int_range(rand, 0, 4) ? draw_size(rand, file, 6) : 1;
    tuning.always_cache_only = g_rand_int_range(rand, 0, 4) > 0;
    tuning.open_files = g_rand_boolean(rand) ? MAX(MIN_OPEN_FILES, (guint)(data_bytes >> 19)) : 0;
    return tuning;
}
