/* The commands that work on the embedded store's files: snapshot, restore, scrub and compact. */
#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "config/config.h"
#include "store/embedded/compact.h"
#include "store/embedded/scrub.h"
#include "store/embedded/snapshot.h"

#define SNAPSHOTS_ON_A_CLUSTER "take and restore its snapshots"

enum {
    OFFLINE_MEMORY_MB = 256, /* for a store that a command opens itself */
    OFFLINE_SYNC_MS = 10000,
};

/* Where a server that was given the same flags keeps its files. */
typedef struct {
    char *config_path;
    char *data_dir, *log_dir;
    GStrv plugin_dirs; /* may be NULL */
} DataDir;

static void data_dir_clear(DataDir *dir)
{
    g_free(dir->config_path);
    g_free(dir->data_dir);
    g_free(dir->log_dir);
    g_strfreev(dir->plugin_dirs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DataDir, data_dir_clear)

/* @own is the command's own flag, or zeros. @folder is NULL unless the command needs a folder. */
static gboolean parse_flags(int argc, char **argv, DataDir *dir, GOptionEntry own,
                            const char **folder, const char *summary)
{
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &dir->config_path,
         "Find the data directory in this file (default " CLN_DEFAULT_CONFIG_FILE ")", "FILE"},
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &dir->data_dir,
         "Use this data directory, and read no file", "DIR"},
        own,
        {NULL},
    };
    if (!cln_cli_parse(&argc, &argv, entries, folder ? "FOLDER" : NULL, folder ? 1 : 0, summary))
        return FALSE;
    if (folder && (argc < 2 || !*argv[1]))
        return cln_cli_refuse("name the snapshot's folder; see \"%s --help\"", g_get_prgname());
    if (folder)
        *folder = argv[1];
    return !dir->data_dir || *dir->data_dir ||
           cln_cli_refuse("name a directory after --data-dir; see \"%s --help\"", g_get_prgname());
}

/* Reads the directories from storage-conf.xml, unless --data-dir was given, and raises the limit on
 * open files. If the file has a <Cluster>, it fails with the advice "@instead with nodetool". */
static gboolean find_files(DataDir *dir, const char *instead, GError **error)
{
    cln_files_raise_limit();
    if (dir->data_dir)
        return TRUE;
    g_autoptr(ClnConfig) config =
        cln_config_load(dir->config_path ? dir->config_path : CLN_DEFAULT_CONFIG_FILE, error);
    if (!config)
        return FALSE;
    if (config->cluster)
        return cln_invalid(error, "%s has a Cluster, which keeps the data; %s with nodetool",
                           config->path, instead);
    dir->data_dir = g_strdup(config->data_dir);
    dir->log_dir = g_strdup(config->log_dir);
    dir->plugin_dirs = g_strdupv(config->plugin_dirs);
    return TRUE;
}

/* Snapshots */

static int report(const ClnSnapshotStats *copied, const char *source, const char *from,
                  const char *to)
{
    g_autofree char *size = g_format_size(copied->bytes);
    printf("copied %u files, %s, from %s %s to %s\n", copied->files, size, source, from, to);
    return CLN_EXIT_OK;
}

int cln_snapshot_main(int argc, char **argv)
{
    g_auto(DataDir) dir = {0};
    const char *to = NULL;
    if (!parse_flags(argc, argv, &dir, (GOptionEntry){0}, &to,
                     "Copies all data, as of one moment, to a new or empty FOLDER.\n"
                     "The server may be running, and goes on taking writes."))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    ClnSnapshotStats copied;
    if (!find_files(&dir, SNAPSHOTS_ON_A_CLUSTER, &error) ||
        !cln_snapshot_take(dir.data_dir, to, &copied, &error))
        return cln_cli_fail(error);
    const char *source = copied.was_running ? "the server running on" : "the stopped server in";
    return report(&copied, source, dir.data_dir, to);
}

int cln_restore_main(int argc, char **argv)
{
    g_auto(DataDir) dir = {0};
    const char *from = NULL;
    if (!parse_flags(argc, argv, &dir, (GOptionEntry){0}, &from,
                     "Checks the snapshot in FOLDER, and copies it to a data directory that holds "
                     "no data."))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    ClnSnapshotStats copied;
    if (!find_files(&dir, SNAPSHOTS_ON_A_CLUSTER, &error) ||
        !cln_snapshot_restore(from, dir.data_dir, dir.log_dir, &copied, &error))
        return cln_cli_fail(error);
    return report(&copied, "the snapshot", from, dir.data_dir);
}

/* Scrubbing and compacting */

/* When run as root, switches to the user that owns the data. Opening the store creates files, and
 * the server must be able to use them later. */
static gboolean become_owner(const char *data_dir, GError **error)
{
    g_autofree char *path = g_build_filename(data_dir, "colonnade", NULL);
    struct stat folder;
    if (geteuid() != 0 || stat(path, &folder) != 0 || folder.st_uid == 0)
        return TRUE;
    return (!setgroups(0, NULL) && !setgid(folder.st_gid) && !setuid(folder.st_uid)) ||
           cln_files_fail(error, "become the owner of", path);
}

static ClnEmbeddedOptions offline_options(const DataDir *dir)
{
    return (ClnEmbeddedOptions){.data_dir = dir->data_dir,
                                .log_dir = dir->log_dir,
                                .plugin_dirs = (const char *const *)dir->plugin_dirs,
                                .memory_mb = OFFLINE_MEMORY_MB,
                                .sync_period_ms = OFFLINE_SYNC_MS};
}

static gboolean print_event(gpointer data G_GNUC_UNUSED, ClnScrubEvent event, const char *line)
{
    FILE *out = event == CLN_SCRUB_PROGRESS ? stderr : stdout;
    fprintf(out, "%s\n", line);
    fflush(out);
    return TRUE;
}

int cln_scrub_main(int argc, char **argv)
{
    g_auto(DataDir) dir = {0};
    gboolean is_dry_run = FALSE;
    const GOptionEntry dry_run = {"dry-run",   0,
                                  0,           G_OPTION_ARG_NONE,
                                  &is_dry_run, "Only name what is wrong, and change nothing"};
    if (!parse_flags(
            argc, argv, &dir, dry_run, NULL,
            "Reads all data, and checks rows, tombstones and indexes against one another.\n"
            "Names what is wrong, and repairs what it can.\n"
            "The server may be running, and goes on taking writes."))
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    if (!find_files(&dir, "scrub it", &error) || !become_owner(dir.data_dir, &error))
        return cln_cli_fail(error);
    const ClnEmbeddedOptions options = offline_options(&dir);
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
    g_auto(DataDir) dir = {0};
    if (!parse_flags(argc, argv, &dir, (GOptionEntry){0}, NULL,
                     "Rewrites all data files without what has been deleted or has expired.\n"
                     "The server may be running, and goes on taking writes."))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    if (!find_files(&dir, "compact it", &error) || !become_owner(dir.data_dir, &error))
        return cln_cli_fail(error);
    const ClnEmbeddedOptions options = offline_options(&dir);
    ClnCompactStats sizes;
    if (!cln_compact_directory(&options, print_compaction, &sizes, &error))
        return cln_cli_fail(error);
    g_autofree char *before = g_format_size(sizes.before), *after = g_format_size(sizes.after);
    printf("compacted %s from %s to %s\n", dir.data_dir, before, after);
    return CLN_EXIT_OK;
}
