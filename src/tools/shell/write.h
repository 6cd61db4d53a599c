/* write.h: set, del, incr, decr and truncate. Each is one request, which the server applies whole
 * or not at all. */
#pragma once

#include "tools/shell/shell.h"

gboolean cln_shell_set(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error);
gboolean cln_shell_del(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error);
gboolean cln_shell_add(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error);
gboolean cln_shell_truncate(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                            GError **error);
