/* memtable.h: the latest commits, sorted by key in memory until they are flushed to RocksDB.
 *
 * It indexes the commit log's records where they lie in its arena, so a change is copied just once.
 * A key keeps all its versions, and a reader picks those up to its own sequence number.
 * Threads: one adds commits, while any number read without a lock. */
#pragma once

#include "base/radix-tree.h"
#include "store/embedded/log/record.h"

/* One change to a key. */
typedef struct {
    ClnBytes key; /* in its log record */
    guint64 sequence;
    gpointer older; /* the key's previous ClnVersion, or NULL */
} ClnVersion;

typedef struct {
    ClnArena arena;
    ClnRadixTree keys; /* of each key's newest ClnVersion */
    /* The range deletes, as ClnVersion, the oldest first; NULL if there are none. Lookups ignore
     * them, and the array may be read only once the memtable is frozen. */
    GPtrArray *_Atomic ranges;
    _Atomic guint64 first_sequence; /* of the first commit, or 0 if there is none */
    guint64 sequence;               /* of the last commit, likewise */
} ClnMemtable;

ClnMemtable *cln_memtable_new(void);
void cln_memtable_free(ClnMemtable *memtable);

/* Adds the changes of a log record, which must be in the memtable's arena. */
void cln_memtable_add(ClnMemtable *memtable, ClnBytes record);

/* The commits after @after, up to and including @up_to. */
typedef struct {
    guint64 after, up_to;
} ClnCommits;

/* Returns the one change that has the effect of the @commits in some @versions of a key. Those are
 * the key's entries in successive memtables, the newest first, and any may be NULL. The kind is
 * CLN_CHANGE_NONE if none of the commits changed the key. The value may be in @scratch. */
ClnChange cln_versions_combine(const ClnVersion *const *versions, gsize count, ClnCommits commits,
                               ClnBuffer *scratch);

/* All that is not in RocksDB yet. Commits go to the active memtable, while the frozen one, which
 * may be NULL, is flushed. A view never changes: a flush replaces it. */
typedef struct {
    ClnMemtable *active, *frozen;
    guint64 number; /* tells it from the views before it */
} ClnMemtableView;

/* As cln_versions_combine, for the commits up to @sequence. */
ClnChange cln_memtables_get(const ClnMemtableView *view, ClnBytes key, guint64 sequence,
                            ClnBuffer *scratch);

/* The same for the nearest changed key that begins with @prefix. It finds deletes too. */
ClnChange cln_memtables_seek(const ClnMemtableView *view, ClnSeek how, ClnBytes key,
                             ClnBytes prefix, guint64 sequence, ClnBuffer *scratch);
