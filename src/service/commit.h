/* commit.h: submits a client's write to the store. This is the group commit: the writes that an
 * event loop receives in one iteration go to the store together, and share one append to its log.
 * Ownership: the caller owns the ClnCommit, and keeps it in place until the write has completed.
 * The result is then in write.error. */
#pragma once

#include "net/connection.h"
#include "service/service.h"

typedef struct {
    ClnService *service;
    ClnConnection *connection;
    ClnWrite write;
    ClnAsyncRequest *async; /* may be NULL */
    gboolean used_worker;   /* set if a submitted write had to be repeated on a worker thread */
    guint *n_on_workers;    /* may be NULL; it is incremented at the same time */
} ClnCommit;

/* Call this on the connection's event loop. If @async is NULL, the session must suspend, and it is
 * resumed when the write has completed. Otherwise @async must have begun, and it is ended when the
 * write has completed, so the session can serve other requests meanwhile. */
void cln_commit_submit(ClnCommit *commit);

/* Call this on a worker thread. It returns when the write has completed. */
void cln_commit_blocking(ClnCommit *commit);
