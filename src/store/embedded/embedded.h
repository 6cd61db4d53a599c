/* embedded.h: opens the store that keeps its rows on this machine, in RocksDB. Every read sees one
 * moment of the data, with each write whole or absent. The timestamps that it hands out only grow,
 * so that of two updates in one microsecond the later wins. */
#pragma once

#include "store/embedded/rocksdb/tuning.h"
#include "store/store.h"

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
    guint sync_period_ms;    /* the longest that a write stays unsynced */
    gboolean waits_for_sync; /* a write completes only once the log is synced */
    gint64 (*clock)(void);   /* Unix time in microseconds; NULL for the system's */
    ClnEmbeddedTuning tuning;
    ClnOpenProgress progress;
} ClnEmbeddedOptions;

ClnStore *cln_embedded_open(const ClnEmbeddedOptions *options, GError **error);

typedef enum {
    CLN_MAINTENANCE_FLUSH,        /* moves what is in memory to files */
    CLN_MAINTENANCE_FINISH_TASKS, /* finishes large deletes, index builds and drops */
    CLN_MAINTENANCE_COMPACT,      /* rewrites all files, without what has expired */
} ClnMaintenanceKind;

/* Blocking. Does now what the embedded @store would do by itself in time. No read can tell. */
gboolean cln_embedded_maintain(ClnStore *store, ClnMaintenanceKind what, GError **error);
