/* base.h: a base, which is a copy of the data files as of one commit. The backup stores each file
 * once, under the hash of its contents, so a base is only a list of them.
 * Threads: any. Every call blocks, and uses only files. */
#pragma once

#include <jansson.h>

#include "store/embedded/backup/layout.h"

/* Gets each part of a file that has been copied or hashed, and stops the work by failing. */
typedef struct {
    gboolean (*call)(gpointer data, gsize bytes, gboolean is_written, GError **error);
    gpointer data;
    void (*file_done)(gpointer data, guint64 size); /* gets each file of a new base; may be NULL */
} ClnCopyProgress;

/* Stores the data files in the folder @checkpoint that the backup @dir lacks or has damaged, and
 * returns the list of all. @previous, which may be NULL, is an earlier list, and spares it reading
 * old files. */
json_t *cln_base_store_files(const char *dir, const char *checkpoint, const json_t *previous,
                             ClnCopyProgress progress, GError **error);

/* Makes @list a base of the timeline. The checksum in @name is ignored. */
gboolean cln_base_publish(const char *timeline_path, ClnBaseName name, const json_t *list,
                          GError **error);

/* Returns the list of a base, which is well formed. */
json_t *cln_base_read(const char *timeline_path, ClnBaseName name, GError **error);

/* The total size of the files in @list. */
guint64 cln_base_size(const json_t *list);

/* Adds the names that those have in the backup to the set @names, which frees them. */
void cln_base_add_stored_names(const json_t *list, GHashTable *names);

/* Fails unless the backup @dir has each file of @list, with the right size. */
gboolean cln_base_check_files(const char *dir, const json_t *list, GError **error);

/* Copies the files of @list to the folder @to, checks their hashes, and adds the file FORMAT. */
gboolean cln_base_restore(const char *dir, const json_t *list, const char *to,
                          ClnCopyProgress progress, GError **error);
