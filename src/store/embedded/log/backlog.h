/* backlog.h: the commits that a continuous backup has yet to take.
 *
 * While the log's folder has the subfolder "backlog", each new log file gets a second name in
 * there, as a hard link. So a flush can delete the first name without waiting for the backup, which
 * deletes the second. A file that could not be linked is a gap, which the reader reports. Threads:
 * one for each reader, and any for the rest. Every call may block. */
#pragma once

#include "store/embedded/log/record.h"

#define CLN_BACKLOG_GAP "the commit log does not go on where the backup ends"

/* A place in the log, between two commits. */
typedef struct {
    ClnCommitMark mark;
    guint64 file, offset;
} ClnLogPosition;

/* In each of these, @log is the log's folder. */

/* Creates the backlog if it is missing, and adds the log's file @number to it. */
gboolean cln_backlog_create(const char *log, guint64 number, GError **error);
void cln_backlog_remove(const char *log);

/* Adds the log's file @number, if there is a backlog. */
void cln_backlog_add(const char *log, guint64 number);

/* The highest number of a file, or 0. The log numbers its files on from there. */
guint64 cln_backlog_last_number(const char *log);

/* Each works on the files whose numbers are below @number. */
guint64 cln_backlog_size(const char *log, guint64 number);
void cln_backlog_delete(const char *log, guint64 number);

typedef struct ClnBacklogReader ClnBacklogReader;

/* The first starts at @position. The second looks for the commit @mark, and starts after it. Both
 * fail with CLN_ERROR_DAMAGED if the backlog does not have that. */
ClnBacklogReader *cln_backlog_open_at(const char *log, ClnLogPosition position, GError **error);
ClnBacklogReader *cln_backlog_open_after(const char *log, ClnCommitMark mark, ClnLogPosition end,
                                         GError **error);
void cln_backlog_reader_free(ClnBacklogReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnBacklogReader, cln_backlog_reader_free)

/* The file with the last commit that the reader has passed, or 0 if that is not known. */
guint64 cln_backlog_last_file(const ClnBacklogReader *reader);

/* Consecutive commits of one file, whose checksums are right. */
typedef struct {
    guint64 size; /* 0 once the reader is at the end */
    ClnCommitMark last;
    guint64 offset; /* in the file */
} ClnLogSpan;

/* Moves over some of the commits before @end, which is the log's current position. Fails with
 * CLN_ERROR_DAMAGED if the next one is missing, or is not of the same history. */
gboolean cln_backlog_next(ClnBacklogReader *reader, ClnLogPosition end, ClnLogSpan *span,
                          GError **error);

/* Returns some bytes of the latest @span, from its byte @offset on, which last until the next call.
 * They are absent after a failure. */
ClnBytes cln_backlog_read(ClnBacklogReader *reader, const ClnLogSpan *span, guint64 offset,
                          GError **error);
