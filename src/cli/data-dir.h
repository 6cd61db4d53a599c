/* data-dir.h: --config and --data-dir, by which snapshot, restore and scrub find the embedded
 * store's files.
 * Ownership: a ClnDataDir owns its strings. */
#pragma once

#include <glib.h>

/* Where a server that was given the same flags keeps its files. Start it zeroed. */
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

/* Fills CLN_DATA_DIR_FLAGS entries, which put their values in @dir. */
void cln_data_dir_describe_flags(ClnDataDir *dir, GOptionEntry *entries);

/* Call it after parsing. On a usage error, it prints a message and returns FALSE. */
gboolean cln_data_dir_check_flags(const ClnDataDir *dir);

/* Reads the directories from storage-conf.xml, unless --data-dir was given, and raises the limit on
 * open files. If the file has a <Cluster>, it fails with the advice "@instead with nodetool", where
 * @instead is a phrase such as "scrub it". */
gboolean cln_data_dir_find(ClnDataDir *dir, const char *instead, GError **error);
