/* colonnade bench: measures a temporary Colonnade, or a server that is running. */
#include "tools/bench/bench.h"

#include <unistd.h>

#include "cli/commands.h"
#include "tools/bench/error.h"

#define DEFAULT_HOST "127.0.0.1"

enum {
    MAX_OPERANDS = 100,
    MAX_RUNS = 1000,
    MAX_VALUE_SIZE = 1000000,
    EXIT_WRONG_REPLY = 3,
    EXIT_NO_ANSWER = 4,
    EXIT_SIGNALLED = 128, /* plus the signal's number, as in a shell */
};

static const ClnBenchProtocol *const protocols[] = {
    [CLN_CLI_CLASSIC] = &cln_bench_classic,
    [CLN_CLI_V19] = &cln_bench_v19,
    [CLN_CLI_CQL] = &cln_bench_cql,
    [CLN_CLI_VALKEY] = &cln_bench_valkey,
};

typedef struct {
    char *host, *data_dir;
    ClnCredentials credentials;
    ClnBenchOptions options;
} BenchFlags;

static void flags_clear(BenchFlags *flags)
{
    g_free(flags->host);
    g_free(flags->data_dir);
    cln_credentials_clear(&flags->credentials);
    g_ptr_array_unref(flags->options.workloads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BenchFlags, flags_clear)

/* Like cln_cli_parse_number, for a number that may have a fraction. */
static gboolean parse_real(const char *flag, char *text, double min, double max, double *out)
{
    if (!text)
        return TRUE;
    char *end;
    *out = g_ascii_strtod(g_strstrip(text), &end);
    if (*text && !*end && *out >= min && *out <= max)
        return TRUE;
    return cln_cli_refuse("%s: cannot use %s; write a number from %.10g to %.10g", flag,
                          CLN_QUOTE_TEXT(text), min, max);
}

static gboolean can_run(ClnCliApi api, const ClnBenchWorkload *workload)
{
    const char *const *names = protocols[api]->workloads;
    return !names || g_strv_contains(names, workload->groups[0].name);
}

static gboolean parse_workloads(char **names, ClnCliApi api, GPtrArray *chosen)
{
    for (; *names; names++) {
        if (g_str_equal(*names, "--"))
            continue;
        const ClnBenchWorkload *workload = cln_bench_find_workload(*names);
        if (!workload)
            return cln_cli_refuse("there is no workload %s; see \"%s --help\"",
                                  CLN_QUOTE_TEXT(*names), g_get_prgname());
        if (!can_run(api, workload)) {
            g_autofree char *list = g_strjoinv(", ", (char **)protocols[api]->workloads);
            return cln_cli_refuse("--api %s cannot run %s; it runs %s", protocols[api]->name,
                                  workload->groups[0].name, list);
        }
        if (workload->beyond_classic && api == CLN_CLI_CLASSIC)
            return cln_cli_refuse("%s needs %s, which the classic API lacks; use --api 19.x or cql",
                                  workload->groups[0].name, workload->beyond_classic);
        if (!g_ptr_array_find(chosen, workload, NULL))
            g_ptr_array_add(chosen, (gpointer)workload);
    }
    if (!chosen->len) {
        for (const ClnBenchWorkload *workload = cln_bench_workloads; workload->summary;
             workload++) {
            if (!workload->families && can_run(api, workload))
                g_ptr_array_add(chosen, (gpointer)workload);
        }
    }
    return TRUE;
}

/* Fills in the defaults of a running server, checks that the flags agree, and loads the login. */
static gboolean complete_target(BenchFlags *flags)
{
    ClnBenchTarget *target = &flags->options.target;
    ClnBenchEndpoint *endpoint = &target->endpoint;
    endpoint->host = !flags->host && endpoint->port ? DEFAULT_HOST : flags->host;
    if (!endpoint->port)
        endpoint->port = target->protocol->default_port;
    endpoint->credentials = &flags->credentials;
    if (target->protocol == &cln_bench_cql && target->is_unframed)
        return cln_cli_refuse("--unframed is for Thrift; CQL always has frames");
    if (!endpoint->host && !target->protocol->port_flag)
        return cln_cli_refuse("--api %s is for a running server; give its --port too",
                              target->protocol->name);
    if (!endpoint->host && target->pid)
        return cln_cli_refuse("--pid is for a running server; give its --port too");
    target->data_dir = flags->data_dir;
    if (!endpoint->host && target->data_dir)
        return cln_cli_refuse("--data-dir is for a running server; give its --port too, or set "
                              "TMPDIR to place a temporary one");
    if (target->data_dir && (!g_file_test(target->data_dir, G_FILE_TEST_IS_DIR) ||
                             access(target->data_dir, R_OK | X_OK)))
        return cln_cli_refuse("--data-dir: %s is no folder that can be read",
                              CLN_QUOTE_TEXT(target->data_dir));
    g_autoptr(GError) error = NULL;
    if (!cln_credentials_load(&flags->credentials, &error))
        return cln_cli_refuse("%s", error->message);
    if (!endpoint->host && (flags->credentials.user || flags->credentials.tls))
        return cln_cli_refuse("--user and --tls are for a running server; give its --port too");
    if (target->protocol == &cln_bench_valkey && (target->is_unframed || flags->credentials.user))
        return cln_cli_refuse("--api valkey takes neither --unframed nor --user");
    return TRUE;
}

static char *summarize(void)
{
    GString *text = g_string_new(
        "Measures a temporary Colonnade or, with --host or --port, a running Colonnade or\n"
        "Cassandra, in the keyspace " CLN_BENCH_KEYSPACE ". Every reply is checked.\n\n"
        "Workloads, with what one call does:\n");
    for (const ClnBenchWorkload *workload = cln_bench_workloads; workload->summary; workload++) {
        if (workload->families && !workload[-1].families)
            g_string_append(text, "All of those run by default, and these only when named:\n");
        g_string_append_printf(text, "  %-10s %s\n", workload->groups[0].name, workload->summary);
    }
    g_string_append(
        text, "\nThe status is 1 after a failure or refusal, 3 after a wrong reply, 4 after none.");
    return g_string_free(text, FALSE);
}

static gboolean parse_flags(BenchFlags *flags, int argc, char **argv)
{
    ClnBenchOptions *options = &flags->options;
    g_autofree char *api_text = NULL, *port_text = NULL, *pid_text = NULL, *clients_text = NULL;
    g_autofree char *seconds = NULL, *warm_up = NULL, *scale = NULL, *timeout = NULL;
    g_autofree char *max_warm_up = NULL, *runs_text = NULL, *value_size_text = NULL;
    const GOptionEntry entries[] = {
        {"api", 0, 0, G_OPTION_ARG_FILENAME, &api_text,
         "Thrift's classic (the default) or 19.x, cql, or valkey", "NAME"},
        {"unframed", 0, 0, G_OPTION_ARG_NONE, &options->target.is_unframed,
         "Send no frames, as Cassandra 0.6 expects by default"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->as_json, "Print JSON in place of the table"},
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &flags->host,
         "Measure the server here (with --port: " DEFAULT_HOST ")", "HOST"},
        CLN_CREDENTIALS_FLAGS(&flags->credentials),
        {"port", 'p', 0, G_OPTION_ARG_FILENAME, &port_text,
         "Measure the server on this port (with --host: the API's usual one)", "N"},
        {"pid", 0, 0, G_OPTION_ARG_FILENAME, &pid_text,
         "Its process, for its CPU, memory and bytes written", "N"},
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &flags->data_dir,
         "Its folder, for the disk that it holds", "DIR"},
        {"seconds", 's', 0, G_OPTION_ARG_FILENAME, &seconds,
         "Measure each workload for this long (default 10)", "N"},
        {"warm-up", 0, 0, G_OPTION_ARG_FILENAME, &warm_up,
         "Run each for this many seconds first (default 0)", "N"},
        {"max-warm-up", 0, 0, G_OPTION_ARG_FILENAME, &max_warm_up,
         "Repeat the warm-up until steady, for at most this many seconds", "N"},
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, &runs_text,
         "Measure each this many times, with the floor between", "N"},
        {"scale", 'x', 0, G_OPTION_ARG_FILENAME, &scale,
         "Multiply the size of the data by this (default 1)", "N"},
        {"value-size", 0, 0, G_OPTION_ARG_FILENAME, &value_size_text,
         "Bytes in each value of write and read (default 34)", "N"},
        {"clients", 'c', 0, G_OPTION_ARG_FILENAME, &clients_text,
         "Connections (default: the workload's own number)", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout,
         "Seconds to wait for a reply (default 30)", "N"},
        {NULL},
    };
    g_autofree char *summary = summarize();
    ClnCliApi api = CLN_CLI_CLASSIC;
    guint64 port = 0, pid = 0, clients = 0, runs = 1, value_size = CLN_BENCH_VALUE_SIZE;
    if (!cln_cli_parse(&argc, &argv, entries, "[WORKLOAD...]", MAX_OPERANDS, summary) ||
        !cln_cli_parse_api("--api", api_text, CLN_CLI_VALKEY, &api) ||
        !cln_cli_parse_number("--port", port_text, 1, G_MAXUINT16, &port) ||
        !cln_cli_parse_number("--pid", pid_text, 1, G_MAXINT32, &pid) ||
        !cln_cli_parse_number("--clients", clients_text, 1, CLN_BENCH_MAX_CLIENTS, &clients) ||
        !cln_cli_parse_number("--runs", runs_text, 1, MAX_RUNS, &runs) ||
        !cln_cli_parse_number("--value-size", value_size_text, CLN_BENCH_VALUE_SIZE, MAX_VALUE_SIZE,
                              &value_size) ||
        !parse_real("--seconds", seconds, 0.01, 86400, &options->timing.seconds) ||
        !parse_real("--warm-up", warm_up, 0, 86400, &options->timing.warm_up) ||
        !parse_real("--max-warm-up", max_warm_up, 0, 86400, &options->timing.max_warm_up) ||
        !parse_real("--scale", scale, 0.0001, 1000, &options->scale) ||
        !parse_real("--timeout", timeout, 0.01, 86400, &options->target.endpoint.timeout))
        return FALSE;
    if (options->timing.max_warm_up > 0 && options->timing.warm_up <= 0)
        return cln_cli_refuse("--max-warm-up repeats the warm-up; give its length with --warm-up");
    options->timing.runs = (guint)runs;
    options->lists_runs = runs_text != NULL;
    options->value_size = (guint)value_size;
    options->target.protocol = protocols[api];
    options->target.endpoint.port = (int)port;
    options->target.pid = (GPid)pid;
    options->clients = (guint)clients;
    return parse_workloads(argv + 1, api, options->workloads) && complete_target(flags);
}

int cln_bench_main(int argc, char **argv)
{
    g_auto(BenchFlags) flags = {.options = {.target.endpoint.timeout = 30,
                                            .workloads = g_ptr_array_new(),
                                            .scale = 1,
                                            .timing.seconds = 10}};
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
