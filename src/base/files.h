/* files.h: durable operations on files, and on folders that have no subfolders.
 * Each error is a CLN_ERROR_SYSTEM that names the path. New files and folders are accessible only
 * to their owner.
 * Threads: any. Every call may block. */
#pragma once

#include "base/bytes.h"

/* Sets @error to "cannot VERB PATH: " and the text of errno. Preserves errno, and returns FALSE. */
gboolean cln_files_fail(GError **error, const char *verb, const char *path);

/* Raises the limit on open files to the hard limit. */
void cln_files_raise_limit(void);

/* How many descriptors of that limit are set aside for data files, and so kept from clients. */
guint cln_files_reserved_for_data(void);

/* The size of the file system of @path, and the room that is left on it. Both are 0 if unknown. */
typedef struct {
    guint64 size, free;
} ClnDiskSpace;

ClnDiskSpace cln_files_disk_space(const char *path);

/* Returns the names of the regular files in @folder, in an array that the caller frees. Numbers in
 * names sort by value, so "9.log" comes before "10.log". */
GPtrArray *cln_files_list(const char *folder, GError **error);

/* The same for all entries. It examines none of them, which is slow on a network mount. */
GPtrArray *cln_files_list_entries(const char *folder, GError **error);

/* The total size of the regular files, or 0 if they cannot be listed. */
guint64 cln_files_size(const char *folder);

/* The same without the files whose names are in the set @left_out, which may be NULL. */
guint64 cln_files_size_except(const char *folder, GHashTable *left_out);

/* The same for the files that have no other name, whose room their deletion would free. */
guint64 cln_files_unshared_size(const char *folder);

/* Whether @folder is missing or has no entries. */
gboolean cln_files_is_empty(const char *folder);

/* Creates the folder and any missing parents, and syncs the parent of each. */
gboolean cln_files_make_folder(const char *folder, GError **error);

/* The same, but the parent must exist. */
gboolean cln_files_make_subfolder(const char *folder, GError **error);

/* Checks that this process could create the folder, or write in it. It creates nothing. */
gboolean cln_files_check_folder(const char *folder, GError **error);

/* Whether a process holds an exclusive flock(2) on @folder. */
gboolean cln_files_is_locked(const char *folder);

/* These remove the files of @folder, and the second also the folder. They ignore errors. */
void cln_files_remove_files(const char *folder);
void cln_files_remove_folder(const char *folder);

/* If the process runs as root, makes the owner of @like the owner of the folder and its files. */
gboolean cln_files_chown_folder(const char *folder, const char *like, GError **error);

/* Calls fsync on @folder, so that files created or renamed in it survive a power loss. */
gboolean cln_files_sync_folder(const char *folder, GError **error);

/* Replaces the file's contents, atomically and durably. */
gboolean cln_files_write(const char *path, const char *text, GError **error);

gboolean cln_files_rename(const char *from, const char *to, GError **error);

/* Writes to @fd, which is that of @path. */
gboolean cln_files_write_all(int fd, const char *path, ClnBytes bytes, GError **error);

/* Copies @from to @to, which must not exist, and syncs the copy. Adds its size to *@bytes. Returns
 * its SHA-256 in hex, which the caller frees. A failure leaves no partial copy. */
char *cln_files_copy(const char *from, const char *to, guint64 *bytes, GError **error);
