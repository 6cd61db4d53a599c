/* colonnade shell: reads and writes a running server's data, at a terminal or from a script. */
#include <errno.h>
#include <locale.h>
#include <unistd.h>

#include "base/escape.h"
#include "cli/commands.h"
#include "tools/shell/editor.h"
#include "tools/shell/error.h"

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_TIMEOUT 60

enum {
    EXIT_NOT_FOUND = 3,
    EXIT_NO_ANSWER = 4,
};

typedef struct {
    char *host, *keyspace;
    GStrv statements;
    gboolean as_json;
    ClnCredentials credentials;
    ClnThriftEndpoint endpoint;
    ClnConsistencyLevel level;
} ShellFlags;

static void flags_clear(ShellFlags *flags)
{
    g_free(flags->host);
    g_free(flags->keyspace);
    g_strfreev(flags->statements);
    cln_credentials_clear(&flags->credentials);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShellFlags, flags_clear)

static gboolean parse_flags(int argc, char **argv, ShellFlags *flags)
{
    g_autofree char *api_text = NULL, *port_text = NULL, *level_text = NULL, *timeout_text = NULL;
    const GOptionEntry entries[] = {
        {"api", 0, 0, G_OPTION_ARG_FILENAME, &api_text,
         "classic (the default), or 19.x for validators, TTLs, counters and the schema", "NAME"},
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &flags->host,
         "The server's name or address (default " DEFAULT_HOST ")", "HOST"},
        {"port", 'p', 0, G_OPTION_ARG_FILENAME, &port_text,
         "Its port for that API (default 9160, or 9161 for 19.x)", "N"},
        {"thrift-port", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &port_text},
        {"keyspace", 'k', 0, G_OPTION_ARG_FILENAME, &flags->keyspace, "Start in this keyspace",
         "NAME"},
        {"execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->statements,
         "Run these statements and leave; may be repeated", "TEXT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->as_json, "Print each result as a line of JSON"},
        {"consistency", 0, 0, G_OPTION_ARG_FILENAME, &level_text,
         "On a cluster: quorum (the default), local_quorum, all or one", "LEVEL"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout_text,
         "How long to wait for the server (default " G_STRINGIFY(DEFAULT_TIMEOUT) "; 0 for ever)",
         "SECONDS"},
        CLN_CREDENTIALS_FLAGS(&flags->credentials),
        {NULL},
    };
    guint64 port = 0, timeout = DEFAULT_TIMEOUT;
    ClnCliApi api = CLN_CLI_CLASSIC;
    if (!cln_cli_parse(&argc, &argv, entries, "[< SCRIPT]", 0,
                       "Reads and writes the data of a running server. Its \"help\" lists the "
                       "commands.\nA script stops at its first failure, with the status 1 "
                       "(refused), 2 (syntax),\n3 (not found) or 4 (no answer).") ||
        !cln_cli_parse_number("--port", port_text, 1, G_MAXUINT16, &port) ||
        !cln_cli_parse_number("--timeout", timeout_text, 0, G_MAXINT32 / 1000, &timeout) ||
        !cln_cli_parse_api("--api", api_text, CLN_CLI_V19, &api) ||
        !cln_cli_parse_level("--consistency", level_text, TRUE, &flags->level))
        return FALSE;
    guint16 default_port = api == CLN_CLI_V19 ? 9161 : 9160;
    flags->endpoint = (ClnThriftEndpoint){
        .host = flags->host ? flags->host : DEFAULT_HOST,
        .port = port ? (guint16)port : default_port,
        .timeout_ms = (guint)timeout * 1000,
        .credentials = &flags->credentials,
        .api = api == CLN_CLI_V19 ? &cln_thrift_v19 : &cln_thrift_classic,
        .is_framed = TRUE,
    };
    g_autoptr(GError) error = NULL;
    return cln_credentials_load(&flags->credentials, &error) ||
           cln_cli_refuse("%s", error->message);
}

static int fail(const GError *error)
{
    cln_shell_report(error);
    if (error->domain != CLN_SHELL_ERROR)
        return EXIT_NO_ANSWER;
    switch (error->code) {
    case CLN_SHELL_SYNTAX:
        return CLN_EXIT_USAGE;
    case CLN_SHELL_NOT_FOUND:
        return EXIT_NOT_FOUND;
    case CLN_SHELL_CONNECTION:
        return EXIT_NO_ANSWER;
    default:
        return CLN_EXIT_FAILED;
    }
}

static gboolean run_arguments(ClnShell *shell, char **texts, GError **error)
{
    for (; *texts; texts++) {
        g_auto(ClnScript) script = {0};
        if (!cln_shell_feed(shell, &script, cln_bytes_of(*texts), error) ||
            !cln_shell_finish(shell, &script, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_standard_input(ClnShell *shell, GError **error)
{
    g_auto(ClnScript) script = {0};
    char chunk[BUFSIZ];
    for (gssize len = 1; len && !shell->has_exited;) {
        len = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk, sizeof chunk));
        if (len < 0)
            return cln_shell_refuse(error, "could not read the script: %s", g_strerror(errno));
        if (!(len ? cln_shell_feed(shell, &script, cln_bytes(chunk, (gsize)len), error)
                  : cln_shell_finish(shell, &script, error))) {
            g_prefix_error(error, "line %u: ", script.line);
            return FALSE;
        }
    }
    return TRUE;
}

static void run_at_terminal(ClnShell *shell)
{
    /* The shell speaks UTF-8. In the C locale, libedit would drop all but ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_autofree char *name = cln_escape_plain(cln_json_get_string(shell->server, "cluster_name"));
    fprintf(stderr, "Connected to %s. \"help\" lists the commands, and Tab completes them.\n",
            name);
    cln_shell_interact(shell);
}

int cln_shell_main(int argc, char **argv)
{
    g_auto(ShellFlags) flags = {0};
    if (!parse_flags(argc, argv, &flags))
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    g_auto(ClnShell) shell = {flags.endpoint, flags.level,
                              flags.as_json ? &cln_shell_json_printer : &cln_shell_tree_printer};
    if (!cln_shell_open(&shell, flags.keyspace, &error))
        return fail(error);
    if (flags.statements)
        run_arguments(&shell, flags.statements, &error);
    else if (isatty(STDIN_FILENO))
        run_at_terminal(&shell);
    else
        run_standard_input(&shell, &error);
    return error ? fail(error) : CLN_EXIT_OK;
}
