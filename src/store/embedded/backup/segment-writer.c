#include "store/embedded/backup/segment-writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "store/embedded/backup/block.h"

/* A tool that copies only whole files is at most this far behind. */
#define SEAL_AFTER_US G_TIME_SPAN_MINUTE
#define SEAL_EMPTY_AFTER_US G_TIME_SPAN_HOUR

enum {
    SEAL_AT_BYTES = 64 << 20,
};

struct ClnSegmentWriter {
    char *timeline_path;
    ClnCommitMark mark;
    ClnSegmentName name; /* of the open segment, or else of the next */
    char *path;          /* NULL while none is open */
    int fd;
    guint64 size, synced_size;
    gint64 seal_at; /* in monotonic time */
};

ClnSegmentWriter *cln_segment_writer_new(const char *timeline_path, guint64 serial,
                                         ClnCommitMark mark)
{
    ClnSegmentWriter writer = {g_strdup(timeline_path), mark, {serial}};
    return g_memdup2(&writer, sizeof writer);
}

static void close_segment(ClnSegmentWriter *writer)
{
    if (writer->path)
        close(writer->fd);
    g_clear_pointer(&writer->path, g_free);
}

/* After a failed sync, reads could still find bytes that never reach the disk. */
void cln_segment_writer_free(ClnSegmentWriter *writer)
{
    if (writer->path && ftruncate(writer->fd, (off_t)writer->synced_size))
        g_debug("could not cut %s short", writer->path);
    close_segment(writer);
    g_free(writer->timeline_path);
    g_free(writer);
}

ClnCommitMark cln_segment_writer_mark(const ClnSegmentWriter *writer)
{
    return writer->mark;
}

/* Sealing */

gboolean cln_segment_seal(const char *timeline_path, ClnSegmentName name, guint64 size,
                          GError **error)
{
    g_autofree char *partial = cln_segment_path(timeline_path, name);
    if (!size)
        return !unlink(partial) || cln_files_fail(error, "delete", partial);
    int fd = open(partial, O_WRONLY | O_CLOEXEC);
    gboolean is_whole = (fd >= 0 && !ftruncate(fd, (off_t)size) && !fdatasync(fd)) ||
                        cln_files_fail(error, "write", partial);
    if (fd >= 0)
        close(fd);
    name.size = size;
    g_autofree char *whole = cln_segment_path(timeline_path, name);
    return is_whole && cln_files_rename(partial, whole, error) &&
           cln_files_sync_folder(timeline_path, error);
}

gboolean cln_segment_writer_sync(ClnSegmentWriter *writer, gboolean seals, GError **error)
{
    if (!writer->path)
        return TRUE;
    if (writer->size > writer->synced_size && fdatasync(writer->fd))
        return cln_files_fail(error, "sync", writer->path);
    writer->synced_size = writer->size;
    if (access(writer->path, F_OK))
        return cln_files_fail(error, "find", writer->path);
    /* Nothing here reads it again, so it would only push the data files out of the page cache. */
    posix_fadvise(writer->fd, 0, 0, POSIX_FADV_DONTNEED);
    if (!seals && writer->size < SEAL_AT_BYTES && g_get_monotonic_time() < writer->seal_at)
        return TRUE;
    close_segment(writer);
    ClnSegmentName name = writer->name;
    writer->name.serial++;
    return cln_segment_seal(writer->timeline_path, name, writer->size, error);
}

/* Appending */

static gboolean append(ClnSegmentWriter *writer, ClnBytes bytes, GError **error)
{
    writer->size += bytes.len;
    return cln_files_write_all(writer->fd, writer->path, bytes, error);
}

static gboolean append_header(ClnSegmentWriter *writer, ClnBlockHeader header, GError **error)
{
    guint8 bytes[CLN_BLOCK_HEADER_SIZE];
    cln_block_header_encode(header, bytes);
    writer->mark = header.end;
    return append(writer, cln_bytes(bytes, sizeof bytes), error);
}

/* A segment begins with an empty block, which ties it to the segment before. */
static gboolean open_segment(ClnSegmentWriter *writer, GError **error)
{
    writer->name.sequence = writer->mark.sequence;
    writer->name.time = writer->mark.time;
    g_autofree char *path = cln_segment_path(writer->timeline_path, writer->name);
    writer->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (writer->fd < 0)
        return cln_files_fail(error, "write", path);
    writer->path = g_steal_pointer(&path);
    writer->size = writer->synced_size = 0;
    writer->seal_at = g_get_monotonic_time() + SEAL_EMPTY_AFTER_US;
    return append_header(writer, (ClnBlockHeader){0, writer->mark}, error) &&
           cln_files_sync_folder(writer->timeline_path, error);
}

/* A clock that was set back starts a segment, so that a restore can see that in the names. */
static gboolean begin_block(ClnSegmentWriter *writer, ClnBlockHeader header, GError **error)
{
    if (header.end.time < writer->mark.time) {
        if (!cln_segment_writer_sync(writer, TRUE, error))
            return FALSE;
        writer->mark.time = header.end.time;
    }
    return (writer->path || open_segment(writer, error)) && append_header(writer, header, error);
}

gboolean cln_segment_writer_add(ClnSegmentWriter *writer, ClnBacklogReader *reader,
                                const ClnLogSpan *span, GError **error)
{
    if (!begin_block(writer, (ClnBlockHeader){span->size, span->last}, error))
        return FALSE;
    writer->seal_at = MIN(writer->seal_at, g_get_monotonic_time() + SEAL_AFTER_US);
    for (guint64 done = 0; done < span->size;) {
        ClnBytes part = cln_backlog_read(reader, span, done, error);
        if (!part.data || !append(writer, part, error))
            return FALSE;
        done += part.len;
    }
    return TRUE;
}

gboolean cln_segment_writer_reach(ClnSegmentWriter *writer, gint64 time, GError **error)
{
    ClnBlockHeader header = {0, writer->mark};
    header.end.time = time;
    return begin_block(writer, header, error);
}
