#include "cli/data-dir.h"

#include <stdio.h>

#include "base/error.h"
#include "base/files.h"
#include "config/config.h"

void cln_data_dir_clear(ClnDataDir *dir)
{
    g_free(dir->config_path);
    g_free(dir->data_dir);
    g_free(dir->log_dir);
    g_strfreev(dir->plugin_dirs);
}

void cln_data_dir_describe_flags(ClnDataDir *dir, GOptionEntry *entries)
{
    const GOptionEntry flags[CLN_DATA_DIR_FLAGS] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &dir->config_path,
         "Find the data directory in this file (default " CLN_DEFAULT_CONFIG_FILE ")", "FILE"},
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &dir->data_dir,
         "Use this data directory, and read no file", "DIR"},
    };
    memcpy(entries, flags, sizeof flags);
}

gboolean cln_data_dir_check_flags(const ClnDataDir *dir)
{
    if (!dir->data_dir || *dir->data_dir)
        return TRUE;
    fprintf(stderr, "colonnade: name a directory after --data-dir; see \"%s --help\"\n",
            g_get_prgname());
    return FALSE;
}

gboolean cln_data_dir_find(ClnDataDir *dir, const char *instead, GError **error)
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
