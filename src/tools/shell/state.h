/* state.h: what a running shell keeps between statements.
 * Threads: one. Ownership: it borrows the endpoint's host and credentials, and owns the rest. */
#pragma once

#include <signal.h>

#include "client/thrift/client.h"
#include "tools/shell/printer.h"

typedef struct {
    /* Set before cln_shell_open(). The other fields start as zeros. */
    ClnThriftEndpoint endpoint;
    ClnConsistencyLevel level; /* of every read and write */
    const ClnShellPrinter *printer;

    /* Asks a question, and returns whether the answer is yes. NULL unless a user is typing. */
    gboolean (*confirm)(gpointer data, const char *question);
    gpointer confirm_data;

    ClnThriftClient client;
    json_t *server; /* from cln_backend_describe_server() */
    char *keyspace; /* the current keyspace, or NULL */
    gint64 last_timestamp;
    gboolean has_exited;
    volatile sig_atomic_t is_interrupted; /* a signal handler sets it to stop a long read */

    /* The cache of catalog.h. */
    GPtrArray *keyspaces; /* NULL until fetched */
    GHashTable *families; /* from a keyspace's name to an array of ClnShellFamily */
    ClnArena family_arena;
} ClnShell;
