/* commit.h: takes a client's write to the store. The writes that an event loop receives in one
 * iteration are committed as a group, so that they share one write to the log. */
#pragma once

#include "net/connection.h"
#include "service/service.h"

typedef struct {
    ClnService *service;
    ClnConnection *connection;
    ClnWrite write;
    ClnAsyncRequest *async; /* may be NULL */
} ClnCommit;

/* For a loop. The session must suspend; when it resumes, the write has its answer. If there is an
 * asynchronous request, which has begun, that ends and the session need not suspend. */
void cln_commit_submit(ClnCommit *commit);

/* For a worker, which waits. */
void cln_commit_now(ClnCommit *commit);
