/* request.h: one QUERY, PREPARE, EXECUTE or BATCH, from its frame to its response. A request sees
 * the session's state as it was on arrival, so the session can serve other requests meanwhile.
 * Threads: one at a time, either the event loop or a worker thread. */
#pragma once

#include "server/cql/prepared-ids.h"
#include "server/cql/response.h"
#include "service/commit.h"

enum {
    CLN_CQL_REQUEST_ROOM = 1536, /* enough for a statement on a table of about 15 columns */
};

/* A copy of a session's state, which never changes. The session's requests share it, so that none
 * of them has to count a reference to the schema or the users, which all event loops share. */
typedef struct {
    ClnLogin login;
    ClnSchema *schema;
    char *keyspace; /* the current one; may be NULL */
} ClnCqlSessionState;

typedef struct {
    /* The session sets these. The request owns its message and its memory. */
    ClnCommit commit;
    ClnCqlPrepared *prepared;
    ClnCqlPreparedIds *ids;          /* borrowed */
    const ClnCqlSessionState *state; /* borrowed */
    ClnFrame frame;
    gboolean compresses;
    gint64 started;
    ClnBuffer message;
    ClnBytes body; /* in @message, or borrowed */
    ClnReservation memory;
    guint64 *room; /* borrowed: CLN_CQL_REQUEST_ROOM bytes, in which each attempt's arena starts */

    ClnBuffer response; /* used only on a worker thread */
    const char *method;
    ClnCallOutcome outcome;
    ClnCqlExecution exec;
    ClnCqlNativeSink result;

    /* Private. */
    ClnBytes id; /* the last prepared id that was looked up, for UNPREPARED */
    ClnCqlList plans;
    ClnSchema *latest_schema; /* replaces that of @state on a worker thread; NULL until then */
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
