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
    const char *synonym; /* of the API's name */
    guint16 port;
    const ClnThriftApi *api;
} Api;

static const Api apis[] = {
    {"classic", 9160, &cln_thrift_classic},
    {"19", 9161, &cln_thrift_v19},
};

static const struct {
    const char *name;
    ClnConsistencyLevel level;
} levels[] = {
    {"quorum", CLN_LEVEL_QUORUM},
    {"local_quorum", CLN_LEVEL_LOCAL_QUORUM},
    {"all", CLN_LEVEL_ALL},
    {"one", CLN_LEVEL_ONE},
};

typedef struct {
    char *api, *consistency, *host, *keyspace, *port, *timeout;
    GStrv statements;
    gboolean as_json;
    ClnCredentials credentials;
} ShellFlags;

static void flags_clear(ShellFlags *flags)
{
    g_free(flags->api);
    g_free(flags->consistency);
    g_free(flags->host);
    g_free(flags->keyspace);
    g_free(flags->port);
    g_free(flags->timeout);
    g_strfreev(flags->statements);
    cln_credentials_clear(&flags->credentials);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShellFlags, flags_clear)

static const Api *find_api(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(apis); i++) {
        if (!name || !g_ascii_strcasecmp(name, apis[i].api->name) ||
            g_str_equal(name, apis[i].synonym))
            return &apis[i];
    }
    fprintf(stderr, "colonnade: --api: cannot use %s; write classic or 19.x\n",
            CLN_QUOTE_TEXT(name));
    return NULL;
}

static gboolean find_level(const char *name, ClnConsistencyLevel *level)
{
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++) {
        *level = levels[i].level;
        if (!name || !g_ascii_strcasecmp(name, levels[i].name))
            return TRUE;
    }
    fprintf(stderr,
            "colonnade: --consistency: cannot use %s; write quorum, local_quorum, all or one\n",
            CLN_QUOTE_TEXT(name));
    return FALSE;
}

/* Returns a backend that has not connected yet, or NULL after printing an error. */
static ClnShellBackend *parse_flags(int argc, char **argv, ShellFlags *flags)
{
    /* G_OPTION_ARG_FILENAME passes the bytes unchanged, whatever the locale. */
    const GOptionEntry entries[] = {
        {"api", 0, 0, G_OPTION_ARG_FILENAME, &flags->api,
         "classic (the default), or 19.x for validators, TTLs, counters and the schema", "NAME"},
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &flags->host,
         "The server's name or address (default " DEFAULT_HOST ")", "HOST"},
        {"port", 'p', 0, G_OPTION_ARG_FILENAME, &flags->port,
         "Its port for that API (default 9160, or 9161 for 19.x)", "N"},
        {"thrift-port", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &flags->port},
        {"keyspace", 'k', 0, G_OPTION_ARG_FILENAME, &flags->keyspace, "Start in this keyspace",
         "NAME"},
        {"execute", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->statements,
         "Run these statements and leave; may be repeated", "TEXT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags->as_json, "Print each result as a line of JSON"},
        {"consistency", 0, 0, G_OPTION_ARG_FILENAME, &flags->consistency,
         "On a cluster: quorum (the default), local_quorum, all or one", "LEVEL"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &flags->timeout,
         "How long to wait for the server (default " G_STRINGIFY(DEFAULT_TIMEOUT) "; 0 for ever)",
         "SECONDS"},
        CLN_CREDENTIALS_FLAGS(&flags->credentials),
        {NULL},
    };
    guint64 port = 0, timeout = DEFAULT_TIMEOUT;
    if (!cln_cli_parse(&argc, &argv, entries, "[< SCRIPT]", 0,
                       "Reads and writes the data of a running server. Its \"help\" lists the "
                       "commands.\nA script stops at its first failure, with the status 1 "
                       "(refused), 2 (syntax),\n3 (not found) or 4 (no answer).") ||
        !cln_cli_parse_number("--port", flags->port, 1, G_MAXUINT16, &port) ||
        !cln_cli_parse_number("--timeout", flags->timeout, 0, G_MAXINT32 / 1000, &timeout))
        return NULL;
    const Api *api = find_api(flags->api);
    ClnConsistencyLevel level = CLN_LEVEL_QUORUM;
    if (!api || !find_level(flags->consistency, &level))
        return NULL;
    g_autoptr(GError) error = NULL;
    if (!cln_credentials_load(&flags->credentials, &error)) {
        cln_cli_fail(error);
        return NULL;
    }
    const ClnThriftEndpoint endpoint = {
        .host = flags->host ? flags->host : DEFAULT_HOST,
        .port = port ? (guint16)port : api->port,
        .timeout_ms = (guint)timeout * 1000,
        .credentials = &flags->credentials,
        .api = api->api,
        .is_framed = TRUE,
    };
    return cln_backend_new(&endpoint, level);
}

static int fail(const GError *error)
{
    cln_shell_report(error);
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
    g_autofree char *name = cln_escape_plain(shell->server.cluster_name);
    fprintf(stderr, "Connected to %s. \"help\" lists the commands, and Tab completes them.\n",
            name);
    cln_shell_interact(shell);
}

int cln_shell_main(int argc, char **argv)
{
    g_auto(ShellFlags) flags = {0};
    ClnShellBackend *backend = parse_flags(argc, argv, &flags);
    if (!backend)
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    g_autoptr(ClnShell) shell =
        cln_shell_open(backend, flags.as_json ? &cln_shell_json_printer : &cln_shell_tree_printer,
                       flags.keyspace, &error);
    if (!shell)
        return fail(error);
    if (flags.statements)
        run_arguments(shell, flags.statements, &error);
    else if (isatty(STDIN_FILENO))
        run_at_terminal(shell);
    else
        run_standard_input(shell, &error);
    return error ? fail(error) : CLN_EXIT_OK;
}
