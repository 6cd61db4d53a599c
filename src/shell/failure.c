#include "shell/failure.h"

#include <stdio.h>

#include "shell/escape.h"

G_DEFINE_QUARK(cln_shell_error, cln_shell_error)

void cln_shell_report(const GError *error)
{
    g_autofree char *message = cln_escape_plain(error->message);
    fflush(stdout);
    fprintf(stderr, "colonnade: %s\n", message);
}
