/* read.h: runs get, list and count. They read a page at a time, so a result may be of any size.
 * Threads: one. */
#pragma once

#include "tools/shell/state.h"

gboolean cln_shell_get(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error);
gboolean cln_shell_list(ClnShell *shell, const ClnShellCommand *command,
                        const ClnShellFamily *family, GError **error);
gboolean cln_shell_count(ClnShell *shell, const ClnShellCommand *command,
                         const ClnShellFamily *family, GError **error);
