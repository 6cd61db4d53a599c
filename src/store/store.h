/* store.h: durable columns, kept in comparator order within each row. The one interface that
 * front ends call. The rows are in the embedded store, or else in a cluster.
 * Threads: any, at once.
 * Durability: a write that has returned survives the end of the process. In the embedded store,
 * cln_store_sync makes it survive a loss of power; in a cluster, its level says where it is. */
#pragma once

#include "client/cql/driver.h"
#include "model/query.h"

typedef struct ClnStore ClnStore;

/* Lets tests give a little data the shape of a large embedded store. All zeros changes nothing. */
typedef struct {
    gsize cache_bytes;           /* for the cache of rows and pages */
    const char *rocksdb_options; /* for each column family, such as "target_file_size_base=4096" */
    gboolean always_cache_only;  /* quick calls never read a file, as if the disk were busy */
} ClnStoreTuning;

/* Is called every few seconds by an opening that takes long. Returning FALSE makes that fail. */
typedef struct {
    gboolean (*call)(gpointer data); /* may be NULL */
    gpointer data;
} ClnOpenProgress;

typedef struct {
    const char *data_dir; /* the store keeps to a folder of its own in here */
    const char *log_dir;  /* the same for the log; NULL keeps it with the data */
    const char *const *plugin_dirs;
    guint memory_mb;
    guint sync_period_ms;  /* the longest that a write stays unsynced */
    gint64 (*clock)(void); /* Unix time in microseconds; NULL for the system's */
    ClnStoreTuning tuning;
    ClnOpenProgress progress;

    /* NULL for the embedded store. A cluster needs only this and the plug-ins. */
    const ClnDriverOptions *cluster;
} ClnStoreOptions;

/* A quick call is fit for an event loop. Where it would have to wait or work for long, it changes
 * nothing and fails with CLN_ERROR_WOULD_BLOCK; its sink may have had part of the result. */
typedef enum {
    CLN_NONBLOCKING,
    CLN_BLOCKING,
} ClnWaitMode;

/* Tells the end of what went on after its call returned. @error is NULL on success. */
typedef void (*ClnDoneFunc)(gpointer data, const GError *error);

ClnStore *cln_store_open(const ClnStoreOptions *options, GError **error);

/* Syncs and frees the store, which no thread may be using. */
gboolean cln_store_close(ClnStore *store, GError **error);

/* The way to the store's cluster, or NULL for the embedded store. */
ClnDriver *cln_store_driver(ClnStore *store);

/* Blocking. Fails while the store refuses writes, and says why. */
gboolean cln_store_check_health(ClnStore *store, GError **error);

/* The schema */

/* Replaces the caller's reference *@schema, which may be NULL, unless it is the current schema. */
void cln_store_refresh_schema(ClnStore *store, ClnSchema **schema);

/* Blocking. Takes up now what others have changed in a cluster's schema, which otherwise happens a
 * moment after each change. */
gboolean cln_store_fetch_schema(ClnStore *store, GError **error);

/* Returns a changed copy of @current, or NULL. It is called again where another server was first.
 */
typedef ClnSchema *(*ClnAlterFunc)(const ClnSchema *current, gpointer data, GError **error);

/* Changes the schema, durably and one change at a time. A family or an index whose id is 0 starts
 * empty, though an index then fills; one whose id is gone loses its data. A change that would
 * misread existing rows is refused. In a cluster, a new family takes the table of its name. */
gboolean cln_store_alter(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error);

/* Rows */

/* Hands @sink each of the rows @keys, in that order. Reading a table fails with CLN_ERROR_STALE
 * where @schema is not the current one. */
gboolean cln_store_read(ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                        const ClnBytes *keys, gsize n_keys, ClnWaitMode mode, ClnSink *sink,
                        GError **error);

/* Blocking. May fail with CLN_ERROR_STALE where the scan's schema is not the current one. */
gboolean cln_store_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error);

/* Applies independent writes, in this order and with one write to the log. Each succeeds or sets
 * its own error, which may be CLN_ERROR_STALE where its schema is not the current one. */
void cln_store_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode);

/* Blocking. Where the row is not as expected, @sink gets the columns that were compared. */
gboolean cln_store_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                       GError **error);

/* The time in microseconds, for a write that has no timestamp. In the embedded store each is above
 * the last, so that of two updates in one microsecond the later wins. */
gint64 cln_store_timestamp(ClnStore *store);

/* Only for a cluster: reads and writes for which no thread waits. They end on a thread of the
 * driver's, which must not be held up. */

/* cln_store_read in steps. It borrows the schema and the bytes of the keys and names. */
typedef struct ClnFetch ClnFetch;
ClnFetch *cln_store_fetch(ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                          const ClnBytes *keys, gsize n_keys, gboolean only_counts);
void cln_fetch_free(ClnFetch *fetch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnFetch, cln_fetch_free)

/* Sends for the first rows, and calls @done once they are here. */
void cln_fetch_start(ClnFetch *fetch, void (*done)(gpointer data), gpointer data);

/* After that. Where a quick one would wait, a patient one may follow, which begins again. */
gboolean cln_fetch_deliver(ClnFetch *fetch, ClnWaitMode mode, ClnSink *sink, GError **error);

/* A write that is refused here is done before this returns. */
void cln_store_send(ClnStore *store, const ClnWrite *write, ClnDoneFunc done, gpointer data);

/* Only for the embedded store */

/* Blocking. Calls @decide while nothing else can change the rows of @targets, or those that @write
 * changes already. It may read, and may add changes of those rows to @write, which is then applied.
 */
typedef gboolean (*ClnDecideFunc)(gpointer data, GError **error);
gboolean cln_store_decide(ClnStore *store, ClnWrite *write, const ClnTarget *targets,
                          gsize n_targets, ClnDecideFunc decide, gpointer data, GError **error);

/* Calls @done, on another thread, once the writes that have returned are on the disk. Callers
 * that wait at the same time share one fsync. */
void cln_store_sync(ClnStore *store, ClnDoneFunc done, gpointer data);

/* Counts are since the store was opened. */
typedef struct {
    guint64 disk_bytes;          /* in data files, the log aside */
    guint64 disk_free_bytes;     /* for the data or the log, whichever has less */
    guint64 unflushed_bytes;     /* in memory and in the log only */
    guint64 compaction_backlog;  /* bytes, estimated */
    guint64 compactions_running; /* flushes included */
    guint64 cache_bytes, cache_capacity;
    guint64 cache_hits, cache_misses;
    gboolean is_throttled; /* writes wait for compaction */
} ClnStoreStats;

/* Blocking. */
ClnStoreStats cln_store_stats(ClnStore *store);

/* How many columns written to @family were dropped on arrival, because a column or a delete with a
 * later timestamp was there first. */
guint64 cln_store_ignored_writes(ClnStore *store, const ClnFamily *family);

typedef enum {
    CLN_TIDY_FLUSH,   /* moves what is in memory to files */
    CLN_TIDY_SETTLE,  /* finishes large deletes, index builds and drops */
    CLN_TIDY_COMPACT, /* rewrites all files, without what has expired */
} ClnTidy;

/* Does now, and waits for, what the store would do by itself in time. No read can tell. */
gboolean cln_store_tidy(ClnStore *store, ClnTidy what, GError **error);
