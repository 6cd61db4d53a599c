/* execution.h: the context of one attempt to plan and execute a statement.
 *
 * An attempt that fails has changed nothing. After CLN_ERROR_WOULD_BLOCK, the front end repeats it
 * in blocking mode on a worker thread, after a wait if memory was short. After CLN_ERROR_STALE, it
 * repeats it with the new schema.
 *
 * Ownership: it borrows all that the front end sets. The front end clears its arena and its write.
 * Threads: one at a time. */
#pragma once

#include "base/error.h"
#include "model/write.h"
#include "query/plan/plan.h"

/* Where the result of a statement goes. Each front end supplies a sink that encodes
 * the result in its own protocol.
 *
 * A statement reports one of these: rows (@begin_rows, any number of @row, and @end_rows); a new
 * keyspace; a schema change; or nothing, which is a void result. If the statement fails, it may
 * have reported a part of its result, which the front end discards. */
typedef struct ClnCqlResultSink ClnCqlResultSink;
struct ClnCqlResultSink {
    /* These two fail if the reply would pass a size limit. @columns lasts until @end_rows. @values
     * has one value for each column, absent for null, and lasts only for the call. */
    gboolean (*begin_rows)(ClnCqlResultSink *sink, ClnColumnSpecs columns, GError **error);
    gboolean (*row)(ClnCqlResultSink *sink, const ClnBytes *values, GError **error);
    /* @paging_state is absent on the last page. */
    void (*end_rows)(ClnCqlResultSink *sink, ClnBytes paging_state);

    /* USE has succeeded. The front end must switch its connection to @keyspace. */
    void (*use_keyspace)(ClnCqlResultSink *sink, const char *keyspace);
    /* Optional. */
    void (*schema_change)(ClnCqlResultSink *sink, const ClnSchemaChange *change);

    /* The encoded size of the result so far. A page ends early if this grows too large. A sink that
     * is used with paging must update it after each row. */
    gsize size;
};

typedef struct {
    /* The front end sets these. */
    ClnService *service;
    const ClnLogin *login;
    ClnSchema *schema;
    ClnWaitMode mode;
    ClnCqlResultSink *sink;
    /* Starts as all zeros. If a successful execution leaves write->mutations set, the front end
     * must commit the write, and the result is void. */
    ClnWrite *write;
    ClnReservation *memory; /* may be NULL; the front end also makes it the arena's */
    ClnQueryOptions options;
    /* For a write that brings no timestamp. If it is 0, the execution sets it from the clock. */
    gint64 server_timestamp;

    /* The front end reads these afterwards. */
    const ClnFamily *family; /* the table that was used; NULL if there were none or several */
    const char *existing[2]; /* the keyspace and the table, for CLN_NATIVE_ALREADY_EXISTS */

    ClnArena arena; /* for everything that lasts until the attempt is over */

    /* Private. */
    gsize write_size;      /* estimated, in bytes */
    ClnCqlList list_edits; /* deferred until their rows are locked; see list.h */
} ClnCqlExecution;

/* Call this before anything slow. Unless the attempt is a blocking one, it fails with
 * CLN_ERROR_WOULD_BLOCK. */
static inline gboolean cln_cql_require_blocking(const ClnCqlExecution *exec, GError **error)
{
    return exec->mode == CLN_BLOCKING || cln_fail(error, CLN_ERROR_WOULD_BLOCK, "a slow statement");
}
