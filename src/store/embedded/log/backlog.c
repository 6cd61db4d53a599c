#include "store/embedded/log/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/log/folder.h"

enum {
    BUFFER_SIZE = 256 * 1024, /* it stays in the CPU's cache from the read to the write */
};

/* The folder */

static char *folder_of(const char *log)
{
    return g_build_filename(log, "backlog", NULL);
}

static char *path_of(const char *log, guint64 number)
{
    g_autofree char *folder = folder_of(log);
    return cln_folder_log_file_path(folder, number);
}

/* Returns the files' numbers in order, as an array of guint64. */
static GArray *list_numbers(const char *log)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autofree char *folder = folder_of(log);
    g_autoptr(GPtrArray) names = cln_files_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        guint64 number = cln_folder_log_file_number(names->pdata[i]);
        if (number)
            g_array_append_val(numbers, number);
    }
    return numbers;
}

static gboolean link_file(const char *log, guint64 number, GError **error)
{
    g_autofree char *from = cln_folder_log_file_path(log, number), *to = path_of(log, number);
    return !link(from, to) || errno == EEXIST || cln_files_fail(error, "make the hard link", to);
}

gboolean cln_backlog_create(const char *log, guint64 number, GError **error)
{
    g_autofree char *folder = folder_of(log), *path = path_of(log, number);
    return !access(path, F_OK) ||
           (cln_files_make_folder(folder, error) && link_file(log, number, error));
}

void cln_backlog_remove(const char *log)
{
    g_autofree char *folder = folder_of(log);
    cln_files_remove_folder(folder);
}

void cln_backlog_add(const char *log, guint64 number)
{
    link_file(log, number, NULL);
}

guint64 cln_backlog_last_number(const char *log)
{
    g_autoptr(GArray) numbers = list_numbers(log);
    return numbers->len ? g_array_index(numbers, guint64, numbers->len - 1) : 0;
}

guint64 cln_backlog_size(const char *log, guint64 number)
{
    guint64 size = 0;
    g_autoptr(GArray) numbers = list_numbers(log);
    for (guint i = 0; i < numbers->len && g_array_index(numbers, guint64, i) < number; i++) {
        g_autofree char *path = path_of(log, g_array_index(numbers, guint64, i));
        struct stat file;
        size += stat(path, &file) ? 0 : (guint64)file.st_size;
    }
    return size;
}

void cln_backlog_delete(const char *log, guint64 number)
{
    g_autoptr(GArray) numbers = list_numbers(log);
    for (guint i = 0; i < numbers->len && g_array_index(numbers, guint64, i) < number; i++) {
        g_autofree char *path = path_of(log, g_array_index(numbers, guint64, i));
        unlink(path);
    }
}

/* Reading one file */

struct ClnBacklogReader {
    char *log, *path;
    int fd;
    ClnLogPosition at;
    guint64 last_file;
    guint64 limit; /* the file does not change up to here */
    GError *error; /* of a read */
    guint64 buffer_offset;
    gsize buffer_len;
    guint8 buffer[BUFFER_SIZE];
};

static gboolean fail_as_gap(GError **error)
{
    return cln_fail(error, CLN_ERROR_DAMAGED, CLN_BACKLOG_GAP);
}

static gboolean open_file(ClnBacklogReader *reader, guint64 number, GError **error)
{
    if (reader->fd >= 0)
        close(reader->fd);
    g_free(reader->path);
    reader->path = path_of(reader->log, number);
    reader->fd = open(reader->path, O_RDONLY | O_CLOEXEC);
    reader->at.file = number;
    reader->at.offset = reader->buffer_len = 0;
    return reader->fd >= 0 ||
           (errno == ENOENT ? fail_as_gap(error) : cln_files_fail(error, "read", reader->path));
}

static gboolean set_limit(ClnBacklogReader *reader, ClnLogPosition end, GError **error)
{
    struct stat file;
    if (reader->at.file != end.file && fstat(reader->fd, &file))
        return cln_files_fail(error, "read", reader->path);
    reader->limit = reader->at.file == end.file ? end.offset : (guint64)file.st_size;
    return TRUE;
}

static ClnBytes buffered_from(const ClnBacklogReader *reader, guint64 offset)
{
    gboolean is_inside =
        reader->buffer_offset <= offset && offset < reader->buffer_offset + reader->buffer_len;
    return is_inside ? cln_bytes_after(cln_bytes(reader->buffer, reader->buffer_len),
                                       offset - reader->buffer_offset)
                     : CLN_EMPTY;
}

/* Returns the bytes from @offset on: @wanted, unless that passes the buffer or the limit. */
static ClnBytes view(ClnBacklogReader *reader, guint64 offset, guint64 wanted)
{
    if (buffered_from(reader, offset).len >= wanted || reader->error)
        return buffered_from(reader, offset);
    ssize_t len =
        pread(reader->fd, reader->buffer, MIN(BUFFER_SIZE, reader->limit - offset), (off_t)offset);
    if (len < 0)
        cln_files_fail(&reader->error, "read", reader->path);
    reader->buffer_offset = offset;
    reader->buffer_len = (gsize)MAX(len, 0);
    return buffered_from(reader, offset);
}

