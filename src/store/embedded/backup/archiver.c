#include "store/embedded/backup/archiver.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/backup/segment-reader.h"

/* In the store's folder. It has the path of the last backup that the store has written to. */
#define LAST_DIR_FILE "BACKED-UP-TO"
#define LOCK_FILE "LOCK"

/* Without commits, it records this often that there are none. */
#define HEARTBEAT_US (G_TIME_SPAN_SECOND / 2)

enum {
    BYTES_PER_STEP = 32 << 20,
};

/* Claiming the folder */

static gboolean is_on_same_disk(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev;
}

static gboolean begin_using(const ClnBackupPlaces *places, const char *note, GError **error)
{
    g_autofree char *data = g_canonicalize_filename(places->data, NULL),
                    *inside = g_strconcat(data, "/", NULL);
    if (g_str_has_prefix(places->dir, inside))
        return cln_invalid(
            error, "%s is inside the data that it is to protect; name another BackupDirectory",
            places->dir);
    if (!cln_files_make_subfolder(places->dir, error) || !cln_files_write(note, places->dir, error))
        return FALSE;
    if (is_on_same_disk(places->dir, places->data))
        g_message("%s is on the same disk as the data, and would be lost with it", places->dir);
    return TRUE;
}

/* If a folder that has been used is missing, or the parent of a new one, its disk is probably not
 * mounted. Creating it would put the backup on the wrong disk. */
static gboolean ensure_folder(const ClnBackupPlaces *places, GError **error)
{
    g_autofree char *note = g_build_filename(places->data, LAST_DIR_FILE, NULL), *last_dir = NULL;
    g_file_get_contents(note, &last_dir, NULL, NULL);
    gboolean is_new = g_strcmp0(last_dir, places->dir) != 0;
    g_autofree char *needed = is_new ? g_path_get_dirname(places->dir) : g_strdup(places->dir);
    if (!access(needed, F_OK))
        return !is_new || begin_using(places, note, error);
    return errno == ENOENT
               ? cln_fail(error, CLN_ERROR_SYSTEM,
                          "%s is missing; mount its disk, or create it to start a new backup",
                          needed)
               : cln_files_fail(error, "read", needed);
}

/* Retention deletes files, so a folder that has anything else in it is left alone. */
static gboolean check_unused(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list_entries(dir, error);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (*name != '.' && !g_str_equal(name, "lost+found") &&
            !g_str_has_prefix(name, CLN_BACKUP_ID_FILE))
            return cln_invalid(
                error, "%s is not a backup, and has %s in it; name a new or an empty folder", dir,
                CLN_QUOTE_TEXT(name));
    }
    return names != NULL;
}

/* A server that has started without its data must not bury the backup of that data. */
static gboolean check_owner(const ClnBackupPlaces *places, GError **error)
{
    if (!cln_backup_exists(places->dir))
        return check_unused(places->dir, error) &&
               cln_backup_write_id(places->dir, places->store_id, error);
    g_autofree char *owner = cln_backup_read_id(places->dir, error);
    return owner &&
           (g_str_equal(owner, places->store_id) ||
            cln_invalid(error,
                        "%s is the backup of other data, and is left as it is; restore it, or "
                        "name another BackupDirectory",
                        places->dir));
}

