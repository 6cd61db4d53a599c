/* shell.h: runs statements against a server, and prints their results.
 * Threads: one. Errors are as error.h describes. */
#pragma once

#include "tools/shell/script.h"
#include "tools/shell/state.h"

/* Connects. @keyspace may be NULL. The shell must not move after this, and must be cleared even if
 * this fails. */
gboolean cln_shell_open(ClnShell *shell, const char *keyspace, GError **error);
void cln_shell_clear(ClnShell *shell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnShell, cln_shell_clear)

/* Adds @input to @script and runs each statement that it completes. Stops at a failure or an exit.
 */
gboolean cln_shell_feed(ClnShell *shell, ClnScript *script, ClnBytes input, GError **error);

/* Call this at the end of the input. It runs a last statement that has no terminator. */
gboolean cln_shell_finish(ClnShell *shell, ClnScript *script, GError **error);
