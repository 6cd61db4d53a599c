/* file.h: the files of the commit log. They are numbered, and each is a series of records.
 * Threads: one may append to a file while another syncs it. Every call may block. */
#pragma once

#include "base/arena.h"
#include "store/embedded/log/record.h"

/* Returns the paths of the log's files in @folder, the oldest first, in an array that the caller
 * frees. */
GPtrArray *cln_log_files_list(const char *folder, GError **error);

/* Deletes those whose numbers are below @number, durably. */
gboolean cln_log_files_delete(const char *folder, guint64 number, GError **error);

/* A file that is being written. Each failure also sets errno. */
typedef struct ClnLogFile ClnLogFile;

ClnLogFile *cln_log_file_create(const char *folder, guint64 number, GError **error);
void cln_log_file_close(ClnLogFile *file);

/* Encodes a record in @arena, and writes it with one system call. Returns the record, or an absent
 * one after a failure, which leaves the arena as it was. The arena must last until the record has
 * been synced, or the file closed. */
ClnBytes cln_log_file_append(ClnLogFile *file, ClnLogHeader header, ClnChanges changes,
                             ClnArena *arena, GError **error);

/* The size of the records that have been appended. */
guint64 cln_log_file_size(const ClnLogFile *file);

gboolean cln_log_file_sync(ClnLogFile *file, GError **error);

/* Makes the file usable after a failed append or sync, if the disk has room again. Nothing else may
 * use it meanwhile. */
gboolean cln_log_file_repair(ClnLogFile *file, GError **error);
