/* store-private.h: the embedded store's state, for the files that implement embedded.h. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/horizon.h"
#include "store/embedded/syncer.h"
#include "store/methods.h"

struct ClnEmbedded {
    ClnStore base;
    ClnDb *db;
    ClnLocks *locks;
    ClnHorizon *horizon;
    ClnSyncer *syncer;
    struct ClnJanitor *janitor;
    struct ClnAdminServer *admin; /* may be NULL */
    gint64 (*clock)(void);
    gboolean waits_for_sync;
    guint64 run;           /* how often the store has been opened */
    gboolean needed_scrub; /* when it was opened */
    atomic_uint_fast64_t next_chain;
    _Atomic gint64 last_timestamp; /* that the store gave a write */

    /* The schema is replaced under @altering, all row locks and the schema's mutex, taken in that
     * order. So whoever holds any of them may use it. */
    GMutex altering;
    guint32 next_id;              /* under @altering */
    struct ClnRetyping *retyping; /* while a change of types is checked; set under all row locks */

    GMutex ignored_mutex;
    GHashTable *ignored; /* counts of writes that lost, by family id */
};

static inline ClnEmbedded *cln_embedded_of(ClnStore *base)
{
    return (ClnEmbedded *)base;
}

/* The methods that store.c does not define itself. */
gboolean cln_embedded_alter(ClnStore *base, ClnAlterFunc alter, gpointer data, GError **error);
gboolean cln_embedded_read(ClnStore *base, const ClnRead *read, ClnSink *sink, GError **error);
gboolean cln_embedded_scan(ClnStore *base, const ClnScan *scan, ClnSink *sink, GError **error);
void cln_embedded_write(ClnStore *base, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                        ClnWriteDoneFunc done, gpointer data);
gboolean cln_embedded_cas(ClnStore *base, ClnCas *cas, gboolean *applied, ClnSink *sink,
                          GError **error);
gboolean cln_embedded_read_modify_write(ClnStore *base, ClnWrite *write, const ClnTarget *rows,
                                        gsize n_rows, ClnModifyFunc modify, gpointer data,
                                        GError **error);
gint64 cln_embedded_timestamp(ClnStore *base);
void cln_embedded_report_metrics(ClnStore *base, ClnMetricFunc report, gpointer data);

/* Each opens a store that is only to be scrubbed, and starts no thread. The second takes its first
 * three arguments as cln_db_open_read_only does, and only the clock and the plug-ins of @options.
 */
ClnEmbedded *cln_embedded_open_idle(const ClnEmbeddedOptions *options, GError **error);
ClnEmbedded *cln_embedded_open_read_only(const char *path, const char *log, guint64 sequence,
                                         const ClnEmbeddedOptions *options, GError **error);

/* Durably notes that the data needs no scrub when it is next opened. */
gboolean cln_embedded_note_scrubbed(ClnEmbedded *store, GError **error);

static inline void cln_embedded_begin(ClnEmbedded *store, ClnTxn *txn, ClnWaitMode mode)
{
    cln_txn_begin(txn, store->db, store->clock() / G_USEC_PER_SEC, mode);
}

/* Takes @locks for @txn, as cln_lock_set_take does. @txn may then change their rows. */
gboolean cln_embedded_lock(ClnEmbedded *store, ClnTxn *txn, ClnLockSet *locks);

void cln_embedded_count_ignored(ClnEmbedded *store, const ClnFamily *family, guint count);

/* Returns the family of @schema, served or retired, whose data has @id; or NULL. */
const ClnFamily *cln_embedded_find_family(const ClnSchema *schema, guint32 id);

/* Fails with CLN_ERROR_STALE unless @schema is the current one. */
gboolean cln_embedded_check_schema(ClnEmbedded *store, const ClnSchema *schema, GError **error);
