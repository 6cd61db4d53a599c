/* editor.h: the shell at a terminal, with line editing, history and completion.
 * The only user of libedit. */
#pragma once

#include "tools/shell/shell.h"

/* Reads and runs statements until the user leaves. One that fails is reported, and no more.
 * Handles SIGINT meanwhile. */
void cln_shell_interact(ClnShell *shell);
