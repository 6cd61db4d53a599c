#include "store/embedded/backup/retention.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/backup/base.h"

/* Frees @path. */
static gboolean delete_file(char *path, GError **error)
{
    gboolean is_gone = !unlink(path) || errno == ENOENT || cln_files_fail(error, "delete", path);
    g_free(path);
    return is_gone;
}

/* Bases go before their segments, so that what is left can always be restored. */
static gboolean prune_timeline(const ClnTimeline *timeline, gint64 cutoff,
                               gboolean *has_deleted_base, GError **error)
{
    guint first = 0;
    for (;
         first + 1 < timeline->bases->len && cln_timeline_base(timeline, first + 1).time <= cutoff;
         first++) {
        *has_deleted_base = TRUE;
        if (!delete_file(cln_base_path(timeline->path, cln_timeline_base(timeline, first)), error))
            return FALSE;
    }
    /* Without a base, the segments so far will never be needed, but one may be under way. */
    guint64 needed_after = timeline->bases->len ? cln_timeline_base(timeline, first).sequence : 0;
    for (guint i = 0; i + 1 < timeline->segments->len; i++) {
        ClnSegmentName next = cln_timeline_segment(timeline, i + 1);
        if (next.sequence > needed_after || next.time >= cutoff)
            break;
        if (!delete_file(cln_segment_path(timeline->path, cln_timeline_segment(timeline, i)),
                         error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_retention_prune(const GPtrArray *timelines, gint64 cutoff, gboolean *has_deleted_base,
                             GError **error)
{
    /* A timeline goes whole once a later one reaches back to the cutoff. */
    gboolean is_superseded = FALSE;
    for (guint i = timelines->len; i--;) {
        const ClnTimeline *timeline = timelines->pdata[i];
        if (is_superseded) {
            *has_deleted_base = TRUE;
            cln_files_remove_folder(timeline->path);
        } else if (!prune_timeline(timeline, cutoff, has_deleted_base, error)) {
            return FALSE;
        }
        is_superseded |= cln_timeline_start(timeline) <= cutoff;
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
