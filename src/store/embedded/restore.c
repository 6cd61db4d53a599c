/* The files are gathered in a subfolder of the data folder, and then moved up, FORMAT last. So the
 * data folder may be a symbolic link or a mount point. */
#include "store/embedded/restore.h"

#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/private.h"
#include "store/embedded/scrub/run.h"

/* The target */

static gboolean check_empty(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list_entries(folder, NULL);
    gboolean is_empty =
        names ? !names->len || (names->len == 1 && g_str_equal(names->pdata[0], "lost+found"))
              : cln_files_is_empty(folder);
    return is_empty ||
           cln_invalid(error, "%s is not empty, and nothing is overwritten; move it away first",
                       folder);
}

static void remove_staging(const char *staging)
{
    g_autofree char *log = g_build_filename(staging, "log", NULL);
    cln_files_remove_folder(log);
    cln_files_remove_folder(staging);
}

/* Deletes what a restore that was cut short has left, and leaves @target locked and empty. */
static gboolean prepare_target(ClnFolder *target, const char *staging, GError **error)
{
    gboolean was_cut_short =
        cln_folder_has_entry(target->data, CLN_RESTORE_FOLDER) && !cln_folder_has_data(target);
    if ((!was_cut_short && !check_empty(target->data, error)) || !check_empty(target->log, error) ||
        !cln_folder_lock_only(target, error))
        return FALSE;
    if (was_cut_short && !cln_folder_has_data(target)) {
        cln_files_remove_files(target->data);
        remove_staging(staging);
    }
    return check_empty(target->data, error) && cln_files_make_subfolder(staging, error);
}

static gboolean move_file(const char *from, const char *to, const char *name, GError **error)
{
    g_autofree char *old = g_build_filename(from, name, NULL),
                    *new = g_build_filename(to, name, NULL);
    return cln_files_rename(old, new, error);
}

static gboolean move_up(const char *staging, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(staging, error);
    for (guint i = 0; names && i < names->len; i++) {
        if (!g_str_equal(names->pdata[i], CLN_FORMAT_FILE) &&
            !move_file(staging, folder, names->pdata[i], error))
            return FALSE;
    }
    return names && cln_files_sync_folder(folder, error) &&
           move_file(staging, folder, CLN_FORMAT_FILE, error) &&
           cln_files_sync_folder(folder, error);
}

/* A continuous backup */

typedef struct {
    const ClnRestoreReporter *reporter;
    gboolean has_findings;
} Check;

static gboolean report_check(gpointer data, ClnScrubEvent event, const char *line)
{
    Check *check = data;
    check->has_findings |= event == CLN_SCRUB_FINDING;
    if (event == CLN_SCRUB_FINDING && check->reporter->warn)
        check->reporter->warn(line);
    if (event == CLN_SCRUB_PROGRESS && check->reporter->progress)
        check->reporter->progress(line, 0, 0);
    return TRUE;
}

/* Scrubs the result. What that finds was in the original too, and the rest of the data may be all
 * that its owner has left, so findings do not stop the restore. It loads no plug-in, since root may
 * be restoring. */
static gboolean check_restored(const char *staging, gint64 time, Check *check, GError **error)
{
    report_check(check, CLN_SCRUB_PROGRESS, "checking");
    ClnEmbedded *store = cln_embedded_open_read_only(staging, &(ClnRecoveryInfo){0},
                                                     &(ClnEmbeddedOptions){0}, error);
    if (!store)
        return FALSE;
    g_autoptr(GError) cause = NULL;
    cln_embedded_scrub(store, &(ClnScrubRequest){FALSE, report_check, check, time}, NULL, &cause);
    cln_store_close(&store->base, NULL);
    if (!cause || check->has_findings)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

/* Restoring */

static gboolean check_source(const ClnRestoreRequest *request, GError **error)
{
    return cln_snapshot_check(request->from, error) &&
           (request->until == CLN_RESTORE_ALL ||
            cln_invalid(error, "%s is a snapshot, which has only one moment; leave out --until",
                        request->from));
}

gboolean cln_restore(const ClnRestoreRequest *request, ClnRestoreStats *out, GError **error)
{
    *out = (ClnRestoreStats){!cln_backup_exists(request->from)};
    g_autoptr(ClnFolder) target = cln_folder_new(request->data_dir, request->log_dir);
    g_autofree char *staging = g_build_filename(target->data, CLN_RESTORE_FOLDER, NULL);
    gboolean is_new = !cln_folder_has_entry(target->data, ".");
    if ((out->is_snapshot && !check_source(request, error)) ||
        !prepare_target(target, staging, error))
        return FALSE;
    Check check = {&request->reporter};
    gboolean is_restored =
        (out->is_snapshot ? cln_snapshot_copy_back(request->from, staging, &out->snapshot, error)
                          : cln_backup_recover(request->from, request->until, staging,
                                               &request->reporter, &out->backup, error) &&
                                check_restored(staging, out->backup.time, &check, error)) &&
        cln_files_chown_folder(staging, request->data_dir, error) &&
        cln_files_chown_folder(target->data, request->data_dir, error) &&
        move_up(staging, target->data, error);
    if (!is_restored)
        cln_files_remove_files(target->data);
    remove_staging(staging);
    /* Otherwise, moving the old data back would put it inside this folder. */
    if (!is_restored && is_new)
        rmdir(target->data);
    return is_restored &&
           (!check.has_findings ||
            cln_fail(
                error, CLN_ERROR_DAMAGED,
                "the data was restored, but has the faults above; run \"colonnade scrub\" on it"));
}

GArray *cln_restore_list_spans(const char *dir, GError **error)
{
    if (!cln_backup_exists(dir))
        return cln_invalid_null(
            error, "%s is not a continuous backup: it has no file " CLN_BACKUP_ID_FILE, dir);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(ClnRestoreSpan));
    g_autofree char *store_id = cln_backup_read_id(dir, error);
    g_autoptr(GPtrArray) timelines = store_id ? cln_timelines_read(dir, error) : NULL;
    for (guint i = 0; timelines && i < timelines->len; i++)
        cln_timeline_add_spans(timelines->pdata[i], spans);
    return timelines ? g_steal_pointer(&spans) : NULL;
}
