/* colonnade scrub: checks all of the embedded store's data, and repairs what it can. */
#include "store/embedded/scrub.h"

#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/data-dir.h"

enum {
    MEMORY_MB = 256,
};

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
    GOptionEntry entries[CLN_DATA_DIR_FLAGS + 2] = {
        [CLN_DATA_DIR_FLAGS] = {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run,
                                "Only name what is wrong, and change nothing", NULL},
    };
    cln_data_dir_describe_flags(&dir, entries);
    if (!cln_cli_parse(
            &argc, &argv, entries, NULL, 0,
            "Reads all data, and checks rows, tombstones and indexes against one another.\n"
            "Names what is wrong, and repairs what it can.\n"
            "The server may be running, and goes on taking writes.") ||
        !cln_data_dir_check_flags(&dir))
        return CLN_EXIT_USAGE;

    g_autoptr(GError) error = NULL;
    if (!cln_data_dir_find(&dir, "scrub it", &error) || !become_owner(dir.data_dir, &error))
        return cln_cli_fail(error);
    const ClnEmbeddedOptions options = {dir.data_dir, dir.log_dir,
                                        (const char *const *)dir.plugin_dirs, MEMORY_MB};
    return cln_scrub_directory(&options, &(ClnScrubRequest){!is_dry_run, print_event}, &error)
               ? CLN_EXIT_OK
               : cln_cli_fail(error);
}
