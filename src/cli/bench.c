/* colonnade bench: measures a temporary Colonnade, or a server that is running. */
#include "tools/bench/bench.h"

#include <stdio.h>

#include "cli/commands.h"
#include "tools/bench/error.h"

#define DEFAULT_HOST "127.0.0.1"

enum {
    MAX_OPERANDS = 100,
    EXIT_WRONG_REPLY = 3,
    EXIT_NO_ANSWER = 4,
    EXIT_SIGNALLED = 128, /* plus the signal's number, as in a shell */
};

typedef enum {
    PORT,
    PID,
    SECONDS,
    WARM_UP,
    SCALE,
    CLIENTS,
    TIMEOUT,
    NUMBERS,
} Number;

static const struct {
    const char *flag;
    char letter;
    gboolean is_whole;
    double min, max, fallback;
    const char *help;
} numbers[NUMBERS] = {
    [PORT] = {"port", 'p', TRUE, 1, G_MAXUINT16, 0,
              "Measure the server on this port (with --host: 9160, or 9042 for CQL)"},
    [PID] = {"pid", 0, TRUE, 1, G_MAXINT32, 0, "Its process, for its CPU and memory"},
    [SECONDS] = {"seconds", 's', FALSE, 0.01, 86400, 10,
                 "Measure each workload for this long (default 10)"},
    [WARM_UP] = {"warm-up", 0, FALSE, 0, 86400, 0,
                 "Run each for this many seconds first (default 0)"},
    [SCALE] = {"scale", 'x', FALSE, 0.0001, 1000, 1,
               "Multiply the size of the data by this (default 1)"},
    [CLIENTS] = {"clients", 'c', TRUE, 1, 1000, 0,
                 "Connections (default: the workload's own number)"},
    [TIMEOUT] = {"timeout", 0, FALSE, 0.01, 86400, 30, "Seconds to wait for a reply (default 30)"},
};

static const ClnBenchProtocol *const protocols[] = {&cln_bench_classic, &cln_bench_v19,
                                                    &cln_bench_cql};

typedef struct {
    char *host, *api, *numbers[NUMBERS];
    ClnCredentials credentials;
    ClnBenchOptions options;
} Flags;

