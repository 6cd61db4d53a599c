/* The command undrop. */
#include <stdio.h>

#include "base/json.h"
#include "base/time.h"
#include "cli/commands.h"
#include "cli/data-dir.h"
#include "server/admin/status-text.h"
#include "store/embedded/commands.h"

typedef struct {
    char *as;
    gboolean replaces, discards;
} UndropFlags;

static const char *whole_seconds(json_int_t time, ClnTimeText *out)
{
    return cln_time_format(time - time % G_USEC_PER_SEC, out);
}

/* A dropped keyspace has a row of its own, and one for each family. */
static void add_drop(ClnTextTable *table, const json_t *drop, const json_t *keep_seconds)
{
    const char *keyspace = cln_json_get_string(drop, "keyspace"),
               *cause = cln_json_get_string(drop, "cause");
    json_int_t time = json_integer_value(json_object_get(drop, "time"));
    g_autofree char *number = g_strdup_printf("%.0f", cln_status_number(drop, "number"));
    const char *when = whole_seconds(time, &(ClnTimeText){{0}});
    const char *until = whole_seconds(time + json_integer_value(keep_seconds) * G_USEC_PER_SEC,
                                      &(ClnTimeText){{0}});
    if (!keep_seconds)
        until = "-";
    gboolean is_keyspace = json_is_true(json_object_get(drop, "is_keyspace"));
    if (is_keyspace)
        cln_text_table_add(table, number, keyspace, "", "", cause, when, until, NULL);
    for (guint i = 0; i < cln_json_count(drop, "families"); i++) {
        const json_t *family = cln_json_at(drop, "families", i);
        g_autofree char *name = g_strconcat(is_keyspace ? "  " : "", keyspace, ".",
                                            cln_json_get_string(family, "name"), NULL);
        cln_text_table_add(table, is_keyspace ? "" : number, name,
                           CLN_FIGURE(cln_status_number(family, "rows"), CLN_UNIT_COUNT),
                           CLN_FIGURE(cln_status_number(family, "data_bytes"), CLN_UNIT_BYTES),
                           is_keyspace ? NULL : cause, when, until, NULL);
    }
}

static void print_drops(const json_t *answer)
{
    if (!cln_json_count(answer, "drops")) {
        puts("nothing is kept");
        return;
    }
    g_autoptr(ClnTextTable) table = cln_text_table_new();
    cln_text_table_add(table, "Number", "Name", "Rows", "Data", "Was", "At", "Kept until", NULL);
    for (guint i = 0; i < cln_json_count(answer, "drops"); i++)
        add_drop(table, cln_json_at(answer, "drops", i), json_object_get(answer, "keep_seconds"));
    cln_text_table_print(table, stdout);
}

static gboolean check_flags(const char *name, const UndropFlags *flags)
{
    if (!name && (flags->as || flags->replaces || flags->discards))
        return cln_cli_refuse("name what was dropped; \"colonnade undrop\" alone lists that");
    if (flags->discards && (flags->as || flags->replaces))
        return cln_cli_refuse("--discard cannot go with --as or --replace");
    return ((!name || g_utf8_validate(name, -1, NULL)) &&
            (!flags->as || g_utf8_validate(flags->as, -1, NULL))) ||
           cln_cli_refuse("a name must be UTF-8");
}

int cln_undrop_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    UndropFlags flags = {0};
    const GOptionEntry entries[] = {
        {"as", 0, 0, G_OPTION_ARG_FILENAME, &flags.as, "Bring it back under this name", "NAME"},
        {"replace", 0, 0, G_OPTION_ARG_NONE, &flags.replaces,
         "Take the place of a family that has the name, and keep that in turn", NULL},
        {"discard", 0, 0, G_OPTION_ARG_NONE, &flags.discards, "Delete it for good instead", NULL},
        {NULL},
    };
    gboolean is_usable =
        cln_data_dir_parse(
            &dir, argc, argv, entries, "[NAME]",
            "Lists the dropped and truncated families and keyspaces that are still kept.\n"
            "Given a NAME, it brings that back. NAME is KEYSPACE.FAMILY, KEYSPACE or a number\n"
            "from the list. The server may be running.") &&
        check_flags(dir.operand, &flags);
    g_autofree char *as = flags.as;
    if (!is_usable)
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    if (!cln_data_dir_find(&dir, "find the snapshot that it took before the drop", &error))
        return cln_cli_fail(error);
    const ClnEmbeddedOptions options = cln_data_dir_options(&dir);
    json_auto_t *request = json_pack("{s:s*, s:s*, s:b, s:b}", "name", dir.operand, "as", as,
                                     "replace", flags.replaces, "discard", flags.discards);
    json_auto_t *answer =
        cln_undrop_in_directory(&options, request, cln_data_dir_become_owner, &error);
    if (!answer)
        return cln_cli_fail(error);
    if (dir.operand)
        puts(cln_json_get_string(answer, "done"));
    else
        print_drops(answer);
    return CLN_EXIT_OK;
}
