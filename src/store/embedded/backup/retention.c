#include "store/embedded/backup/retention.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/backup/base.h"

/* A running server starts a segment every hour. One that seems longer spans a stop or a jump. */
#define MAX_SEGMENT_US (2 * G_TIME_SPAN_HOUR)

/* Frees @path. */
static gboolean delete_file(char *path, GError **error)
{
    gboolean is_gone = !unlink(path) || errno == ENOENT || cln_files_fail(error, "delete", path);
    g_free(path);
    return is_gone;
}

/* Keeps what is needed for the moments from the start of the segment @oldest on. Bases go before
 * their segments, so that what is left can always be restored. */
static gboolean prune_timeline(const ClnTimeline *timeline, guint oldest,
                               gboolean *has_deleted_base, GError **error)
{
    guint64 sequence = cln_timeline_segment(timeline, oldest).sequence;
    guint first = 0;
    for (; first + 1 < timeline->bases->len &&
           cln_timeline_base(timeline, first + 1).sequence <= sequence;
         first++) {
        *has_deleted_base = TRUE;
        if (!delete_file(cln_base_path(timeline->path, cln_timeline_base(timeline, first)), error))
            return FALSE;
    }
    if (timeline->bases->len)
        sequence = MIN(sequence, cln_timeline_base(timeline, first).sequence);
    for (guint i = 0; i < oldest && cln_timeline_segment(timeline, i + 1).sequence <= sequence;
         i++) {
        if (!delete_file(cln_segment_path(timeline->path, cln_timeline_segment(timeline, i)),
                         error))
            return FALSE;
    }
    return TRUE;
}

static gboolean delete_timeline(const ClnTimeline *timeline, gboolean *has_deleted_base,
                                GError **error)
{
    for (guint i = 0; i < timeline->bases->len; i++) {
        *has_deleted_base = TRUE;
        if (!delete_file(cln_base_path(timeline->path, cln_timeline_base(timeline, i)), error))
            return FALSE;
    }
    cln_files_remove_folder(timeline->path);
    if (timeline->bases->len)
        g_message("%s was past the retention period, and has been deleted", timeline->path);
    return TRUE;
}

gboolean cln_retention_prune(const GPtrArray *timelines, gint64 now, gint64 period,
                             gboolean *has_deleted_base, GError **error)
{
    gint64 age = 0, later = now;
    for (guint t = timelines->len; t--;) {
        const ClnTimeline *timeline = timelines->pdata[t];
        if (age >= period && !delete_timeline(timeline, has_deleted_base, error))
            return FALSE;
        for (guint i = timeline->segments->len; age < period && i--;) {
            gint64 start = cln_timeline_segment(timeline, i).time;
            age += CLAMP(later - start, 0, MAX_SEGMENT_US);
            later = start;
            if (age >= period && !prune_timeline(timeline, i, has_deleted_base, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* A base whose list is damaged needs no files. */
static gboolean add_listed(const ClnTimeline *timeline, GHashTable *listed, GError **error)
{
    for (guint i = 0; i < timeline->bases->len; i++) {
        g_autoptr(GError) cause = NULL;
        json_auto_t *list = cln_base_read(timeline->path, cln_timeline_base(timeline, i), &cause);
        if (!list && !cln_error_is(cause, CLN_ERROR_DAMAGED)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        cln_base_add_stored_names(list, listed);
    }
    return TRUE;
}

gboolean cln_retention_sweep(const char *dir, GError **error)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) timelines = cln_timelines_read(dir, error);
    for (guint i = 0; timelines && i < timelines->len; i++) {
        if (!add_listed(timelines->pdata[i], listed, error))
            return FALSE;
    }
    g_autofree char *folder = g_build_filename(dir, CLN_BACKUP_FILES_FOLDER, NULL);
    g_autoptr(GPtrArray) names = timelines ? cln_files_list(folder, error) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        if (!g_hash_table_contains(listed, names->pdata[i]) &&
            !delete_file(g_build_filename(folder, names->pdata[i], NULL), error))
            return FALSE;
    }
    return names != NULL;
}
