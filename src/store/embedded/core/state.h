/* store-private.h: the embedded store's state, for the files that implement embedded.h. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/rows/timestamp-bounds.h"
#include "store/methods.h"

typedef struct {
    ClnStore base;
    ClnDb *db;
    ClnLocks *locks;
    ClnTimestampBounds *timestamp_bounds;
    struct ClnSyncer *syncer;
    struct ClnMaintenance *maintenance;
    struct ClnAdminServer *admin; /* may be NULL */
    gint64 (*clock)(void);
    gboolean waits_for_sync;
    gint64 epoch;          /* how often the store has been opened */
    gboolean needed_scrub; /* when it was opened */
    atomic_uint_fast64_t next_page_group;
    _Atomic gint64 last_timestamp; /* that the store gave a write */

    /* The schema is replaced under @altering, all row locks and the schema's mutex, taken in that
     * order. So whoever holds any of them may use it. */
    GMutex altering;
    guint32 next_id;              /* under @altering */
    struct ClnRetyping *retyping; /* while a change of types is checked; set under all row locks */

    GMutex ignored_mutex;
    GHashTable *ignored; /* counts of writes that lost, by family id */
} ClnEmbedded;

static inline ClnEmbedded *cln_embedded_of(ClnStore *base)
{
    return (ClnEmbedded *)base;
}

/* Durably notes that the data needs no scrub when it is next opened. */
gboolean cln_embedded_set_scrubbed(ClnEmbedded *store, GError **error);

static inline void cln_embedded_begin(ClnEmbedded *store, ClnTxn *txn, ClnWaitMode mode)
{
    cln_txn_begin(txn, store->db, store->clock() / G_USEC_PER_SEC, mode);
}

/* Takes @locks for @txn, as cln_lock_set_take does. @txn may then change their rows. */
gboolean cln_embedded_lock(ClnEmbedded *store, ClnTxn *txn, ClnLockSet *locks);

/* Returns the family of @schema, served or retired, whose data has @id; or NULL. */
const ClnFamily *cln_embedded_find_family(const ClnSchema *schema, guint32 id);

/* Returns a new table of the same families, whose keys are their ids. It borrows @schema. */
GHashTable *cln_embedded_families_by_id(const ClnSchema *schema);

/* Fails with CLN_ERROR_STALE unless @schema is the current one. */
gboolean cln_embedded_check_schema(ClnEmbedded *store, const ClnSchema *schema, GError **error);
