/* state.h: what a running shell keeps between statements.
 * Threads: one. Ownership: shell.h creates and frees it. */
#pragma once

#include <signal.h>

#include "tools/shell/catalog.h"
#include "tools/shell/printer.h"

typedef struct {
    ClnShellBackend *backend;
    ClnShellCatalog *catalog;
    const ClnShellPrinter *printer;
    ClnShellServerInfo server;
    char *keyspace; /* the current keyspace, or NULL */
    gint64 last_timestamp;
    gboolean has_exited;
    volatile sig_atomic_t is_interrupted; /* a signal handler sets it to stop a long read */
} ClnShell;
