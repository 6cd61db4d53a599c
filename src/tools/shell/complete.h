/* complete.h: what could be typed next. Knows nothing of terminals. */
#pragma once

#include "tools/shell/shell.h"

/* @statement is what has been typed of one statement. Returns the strings that could take the place
 * of its last *@out_typed bytes, each with the space or mark that would follow it. */
GPtrArray *cln_shell_complete(ClnShell *shell, ClnBytes statement, gsize *out_typed);
