/* colonnade copy, verify, export and import, which share most flags and their final report. */
#include "base/status-line.h"
#include "cli/commands.h"
#include "client/cql/contact.h"
#include "net/address.h"
#include "tools/migrate/move.h"

#define DEFAULT_JOBS 4
#define DEFAULT_RETRIES 30
#define DEFAULT_SHOWN 20
#define DEFAULT_STATE "colonnade-copy.state"
#define DEFAULT_TIMEOUT 60

enum {
    MAX_JOBS = 64,
};

typedef struct {
    gboolean (*run)(ClnMove *move, GError **error);
    gboolean has_from, has_to; /* which servers it talks to; without one, it takes a file */
    gboolean writes;           /* whether it writes to the --to server */
    const char *done;          /* the first word of the report, such as "Copied" */
    const char *summary;
} MoveCommand;

typedef struct {
    char *address, *api, *framing, *level;
} SideFlags;

typedef struct {
    ClnMove move;
    SideFlags from, to;
    char *state;
    ClnArena names; /* holds the flag names that are built at run time */
} MoveFlags;

static void flags_clear(MoveFlags *flags)
{
    char *texts[] = {flags->from.address, flags->from.api,   flags->from.framing,
                     flags->from.level,   flags->to.address, flags->to.api,
                     flags->to.framing,   flags->to.level,   flags->state};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    cln_remote_clear(&flags->move.from);
    cln_remote_clear(&flags->move.to);
    g_strfreev(flags->move.filter.keyspaces);
    g_strfreev(flags->move.filter.families);
    g_strfreev(flags->move.filter.excluded);
    cln_arena_clear(&flags->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MoveFlags, flags_clear)

/* The flags for one server. They are the shell's flags, prefixed with "from-" or "to-". */

static void add_side(GArray *entries, ClnArena *names, const char *side, SideFlags *flags,
                     ClnRemote *remote)
{
    gboolean is_source = g_str_equal(side, "from");
    const GOptionEntry rows[] = {
        {NULL, 0, 0, G_OPTION_ARG_FILENAME, &flags->address,
         is_source ? "The source: a Thrift port of Colonnade or Cassandra"
                   : "The target: a Thrift port of Colonnade or Cassandra",
         "HOST:PORT"},
        {"api", 0, 0, G_OPTION_ARG_FILENAME, &flags->api,
         "Insist on classic or 19.x (by default, the server is asked)", "NAME"},
        {"framing", 0, 0, G_OPTION_ARG_FILENAME, &flags->framing,
         "Insist on framed or unframed (by default, both are tried)", "NAME"},
        {"consistency", 0, 0, G_OPTION_ARG_FILENAME, &flags->level,
         is_source ? "quorum (the default), local_quorum, all or one"
                   : "quorum (the default), local_quorum or all",
         "LEVEL"},
        CLN_CREDENTIALS_FLAGS(&remote->credentials),
    };
    remote->side = side;
    remote->endpoint.credentials = &remote->credentials;
    remote->credentials.prefix = is_source ? "from-" : "to-";
    remote->credentials.variable = is_source ? "COLONNADE_FROM_PASSWORD" : "COLONNADE_TO_PASSWORD";
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        GOptionEntry row = rows[i];
        row.long_name =
            row.long_name ? cln_arena_printf(names, "%s-%s", side, row.long_name) : side;
        row.short_name = 0;
        g_array_append_val(entries, row);
    }
}

static gboolean read_side(const SideFlags *flags, ClnArena *names, ClnRemote *remote)
{
    const char *side = remote->side;
    int port = 0;
    if (!flags->address)
        return cln_cli_refuse("--%s HOST:PORT is needed; see \"%s --help\"", side, g_get_prgname());
    remote->endpoint.host = cln_contact_parse(flags->address, &port, NULL);
    remote->endpoint.port = (guint16)port;
    g_autofree char *ending = g_strdup_printf(":%d", port);
    if (!remote->endpoint.host || !g_str_has_suffix(flags->address, ending))
        return cln_cli_refuse("--%s: cannot use %s; write HOST:PORT or [ADDRESS]:PORT", side,
                              CLN_QUOTE_TEXT(flags->address));
    remote->name = cln_address_format(remote->endpoint.host, port);

    ClnCliApi api = CLN_CLI_CLASSIC;
    if (!cln_cli_parse_api(cln_arena_printf(names, "--%s-api", side), flags->api, CLN_CLI_V19,
                           &api))
        return FALSE;
    guint is_framed = api == CLN_CLI_V19;
    /* The target is never read at level ONE, since one replica's counters may be stale. */
    if (!cln_cli_parse_word(cln_arena_printf(names, "--%s-framing", side), flags->framing,
                            (const char *const[]){"unframed", "framed"}, 2, &is_framed) ||
        !cln_cli_parse_level(cln_arena_printf(names, "--%s-consistency", side), flags->level,
                             g_str_equal(side, "from"), &remote->level))
        return FALSE;
    if (flags->api)
        remote->expected_api = api == CLN_CLI_V19 ? &cln_thrift_v19 : &cln_thrift_classic;
    remote->endpoint.is_framed = is_framed > 0;
    remote->has_fixed_framing = flags->framing != NULL;
    g_autoptr(GError) error = NULL;
    return cln_credentials_load(&remote->credentials, &error) ||
           cln_cli_refuse("%s", error->message);
}

