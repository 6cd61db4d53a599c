/* purge.h: removes from a restored database the records that compaction may have removed from the
 * original.
 *
 * Compaction drops expired pages and old tombstones without a commit. A later commit may rely on
 * that, and put a page or a tombstone where the dropped one was. A replay on an older base would
 * then have both, and they would overlap. So after a replay, all that could have been dropped goes.
 * Ownership: it borrows its database. Threads: one. Every call blocks. */
#pragma once

#include "store/embedded/log/record.h"
#include "store/embedded/rocksdb/db.h"

typedef struct ClnPurge ClnPurge;

ClnPurge *cln_purge_new(ClnDb *db);
void cln_purge_free(ClnPurge *purge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnPurge, cln_purge_free)

/* Call this before @change is replayed. Its commit was made at @time, in Unix microseconds. */
gboolean cln_purge_observe(ClnPurge *purge, ClnChange change, gint64 time, GError **error);

/* @time is that of the last commit. */
gboolean cln_purge_run(ClnPurge *purge, gint64 time, GError **error);
