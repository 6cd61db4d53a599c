/* colonnade snapshot and colonnade restore: back up the embedded store's data, and restore it. */
#include "store/embedded/snapshot.h"

#include <stdio.h>

#include "cli/commands.h"
#include "cli/data-dir.h"

#define ON_A_CLUSTER "take and restore its snapshots"

/* Returns the folder that was named, or NULL after printing a usage error. */
static const char *parse_flags(ClnDataDir *dir, int argc, char **argv, const char *summary)
{
    GOptionEntry entries[CLN_DATA_DIR_FLAGS + 1] = {0};
    cln_data_dir_describe_flags(dir, entries);
    if (!cln_cli_parse(&argc, &argv, entries, "FOLDER", 1, summary))
        return NULL;
    if (argc > 1 && *argv[1])
        return cln_data_dir_check_flags(dir) ? argv[1] : NULL;
    fprintf(stderr, "colonnade: name the snapshot's folder; see \"%s --help\"\n", g_get_prgname());
    return NULL;
}

static int report(const ClnSnapshotStats *copied, const char *source, const char *from,
                  const char *to)
{
    g_autofree char *size = g_format_size(copied->bytes);
    printf("copied %u files, %s, from %s %s to %s\n", copied->files, size, source, from, to);
    return CLN_EXIT_OK;
}

int cln_snapshot_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    const char *to = parse_flags(&dir, argc, argv,
                                 "Copies all data, as of one moment, to a new or empty FOLDER.\n"
                                 "The server may be running, and goes on taking writes.");
    if (!to)
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    ClnSnapshotStats copied;
    return cln_data_dir_find(&dir, ON_A_CLUSTER, &error) &&
                   cln_snapshot_take(dir.data_dir, to, &copied, &error)
               ? report(&copied,
                        copied.was_running ? "the server running on" : "the stopped server in",
                        dir.data_dir, to)
               : cln_cli_fail(error);
}

int cln_restore_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    const char *from = parse_flags(&dir, argc, argv,
                                   "Checks the snapshot in FOLDER, and copies it to a data "
                                   "directory that holds no data.");
    if (!from)
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    ClnSnapshotStats copied;
    return cln_data_dir_find(&dir, ON_A_CLUSTER, &error) &&
                   cln_snapshot_restore(from, dir.data_dir, dir.log_dir, &copied, &error)
               ? report(&copied, "the snapshot", from, dir.data_dir)
               : cln_cli_fail(error);
}