/* The command */

/* With one --keyspace, a family's name may stand alone. */
static gboolean qualify(const char *flag, char **full_names, char *const *keyspaces)
{
    for (char **full_name = full_names; full_name && *full_name; full_name++) {
        if (strchr(*full_name, '.'))
            continue;
        if (!keyspaces || keyspaces[1])
            return cln_cli_refuse("%s: cannot use %s; write KEYSPACE.FAMILY", flag,
                                  CLN_QUOTE_TEXT(*full_name));
        g_autofree char *name = *full_name;
        *full_name = g_strconcat(*keyspaces, ".", name, NULL);
    }
    return TRUE;
}

static gboolean check(ClnMove *move)
{
    ClnMoveFilter *filter = &move->filter;
    if (!qualify("--family", filter->families, filter->keyspaces) ||
        !qualify("--exclude", filter->excluded, filter->keyspaces))
        return FALSE;
    /* The same address on both sides is a usage error. Two addresses of one store are detected
     * later, by asking the servers. */
    return !move->from.endpoint.host || !move->to.endpoint.host ||
           !cln_remote_is_same(&move->from, &move->to) ||
           cln_cli_refuse("--from %s and --to %s are the same server", move->from.name,
                          move->to.name);
}

static gboolean parse(int argc, char **argv, const MoveCommand *command, MoveFlags *flags)
{
    ClnMove *move = &flags->move;
    g_autofree char *jobs_text = NULL, *rate_text = NULL, *retries_text = NULL;
    g_autofree char *shown_text = NULL, *timeout_text = NULL;
    const GOptionEntry shared[] = {
        {"keyspace", 'k', 0, G_OPTION_ARG_FILENAME_ARRAY, &move->filter.keyspaces,
         "Take only this keyspace; may be repeated", "NAME"},
        {"family", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &move->filter.families,
         "Take only this family; may be repeated", "KEYSPACE.FAMILY"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &move->filter.excluded,
         "Skip this family; may be repeated", "KEYSPACE.FAMILY"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &jobs_text,
         "How many batches to work on at once (default " G_STRINGIFY(DEFAULT_JOBS) ")", "N"},
        {"rate", 0, 0, G_OPTION_ARG_FILENAME, &rate_text, "At most this many columns a second",
         "N"},
        {"retries", 0, 0, G_OPTION_ARG_FILENAME, &retries_text,
         "How often to try a call again (default " G_STRINGIFY(DEFAULT_RETRIES) ")", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout_text,
         "How long to wait for a server (default " G_STRINGIFY(DEFAULT_TIMEOUT) "; 0 for ever)",
         "SECONDS"},
        {"show", 0, 0, G_OPTION_ARG_FILENAME, &shown_text,
         "Name this many columns that differ or are left out (default " G_STRINGIFY(
             DEFAULT_SHOWN) ")",
         "N"},
    };
    const GOptionEntry for_reading[] = {
        {"whole-ttl", 0, 0, G_OPTION_ARG_NONE, &move->from.ignores_timestamps,
         "Never take a cell's expiry from another with the same timestamp"},
    };
    const GOptionEntry for_writing[] = {
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &move->is_dry_run,
         "Make the checks and print what would be moved, but write nothing"},
        {"overwrite-counters", 0, 0, G_OPTION_ARG_NONE, &move->overrides.overwrite_counters,
         "Set even the counters that the target has changed on its own"},
        {"change-partitioner", 0, 0, G_OPTION_ARG_NONE, &move->overrides.change_partitioner,
         "Accept a target that has another order of rows, and other tokens"},
        {"change-comparator", 0, 0, G_OPTION_ARG_NONE, &move->overrides.change_comparator,
         "Accept a family that has another order of columns on the target"},
        {"change-types", 0, 0, G_OPTION_ARG_NONE, &move->overrides.change_types,
         "Accept a family whose keys or values have other types on the target"},
        {"one-copy", 0, 0, G_OPTION_ARG_NONE, &move->overrides.one_copy,
         "Accept that the target keeps only one copy of the rows"},
    };
    const GOptionEntry for_copying[] = {
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &flags->state,
         "Where to note progress and, in FILE.counters, counters (default " DEFAULT_STATE ")",
         "FILE"},
        {"restart", 0, 0, G_OPTION_ARG_NONE, &move->restarts,
         "Start from the first row, whatever that says"},
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    if (command->has_from) {
        add_side(entries, &flags->names, "from", &flags->from, &move->from);
        g_array_append_vals(entries, for_reading, G_N_ELEMENTS(for_reading));
    }
    if (command->has_to)
        add_side(entries, &flags->names, "to", &flags->to, &move->to);
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    if (command->writes)
        g_array_append_vals(entries, for_writing, G_N_ELEMENTS(for_writing));
    if (command->run == cln_move_copy)
        g_array_append_vals(entries, for_copying, G_N_ELEMENTS(for_copying));

    gboolean takes_file = !command->has_from || !command->has_to;
    guint64 jobs = DEFAULT_JOBS, retries = DEFAULT_RETRIES, timeout = DEFAULT_TIMEOUT;
    move->stats.max_shown = DEFAULT_SHOWN;
    if (!cln_cli_parse(&argc, &argv, (const GOptionEntry *)(gpointer)entries->data,
                       takes_file ? "[FILE]" : NULL, takes_file, command->summary) ||
        !cln_cli_parse_number("--jobs", jobs_text, 1, MAX_JOBS, &jobs) ||
        !cln_cli_parse_number("--rate", rate_text, 1, G_MAXINT32, &move->limits.rate) ||
        !cln_cli_parse_number("--retries", retries_text, 0, G_MAXINT32, &retries) ||
        !cln_cli_parse_number("--timeout", timeout_text, 0, G_MAXINT32 / 1000, &timeout) ||
        !cln_cli_parse_number("--show", shown_text, 0, G_MAXINT32, &move->stats.max_shown))
        return FALSE;
    move->limits.jobs = (guint)jobs;
    move->from.retries = move->to.retries = (guint)retries;
    move->from.endpoint.timeout_ms = move->to.endpoint.timeout_ms = (guint)timeout * 1000;
    move->state_path = flags->state ? flags->state : DEFAULT_STATE;
    move->path = argc > 1 && !g_str_equal(argv[1], "-") ? argv[1] : NULL;
    if (command->has_from && !read_side(&flags->from, &flags->names, &move->from))
        return FALSE;
    if (command->has_to && !read_side(&flags->to, &flags->names, &move->to))
        return FALSE;
    return check(move);
}

