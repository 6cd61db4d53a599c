/* The commands scrub and compact. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/data-dir.h"
#include "store/embedded/compact.h"
#include "store/embedded/scrub.h"

static gboolean print_event(gpointer data G_GNUC_UNUSED, ClnScrubEvent event, const char *line)
{
    FILE *out = event == CLN_SCRUB_PROGRESS ? stderr : stdout;
    fprintf(out, "%s\n", line);
    fflush(out);
    return TRUE;
}

int cln_scrub_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    gboolean is_dry_run = FALSE;
    const GOptionEntry entries[] = {
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run,
         "Only name what is wrong, and change nothing", NULL},
        {NULL},
    };
    if (!cln_data_dir_parse(
            &dir, argc, argv, entries, NULL,
            "Reads all data, and checks rows, tombstones and indexes against one another.\n"
            "Names what is wrong, and repairs what it can.\n"
            "The server may be running, and goes on taking writes."))
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    if (!cln_data_dir_find(&dir, "scrub it", &error) ||
        !cln_data_dir_become_owner(dir.data_dir, &error))
        return cln_cli_fail(error);
    const ClnEmbeddedOptions options = cln_data_dir_options(&dir);
    if (!cln_scrub_directory(&options, &(ClnScrubRequest){!is_dry_run, print_event}, &error))
        return cln_cli_fail(error);
    return CLN_EXIT_OK;
}

static void print_compaction(guint64 new_bytes, guint64 all_bytes)
{
    g_autofree char *new = g_format_size(new_bytes),
                    *old = g_format_size(all_bytes - MIN(new_bytes, all_bytes));
    fprintf(stderr, "compacting: %s in new files, and %s still in old ones\n", new, old);
}

int cln_compact_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    if (!cln_data_dir_parse(
            &dir, argc, argv, NULL, NULL,
            "Rewrites all data files without what has been deleted or has expired.\n"
            "The server may be running, and goes on taking writes."))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    if (!cln_data_dir_find(&dir, "compact it", &error) ||
        !cln_data_dir_become_owner(dir.data_dir, &error))
        return cln_cli_fail(error);
    const ClnEmbeddedOptions options = cln_data_dir_options(&dir);
    ClnCompactStats sizes;
    if (!cln_compact_directory(&options, print_compaction, &sizes, &error))
        return cln_cli_fail(error);
    g_autofree char *before = g_format_size(sizes.before), *after = g_format_size(sizes.after);
    printf("compacted %s from %s to %s\n", dir.data_dir, before, after);
    return CLN_EXIT_OK;
}
