/* colonnade reload: asks a running server to read its storage-conf.xml again, and prints the
 * result. */
#include <stdio.h>

#include "cli/commands.h"
#include "config/config.h"
#include "server/admin/control.h"

static gboolean reload(const char *socket_name)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *answer = cln_control_request(socket_name, CLN_CONTROL_RELOAD, &error);
    if (answer)
        puts(answer);
    else
        cln_cli_fail(error);
    return answer != NULL;
}

int cln_reload_main(int argc, char **argv)
{
    g_autofree char *path = NULL, *pid_text = NULL;
    guint64 pid = 0;
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &path,
         "Ask each server that runs from this file (default " CLN_DEFAULT_CONFIG_FILE ")", "FILE"},
        {"pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text, "Ask the server with this process id", "N"},
        {NULL},
    };
    if (!cln_cli_parse(&argc, &argv, entries, NULL, 0,
                       "Has a running server reload its schema, users and certificates.\n"
                       "Waits for the answer, and fails unless the whole file is in effect.") ||
        !cln_cli_parse_number("--pid", pid_text, 1, G_MAXINT32, &pid))
        return CLN_EXIT_USAGE;
    if (path && pid) {
        cln_cli_refuse("give --config or --pid, not both");
        return CLN_EXIT_USAGE;
    }

    const char *file = path ? path : CLN_DEFAULT_CONFIG_FILE;
    g_autoptr(GPtrArray) servers =
        pid ? cln_control_find_by_pid((guint)pid) : cln_control_find_by_file(file);
    gboolean succeeded = servers->len > 0;
    if (!succeeded)
        fprintf(stderr, "colonnade: no running server has the %s %s, or it is not ready yet\n",
                pid ? "process id" : "file", pid ? pid_text : file);
    for (guint i = 0; i < servers->len; i++)
        succeeded &= reload(servers->pdata[i]);
    return succeeded ? CLN_EXIT_OK : CLN_EXIT_FAILED;
}
