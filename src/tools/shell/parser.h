/* parser.h: parses one statement. It needs no schema and no server. Threads: any. */
#pragma once

#include "tools/shell/command.h"

/* @text is a statement as script.h delivers it, without comments or the final semicolon. Returns a
 * command that the caller frees, or NULL with a CLN_SHELL_SYNTAX error. */
ClnShellCommand *cln_shell_command_parse(ClnBytes text, GError **error);
