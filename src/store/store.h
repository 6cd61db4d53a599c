/* store.h: durable rows of columns, which are kept in comparator order. Front ends read and write
 * through this interface, and cannot tell which store is behind it. embedded/embedded.h and
 * cluster/cluster.h each open one.
 *
 * Threads: any, at once.
 * Durability: a write that has completed survives the end of the process. Beyond that, it is as
 * durable as the embedded store's options ask, or as its consistency level asks in a cluster. */
#pragma once

#include "model/query.h"

typedef struct ClnStore ClnStore;

/* A non-blocking call is fit for an event loop. If it would have to wait or to work for long, it
 * changes nothing and fails with CLN_ERROR_WOULD_BLOCK, and the caller repeats it on a worker as a
 * blocking call. The sink of a read that fails may have had part of the result. */
typedef enum {
    CLN_NONBLOCKING,
    CLN_BLOCKING,
} ClnWaitMode;

/* Syncs and frees the store, which no thread may be using. */
gboolean cln_store_close(ClnStore *store, GError **error);

/* The schema */

/* Makes *@schema, which is NULL or a reference that the caller owns, a reference to the latest
 * schema that this store has seen. It never blocks. */
void cln_store_refresh_schema(ClnStore *store, ClnSchema **schema);

/* Makes sure that this store has seen every schema change, including those that other servers have
 * made to shared data. Without this call, it learns of those a moment after they happen. */
gboolean cln_store_fetch_schema(ClnStore *store, ClnWaitMode mode, GError **error);

/* Returns a changed copy of @current, or NULL with @error set. It is called again if another
 * server changes the schema first. */
typedef ClnSchema *(*ClnAlterFunc)(const ClnSchema *current, gpointer data, GError **error);

/* Blocking. Changes the schema, durably and one change at a time. A family or an index with id 0 is
 * new. The data of an id that is no longer in the schema is dropped. A change that would misread
 * existing rows is refused. */
gboolean cln_store_alter(ClnStore *store, ClnAlterFunc alter, gpointer data, GError **error);

/* Reads */

/* Lets a non-blocking read wait for its rows without holding a thread. The store starts to fetch
 * them, fails with CLN_ERROR_PENDING, and calls @ready once they have arrived. The caller then
 * repeats the read, in either mode, so that the sink always runs on a thread of the caller's. Until
 * this is cleared, it borrows the read's schema and the bytes of its keys and names. */
typedef struct {
    void (*ready)(gpointer data); /* runs on any thread, and must not block */
    gpointer data;
    /* Private to the store. @fetched is NULL until a fetch has started. */
    gpointer fetched;
    GDestroyNotify free_fetched;
} ClnPendingRead;

/* Do not call this after CLN_ERROR_PENDING until @ready has been called. */
void cln_pending_read_clear(ClnPendingRead *pending);

/* The same slice of several rows. */
typedef struct {
    const ClnSchema *schema;
    const ClnSlice *slice;
    const ClnBytes *keys;
    gsize n_keys;
    ClnWaitMode mode;
    ClnPendingRead *pending; /* may be NULL */
} ClnRead;

/* Hands @sink the rows in the order of their keys in @read. Reading a CQL table fails with
 * CLN_ERROR_STALE if that table has changed since the read's schema. */
gboolean cln_store_read(ClnStore *store, const ClnRead *read, ClnSink *sink, GError **error);

/* Blocking. Hands @sink rows in token order. May fail with CLN_ERROR_STALE if the family has
 * changed since the scan's schema. */
gboolean cln_store_scan(ClnStore *store, const ClnScan *scan, ClnSink *sink, GError **error);

/* Writes */

/* Says that @write has completed, and that its error is set if it failed. It must not block. */
typedef void (*ClnWriteDoneFunc)(ClnWrite *write, gpointer data);

/* Commits independent writes as a group, and calls @done once for each: either before returning,
 * or later on another thread. CLN_ERROR_WOULD_BLOCK is always reported before returning. A write
 * may fail with CLN_ERROR_STALE if one of its families has changed since its schema. */
void cln_store_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                     ClnWriteDoneFunc done, gpointer data);

/* The same, but returns only when all of them have completed. */
void cln_store_write_and_wait(ClnStore *store, ClnWrite *const *writes, gsize n_writes,
                              ClnWaitMode mode);

/* Blocking. Compare-and-set. If the row is not as expected, @sink gets the compared columns. */
gboolean cln_store_cas(ClnStore *store, ClnCas *cas, gboolean *applied, ClnSink *sink,
                       GError **error);

/* May read the locked rows, and add mutations of them to the write. */
typedef gboolean (*ClnModifyFunc)(gpointer data, GError **error);

/* Blocking. Locks @rows and the rows that @write already changes, calls @modify, and then commits
 * @write. A store that has no row locks refuses. */
gboolean cln_store_read_modify_write(ClnStore *store, ClnWrite *write, const ClnTarget *rows,
                                     gsize n_rows, ClnModifyFunc modify, gpointer data,
                                     GError **error);

/* The time in microseconds, for a write whose client gave no timestamp. */
gint64 cln_store_timestamp(ClnStore *store);
