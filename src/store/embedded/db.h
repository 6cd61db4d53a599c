/* db.h: RocksDB, opened and tuned, with one column family for each space.
 * Threads: any. Only this module and txn.c see RocksDB. */
#pragma once

#include "store/embedded/keys.h"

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

typedef struct ClnDb ClnDb;

ClnDb *cln_db_open(const char *data_dir, const char *log_dir, guint memory_mb,
                   const ClnCollector *collector, GError **error);

/* Makes compactions that are under way give up. Only closing may follow. */
void cln_db_interrupt(ClnDb *db);
gboolean cln_db_close(ClnDb *db, GError **error);

gboolean cln_db_sync(ClnDb *db, GError **error);
gboolean cln_db_flush(ClnDb *db, GError **error);

/* Rewrites the files that hold @keys of @space. The keys come without their space. */
void cln_db_compact(ClnDb *db, ClnSpace space, ClnSpan keys);
