/* private.h: the inside of ClnDb, for the files of this folder. */
#pragma once

#include <rocksdb/c.h>

#include "base/rcu.h"
#include "store/embedded/log/log.h"
#include "store/embedded/memtable/memtable.h"
#include "store/embedded/rocksdb/disk-monitor.h"
#include "store/embedded/rocksdb/reader.h"

/* Expands to the pointer and the length of @key without its CF byte, as RocksDB takes them. */
#define CLN_ROCKSDB_KEY(key) (const char *)(key).data + 1, (key).len - 1

/* The stored names of the CFs, in the order of ClnCf. They are part of the format. */
extern const char *const cln_cf_names[CLN_CF_COUNT];

/* How MemoryInMB is divided. Sizes are in bytes. */
typedef struct {
    gsize caches;           /* the record cache and RocksDB's block cache together */
    gsize max_record_cache; /* see ClnEmbeddedTuning */
    gsize write_buffer;     /* the size at which the memtable is flushed */
    gsize memtables;        /* the most for all of them together, with RocksDB's */
    guint open_files;
    const char *rocksdb_options; /* see ClnEmbeddedTuning; may be NULL */
} ClnMemoryBudget;

/* The dead records that reads have stepped over, and the keys in which one read met the most. */
typedef struct {
    GMutex mutex;
    guint64 total, most;
    ClnBuffer from, to;
} ClnSkipMonitor;

typedef struct ClnDbSnapshot {
    GList link;
    guint64 sequence;
    const rocksdb_snapshot_t *_Atomic rocks; /* NULL until it is pinned; see snapshots.c */
} ClnDbSnapshot;

typedef struct {
    GMutex running;             /* held for each flush, and guards @copied */
    guint64 copied;             /* the last commit that RocksDB has, at least in memory */
    gint64 frozen_at;           /* the time of the last freeze; also under @running */
    atomic_bool awaits_rocksdb; /* which has been asked to write its files */

    GThread *thread;
    GMutex mutex; /* is needed to change the rest */
    GCond wanted, progressed;
    gboolean is_stopping;
    atomic_size_t flushing_bytes; /* the memory of a flush that has begun; 0 if there is none */
    char *_Atomic failure;        /* why commits are refused, or NULL */
} ClnFlusher;

typedef struct {
    GMutex mutex; /* is needed to change the rest */
    GCond lifted;
    atomic_uint bytes_per_second; /* 0 if there is no limit */
    gint64 next_turn;             /* the monotonic time at which the next commit may start */
} ClnThrottle;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): see the comment on @active */
struct ClnDb {
    rocksdb_t *rocks;
    rocksdb_column_family_handle_t *cfs[CLN_CF_COUNT];
    guint n_cfs; /* fewer than all only in a read-only database of an earlier format */
    rocksdb_writeoptions_t *unlogged; /* the commit log takes the place of RocksDB's */
    ClnFolder *folder;
    ClnLog *log; /* NULL if the database is read-only, and while the log is replayed */
    ClnCompactionFilter compaction_filter;
    ClnMemoryBudget budget;
    ClnCache *cache;
    rocksdb_cache_t *block_cache;
    ClnDiskMonitor disk;
    gboolean always_cache_only; /* see ClnEmbeddedTuning */
    atomic_int interruptions;
    ClnMemtableView *_Atomic view; /* for a read section of @rcu, or a flush */
    ClnRcu rcu;

    /* These change with each commit, under the log's lock. Lookups do not read this cache line. */
    _Alignas(64) ClnMemtable *active;
    atomic_size_t active_bytes;
    _Atomic guint64 sequence; /* of the last commit that is in the memtable whole */
    ClnFlusher flusher;
    ClnThrottle throttle;

    struct {
        GMutex mutex;
        GQueue unpinned; /* of ClnDbSnapshot, the oldest first */
    } snapshots;
    ClnSkipMonitor skips;
};

