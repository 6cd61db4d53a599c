/* complete.h: tab completion of a statement, independent of the terminal.
 * Threads: one. It may ask the server for the schema. */
#pragma once

#include "tools/shell/state.h"

/* Returns the strings that could replace the last *@out_typed bytes of @statement, which is the
 * text typed so far. Each ends with the space or bracket that would follow it. The caller frees
 * them. */
GPtrArray *cln_shell_complete(ClnShell *shell, ClnBytes statement, gsize *out_typed);