static gboolean lock_folder(ClnArchiver *archiver, GError **error)
{
    g_autofree char *path = g_build_filename(archiver->places.dir, LOCK_FILE, NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    archiver->lock = fd + 1;
    if (fd < 0)
        return cln_files_fail(error, "write", path);
    /* Some network mounts have no locks. */
    if (!flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
        return TRUE;
    archiver->has_rival = TRUE;
    return cln_fail(error, CLN_ERROR_SYSTEM, "%s is in use by another server",
                    archiver->places.dir);
}

/* Attaching */

/* Seals the partial segment that a crash or a failure has left, and sets @end to where the timeline
 * ends. Fails with CLN_ERROR_DAMAGED if that cannot be told. */
static gboolean find_end(ClnTimeline *timeline, ClnCommitMark *end, GError **error)
{
    for (guint count; (count = timeline->segments->len);
         g_array_set_size(timeline->segments, count - 1)) {
        ClnSegmentName name = cln_timeline_segment(timeline, count - 1);
        g_auto(ClnSegmentReader) reader = {timeline, count - 1};
        if (!cln_segment_reader_finish(&reader, error) ||
            (!name.size && !cln_segment_seal(timeline->path, name, reader.whole_size, error)))
            return FALSE;
        *end = reader.whole;
        if (reader.whole_size)
            return TRUE;
    }
    return cln_fail(error, CLN_ERROR_DAMAGED, "%s has no segment", timeline->path);
}

static gboolean resume_timeline(ClnArchiver *archiver, ClnTimeline *timeline, ClnLogPosition end,
                                GError **error)
{
    if (!find_end(timeline, &archiver->synced, error))
        return FALSE;
    if (archiver->has_gap)
        return cln_fail(error, CLN_ERROR_DAMAGED, CLN_BACKLOG_GAP);
    archiver->reader = cln_backlog_open_after(archiver->places.log, archiver->synced, end, error);
    if (!archiver->reader)
        return FALSE;
    guint64 serial = cln_timeline_segment(timeline, timeline->segments->len - 1).serial + 1;
    archiver->writer = cln_segment_writer_new(timeline->path, serial, archiver->synced);
    archiver->timeline = timeline->number;
    archiver->has_rival = FALSE;
    return TRUE;
}

/* A timeline's number is the Unix time, so that a copy of an earlier backup has no other by that
 * name. */
static guint next_number(guint last, ClnLogPosition end)
{
    return MAX(last + 1, (guint)(end.mark.time / G_USEC_PER_SEC));
}

static gboolean start_timeline(ClnArchiver *archiver, guint number, ClnLogPosition end,
                               GError **error)
{
    const ClnBackupPlaces *places = &archiver->places;
    g_autofree char *path = cln_timeline_path(places->dir, number);
    if (!cln_backlog_create(places->log, end.file, error) ||
        !(archiver->reader = cln_backlog_open_at(places->log, end, error)) ||
        !cln_files_make_subfolder(path, error))
        return FALSE;
    archiver->writer = cln_segment_writer_new(path, 1, end.mark);
    archiver->timeline = number;
    archiver->last_timeline = 0;
    archiver->synced = end.mark;
    archiver->has_gap = FALSE;
    return TRUE;
}

static gboolean attach(ClnArchiver *archiver, ClnLogPosition end, GError **error)
{
    const ClnBackupPlaces *places = &archiver->places;
    if (!ensure_folder(places, error) || !check_owner(places, error) ||
        !lock_folder(archiver, error))
        return FALSE;
    g_autoptr(GPtrArray) timelines = cln_timelines_read(places->dir, error);
    if (!timelines || !timelines->len)
        return timelines && start_timeline(archiver, next_number(0, end), end, error);

    ClnTimeline *newest = timelines->pdata[timelines->len - 1];
    g_autoptr(GError) cause = NULL;
    if (resume_timeline(archiver, newest, end, &cause))
        return TRUE;
    if (!cln_error_is(cause, CLN_ERROR_DAMAGED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    /* A copy of the data must not take the backup over while the original restarts. */
    if (archiver->has_rival)
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "%s is in use by another server, which is not running now; to take its "
                        "place, restart this one",
                        places->dir);
    gboolean is_used = newest->segments->len || newest->bases->len;
    if (!start_timeline(archiver, is_used ? next_number(newest->number, end) : newest->number, end,
                        error))
        return FALSE;
    if (is_used)
        g_message("%s, so the backup goes on in a new timeline", cause->message);
    return TRUE;
}

void cln_archiver_detach(ClnArchiver *archiver)
{
    g_clear_pointer(&archiver->reader, cln_backlog_reader_free);
    g_clear_pointer(&archiver->writer, cln_segment_writer_free);
    if (archiver->lock)
        close(archiver->lock - 1);
    archiver->lock = 0;
    archiver->timeline = 0;
    archiver->is_caught_up = FALSE;
}

/* Copying */

static gboolean copy_commits(ClnArchiver *archiver, ClnLogPosition end, GError **error)
{
    archiver->is_caught_up = FALSE;
    for (guint64 copied = 0; !archiver->is_caught_up && copied < BYTES_PER_STEP;) {
        ClnLogSpan span;
        GError *cause = NULL;
        if (!cln_backlog_next(archiver->reader, end, &span, &cause)) {
            archiver->has_gap = cln_error_is(cause, CLN_ERROR_DAMAGED);
            /* What came before the gap is worth keeping. */
            cln_segment_writer_sync(archiver->writer, FALSE, NULL);
            g_propagate_error(error, cause);
            return FALSE;
        }
        archiver->is_caught_up = !span.size;
        if (span.size && !cln_segment_writer_add(archiver->writer, archiver->reader, &span, error))
            return FALSE;
        archiver->bytes_written += span.size;
        copied += span.size;
    }
    return TRUE;
}

static gboolean take_step(ClnArchiver *archiver, ClnLogPosition end, gboolean is_last,
                          GError **error)
{
    gboolean attaches = !archiver->timeline;
    if (attaches && !attach(archiver, end, error))
        return FALSE;
    archiver->generation += archiver->timeline != archiver->last_timeline;
    archiver->last_timeline = archiver->timeline;
    if (!copy_commits(archiver, end, error))
        return FALSE;
    gint64 now = g_get_monotonic_time();
    gboolean has_commits = end.mark.sequence != archiver->synced.sequence;
    if (has_commits || is_last || attaches || now - archiver->written_at >= HEARTBEAT_US) {
        archiver->written_at = now;
        if (archiver->is_caught_up &&
            !cln_segment_writer_reach(archiver->writer, end.mark.time, error))
            return FALSE;
    }
    if (!cln_segment_writer_sync(archiver->writer, is_last && archiver->is_caught_up, error))
        return FALSE;
    archiver->synced =
        archiver->is_caught_up ? end.mark : cln_segment_writer_mark(archiver->writer);
    /* The file with the last commit stays, since attaching has to find that. */
    if (cln_backlog_last_file(archiver->reader) > archiver->first_file) {
        archiver->first_file = cln_backlog_last_file(archiver->reader);
        cln_backlog_delete(archiver->places.log, archiver->first_file);
    }
    return TRUE;
}

gboolean cln_archiver_step(ClnArchiver *archiver, ClnLogPosition end, gboolean is_last,
                           GError **error)
{
    gboolean had_gap = archiver->has_gap;
    g_autoptr(GError) cause = NULL;
    if (take_step(archiver, end, is_last, &cause))
        return TRUE;
    cln_archiver_detach(archiver);
    /* A gap is no failure of the folder. The next step starts a timeline. */
    if (archiver->has_gap && !had_gap)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}
