#include "store/embedded/log/file.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/files.h"
#include "store/embedded/log/backlog.h"
#include "store/embedded/log/folder.h"

enum {
    /* A full disk counts as having room again once the file can grow by this much. */
    PROBE_SIZE = 256 * 1024,
};

/* The folder */

GPtrArray *cln_log_files_list(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(folder, error);
    GPtrArray *paths = names ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        if (cln_folder_log_file_number(names->pdata[i]))
            g_ptr_array_add(paths, g_build_filename(folder, names->pdata[i], NULL));
    }
    return paths;
}

gboolean cln_log_files_delete(const char *folder, guint64 number, GError **error)
{
    g_autoptr(GPtrArray) paths = cln_log_files_list(folder, error);
    /* The newest goes first, or a crash could leave a log that seems to have lost its start. */
    for (guint i = paths ? paths->len : 0; i--;) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        if (cln_folder_log_file_number(name) < number && unlink(paths->pdata[i]))
            return cln_files_fail(error, "delete", paths->pdata[i]);
    }
    return paths && (!paths->len || cln_files_sync_folder(folder, error));
}

/* One file */

/* A record in memory. A repair needs those that have not been synced. */
typedef struct LoggedRecord {
    const struct LoggedRecord *previous;
    guint64 offset;
    guint8 bytes[];
} LoggedRecord;

struct ClnLogFile {
    char *path;
    int fd;
    _Atomic guint64 size; /* of the records that were written whole */
    guint64 synced_size;
    const LoggedRecord *last;
};

ClnLogFile *cln_log_file_create(const char *folder, guint64 number, GError **error)
{
    g_autofree char *path = cln_folder_log_file_path(folder, number);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0) {
        cln_files_fail(error, "write", path);
        return NULL;
    }
    ClnLogFile *file = g_new0(ClnLogFile, 1);
    file->path = g_steal_pointer(&path);
    file->fd = fd;
    if (!cln_files_sync_folder(folder, error))
        g_clear_pointer(&file, cln_log_file_close);
    else
        cln_backlog_add(folder, number);
    return file;
}

void cln_log_file_close(ClnLogFile *file)
{
    close(file->fd);
    g_free(file->path);
    g_free(file);
}

static gboolean write_at(const ClnLogFile *file, ClnBytes bytes, guint64 offset, GError **error)
{
    while (bytes.len) {
        ssize_t written = pwrite(file->fd, bytes.data, bytes.len, (off_t)offset);
        if (written < 0)
            return cln_files_fail(error, "write", file->path);
        bytes = cln_bytes_after(bytes, (gsize)written);
        offset += (guint64)written;
    }
    return TRUE;
}

ClnBytes cln_log_file_append(ClnLogFile *file, ClnLogHeader header, ClnChanges changes,
                             ClnArena *arena, GError **error)
{
    const ClnArena before = *arena;
    LoggedRecord *record = cln_arena_take(arena, sizeof *record + header.size);
    record->previous = file->last;
    record->offset = file->size;
    cln_log_record_encode(header, changes, record->bytes);
    ClnBytes bytes = cln_bytes(record->bytes, header.size);
    if (!write_at(file, bytes, record->offset, error)) {
        cln_arena_roll_back(arena, &before);
        return CLN_ABSENT;
    }
    file->last = record;
    file->size = record->offset + header.size;
    return bytes;
}

guint64 cln_log_file_size(const ClnLogFile *file)
{
    return file->size;
}

gboolean cln_log_file_sync(ClnLogFile *file, GError **error)
{
    guint64 size = file->size;
    if (size > file->synced_size && fdatasync(file->fd))
        return cln_files_fail(error, "sync", file->path);
    file->synced_size = size;
    return TRUE;
}

/* When a sync fails, the kernel may drop the pages that it could not write, and the next sync then
 * succeeds without them. So every record since the last good sync is written again. */
gboolean cln_log_file_repair(ClnLogFile *file, GError **error)
{
    g_autofree guint8 *zeros = g_malloc0(PROBE_SIZE);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
    gboolean has_room = write_at(file, cln_bytes(zeros, PROBE_SIZE), file->size, error);
    if (ftruncate(file->fd, (off_t)file->size) && has_room)
        return cln_files_fail(error, "write", file->path);
    guint64 end = file->size;
    for (const LoggedRecord *record = file->last; has_room && end > file->synced_size;
         end = record->offset, record = record->previous)
        has_room =
            write_at(file, cln_bytes(record->bytes, end - record->offset), record->offset, error);
    return has_room;
}
