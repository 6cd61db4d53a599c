/* compaction.h: manual compactions, and the facts about the data files that decide on them.
 * ../maintenance/reclaimer.h makes those decisions.
 *
 * An interval of keys lies in the CF that its @from names. An absent @to is the end of that CF.
 * Threads: any. The calls block. */
#pragma once

#include "store/embedded/rocksdb/db.h"

/* About how much of the data files @keys take, not counting blob files. */
guint64 cln_db_size_of(ClnDb *db, ClnInterval keys);

typedef struct {
    ClnBytes first_key;
    guint64 size;
} ClnDataFile;

/* Returns the files in the last level of @cf, in key order, as an array of ClnDataFile that the
 * caller frees. They do not overlap, and hold most of the CF's data. The keys are in @arena. */
GArray *cln_db_last_level(ClnDb *db, ClnCf cf, GStringChunk *arena);

/* Rewrites the files that hold @keys, including the key @keys.to, without their dead records. */
gboolean cln_db_compact(ClnDb *db, ClnInterval keys, GError **error);

/* Blob files hold the large values. Once compaction has removed the keys of all values in a blob
 * file, RocksDB deletes the file. */
typedef struct {
    guint64 files, bytes;
    guint64 garbage_bytes; /* in values whose keys are gone */
} ClnBlobStats;

ClnBlobStats cln_db_blob_stats(const ClnDb *db);

/* Copies the live values out of the oldest @files blob files, so that those are deleted. */
gboolean cln_db_collect_blobs(ClnDb *db, guint64 files, GError **error);

/* Makes RocksDB look for files that are due for their periodic compaction. By itself it looks only
 * after a flush or a compaction, which a quiet server never has. */
gboolean cln_db_check_file_ages(ClnDb *db, GError **error);

/* Records that a read has stepped over @count dead records in @keys. A few are ignored. */
void cln_db_note_skips(ClnDb *db, ClnInterval keys, guint64 count);

/* Compacts the keys in which a read stepped over the most dead records, once reads have spent about
 * as much time on dead records as that compaction will take. */
gboolean cln_db_compact_skipped(ClnDb *db, GError **error);