static void flags_clear(Flags *flags)
{
    g_free(flags->host);
    g_free(flags->api);
    cln_credentials_clear(&flags->credentials);
    for (gsize i = 0; i < NUMBERS; i++)
        g_free(flags->numbers[i]);
    g_clear_pointer(&flags->options.workloads, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

#define usage_error(format, ...) (fprintf(stderr, "colonnade: " format "\n", __VA_ARGS__), FALSE)

static gboolean parse_number(Number which, char *text, double *out)
{
    *out = numbers[which].fallback;
    if (!text)
        return TRUE;
    char *end;
    *out = g_ascii_strtod(g_strstrip(text), &end);
    if (*text && !*end && *out >= numbers[which].min && *out <= numbers[which].max &&
        (!numbers[which].is_whole || *out == (int)*out))
        return TRUE;
    return usage_error("--%s: cannot use %s; write a %snumber from %.10g to %.10g",
                       numbers[which].flag, CLN_QUOTE_TEXT(text),
                       numbers[which].is_whole ? "whole " : "", numbers[which].min,
                       numbers[which].max);
}

static gboolean parse_numbers(Flags *flags)
{
    double values[NUMBERS];
    for (Number which = 0; which < NUMBERS; which++) {
        if (!parse_number(which, flags->numbers[which], &values[which]))
            return FALSE;
    }
    ClnBenchOptions *options = &flags->options;
    const char *host = flags->host || !flags->numbers[PORT] ? flags->host : DEFAULT_HOST;
    int port = flags->numbers[PORT] ? (int)values[PORT] : options->target.protocol->default_port;
    options->target.endpoint = (ClnBenchEndpoint){host, port, values[TIMEOUT], &flags->credentials};
    options->target.pid = (GPid)values[PID];
    options->seconds = values[SECONDS];
    options->warm_up = values[WARM_UP];
    options->scale = values[SCALE];
    options->clients = (guint)values[CLIENTS];
    return host || !options->target.pid ||
           usage_error("%s", "--pid is for a running server; give its --port too");
}

static gboolean is_named(const ClnBenchProtocol *protocol, const char *name)
{
    return !g_ascii_strcasecmp(name, protocol->name) || !g_strcmp0(name, protocol->alias);
}

static gboolean parse_api(Flags *flags)
{
    for (gsize i = 0; i < G_N_ELEMENTS(protocols); i++) {
        if (!flags->api || is_named(protocols[i], flags->api)) {
            flags->options.target.protocol = protocols[i];
            return protocols[i] != &cln_bench_cql || !flags->options.target.is_unframed ||
                   usage_error("%s", "--unframed is for Thrift; CQL always has frames");
        }
    }
    return usage_error("--api: cannot use %s; write classic, 19.x or cql",
                       CLN_QUOTE_TEXT(flags->api));
}

static gboolean parse_workloads(char **names, GPtrArray *chosen)
{
    for (; *names; names++) {
        if (g_str_equal(*names, "--"))
            continue;
        const ClnBenchWorkload *workload = cln_bench_find_workload(*names);
        if (!workload)
            return usage_error("there is no workload %s; see \"%s --help\"", CLN_QUOTE_TEXT(*names),
                               g_get_prgname());
        if (!g_ptr_array_find(chosen, workload, NULL))
            g_ptr_array_add(chosen, (gpointer)workload);
    }
    if (!chosen->len) {
        for (const ClnBenchWorkload *workload = cln_bench_workloads; workload->summary; workload++)
            g_ptr_array_add(chosen, (gpointer)workload);
    }
    return TRUE;
}

static gboolean load_credentials(Flags *flags)
{
    g_autoptr(GError) error = NULL;
    if (!cln_credentials_load(&flags->credentials, &error))
        return usage_error("%s", error->message);
    return flags->options.target.endpoint.host ||
           !(flags->credentials.user || flags->credentials.tls) ||
           usage_error("%s", "--user and --tls are for a running server; give its --port too");
}

static char *summarize(void)
{
    GString *text = g_string_new(
        "Measures a temporary Colonnade or, with --host or --port, a running Colonnade or\n"
        "Cassandra, in the keyspace " CLN_BENCH_KEYSPACE ". Every reply is checked.\n\n"
        "Workloads (all by default), with what one call does:\n");
    for (const ClnBenchWorkload *workload = cln_bench_workloads; workload->summary; workload++)
        g_string_append_printf(text, "  %-10s %s\n", workload->groups[0].name, workload->summary);
    g_string_append(
        text, "\nThe status is 1 after a failure or refusal, 3 after a wrong reply, 4 after none.");
    return g_string_free(text, FALSE);
}

static gboolean parse_flags(Flags *flags, int argc, char **argv)
{
    ClnBenchOptions *options = &flags->options;
    /* With G_OPTION_ARG_FILENAME, GLib passes values on unconverted, whatever the locale. */
    const gsize others = 4 + CLN_CREDENTIALS_FLAG_COUNT;
    GOptionEntry entries[4 + CLN_CREDENTIALS_FLAG_COUNT + NUMBERS + 1] = {
        {"api", 0, 0, G_OPTION_ARG_FILENAME, &flags->api,
         "Thrift's classic (the default) or 19.x, or cql", "NAME"},
        {"unframed", 0, 0, G_OPTION_ARG_NONE, &options->target.is_unframed,
         "Send no frames, as Cassandra 0.6 expects by default"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->as_json, "Print JSON in place of the table"},
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &flags->host,
         "Measure the server here (with --port: " DEFAULT_HOST ")", "HOST"},
        CLN_CREDENTIALS_FLAGS(&flags->credentials),
    };
    for (gsize i = 0; i < NUMBERS; i++)
        entries[others + i] =
            (GOptionEntry){numbers[i].flag,    numbers[i].letter, 0,  G_OPTION_ARG_FILENAME,
                           &flags->numbers[i], numbers[i].help,   "N"};
    g_autofree char *summary = summarize();
    options->workloads = g_ptr_array_new();
    return cln_cli_parse(&argc, &argv, entries, "[WORKLOAD...]", MAX_OPERANDS, summary) &&
           parse_api(flags) && parse_numbers(flags) &&
           parse_workloads(argv + 1, options->workloads) && load_credentials(flags);
}

int cln_bench_main(int argc, char **argv)
{
    g_auto(Flags) flags = {0};
    if (!parse_flags(&flags, argc, argv))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    int signal;
    if (cln_bench_run(&flags.options, &signal, &error))
        return CLN_EXIT_OK;
    int status = cln_cli_fail(error);
    if (cln_bench_error_is(error, CLN_BENCH_WRONG))
        return EXIT_WRONG_REPLY;
    if (cln_bench_error_is(error, CLN_BENCH_NO_ANSWER))
        return EXIT_NO_ANSWER;
    return signal ? EXIT_SIGNALLED + signal : status;
}
