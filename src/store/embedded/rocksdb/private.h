/* private.h: the inside of ClnDb, for the files of this folder. */
#pragma once

#include <rocksdb/c.h>

#include "store/embedded/rocksdb/db.h"

/* Expands to the pointer and the length of @key without its CF byte, as RocksDB takes them. */
#define CLN_ROCKSDB_KEY(key) (const char *)(key).data + 1, (key).len - 1

/* The stored names of the CFs, in the order of ClnCf. They are part of the format. */
extern const char *const cln_cf_names[CLN_CF_COUNT];

/* How MemoryInMB is divided. Sizes are in bytes. */
typedef struct {
    gsize record_cache;
    gsize block_cache;
    gsize write_buffer; /* the size of one memtable */
    gsize memtables;    /* of all of them together */
    guint open_files;
    const char *rocksdb_options; /* see ClnEmbeddedTuning; may be NULL */
} ClnMemoryBudget;

/* How long lookups have lately waited for the disk; see reader.c. Times are monotonic. */
typedef struct {
    _Atomic gint64 busy_until;
    _Atomic gint64 window_start, waited; /* the wait since that start, in microseconds */
} ClnDiskMonitor;

/* The dead records that reads have stepped over, and the keys in which one read met the most. */
typedef struct {
    GMutex mutex;
    guint64 total, most;
    ClnBuffer from, to;
} ClnSkipMonitor;

struct ClnDb {
    rocksdb_t *rocks;
    rocksdb_column_family_handle_t *cfs[CLN_CF_COUNT];
    guint n_cfs; /* fewer than all only in a read-only database of an earlier format */
    rocksdb_writeoptions_t *blocking_write, *nonblocking_write;
    ClnFolder *folder;
    ClnCompactionFilter compaction_filter;
    ClnMemoryBudget budget;
    ClnCache *cache;
    ClnDiskMonitor disk;
    ClnSkipMonitor skips;
    gboolean always_cache_only; /* see ClnEmbeddedTuning */
    atomic_int interruptions;

    atomic_int are_memtables_full;
    GMutex making_room;           /* held to flush because of that */
    _Atomic guint64 logged_bytes; /* since the last flush of all memtables, roughly */

    GMutex syncing; /* guards @log_sync and @retry_at */
    ClnLogSync *log_sync;
    gint64 retry_at; /* when to try to recover from a failed sync, in monotonic time */
    atomic_int has_sync_failed;
    GMutex failure_mutex;
    char *sync_failure; /* the message, under @failure_mutex */
};

/* write.c: writes @batch, and keeps the memtables within their budget. */
gboolean cln_db_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnWaitMode mode, GError **error);

/* These fail while writes are refused: because of a failed sync, or of an error in RocksDB's
 * background work. */
gboolean cln_db_check_synced(ClnDb *db, GError **error);
gboolean cln_db_check_background(ClnDb *db, GError **error);

/* Returns one of RocksDB's integer properties, or 0. */
static inline guint64 cln_db_property(const ClnDb *db, ClnCf cf, const char *name)
{
    guint64 value = 0;
    rocksdb_property_int_cf(db->rocks, db->cfs[cf], name, &value);
    return value;
}

/* The same, summed over all CFs. */
guint64 cln_db_total_property(const ClnDb *db, const char *name);

/* Returns the options that every read needs, which the caller destroys. */
rocksdb_readoptions_t *cln_db_read_options(void);

/* Returns TRUE if RocksDB's @status is NULL. Otherwise frees it, and sets "could not @doing". The
 * error is CLN_ERROR_DAMAGED only if a file is missing or its contents are wrong. */
gboolean cln_db_check(char *status, const char *doing, GError **error);

/* blob-files.c: reads all blob files, and fails with the names of those that are damaged. */
gboolean cln_db_verify_blob_files(ClnDb *db, ClnVerifyProgressFunc progress, gpointer data,
                                  GError **error);

/* bugs.c */

/* Refuses the library that has just opened @db, if its version is unsafe. */
gboolean cln_db_check_library(const ClnDb *db, GError **error);

/* Keeps one memtable from being empty. Call it after a flush, and now and then while writing. */
void cln_db_keep_memtable_nonempty(ClnDb *db);

/* options.c */

ClnMemoryBudget cln_memory_budget_of(guint memory_mb, const ClnEmbeddedTuning *tuning);

/* The options of the database, and those of one CF. The caller destroys each result. */
rocksdb_options_t *cln_db_options(ClnMemoryBudget budget, const char *log_dir);
rocksdb_options_t *cln_db_cf_options(ClnCf cf, ClnMemoryBudget budget, rocksdb_options_t *of_db,
                                     rocksdb_cache_t *block_cache);

/* callbacks.c: installs @db's compaction filter and merge operator in the @options of @cf. */
void cln_db_install_callbacks(rocksdb_options_t *options, const ClnDb *db, ClnCf cf);
