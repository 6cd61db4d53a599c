#include "tools/shell/error.h"

#include <stdio.h>

#include "base/escape.h"

G_DEFINE_QUARK(cln_shell_error, cln_shell_error)

gboolean cln_shell_no_family(const char *keyspace, const char *family, GError **error)
{
    return cln_shell_refuse(error, "keyspace %s has no column family %s", CLN_QUOTE_TEXT(keyspace),
                            CLN_QUOTE_TEXT(family));
}

gboolean cln_shell_needs_v19(const char *what, GError **error)
{
    return cln_shell_refuse(error, "the classic API has no %s; start the shell with --api 19.x",
                            what);
}

void cln_shell_report(const GError *error)
{
    g_autofree char *message = cln_escape_plain(error->message);
    fflush(stdout);
    fprintf(stderr, "colonnade: %s\n", message);
}
