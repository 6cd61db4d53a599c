/* The division of the memory setting. */
#include "base/files.h"
#include "store/embedded/rocksdb/private.h"

#define MB ((gsize)1 << 20)
#define LIVE_BYTES "rocksdb.live-sst-files-size"

enum {
    /* Set aside for code, stacks, connections and the allocator's caches. */
    PROCESS_MB = 48,
    MIN_STORE_MB = 16,

    /* Percentages of the rest. The next memtable fills while one is copied to RocksDB's. */
    WRITE_BUFFER_PERCENT = 8,
    MEMTABLES_PERCENT = 21,
    /* A larger memtable would only make a flush, and the replay after a crash, take longer. */
    MAX_WRITE_BUFFER_MB = 256,

    /* The block cache gets between these shares of the memory that is left for both caches. */
    MIN_BLOCK_CACHE_SHARE = 24,
    MAX_BLOCK_CACHE_SHARE = 2,
    UNCACHED_SHARE = 8,
    /* Indexes and filters take at most about this share of the data files. */
    INDEX_SHARE = 64,

    /* An open file takes a few KB, so their number is limited by memory as well. */
    OPEN_FILES_PER_MB = 4,
    MIN_OPEN_FILES = 512,
};

ClnMemoryBudget cln_memory_budget_of(guint memory_mb, const ClnEmbeddedTuning *tuning)
{
    gsize percent = (MAX(memory_mb, PROCESS_MB + MIN_STORE_MB) - PROCESS_MB) * MB / 100;
    gsize write_buffer = MIN(WRITE_BUFFER_PERCENT * percent, MAX_WRITE_BUFFER_MB * MB);
    gsize memtables = write_buffer / WRITE_BUFFER_PERCENT * MEMTABLES_PERCENT;
    /* Writes wait once a memtable takes half the budget, so it must be flushed by then. */
    if (tuning->memtable_bytes)
        write_buffer = MIN(tuning->memtable_bytes, memtables / 2);
    guint open_files =
        MIN(cln_files_reserved_for_data(), MAX(memory_mb * OPEN_FILES_PER_MB, MIN_OPEN_FILES));
    return (ClnMemoryBudget){
        .caches = 100 * percent - memtables,
        .max_record_cache = tuning->cache_bytes ? tuning->cache_bytes : G_MAXSIZE,
        .write_buffer = write_buffer,
        .memtables = memtables,
        .open_files = tuning->open_files ? tuning->open_files : open_files,
        .rocksdb_options = tuning->rocksdb_options,
    };
}

static guint64 size_of(const ClnDb *db, ClnCf cf)
{
    return cln_db_property(db, cf, LIVE_BYTES);
}

/* A byte of RocksDB's indexes or filters saves far more reads than a byte of rows does, so those
 * come first. Tombstones and index entries get some room too, since the record cache has none. */
void cln_db_balance_caches(ClnDb *db)
{
    gsize both = db->budget.caches;
    guint64 indexes = cln_db_total_property(db, LIVE_BYTES) / INDEX_SHARE;
    guint64 uncached = size_of(db, CLN_CF_TOMBSTONES) + size_of(db, CLN_CF_INDEX);
    gsize blocks = both / MIN_BLOCK_CACHE_SHARE + MIN(uncached, both / UNCACHED_SHARE);
    blocks = MIN(blocks + indexes, both / MAX_BLOCK_CACHE_SHARE);
    cln_cache_resize(db->cache, MIN(both - blocks, db->budget.max_record_cache));
    rocksdb_cache_set_capacity(db->block_cache, blocks);
}