static void print_warning(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                          const char *message, gpointer data G_GNUC_UNUSED)
{
    cln_status_line_clear();
    fprintf(stderr, "colonnade: warning: %s\n", message);
}

static void report(const ClnMoveStats *stats, const char *done, double seconds)
{
    fprintf(stderr, "%s %" G_GUINT64_FORMAT " columns of %" G_GUINT64_FORMAT " rows in %.1f s.\n",
            done, stats->columns, stats->rows, seconds);
    if (stats->is_comparison) {
        fprintf(stderr, "Differences: %" G_GUINT64_FORMAT ".\n", stats->problems);
        return;
    }
    if (stats->expired)
        fprintf(stderr, "Columns that had expired, and were not written: %" G_GUINT64_FORMAT ".\n",
                stats->expired);
    if (stats->inexact_expiries)
        fprintf(stderr,
                "For %" G_GUINT64_FORMAT " columns with a TTL, the source tells no age, so each "
                "may live longer by as much as that.\n",
                stats->inexact_expiries);
    if (stats->problems)
        fprintf(stderr, "Columns or families left out: %" G_GUINT64_FORMAT ".\n", stats->problems);
}

/* Returns the exit status, which is a failure also if anything was left out or differed. */
static int run(int argc, char **argv, const MoveCommand *command)
{
    g_auto(MoveFlags) flags = {0};
    if (!parse(argc, argv, command, &flags))
        return CLN_EXIT_USAGE;
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, print_warning, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GError) error = NULL;
    if (!command->run(&flags.move, &error))
        return cln_cli_fail(error);
    if (flags.move.is_dry_run)
        fputs("This was a dry run, and nothing was written.\n", stderr);
    else
        report(&flags.move.stats, command->done, g_timer_elapsed(timer, NULL));
    return flags.move.stats.problems ? CLN_EXIT_FAILED : CLN_EXIT_OK;
}

int cln_copy_main(int argc, char **argv)
{
    static const MoveCommand command = {
        cln_move_copy,
        .has_from = TRUE,
        .has_to = TRUE,
        .writes = TRUE,
        .done = "Copied",
        .summary = "Copies the schema and the rows of one Thrift server to another. It can be run "
                   "again,\nand resumes if it was stopped. It does not propagate deletes."};
    return run(argc, argv, &command);
}

int cln_verify_main(int argc, char **argv)
{
    static const MoveCommand command = {
        cln_move_verify, .has_from = TRUE, .has_to = TRUE, .done = "Compared",
        .summary = "Compares every column of two Thrift servers, both ways, and prints the "
                   "first\ndifferences. The status is 0 only if there are none."};
    return run(argc, argv, &command);
}

int cln_export_main(int argc, char **argv)
{
    static const MoveCommand command = {
        cln_move_export, .has_from = TRUE, .done = "Exported",
        .summary =
            "Writes a Thrift server's schema and rows as JSON Lines, to FILE or standard output."};
    return run(argc, argv, &command);
}

int cln_import_main(int argc, char **argv)
{
    static const MoveCommand command = {
        cln_move_import, .has_to = TRUE, .writes = TRUE, .done = "Imported",
        .summary = "Writes an export, from FILE or standard input, to a Thrift server. It stops at "
                   "a bad\nline, and can be run again."};
    return run(argc, argv, &command);
}
