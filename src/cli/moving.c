#include "cli/moving.h"

#include "base/status-line.h"
#include "cli/commands.h"
#include "client/cql/contact.h"
#include "net/address.h"

#define DEFAULT_JOBS 4
#define DEFAULT_RETRIES 30
#define DEFAULT_SHOWN 20
#define DEFAULT_TIMEOUT 60

enum {
    MAX_JOBS = 64,
};

typedef struct {
    char *address, *api, *framing, *level;
} SideFlags;

typedef struct {
    ClnMove move;
    SideFlags from, to;
    char *jobs, *rate, *retries, *shown, *timeout;
    ClnArena names; /* holds the flag names that are built at run time */
} MoveFlags;

static void flags_clear(MoveFlags *flags)
{
    char *texts[] = {flags->from.address, flags->from.api, flags->from.framing, flags->from.level,
                     flags->to.address,   flags->to.api,   flags->to.framing,   flags->to.level,
                     flags->jobs,         flags->rate,     flags->retries,      flags->shown,
                     flags->timeout};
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

/* Sets *@out to the index of @text in @words. Leaves it alone if the flag was not given. */
static gboolean read_word(const ClnRemote *remote, const char *flag, const char *text,
                          const char *const *words, guint *out, GError **error)
{
    for (guint i = 0; text && words[i]; i++) {
        if (!g_ascii_strcasecmp(text, words[i])) {
            *out = i;
            return TRUE;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return !text || cln_invalid(error, "--%s-%s: cannot use %s; write one of %s", remote->side,
                                flag, CLN_QUOTE_TEXT(text), choices);
}

static gboolean read_side(const SideFlags *flags, gboolean is_source, ClnRemote *remote,
                          GError **error)
{
    /* The target is never read at consistency level ONE, since one replica's counters may be
     * stale. */
    const char *const level_names[] = {"quorum", "local_quorum", "all", is_source ? "one" : NULL,
                                       NULL};
    static const ClnConsistencyLevel levels[] = {CLN_LEVEL_QUORUM, CLN_LEVEL_LOCAL_QUORUM,
                                                 CLN_LEVEL_ALL, CLN_LEVEL_ONE};
    guint api = 0, level = 0;
    int port = 0;
    if (!flags->address)
        return cln_invalid(error, "--%s HOST:PORT is needed; see \"%s --help\"", remote->side,
                           g_get_prgname());
    remote->endpoint.host = cln_contact_parse(flags->address, &port, NULL);
    remote->endpoint.port = (guint16)port;
    g_autofree char *ending = g_strdup_printf(":%d", port);
    if (!remote->endpoint.host || !g_str_has_suffix(flags->address, ending))
        return cln_invalid(error, "--%s: cannot use %s; write HOST:PORT or [ADDRESS]:PORT",
                           remote->side, CLN_QUOTE_TEXT(flags->address));
    remote->name = cln_address_format(remote->endpoint.host, port);
    if (!read_word(remote, "api", flags->api, (const char *const[]){"classic", "19.x", "19", NULL},
                   &api, error))
        return FALSE;
    guint framing = api > 0;
    if (!read_word(remote, "framing", flags->framing,
                   (const char *const[]){"unframed", "framed", NULL}, &framing, error) ||
        !read_word(remote, "consistency", flags->level, level_names, &level, error))
        return FALSE;
    if (flags->api)
        remote->expected_api = api ? &cln_thrift_v19 : &cln_thrift_classic;
    remote->endpoint.is_framed = framing > 0;
    remote->has_fixed_framing = flags->framing != NULL;
    remote->level = levels[level];
    return cln_credentials_load(&remote->credentials, error);
}

/* The command */

/* With one --keyspace, a family's name may stand alone. */
static gboolean qualify(const char *flag, char **full_names, char *const *keyspaces, GError **error)
{
    for (char **full_name = full_names; full_name && *full_name; full_name++) {
        if (strchr(*full_name, '.'))
            continue;
        if (!keyspaces || keyspaces[1])
            return cln_invalid(error, "%s: cannot use %s; write KEYSPACE.FAMILY", flag,
                               CLN_QUOTE_TEXT(*full_name));
        g_autofree char *name = *full_name;
        *full_name = g_strconcat(*keyspaces, ".", name, NULL);
    }
    return TRUE;
}

static gboolean check(ClnMove *move, GError **error)
{
    ClnMoveFilter *filter = &move->filter;
    if (!qualify("--family", filter->families, filter->keyspaces, error) ||
        !qualify("--exclude", filter->excluded, filter->keyspaces, error))
        return FALSE;
    /* The same address on both sides is a usage error. Two addresses of one store are detected
     * later, by asking the servers. */
    return !move->from.endpoint.host || !move->to.endpoint.host ||
           !cln_remote_is_same(&move->from, &move->to) ||
           cln_invalid(error, "--from %s and --to %s are the same server", move->from.name,
                       move->to.name);
}

static gboolean parse(int *argc, char ***argv, const ClnMoveCommand *command, MoveFlags *flags)
{
    ClnMove *move = &flags->move;
    const GOptionEntry shared[] = {
        {"keyspace", 'k', 0, G_OPTION_ARG_FILENAME_ARRAY, &move->filter.keyspaces,
         "Take only this keyspace; may be repeated", "NAME"},
        {"family", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &move->filter.families,
         "Take only this family; may be repeated", "KEYSPACE.FAMILY"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &move->filter.excluded,
         "Skip this family; may be repeated", "KEYSPACE.FAMILY"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &flags->jobs,
         "How many batches to work on at once (default " G_STRINGIFY(DEFAULT_JOBS) ")", "N"},
        {"rate", 0, 0, G_OPTION_ARG_FILENAME, &flags->rate, "At most this many columns a second",
         "N"},
        {"retries", 0, 0, G_OPTION_ARG_FILENAME, &flags->retries,
         "How often to try a call again (default " G_STRINGIFY(DEFAULT_RETRIES) ")", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &flags->timeout,
         "How long to wait for a server (default " G_STRINGIFY(DEFAULT_TIMEOUT) "; 0 for ever)",
         "SECONDS"},
        {"show", 0, 0, G_OPTION_ARG_FILENAME, &flags->shown,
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
    for (const GOptionEntry *entry = command->entries; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);

    guint64 jobs = DEFAULT_JOBS, retries = DEFAULT_RETRIES, timeout = DEFAULT_TIMEOUT;
    move->stats.max_shown = DEFAULT_SHOWN;
    if (!cln_cli_parse(argc, argv, (const GOptionEntry *)(gpointer)entries->data, command->operand,
                       command->operand != NULL, command->summary) ||
        !cln_cli_parse_number("--jobs", flags->jobs, 1, MAX_JOBS, &jobs) ||
        !cln_cli_parse_number("--rate", flags->rate, 1, G_MAXINT32, &move->limits.rate) ||
        !cln_cli_parse_number("--retries", flags->retries, 0, G_MAXINT32, &retries) ||
        !cln_cli_parse_number("--timeout", flags->timeout, 0, G_MAXINT32 / 1000, &timeout) ||
        !cln_cli_parse_number("--show", flags->shown, 0, G_MAXINT32, &move->stats.max_shown))
        return FALSE;
    move->limits.jobs = (guint)jobs;
    move->from.retries = move->to.retries = (guint)retries;
    move->from.endpoint.timeout_ms = move->to.endpoint.timeout_ms = (guint)timeout * 1000;
    g_autoptr(GError) error = NULL;
    if ((command->has_from && !read_side(&flags->from, TRUE, &move->from, &error)) ||
        (command->has_to && !read_side(&flags->to, FALSE, &move->to, &error)) ||
        !check(move, &error))
        cln_cli_fail(error);
    return !error;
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

int cln_cli_move(int argc, char **argv, const ClnMoveCommand *command)
{
    g_auto(MoveFlags) flags = {0};
    if (!parse(&argc, &argv, command, &flags))
        return CLN_EXIT_USAGE;
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, print_warning, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GError) error = NULL;
    if (!command->run(&flags.move, argc > 1 && !g_str_equal(argv[1], "-") ? argv[1] : NULL,
                      command->data, &error))
        return cln_cli_fail(error);
    if (flags.move.is_dry_run)
        fputs("This was a dry run, and nothing was written.\n", stderr);
    else
        report(&flags.move.stats, command->done, g_timer_elapsed(timer, NULL));
    return flags.move.stats.problems ? CLN_EXIT_FAILED : CLN_EXIT_OK;
}
