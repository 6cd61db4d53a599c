/* segment-writer.h: appends commits to the segments of one timeline. A segment is a partial file
 * until it is sealed, and never changes after that.
 * Threads: one. Every call may block. After a failure, the writer may only be freed. */
#pragma once

#include "store/embedded/backup/layout.h"
#include "store/embedded/log/backlog.h"

typedef struct ClnSegmentWriter ClnSegmentWriter;

/* Its first segment will have @serial, and go on after @mark. It creates no file yet. */
ClnSegmentWriter *cln_segment_writer_new(const char *timeline_path, guint64 serial,
                                         ClnCommitMark mark);

/* Takes back what has not been synced, as far as it can, and leaves the partial file. */
void cln_segment_writer_free(ClnSegmentWriter *writer);

gboolean cln_segment_writer_add(ClnSegmentWriter *writer, ClnBacklogReader *reader,
                                const ClnLogSpan *span, GError **error);

/* Records that there was no further commit up to @time. */
gboolean cln_segment_writer_reach(ClnSegmentWriter *writer, gint64 time, GError **error);

/* Makes all that has been added durable, and checks that the file is still in its folder. Seals the
 * segment if it is large or old, or if @seals. */
gboolean cln_segment_writer_sync(ClnSegmentWriter *writer, gboolean seals, GError **error);

/* The last commit that has been added, and the time that has been reached. */
ClnCommitMark cln_segment_writer_mark(const ClnSegmentWriter *writer);

/* Cuts the partial segment @name down to @size, and seals it. With a size of 0, deletes it. */
gboolean cln_segment_seal(const char *timeline_path, ClnSegmentName name, guint64 size,
                          GError **error);
