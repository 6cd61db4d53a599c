/* editor.h: the interactive shell, with line editing, history and completion.
 * Only editor.c uses libedit. Threads: the main thread. */
#pragma once

#include "tools/shell/shell.h"

/* Reads and runs statements until the user leaves. After a statement fails, it prints the error and
 * goes on. It handles SIGINT until it returns. */
void cln_shell_interact(ClnShell *shell);
