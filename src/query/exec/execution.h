/* execution.h: the context of one attempt to plan and execute a statement.
 *
 * An attempt that fails has changed nothing. After CLN_ERROR_WOULD_BLOCK, the front end repeats it
 * in blocking mode on a worker thread. After CLN_ERROR_STALE, it repeats it with the new schema.
 * Ownership: an execution owns its arena, and borrows all that the front end sets.
 * Threads: one at a time. */
#pragma once

#include "base/error.h"
#include "model/write.h"
#include "query/exec/result-sink.h"
#include "query/plan/plan.h"

typedef struct {
    /* The front end sets these. */
    ClnService *service;
    const ClnLogin *login;
    ClnSchema *schema;
    ClnWaitMode mode;
    ClnCqlResultSink *sink;
    /* Starts as all zeros. If its mutations are not NULL after a successful execution, the front
     * end must commit it, and the result is void. */
    ClnWrite *write;
    ClnQueryOptions options;

    /* The front end reads these afterwards. */
    const ClnFamily *family; /* the table that was used; NULL if there were none or several */
    const char *existing[2]; /* the keyspace and the table, for CLN_NATIVE_ALREADY_EXISTS */

    ClnArena arena; /* for everything that lasts until the attempt is over */

    /* Private. */
    gsize write_size;      /* estimated, in bytes */
    ClnCqlList list_edits; /* deferred until their rows are locked; see list.h */
} ClnCqlExecution;

static inline void cln_cql_execution_clear(ClnCqlExecution *exec)
{
    cln_arena_clear(&exec->arena);
}

/* Call this before anything slow. Unless the attempt is a blocking one, it fails with
 * CLN_ERROR_WOULD_BLOCK. */
static inline gboolean cln_cql_require_blocking(const ClnCqlExecution *exec, GError **error)
{
    return exec->mode == CLN_BLOCKING || cln_fail(error, CLN_ERROR_WOULD_BLOCK, "a slow statement");
}