static ClnBytes read_part(gpointer data, guint64 offset)
{
    ClnBacklogReader *reader = data;
    return view(reader, reader->at.offset + offset, 1);
}

/* Returns the size of the valid commit at the reader's position, and sets @mark to it. Returns 0 if
 * there is none, or if it @stays_in_buffer and that does not have all of it. */
static guint64 peek(ClnBacklogReader *reader, gboolean stays_in_buffer, ClnCommitMark *mark)
{
    guint64 offset = reader->at.offset;
    ClnBytes bytes =
        stays_in_buffer ? buffered_from(reader, offset) : view(reader, offset, CLN_LOG_HEADER_SIZE);
    guint64 size = bytes.len < CLN_LOG_HEADER_SIZE ? 0 : cln_log_record_header(bytes.data).size;
    if (size < CLN_LOG_HEADER_SIZE || size > (stays_in_buffer ? bytes.len : reader->limit - offset))
        return 0;
    *mark = cln_log_record_mark(bytes.data);
    bytes = view(reader, offset, size);
    gboolean is_valid = bytes.len >= size
                            ? cln_log_record_is_valid(cln_bytes(bytes.data, size))
                            : cln_log_record_check_parts(mark->checksum, size, read_part, reader);
    return is_valid ? size : 0;
}

static gboolean check_reads(ClnBacklogReader *reader, GError **error)
{
    if (!reader->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&reader->error));
    return FALSE;
}

/* Readers */

ClnBacklogReader *cln_backlog_open_at(const char *log, ClnLogPosition position, GError **error)
{
    ClnBacklogReader *reader = g_new0(ClnBacklogReader, 1);
    reader->log = g_strdup(log);
    reader->fd = -1;
    if (!open_file(reader, position.file, error)) {
        cln_backlog_reader_free(reader);
        return NULL;
    }
    reader->at = position;
    reader->last_file = position.offset ? position.file : 0;
    return reader;
}

void cln_backlog_reader_free(ClnBacklogReader *reader)
{
    if (reader->fd >= 0)
        close(reader->fd);
    g_clear_error(&reader->error);
    g_free(reader->path);
    g_free(reader->log);
    g_free(reader);
}

guint64 cln_backlog_last_file(const ClnBacklogReader *reader)
{
    return reader->last_file;
}

static void advance(ClnBacklogReader *reader, guint64 size)
{
    reader->at.offset += size;
    reader->last_file = reader->at.file;
}

/* Moves over the file's commits up to @mark, and returns whether that was among them. */
static gboolean skip_past(ClnBacklogReader *reader, ClnCommitMark mark)
{
    ClnCommitMark *at = &reader->at.mark;
    for (guint64 size; (size = peek(reader, FALSE, at)) && at->sequence <= mark.sequence;) {
        advance(reader, size);
        if (cln_commit_marks_match(*at, mark))
            return TRUE;
    }
    return FALSE;
}

ClnBacklogReader *cln_backlog_open_after(const char *log, ClnCommitMark mark, ClnLogPosition end,
                                         GError **error)
{
    g_autoptr(GArray) numbers = list_numbers(log);
    for (guint i = 0; i < numbers->len && g_array_index(numbers, guint64, i) <= end.file; i++) {
        ClnBacklogReader *reader = cln_backlog_open_at(
            log, (ClnLogPosition){.file = g_array_index(numbers, guint64, i)}, error);
        gboolean is_readable = reader && set_limit(reader, end, error);
        if (is_readable && skip_past(reader, mark))
            return reader;
        is_readable = is_readable && check_reads(reader, error);
        g_clear_pointer(&reader, cln_backlog_reader_free);
        if (!is_readable)
            return NULL;
    }
    fail_as_gap(error);
    return NULL;
}

/* A file may end in anything after a crash. But a valid commit with the wrong number shows that the
 * store has gone on from an earlier commit than the backup has, as after a loss of power. */
gboolean cln_backlog_next(ClnBacklogReader *reader, ClnLogPosition end, ClnLogSpan *span,
                          GError **error)
{
    ClnLogPosition *at = &reader->at;
    for (;;) {
        if (!set_limit(reader, end, error))
            return FALSE;
        *span = (ClnLogSpan){0, at->mark, at->offset};
        ClnCommitMark next;
        for (guint64 size; (size = peek(reader, span->size > 0, &next)); span->size += size) {
            if (next.sequence != at->mark.sequence + 1)
                return fail_as_gap(error);
            span->last = at->mark = next;
            advance(reader, size);
        }
        if (!check_reads(reader, error))
            return FALSE;
        if (span->size)
            return TRUE;
        if (at->file >= end.file)
            return cln_commit_marks_match(at->mark, end.mark) || fail_as_gap(error);
        if (!open_file(reader, at->file + 1, error))
            return FALSE;
    }
}

ClnBytes cln_backlog_read(ClnBacklogReader *reader, const ClnLogSpan *span, guint64 offset,
                          GError **error)
{
    ClnBytes bytes = view(reader, span->offset + offset, 1);
    if (!check_reads(reader, error) || (!bytes.len && !fail_as_gap(error)))
        return CLN_ABSENT;
    return cln_bytes(bytes.data, MIN(bytes.len, span->size - offset));
}
