/* data-dir.h: the flags by which snapshot, restore and scrub find an embedded store. */
#pragma once

#include <glib.h>

/* Where a server with the same --config and --data-dir keeps its files. All zeros is no flags. */
typedef struct {
    char *config_path;
    char *data_dir, *log_dir;
    GStrv plugin_dirs; /* may be NULL */
} ClnDataDir;

void cln_data_dir_clear(ClnDataDir *dir);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnDataDir, cln_data_dir_clear)

enum {
    CLN_DATA_DIR_FLAGS = 2,
};

/* Fills in that many @entries. */
void cln_data_dir_describe_flags(ClnDataDir *dir, GOptionEntry *entries);

/* Call it after parsing. Prints what is wrong with the flags, if anything. */
gboolean cln_data_dir_check_flags(const ClnDataDir *dir);

/* Fills in the rest from the file, unless --data-dir was given. Refuses a file with a cluster, and
 * says that the way there is to @instead "with nodetool". Also raises the limit on open files. */
gboolean cln_data_dir_find(ClnDataDir *dir, const char *instead, GError **error);
