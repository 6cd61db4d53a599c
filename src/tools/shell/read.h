/* read.h: get, list and count. They read a page at a time, so a result may be of any size. */
#pragma once

#include "tools/shell/shell.h"

gboolean cln_shell_get(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error);
gboolean cln_shell_list(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                        GError **error);
gboolean cln_shell_count(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                         GError **error);
