/* db.h: RocksDB, opened and tuned, with one column family for each space.
 * Threads: any. Nothing above view.h and changes.h sees RocksDB. */
#pragma once

#include "store/embedded/cache.h"

/* Decides, during compaction, what becomes of each record. @begin makes the state for one
 * compaction, which one thread then uses. @judge gets keys without their space. */
typedef enum {
    CLN_KEEP,
    CLN_REWRITE, /* as @rewritten */
    CLN_DISCARD,
} ClnFate;

typedef struct {
    gpointer (*begin)(gpointer data);
    ClnFate (*judge)(gpointer state, ClnSpace space, ClnBytes key, ClnBytes value,
                     ClnBuffer *rewritten);
    void (*end)(gpointer state);
    gpointer data;
} ClnCollector;

/* Appends what @patches, oldest first, make of the head @record. Where that is absent, the result
 * is also the one patch that does what they do. Returns FALSE for what it cannot read. */
typedef gboolean (*ClnMergeFunc)(ClnBytes record, const ClnBytes *patches, gsize n_patches,
                                 ClnBuffer *out);

typedef struct ClnDb ClnDb;

ClnDb *cln_db_open(const ClnStoreOptions *options, const ClnCollector *collector,
                   ClnMergeFunc merge, GError **error);

gboolean cln_db_merge(const ClnDb *db, ClnBytes record, ClnBytes patch, ClnBuffer *out);

/* Makes compactions that are under way give up. Only closing may follow. */
void cln_db_interrupt(ClnDb *db);
gboolean cln_db_close(ClnDb *db, GError **error);

ClnStoreStats cln_db_stats(ClnDb *db);

gboolean cln_db_sync(ClnDb *db, GError **error);
gboolean cln_db_flush(ClnDb *db, GError **error);

/* Rewrites the files that hold @keys of @space. The keys come without their space. */
void cln_db_compact(ClnDb *db, ClnSpace space, ClnSpan keys);
