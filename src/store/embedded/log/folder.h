/* folder.h: the store's data folder and commit log folder: their paths, the locks that keep other
 * processes out, and the file FORMAT.
 * Ownership: a ClnFolder owns its paths and locks. Threads: any may read it once it is locked. */
#pragma once

#include <glib.h>

#define CLN_FORMAT_FILE "FORMAT"
#define CLN_SYNCED_FILE "SYNCED" /* see synced.h */

#define CLN_FORMAT_VERSION 2

/* The subfolders of the data folder in which an upgrade builds its copy, and from which it moves
 * that into place; see upgrade/README.md. */
#define CLN_UPGRADE_FOLDER "upgrade"
#define CLN_UPGRADED_FOLDER "upgraded"

/* The subfolder in which a restore gathers its files. */
#define CLN_RESTORE_FOLDER "restoring"

typedef struct {
    char *data;
    char *log;       /* inside @data, unless it is configured to be elsewhere */
    gboolean is_new; /* set by cln_folder_lock_data */

    /* Private. */
    int locks[2];
} ClnFolder;

/* Computes the paths from the configured directories, and touches no file. @log_dir may be NULL. */
ClnFolder *cln_folder_new(const char *data_dir, const char *log_dir);
/* The same, given the paths of the two folders themselves. */
ClnFolder *cln_folder_new_at(const char *data, const char *log);
void cln_folder_free(ClnFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnFolder, cln_folder_free)

/* Creates the data folder if it is missing, and locks it until @folder is freed. */
gboolean cln_folder_lock_only(ClnFolder *folder, GError **error);

/* The same for each of the folders. The first also calls cln_folder_check_format. */
gboolean cln_folder_lock_data(ClnFolder *folder, GError **error);
gboolean cln_folder_lock_log(ClnFolder *folder, GError **error);

/* Whether a store has been created in @folder. The second fails with advice if not. */
gboolean cln_folder_has_data(const ClnFolder *folder);
gboolean cln_folder_check_has_data(const ClnFolder *folder, GError **error);

/* Each reads the file FORMAT in @path, and refuses a newer format. The first returns the version,
 * or 0 for an error. The second also refuses a folder whose files an upgrade is replacing. */
guint cln_folder_read_format(const char *path, GError **error);
gboolean cln_folder_check_format(const char *path, GError **error);

/* Also refuses an earlier format. An upgrade cannot be undone, so only the server makes one. */
gboolean cln_folder_check_upgraded(const ClnFolder *folder, GError **error);

/* Whether the folder @path has a file or a subfolder called @name. */
gboolean cln_folder_has_entry(const char *path, const char *name);

/* Refuses a folder that only seems new: it has lost its FORMAT, or a restore did not finish. */
gboolean cln_folder_check_if_new(const ClnFolder *folder, GError **error);

/* Writes CLN_FORMAT_VERSION. That marks a new folder as complete, so it is the last step. */
gboolean cln_folder_write_format(const ClnFolder *folder, GError **error);

/* Returns the path of the commit log's file @number, which the caller frees. */
char *cln_folder_log_file_path(const char *log, guint64 number);

/* The number of the commit log's file @name, or 0 if that is not one. */
guint64 cln_folder_log_file_number(const char *name);

/* Whether @name is a file of the commit log, in any format. That of format 1 is RocksDB's WAL. */
gboolean cln_folder_is_log_file(const char *name);

/* Whether @name is one of the files that RocksDB needs to open. */
gboolean cln_folder_is_data_file(const char *name);
