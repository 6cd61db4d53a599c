/* db.h: the database of records: the commit log, the memtables, RocksDB and the cache. Records are
 * read through reader.h and written through indexed-batch.h, and compaction.h frees their space.
 * Only the files of this folder call RocksDB.
 * Ownership: cln_db_close frees a database. Threads: any. */
#pragma once

#include "base/radix-tree.h"
#include "store/admin.h"
#include "store/embedded/cache/cache.h"
#include "store/embedded/log/backlog.h"
#include "store/embedded/log/synced.h"
#include "store/embedded/rocksdb/tuning.h"

/* A compaction filter. @begin makes the state for one compaction, which one thread then passes to
 * @decide for each record, and last to @end. @decide gets keys without their CF byte. */
typedef enum {
    CLN_RECORD_KEEP,
    CLN_RECORD_REWRITE, /* with the value in @rewritten */
    CLN_RECORD_REMOVE,
} ClnFilterDecision;

typedef struct {
    gpointer (*begin)(gpointer data);
    ClnFilterDecision (*decide)(gpointer state, ClnCf cf, ClnBytes key, ClnBytes value,
                                ClnBuffer *rewritten);
    void (*end)(gpointer state);
    gpointer data;
} ClnCompactionFilter;

typedef struct ClnDb ClnDb;

/* Takes over @folder, locks it, and recovers the log. A new folder gets an empty database.
 * @compaction_filter may be NULL. @clock is as for cln_log_open. */
ClnDb *cln_db_open(ClnFolder *folder, guint memory_mb, const ClnEmbeddedTuning *tuning,
                   const ClnCompactionFilter *compaction_filter, gint64 (*clock)(void),
                   GError **error);

/* Opens the database in the folder @path, and changes no file. It replays the log in
 * @recovery->unclosed_log, or else in @path, and fails unless that reaches @recovery->sequence. If
 * a server is writing there, the opening may fail. @memory_mb sizes the caches, and 0 gives the
 * smallest, which are enough for reading each record once. */
ClnDb *cln_db_open_read_only(const char *path, const ClnRecoveryInfo *recovery, guint memory_mb,
                             GError **error);

/* Reads every record, which verifies the checksums. @progress, which may be NULL, is given the size
 * of each record, and stops the verification by failing. */
typedef gboolean (*ClnVerifyProgressFunc)(gpointer data, gsize bytes, GError **error);
gboolean cln_db_verify(ClnDb *db, ClnVerifyProgressFunc progress, gpointer data, GError **error);

/* Refuses a version of RocksDB, such as "8.5.1", that has a bug which Colonnade cannot avoid. */
gboolean cln_db_check_version(const char *version, GError **error);

/* Works around bugs of the versions that are accepted. Call it every few seconds. */
void cln_db_apply_workarounds(ClnDb *db);

/* Makes manual compactions fail, also the one that is running, until each interruption has been
 * ended. One that precedes the closing of the database need not be. */
void cln_db_interrupt(ClnDb *db);
void cln_db_end_interruption(ClnDb *db);
gboolean cln_db_is_interrupted(const ClnDb *db);

gboolean cln_db_close(ClnDb *db, GError **error);

const ClnFolder *cln_db_folder(const ClnDb *db);

/* Only a read-only database of an earlier format can lack a CF. */
gboolean cln_db_has_cf(const ClnDb *db, ClnCf cf);

/* Appends @changes to the log as one commit, and makes them visible. The cache is the caller's. */
gboolean cln_db_commit(ClnDb *db, ClnChanges changes, ClnWaitMode mode, GError **error);

/* As cln_log_position. */
ClnLogPosition cln_db_log_position(ClnDb *db);

/* The sequence number of the last commit. */
guint64 cln_db_sequence(const ClnDb *db);

/* The size of the data files. */
guint64 cln_db_disk_bytes(const ClnDb *db);

/* As in store/admin.h. docs/monitoring.md lists the metrics. */
void cln_db_report_metrics(ClnDb *db, ClnMetricFunc report, gpointer data);
gboolean cln_db_check_health(ClnDb *db, GError **error);

/* Syncs the commit log. After a failure, commits are refused until the log has been repaired. */
gboolean cln_db_sync(ClnDb *db, GError **error);

/* Writes all commits so far to the data files, and empties the log. */
gboolean cln_db_flush(ClnDb *db, GError **error);

/* The size of the active memtable, which is a little more than that of its log file. */
guint64 cln_db_logged_bytes(const ClnDb *db);

/* The size at which a memtable is flushed. */
gsize cln_db_write_buffer_size(const ClnDb *db);

/* Creates the folder @path, with files that hold all writes up to now. Most are hard links. Sets
 * the sequence number and the time of @out to those of that moment. */
gboolean cln_db_checkpoint(ClnDb *db, const char *path, ClnCommitMark *out, GError **error);

/* Removes a checkpoint, also one that was not finished. */
void cln_db_remove_checkpoint(const char *path);

/* Deletes @keys, which must have an end, by range. Reads ignore that (see BUGS.md), and see some
 * of the records until compaction has removed all. */
gboolean cln_db_delete_range(ClnDb *db, ClnInterval keys, GError **error);
