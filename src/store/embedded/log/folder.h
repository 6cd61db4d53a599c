/* folder.h: the store's own folders, held against other processes, and the format that they are in.
 */
#pragma once

#include <glib.h>

#define CLN_FORMAT_FILE "FORMAT"

/* After the data's path, names where a restore gathers its files. */
#define CLN_RESTORING "-restoring"

typedef struct {
    char *data;
    char *log;       /* inside @data, unless it is kept apart */
    gboolean is_new; /* once it is claimed */

    /* Private. */
    int locks[2];
} ClnFolder;

/* Only works out the paths. @log_dir may be NULL. */
ClnFolder *cln_folder_new(const char *data_dir, const char *log_dir);
/* The same, from the folders' own paths. */
ClnFolder *cln_folder_new_at(const char *data, const char *log);
void cln_folder_free(ClnFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnFolder, cln_folder_free)

/* Each creates one of the folders if it is missing, and holds it until @folder is freed. The first
 * refuses a format that this version cannot read. */
gboolean cln_folder_lock_data(ClnFolder *folder, GError **error);
gboolean cln_folder_lock_log(ClnFolder *folder, GError **error);

/* For commands that work on a store which must exist. */
gboolean cln_folder_has_data(const ClnFolder *folder);
gboolean cln_folder_check_has_data(const ClnFolder *folder, GError **error);

gboolean cln_folder_check_format(const char *path, GError **error);

/* Refuses a new folder that a restore did not finish filling. */
gboolean cln_folder_check_restored(const ClnFolder *folder, GError **error);

/* For a new folder, once all else is in it. */
gboolean cln_folder_write_format(const ClnFolder *folder, GError **error);

/* Whether @name is that of one of RocksDB's files: of its log, or of all else that it needs. */
gboolean cln_folder_is_log_file(const char *name);
gboolean cln_folder_is_data_file(const char *name);
