/* db.h: RocksDB, opened and tuned, with one column family for each space.
 * Threads: any. Nothing above view.h and changes.h sees RocksDB. */
#pragma once

#include "store/embedded/cache/cache.h"
#include "store/embedded/log/folder.h"
#include "store/embedded/rocksdb/tuning.h"

/* Decides, during compaction, what becomes of each record. @begin makes the state for one
 * compaction, which one thread then uses. @decide gets keys without their space. */
typedef enum {
    CLN_RECORD_KEEP,
    CLN_RECORD_REWRITE, /* as @rewritten */
    CLN_RECORD_REMOVE,
} ClnFilterDecision;

typedef struct {
    gpointer (*begin)(gpointer data);
    ClnFilterDecision (*decide)(gpointer state, ClnCf cf, ClnBytes key, ClnBytes value,
                                ClnBuffer *rewritten);
    void (*end)(gpointer state);
    gpointer data;
} ClnCompactionFilter;

/* Appends what @operands, oldest first, make of the head @record. Where that is absent, the result
 * is also the one patch that does what they do. Returns FALSE for what it cannot read. */
typedef gboolean (*ClnMergeFunc)(ClnBytes record, const ClnBytes *operands, gsize n_operands,
                                 ClnBuffer *out);

typedef struct ClnDb ClnDb;

/* Takes over @folder, locks it, and recovers the log. A new folder gets an empty database. */
ClnDb *cln_db_open(ClnFolder *folder, guint memory_mb, const ClnEmbeddedTuning *tuning,
                   const ClnCompactionFilter *compaction_filter, ClnMergeFunc merge,
                   GError **error);

/* Opens the database in the folder @path, with its log in @log, and changes no file. Nothing may be
 * writing there. Its writes must reach to the number @sequence. */
ClnDb *cln_db_open_read_only(const char *path, const char *log, guint64 sequence,
                             ClnMergeFunc merge, GError **error);

/* Reads every record, and so verifies the checksums. @progress, which may be NULL, hears the size
 * of each, and ends the reading by failing. */
typedef gboolean (*ClnVerifyProgressFunc)(gpointer data, gsize bytes, GError **error);
gboolean cln_db_verify(ClnDb *db, ClnVerifyProgressFunc progress, gpointer data, GError **error);

/* Refuses a version of RocksDB, such as "8.5.1", that has a bug which Colonnade cannot avoid. */
gboolean cln_db_check_version(const char *version, GError **error);

/* Works around bugs of the versions that are accepted. Call it every few seconds. */
void cln_db_avoid_bugs(ClnDb *db);

gboolean cln_db_merge(const ClnDb *db, ClnBytes record, ClnBytes operand, ClnBuffer *out);

/* Makes compactions that are under way give up. Only closing may follow. */
void cln_db_interrupt(ClnDb *db);
gboolean cln_db_close(ClnDb *db, GError **error);

const ClnFolder *cln_db_folder(const ClnDb *db);

/* ../metrics.c says what each of these means. */
typedef struct {
    guint64 disk_bytes, disk_free_bytes, unflushed_bytes;
    guint64 compaction_backlog, compactions_running;
    gboolean is_throttled;
    ClnCacheStats cache;
} ClnDbStats;

ClnDbStats cln_db_stats(ClnDb *db);
gboolean cln_db_check_health(ClnDb *db, GError **error);

/* After a failure, writes are refused until a call succeeds. */
gboolean cln_db_sync(ClnDb *db, GError **error);
gboolean cln_db_flush(ClnDb *db, GError **error);

/* Makes the folder @path, with files that hold all writes up to one moment. Most are hard links. */
gboolean cln_db_checkpoint(ClnDb *db, const char *path, GError **error);

/* Deletes @keys of @cf with a range tombstone. Reads ignore those, so they see some of the
 * records until compaction has removed them all: nothing may read these keys any more. */
gboolean cln_db_delete_range(ClnDb *db, ClnCf cf, ClnInterval keys, GError **error);

/* Rewrites the files that hold @keys of @cf. Here and above, keys come without their space. */
void cln_db_compact(ClnDb *db, ClnCf cf, ClnInterval keys);
