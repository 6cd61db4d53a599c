/* request.h: one QUERY, PREPARE, EXECUTE or BATCH, from its frame to its response. A request has
 * its own copy of the session's state, so the session can serve other requests meanwhile.
 * Threads: one at a time, either the event loop or a worker thread. */
#pragma once

#include "server/cql/prepared-ids.h"
#include "server/cql/response.h"
#include "service/commit.h"

typedef struct {
    /* The session sets these. The request owns its login, schema, keyspace, message and memory. */
    ClnCommit commit;
    ClnCqlPrepared *prepared;
    ClnCqlPreparedIds *ids; /* borrowed */
    ClnLogin login;
    ClnSchema *schema;
    char *keyspace; /* the current one, as a GRefString; may be NULL */
    ClnFrame frame;
    gboolean compresses;
    gint64 started;
    ClnBuffer message;
    ClnBytes body; /* in @message */
    ClnReservation memory;

    ClnBuffer response; /* used only on a worker thread */
    const char *method;
    ClnCallOutcome outcome;
    ClnCqlExecution exec;
    ClnCqlNativeSink result;

    /* Private. */
    ClnBytes id; /* the last prepared id that was looked up, for UNPREPARED */
    ClnCqlList plans;
} ClnCqlRequest;

void cln_cql_request_clear(ClnCqlRequest *request);

typedef enum {
    CLN_CQL_ANSWERED,
    CLN_CQL_NEEDS_COMMIT, /* submit its commit, then call cln_cql_request_finish_commit */
    CLN_CQL_NEEDS_WORKER, /* call cln_cql_request_run_blocking on a worker thread */
    CLN_CQL_NEEDS_MEMORY, /* wait for its memory, then call cln_cql_request_finish_wait */
} ClnCqlProgress;

/* For the event loop. Each appends the response to @out if it returns CLN_CQL_ANSWERED. */
ClnCqlProgress cln_cql_request_try(ClnCqlRequest *request, ClnBuffer *out);
ClnCqlProgress cln_cql_request_finish_commit(ClnCqlRequest *request, ClnBuffer *out);
ClnCqlProgress cln_cql_request_finish_wait(ClnCqlRequest *request, ClnBuffer *out);

/* For a worker thread. It leaves the response in the request's @response, or needs memory. */
ClnCqlProgress cln_cql_request_run_blocking(ClnCqlRequest *request);

/* Counts the answered request in the metrics, and logs it if it was slow. */
void cln_cql_request_record(const ClnCqlRequest *request, gboolean was_on_worker);
