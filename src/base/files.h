/* files.h: folders that hold only files, and copies that survive a loss of power.
 * Each error is CLN_ERROR_SYSTEM, and names the path. What is made is for its owner alone. */
#pragma once

#include <glib.h>

/* Sets "cannot @verb @path", with the cause that is and stays in errno, and returns FALSE. */
gboolean cln_files_fail(GError **error, const char *verb, const char *path);

/* Lets the process open as many files as its hard limit allows. RocksDB keeps all of its open. */
void cln_files_raise_limit(void);

/* Returns the names of the regular files in @folder, numbers in their order. The caller frees the
 * array. */
GPtrArray *cln_files_list(const char *folder, GError **error);

/* Whether @folder is missing or has no entries. */
gboolean cln_files_is_empty(const char *folder);

/* Makes the folder, and those above it, durably. */
gboolean cln_files_make_folder(const char *folder, GError **error);

/* Fails where this process could not make the folder, or write in it. Makes nothing. */
gboolean cln_files_check_folder(const char *folder, GError **error);

/* Whether a process holds an exclusive flock(2) on @folder. */
gboolean cln_files_is_locked(const char *folder);

/* Removes the folder and its files, as far as it can. */
void cln_files_remove_folder(const char *folder);

/* When root calls it, gives the folder and its files to the owner of @like. */
gboolean cln_files_give_folder(const char *folder, const char *like, GError **error);

/* Makes the names in @folder durable. */
gboolean cln_files_sync_folder(const char *folder, GError **error);

/* Replaces the file whole, and durably. */
gboolean cln_files_write(const char *path, const char *text, GError **error);

/* Makes the new file @to and syncs it. Adds its size to *@bytes. Returns its SHA-256 in hex, which
 * the caller frees. */
char *cln_files_copy(const char *from, const char *to, guint64 *bytes, GError **error);