static inline gboolean cln_db_is_memtable_full(const ClnDb *db)
{
    return db->active_bytes >= db->budget.write_buffer;
}

/* write.c */

/* The second half of cln_db_commit, for a log record in the active memtable's arena. */
void cln_db_add_to_memtable(ClnDb *db, ClnBytes record);

/* flush.c */

/* As cln_db_flush, for a caller that holds @db->flusher.running. */
gboolean cln_db_flush_locked(ClnDb *db, GError **error);

/* The thread that flushes the memtable when it is full. */
void cln_flusher_start(ClnDb *db);
void cln_flusher_wake(ClnDb *db);
void cln_flusher_stop(ClnDb *db);

/* Waits while the memtables are over their budget. Fails while cln_flusher_check does, which is
 * until a flush that has failed succeeds. */
gboolean cln_flusher_await_room(ClnDb *db, ClnWaitMode mode, GError **error);
gboolean cln_flusher_is_behind(const ClnDb *db);
gboolean cln_flusher_check(ClnDb *db, GError **error);

/* throttle.c */

/* Sets the limit from the backlog of compaction. */
void cln_throttle_adjust(ClnDb *db);

/* Waits until it is the turn of @changes. */
gboolean cln_throttle_await(ClnThrottle *throttle, ClnChanges changes, ClnWaitMode mode,
                            GError **error);

/* copy.c: writes the effect of @commits, which are in @memtable, to RocksDB's memtables. */
gboolean cln_db_copy_commits(ClnDb *db, const ClnMemtable *memtable, ClnCommits commits,
                             GError **error);

/* snapshots.c */

ClnDbSnapshot *cln_db_snapshot_new(ClnDb *db);
void cln_db_snapshot_free(ClnDb *db, ClnDbSnapshot *snapshot);

/* RocksDB must have exactly the commits up to @copied. Pins the snapshots that were taken there,
 * and returns the sequence number of the next one, or G_MAXUINT64. */
guint64 cln_db_pin_snapshots(ClnDb *db, guint64 copied);

/* Whether @reader looks in the record cache for @key. */
static inline gboolean cln_db_reader_caches(const ClnDbReader *reader, ClnBytes key)
{
    ClnCf cf = key.data[0];
    return reader->version_check.version &&
           (cf == CLN_CF_HEADERS || cf == CLN_CF_PAGES || cf == CLN_CF_VALUES);
}

/* lookup.c: as the functions of reader.h, but without the cache or the version check. A seek
 * returns FALSE only for an error. If there is no such record, the key of @found is absent. */
gboolean cln_db_lookup_get(ClnDbReader *reader, ClnBytes key, ClnBuffer *value, GError **error);
gboolean cln_db_lookup_seek(ClnDbReader *reader, ClnSeek how, ClnBytes key, gsize prefix_len,
                            ClnRecord *found, GError **error);
void cln_db_iterator_free(struct ClnDbIterator *iterator);

/* db.c */

/* Fails while RocksDB refuses writes, because of an error in its background work. */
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

/* Returns once the flush of @cf that was asked for is really in the data files. */
gboolean cln_db_await_flush(ClnDb *db, ClnCf cf, GError **error);

/* memory.c */

ClnMemoryBudget cln_memory_budget_of(guint memory_mb, const ClnEmbeddedTuning *tuning);

/* Divides the caches' memory between the two, by the size of the data. One thread at a time. */
void cln_db_balance_caches(ClnDb *db);

/* options.c: the options of the database, and those of one CF. The caller destroys each result. */
rocksdb_options_t *cln_db_options(ClnMemoryBudget budget);
rocksdb_options_t *cln_db_cf_options(ClnCf cf, ClnMemoryBudget budget, rocksdb_options_t *of_db,
                                     rocksdb_cache_t *block_cache);

/* callbacks.c: installs @db's compaction filter and merge operator in the @options of @cf. */
void cln_db_install_callbacks(rocksdb_options_t *options, const ClnDb *db, ClnCf cf);
