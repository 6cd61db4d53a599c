/* statements.h: runs the statements that read or change the data or the schema.
 * Threads: one. Ownership: all arguments are borrowed. */
#pragma once

#include "tools/shell/backend.h"
#include "tools/shell/target.h"

/* Runs a statement whose path has been resolved into @target, and prints the result. */
typedef gboolean ClnShellAction(ClnShell *shell, const ClnShellCommand *command,
                                const ClnShellTarget *target, GError **error);

/* read.c. These read a page at a time, so a result may be of any size. */
ClnShellAction cln_shell_get, cln_shell_list, cln_shell_count;

/* write.c. Each writes with one request, which the server applies whole or not at all. The last is
 * for incr and decr. */
ClnShellAction cln_shell_set, cln_shell_del, cln_shell_add;

/* schema.c. Runs a create, update or drop statement on @keyspace, or on a family or an index in it.
 * It must not be called on the classic API. */
gboolean cln_shell_alter(ClnShell *shell, const char *keyspace, const ClnShellCommand *command,
                         GError **error);
