#include "store/embedded/backup/segment-reader.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/files.h"
#include "base/time.h"

static void close_segment(ClnSegmentReader *reader)
{
    g_clear_pointer(&reader->file, fclose);
    g_clear_pointer(&reader->path, g_free);
}

void cln_segment_reader_clear(ClnSegmentReader *reader)
{
    close_segment(reader);
    cln_buffer_clear(&reader->buffer);
}

static ClnSegmentName current_name(const ClnSegmentReader *reader)
{
    return cln_timeline_segment(reader->timeline, reader->index);
}

/* Opening a segment */

/* A server may have sealed the partial segment @name since the timeline was listed. */
static ClnSegmentName name_now(const ClnTimeline *timeline, ClnSegmentName name)
{
    g_autofree char *dir = g_path_get_dirname(timeline->path);
    g_autoptr(ClnTimeline) now = cln_timeline_read(dir, timeline->number, NULL);
    for (guint i = 0; now && i < now->segments->len; i++) {
        if (cln_timeline_segment(now, i).serial == name.serial)
            return cln_timeline_segment(now, i);
    }
    return name;
}

static gboolean open_as(ClnSegmentReader *reader, ClnSegmentName name)
{
    close_segment(reader);
    reader->path = cln_segment_path(reader->timeline->path, name);
    reader->file = fopen(reader->path, "re");
    return reader->file != NULL;
}

static gboolean open_segment(ClnSegmentReader *reader, GError **error)
{
    ClnSegmentName name = current_name(reader);
    gboolean is_open = open_as(reader, name) || (errno == ENOENT && !name.size &&
                                                 open_as(reader, name_now(reader->timeline, name)));
    struct stat file;
    if (!is_open || fstat(fileno(reader->file), &file))
        return cln_files_fail(error, "read", reader->path);
    reader->size = (guint64)file.st_size;
    reader->offset = reader->whole_size = reader->block.size = 0;
    if (!reader->has_begun)
        reader->at = (ClnCommitMark){name.sequence, .time = name.time};
    return TRUE;
}

/* Steps within a segment. Each returns whether it has found something valid. */

static gboolean read_more(ClnSegmentReader *reader, guint64 size)
{
    if (size > reader->size - reader->offset)
        return FALSE;
    reader->offset += size;
    return fread(cln_buffer_extend(&reader->buffer, size), 1, size, reader->file) == size;
}

static gboolean end_block(ClnSegmentReader *reader)
{
    if (!cln_commit_marks_match(reader->at, reader->block.end))
        return FALSE;
    reader->at = reader->whole = reader->block.end;
    reader->whole_size = reader->offset;
    return TRUE;
}

static gboolean read_block_header(ClnSegmentReader *reader, gboolean *has_gap)
{
    gboolean is_first = !reader->offset;
    reader->block_size = 0;
    if (!read_more(reader, CLN_BLOCK_HEADER_SIZE) ||
        !cln_block_header_decode(reader->buffer.data, &reader->block))
        return FALSE;
    reader->block_size = reader->block.size;
    if (!is_first)
        return reader->block.size || end_block(reader);
    if (reader->block.size || reader->block.end.sequence != current_name(reader).sequence)
        return FALSE;
    if (!reader->has_begun)
        reader->at = reader->block.end;
    reader->has_begun = TRUE;
    *has_gap = !end_block(reader);
    return !*has_gap;
}

static gboolean read_commit(ClnSegmentReader *reader)
{
    if (!read_more(reader, CLN_LOG_HEADER_SIZE))
        return FALSE;
    ClnLogHeader header = cln_log_record_header(reader->buffer.data);
    if (header.size < CLN_LOG_HEADER_SIZE || header.size > reader->block.size ||
        header.sequence != reader->at.sequence + 1 ||
        !read_more(reader, header.size - CLN_LOG_HEADER_SIZE) ||
        !cln_log_record_is_valid(cln_buffer_bytes(&reader->buffer)))
        return FALSE;
    reader->at = cln_log_record_mark(reader->buffer.data);
    reader->block.size -= header.size;
    reader->commit = cln_buffer_bytes(&reader->buffer);
    return reader->block.size || end_block(reader);
}

/* Across segments */

gboolean cln_segment_reader_step(ClnSegmentReader *reader, GError **error)
{
    reader->commit = CLN_ABSENT;
    reader->buffer.len = 0;
    if (!reader->file && !open_segment(reader, error))
        return FALSE;
    gboolean has_gap = FALSE;
    if (reader->block.size ? read_commit(reader) : read_block_header(reader, &has_gap))
        return TRUE;
    if (ferror(reader->file))
        return cln_files_fail(error, "read", reader->path);
    ClnSegmentName name = current_name(reader);
    if (has_gap)
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        "the backup has a gap from %s to %s: what comes before %s is missing",
                        CLN_TIME_TEXT(reader->at.time), CLN_TIME_TEXT(name.time), reader->path);
    if (name.size && (reader->whole_size != name.size || reader->size != name.size))
        return cln_fail(error, CLN_ERROR_DAMAGED, "the backup has a gap from %s on: %s is damaged",
                        CLN_TIME_TEXT(reader->at.time), reader->path);
    guint64 block_size = reader->block_size + CLN_BLOCK_HEADER_SIZE;
    reader->has_damaged_end = !name.size && reader->size - reader->whole_size >= block_size;
    close_segment(reader);
    reader->is_at_end = reader->index + 1 == reader->timeline->segments->len;
    reader->index += !reader->is_at_end;
    return TRUE;
}

gboolean cln_segment_reader_finish(ClnSegmentReader *reader, GError **error)
{
    while (!reader->is_at_end) {
        if (!cln_segment_reader_step(reader, error))
            return FALSE;
    }
    return TRUE;
}
