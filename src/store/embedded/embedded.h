/* embedded.h: opens the store that keeps its rows on this machine, in RocksDB.
 *
 * Beyond what store.h promises, every read sees a snapshot, and every write is atomic. Also,
 * cln_store_timestamp strictly increases, so the later of two updates in one microsecond wins.
 * Ownership: cln_store_close frees the store. Threads: any. */
#pragma once

#include <jansson.h>

#include "store/embedded/backup/options.h"
#include "store/embedded/rocksdb/tuning.h"
#include "store/store.h"

/* Called every few seconds while the store is slow to open. Returning FALSE cancels the open. */
typedef struct {
    gboolean (*call)(gpointer data); /* may be NULL */
    gpointer data;
} ClnOpenProgress;

typedef struct {
    const char *data_dir; /* the store uses a folder of its own in here */
    const char *log_dir;  /* the same for the commit log; NULL keeps it with the data */
    const char *const *plugin_dirs;
    guint memory_mb;
    guint sync_period_ms;       /* the interval between syncs of the commit log */
    gboolean waits_for_sync;    /* a write completes only once the log is synced */
    guint keep_dropped_seconds; /* for an undrop */
    ClnBackupOptions backup;
    /* A command does not know the server's values for those two. So no drop expires, and the
     * commits wait for the backup if the server has one. */
    gboolean is_for_command;
    gint64 (*clock)(void); /* Unix time in microseconds; NULL for the system's */
    ClnEmbeddedTuning tuning;
    ClnOpenProgress progress;
} ClnEmbeddedOptions;

/* Data of an earlier format is upgraded first. */
ClnStore *cln_embedded_open(const ClnEmbeddedOptions *options, GError **error);

/* Has @report answer `colonnade status`, on any thread but one at a time, with an object that the
 * store frees. Once this has been called with NULL, the earlier function is no longer running. */
void cln_embedded_serve_status(ClnStore *base, json_t *(*report)(gpointer data), gpointer data);

/* Returns the schema that cln_embedded_open and then cln_store_alter would leave, which the caller
 * unrefs, or fails as they would. It changes no file, so a server may be using the data.
 * *@out_is_in_use says whether one is, and is set even if the call fails. */
ClnSchema *cln_embedded_dry_run(const ClnEmbeddedOptions *options, ClnAlterFunc alter,
                                gpointer data, gboolean *out_is_in_use, GError **error);

typedef enum {
    CLN_MAINTENANCE_FLUSH,        /* writes the memtables to files */
    CLN_MAINTENANCE_FINISH_TASKS, /* finishes deferred deletes, index builds and purges */
    CLN_MAINTENANCE_RECLAIM,      /* compacts the files that have enough garbage */
    CLN_MAINTENANCE_COMPACT,      /* finishes the tasks, and then compacts all files */
} ClnMaintenanceKind;

/* Blocking. Runs the embedded store's background work now. It changes no read's result. */
gboolean cln_embedded_maintain(ClnStore *base, ClnMaintenanceKind what, GError **error);
