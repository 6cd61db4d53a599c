/* shell.h: runs statements against a server, and prints their results.
 * Threads: one. Errors are in CLN_SHELL_ERROR. */
#pragma once

#include <signal.h>

#include "tools/shell/catalog.h"
#include "tools/shell/script.h"
#include "tools/shell/view.h"

typedef struct {
    ClnBackend *backend;
    ClnShellCatalog *catalog;
    const ClnView *view;
    ClnServerInfo server;
    char *keyspace; /* the one in use, or NULL */
    gint64 last_timestamp;
    gboolean has_exited;
    volatile sig_atomic_t is_interrupted; /* a signal handler sets it to stop a long read */
} ClnShell;

/* Connects, and takes over @backend even where that fails. @keyspace may be NULL. */
ClnShell *cln_shell_open(ClnBackend *backend, const ClnView *view, const char *keyspace,
                         GError **error);
void cln_shell_free(ClnShell *shell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnShell, cln_shell_free)

/* Adds @input to @script and runs each statement that it completes, up to the first that fails or
 * exits. */
gboolean cln_shell_feed(ClnShell *shell, ClnScript *script, ClnBytes input, GError **error);

/* At the end of the input: runs what is left of @script. */
gboolean cln_shell_finish(ClnShell *shell, ClnScript *script, GError **error);
