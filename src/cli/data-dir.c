#include "cli/data-dir.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "config/config.h"

enum {
    OFFLINE_MEMORY_MB = 256,
    OFFLINE_SYNC_MS = 10000,
};

void cln_data_dir_clear(ClnDataDir *dir)
{
    g_free(dir->config_path);
    g_free(dir->data_dir);
    g_free(dir->log_dir);
    g_strfreev(dir->plugin_dirs);
}

gboolean cln_data_dir_parse(ClnDataDir *dir, int argc, char **argv, const GOptionEntry *own,
                            const char *operand, const char *summary)
{
    const GOptionEntry shared[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &dir->config_path,
         "Find the data directory in this file (default " CLN_DEFAULT_CONFIG_FILE ")", "FILE"},
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &dir->data_dir,
         "Use this data directory, and read no file", "DIR"},
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    if (!cln_cli_parse(&argc, &argv, (GOptionEntry *)(void *)entries->data, operand,
                       operand ? 1 : 0, summary))
        return FALSE;
    dir->operand = argc > 1 ? argv[1] : NULL;
    if (!dir->config_path)
        dir->config_path = g_strdup(CLN_DEFAULT_CONFIG_FILE);
    return !dir->data_dir || *dir->data_dir ||
           cln_cli_refuse("name a directory after --data-dir; see \"%s --help\"", g_get_prgname());
}

gboolean cln_data_dir_find(ClnDataDir *dir, const char *instead, GError **error)
{
    cln_files_raise_limit();
    if (dir->data_dir)
        return TRUE;
    g_autoptr(ClnConfig) config = cln_config_load(dir->config_path, error);
    if (!config)
        return FALSE;
    dir->has_cluster = config->cluster != NULL;
    if (config->cluster)
        return cln_invalid(error, "%s has a Cluster, which keeps the data; %s with nodetool",
                           config->path, instead);
    dir->data_dir = g_strdup(config->data_dir);
    dir->log_dir = g_strdup(config->log_dir);
    dir->plugin_dirs = g_strdupv(config->plugin_dirs);
    return TRUE;
}

gboolean cln_data_dir_become_owner(const char *data_dir, GError **error)
{
    g_autofree char *path = g_build_filename(data_dir, "colonnade", NULL);
    struct stat folder;
    if (geteuid() != 0 || stat(path, &folder) != 0 || folder.st_uid == 0)
        return TRUE;
    return (!setgroups(0, NULL) && !setgid(folder.st_gid) && !setuid(folder.st_uid)) ||
           cln_files_fail(error, "become the owner of", path);
}

ClnEmbeddedOptions cln_data_dir_options(const ClnDataDir *dir)
{
    return (ClnEmbeddedOptions){.data_dir = dir->data_dir,
                                .log_dir = dir->log_dir,
                                .plugin_dirs = (const char *const *)dir->plugin_dirs,
                                .memory_mb = OFFLINE_MEMORY_MB,
                                .sync_period_ms = OFFLINE_SYNC_MS,
                                .is_for_command = TRUE};
}
