/* data-dir.h: what the commands that work on a data directory share: its two flags, and finding it.
 * Threads: the main thread. */
#pragma once

#include "store/embedded/embedded.h"

/* Where a server that was given the same flags keeps its files. It starts as all zeros. */
typedef struct {
    char *config_path;
    char *data_dir, *log_dir;
    GStrv plugin_dirs;    /* may be NULL */
    gboolean has_cluster; /* the file has one, and so no data directory */
    const char *operand;  /* borrowed from the arguments; may be NULL */
} ClnDataDir;

void cln_data_dir_clear(ClnDataDir *dir);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnDataDir, cln_data_dir_clear)

/* As cln_cli_parse. @own, which may be NULL, has the command's other flags. It takes one operand
 * unless @operand is NULL. */
gboolean cln_data_dir_parse(ClnDataDir *dir, int argc, char **argv, const GOptionEntry *own,
                            const char *operand, const char *summary);

/* Reads the directories from storage-conf.xml, unless --data-dir was given, and raises the limit on
 * open files. If the file has a <Cluster>, it fails with the advice "@instead with nodetool". */
gboolean cln_data_dir_find(ClnDataDir *dir, const char *instead, GError **error);

/* When run as root, switches to the user that owns the data. Opening the store creates files, and
 * the server must be able to use them later. */
gboolean cln_data_dir_become_owner(const char *data_dir, GError **error);

/* For a store that the command opens itself. The result borrows from @dir. */
ClnEmbeddedOptions cln_data_dir_options(const ClnDataDir *dir);
