/* write.h: runs set, del, incr, decr and truncate. Each writes with one request, which the server
 * applies whole or not at all. Threads: one. */
#pragma once

#include "tools/shell/state.h"

gboolean cln_shell_set(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error);
gboolean cln_shell_del(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error);
gboolean cln_shell_add(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellFamily *family, GError **error);
gboolean cln_shell_truncate(ClnShell *shell, const ClnShellCommand *command,
                            const ClnShellFamily *family, GError **error);
