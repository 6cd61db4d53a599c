/* state.h: the state of an open embedded store, which its methods, its background threads and the
 * scrub share. ../store.c creates and frees it.
 * Threads: any. The members that change say what guards them. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/rows/large-values.h"
#include "store/embedded/rows/timestamp-bounds.h"
#include "store/methods.h"

typedef struct {
    ClnStore base;
    ClnDb *db;
    ClnLocks *locks;
    ClnTimestampBounds *timestamp_bounds;
    ClnLargeValueFamilies large_value_families;
    struct ClnSyncer *syncer;
    struct ClnMaintenance *maintenance;
    struct ClnReclaimer *reclaimer;
    struct ClnAdminServer *admin; /* may be NULL */
    struct ClnBackup *backup;     /* may be NULL */
    struct ClnHotRows *hot_rows;
    struct ClnLargeRows *large_rows; /* NULL if the store is read-only */
    struct ClnSizes *sizes;
    GStrv plugin_dirs; /* may be NULL */
    guint keep_dropped_seconds;
    gint64 opened_at; /* in monotonic time */
    gint64 (*clock)(void);
    gboolean waits_for_sync;
    atomic_uint_fast64_t next_serial; /* for page groups and large values */
    _Atomic gint64 last_timestamp;    /* the last that cln_store_timestamp returned */

    /* The schema is replaced under @altering and @committing_schema, which are taken in that order.
     * A thread that holds either needs no reference to the schema. See fence.h for writers. */
    GMutex altering;
    GMutex committing_schema;  /* held from the catalog's write until the schema is published */
    GCond schema_change_ended; /* with @committing_schema */
    guint32 next_id;           /* under @altering */
    /* Set while a change of types is checked. Only the holder of a row lock may use it. */
    struct ClnRetyping *_Atomic retyping;

    GMutex ignored_mutex;
    GHashTable *ignored; /* the metric ignored_writes_total, by family id */
} ClnEmbedded;

static inline ClnEmbedded *cln_embedded_of(ClnStore *base)
{
    return (ClnEmbedded *)base;
}

static inline ClnTxn cln_embedded_begin(ClnEmbedded *store, ClnWaitMode mode)
{
    return cln_txn_begin(store->db, store->clock() / G_USEC_PER_SEC, mode);
}

/* Takes @locks in the wait mode of @txn, which may then change their rows unless their family is
 * fenced; see fence.h. */
gboolean cln_embedded_lock(ClnEmbedded *store, ClnTxn *txn, ClnLockSet *locks);
