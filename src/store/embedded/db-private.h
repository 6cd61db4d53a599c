/* db-private.h: a database, for the files that call RocksDB. */
#pragma once

#include <rocksdb/c.h>

#include "store/embedded/db.h"
#include "store/embedded/disk.h"
#include "store/embedded/synced.h"

/* A key as RocksDB takes it. */
#define CLN_STORED(key) (const char *)(key).data + 1, (key).len - 1

struct ClnDb {
    rocksdb_t *rocks;
    rocksdb_column_family_handle_t *spaces[CLN_SPACES];
    rocksdb_writeoptions_t *patient_write, *quick_write;
    ClnFolder *folder;
    ClnCollector collector;
    ClnMergeFunc merge;
    ClnCache *cache;
    ClnDisk disk;
    gboolean always_cache_only; /* see ClnEmbeddedTuning */

    GMutex syncing; /* guards these two */
    ClnSynced *synced;
    gint64 retry_at; /* in monotonic time */
    atomic_int has_sync_failed;
    GMutex failure_mutex;
    char *sync_failure; /* under that mutex */
};

gboolean cln_db_write(ClnDb *db, rocksdb_writebatch_t *batch, ClnWaitMode mode, GError **error);

gboolean cln_db_check_synced(ClnDb *db, GError **error);

guint64 cln_db_property(const ClnDb *db, ClnSpace space, const char *name);

/* Returns options that the caller destroys. All reads need them; see README.md. */
rocksdb_readoptions_t *cln_db_read_options(void);

/* db-bugs.c */

/* Refuses the library that has just opened @db, if its version is unsafe. */
gboolean cln_db_check_library(const ClnDb *db, GError **error);

/* Call the first after flushing all memtables, and the second after writing @batch. */
void cln_db_fill_memtable(ClnDb *db);
void cln_db_note_write(ClnDb *db, rocksdb_writebatch_t *batch);

/* Frees @status, and turns it into @error where it is not NULL. */
gboolean cln_db_check(char *status, const char *doing, GError **error);
