/* request.h: one QUERY, PREPARE, EXECUTE or BATCH, from its frame to its response. Of its session
 * it needs only the client, so the session may go on to others meanwhile. */
#pragma once

#include "protocol/native/frame.h"
#include "query/exec/run.h"
#include "server/cql/client.h"
#include "service/commit.h"

typedef struct {
    /* The session sets these, and the request frees them. */
    ClnCommit commit;
    ClnCqlPrepared *prepared;
    ClnCqlClient *client; /* borrowed */
    ClnLogin login;
    ClnSchema *schema;
    char *keyspace; /* the one in use, as a GRefString; may be NULL */
    ClnFrame frame;
    ClnTrackedBuffer body;
    gboolean compresses;
    gint64 started;

    ClnTrackedBuffer response; /* where it was made on a worker */
    const char *method;
    ClnCallOutcome outcome;
    ClnCqlRun run;

    /* Private. */
    ClnBytes id; /* of the prepared statement last looked for */
    ClnCqlList plans;
} ClnCqlRequest;

void cln_cql_request_clear(ClnCqlRequest *request);

typedef enum {
    CLN_CQL_ANSWERED,
    CLN_CQL_TO_COMMIT, /* submit its commit, and then conclude it */
    CLN_CQL_TO_WORK,   /* on a worker */
} ClnCqlProgress;

/* For a loop. Each may append the response to @out. */
ClnCqlProgress cln_cql_request_try(ClnCqlRequest *request, ClnTrackedBuffer *out);
ClnCqlProgress cln_cql_request_conclude(ClnCqlRequest *request, ClnTrackedBuffer *out);

/* For a worker. Leaves the response in the request. */
void cln_cql_request_work(ClnCqlRequest *request);

/* Counts the answered request, and logs it if it was slow. */
void cln_cql_request_observe(const ClnCqlRequest *request, gboolean was_on_worker);

/* Begins the response to @frame. */
gsize cln_cql_begin_response(const ClnFrame *frame, ClnOpcode opcode, ClnBuffer *out);
