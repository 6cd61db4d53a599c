#include "store/embedded/log/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/log/file.h"

static const char *path_of(const ClnLogReplay *replay)
{
    return replay->paths->pdata[replay->n_opened - 1];
}

static void close_file(const ClnLogReplay *replay)
{
    if (replay->n_opened && replay->fd >= 0)
        close(replay->fd);
}

void cln_log_replay_clear(ClnLogReplay *replay)
{
    close_file(replay);
    g_clear_pointer(&replay->paths, g_ptr_array_unref);
}

static gboolean open_next_file(ClnLogReplay *replay, GError **error)
{
    close_file(replay);
    replay->n_opened++;
    replay->fd = open(path_of(replay), O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (replay->fd < 0 || fstat(replay->fd, &file))
        return cln_files_fail(error, "read", path_of(replay));
    replay->offset = 0;
    replay->size = (guint64)file.st_size;
    return !replay->syncs || !fdatasync(replay->fd) ||
           cln_files_fail(error, "sync", path_of(replay));
}

static gboolean read_here(const ClnLogReplay *replay, guint8 *out, gsize size, GError **error)
{
    for (gsize done = 0; done < size;) {
        errno = ENODATA; /* if a running server has shortened the file */
        ssize_t got = pread(replay->fd, out + done, size - done, (off_t)(replay->offset + done));
        if (got <= 0)
            return cln_files_fail(error, "read", path_of(replay));
        done += (gsize)got;
    }
    return TRUE;
}

/* No crash can remove the start of the oldest file and leave its later commits. So if the log
 * begins too late, the data files are older than those that it was written with. */
static gboolean check_start(const ClnLogReplay *replay, guint64 sequence, GError **error)
{
    return replay->n_opened > 1 || replay->offset || !replay->recovery->has_synced_file ||
           cln_fail(error, CLN_ERROR_DAMAGED,
                    "the commit log in %s begins with commit %" G_GUINT64_FORMAT
                    ", but the data in %s ends with commit %" G_GUINT64_FORMAT
                    "; put the missing files back, or restore a snapshot",
                    replay->log, sequence, replay->data, replay->sequence);
}

/* Moves over one record, and sets @record if that is the next commit. At anything that cannot be,
 * it moves to the end of the file. The next file may still go on from there. */
static gboolean read_record(ClnLogReplay *replay, ClnArena *arena, ClnBytes *record, GError **error)
{
    guint8 start[CLN_LOG_HEADER_SIZE] = {0};
    guint64 left = replay->size - replay->offset;
    if (left >= sizeof start && !read_here(replay, start, sizeof start, error))
        return FALSE;
    ClnLogHeader header = cln_log_record_header(start);
    gboolean goes_on = header.size >= sizeof start && header.size <= left;
    if (goes_on && header.sequence > replay->sequence) {
        guint8 *bytes = cln_arena_take(arena, header.size);
        if (!read_here(replay, bytes, header.size, error))
            return FALSE;
        gboolean is_valid = cln_log_record_is_valid(cln_bytes(bytes, header.size));
        goes_on = is_valid && header.sequence == replay->sequence + 1;
        if (is_valid && !goes_on && !check_start(replay, header.sequence, error))
            return FALSE;
        if (goes_on) {
            *record = cln_bytes(bytes, header.size);
            replay->sequence++;
        }
    }
    replay->offset += goes_on ? header.size : left;
    return TRUE;
}

gboolean cln_log_replay_next(ClnLogReplay *replay, ClnArena *arena, ClnBytes *record,
                             GError **error)
{
    *record = CLN_ABSENT;
    if (!replay->paths && !(replay->paths = cln_log_files_list(replay->log, error)))
        return FALSE;
    while (!record->data) {
        gboolean is_at_end = replay->offset == replay->size;
        if (is_at_end && replay->n_opened == replay->paths->len)
            return cln_recovery_check_reached(replay->recovery, replay->data, replay->sequence,
                                              error);
        if (!(is_at_end ? open_next_file(replay, error)
                        : read_record(replay, arena, record, error)))
            return FALSE;
    }
    return TRUE;
}
