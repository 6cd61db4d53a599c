/* commit.h: takes a write as far as CommitLogSync asks before it may be acknowledged. The writes
 * that a loop receives in one round share one write to the log, and all that wait share a sync.
 * A cluster's writes go as far as their levels ask. */
#pragma once

#include "net/connection.h"
#include "service/service.h"

typedef struct {
    ClnService *service;
    ClnConnection *connection;
    ClnWrite write;
    ClnAsyncRequest *errand; /* may be NULL */
} ClnCommit;

/* For a loop. The session must suspend; when it resumes, the write has its answer. With an errand,
 * which has begun, that ends in its place. */
void cln_commit_submit(ClnCommit *commit);

/* For a worker, which waits. */
void cln_commit_now(ClnCommit *commit);

/* For a worker that has written to the store by itself. */
gboolean cln_commit_await(ClnService *service, GError **error);
