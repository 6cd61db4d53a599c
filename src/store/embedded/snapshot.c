/* A snapshot is a folder with the store's data and log files, and a list of their checksums. The
 * list is written last, so it also marks the snapshot as complete. */
#include "store/embedded/snapshot.h"

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/admin/client.h"
#include "store/embedded/backup/layout.h"
#include "store/embedded/private.h"
#include "store/embedded/scrub/run.h"

#define LIST_FILE "SHA256SUMS"
#define DAMAGED_COPY "the data is damaged, so its copy was not kept: "

typedef struct {
    const char *to;
    GString *list; /* in the format of sha256sum */
    ClnSnapshotStats *copied;
} SnapshotCopy;

static gboolean copy_file(const SnapshotCopy *copy, const char *folder, const char *name,
                          GError **error)
{
    g_autofree char *from = g_build_filename(folder, name, NULL);
    g_autofree char *to = g_build_filename(copy->to, name, NULL);
    g_autofree char *sum = cln_files_copy(from, to, &copy->copied->bytes, error);
    if (!sum)
        return FALSE;
    g_string_append_printf(copy->list, "%s  %s\n", sum, name);
    copy->copied->files++;
    return TRUE;
}

/* Taking */

static gboolean copy_files(const SnapshotCopy *copy, const char *folder,
                           gboolean (*is_wanted)(const char *name), GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(folder, error);
    for (guint i = 0; names && i < names->len; i++) {
        if (is_wanted(names->pdata[i]) && !copy_file(copy, folder, names->pdata[i], error))
            return FALSE;
    }
    return names != NULL;
}

static gboolean stop_at_finding(gpointer data, ClnScrubEvent event, const char *line)
{
    char **finding = data;
    if (event == CLN_SCRUB_FINDING)
        *finding = g_strdup(line);
    return !*finding;
}

/* Scrubs the copy, because the checksum list would also match a file that was already damaged. It
 * loads no plug-in, since root may be taking the snapshot. */
static gboolean verify(const SnapshotCopy *copy, guint64 sequence, GError **error)
{
    g_autofree char *finding = NULL;
    g_autoptr(GError) failure = NULL;
    ClnEmbedded *store = cln_embedded_open_read_only(
        copy->to, &(ClnRecoveryInfo){.sequence = sequence}, &(ClnEmbeddedOptions){0}, &failure);
    if (store) {
        cln_embedded_scrub(store, &(ClnScrubRequest){FALSE, stop_at_finding, &finding}, NULL,
                           &failure);
        cln_store_close(&store->base, NULL);
    }
    if (finding)
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        DAMAGED_COPY "%s; \"colonnade scrub\" names all that is wrong, and repairs "
                                     "what it can",
                        finding);
    if (!failure)
        return TRUE;
    const char *outcome = cln_error_is(failure, CLN_ERROR_DAMAGED)
                              ? DAMAGED_COPY
                              : "the copy could not be checked, so it was not kept: ";
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s", outcome);
    return FALSE;
}

static gboolean copy_running(const SnapshotCopy *copy, const ClnFolder *folder,
                             const ClnAdminChannel *server, GError **error)
{
    if (!cln_admin_begin_checkpoint(server, error))
        return FALSE;
    g_autofree char *checkpoint = g_build_filename(folder->data, CLN_CHECKPOINT_FOLDER, NULL);
    g_autoptr(GError) failure = NULL;
    copy_files(copy, checkpoint, cln_folder_is_data_file, &failure);
    /* If the server has stopped, that explains a missing file, so it is reported first. */
    return cln_admin_end_checkpoint(server, error) &&
           (!failure || cln_fail(error, CLN_ERROR_SYSTEM, "%s", failure->message)) &&
           verify(copy, 0, error);
}

static gboolean copy_stopped(const SnapshotCopy *copy, const ClnFolder *folder, GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    return cln_recovery_info_read(&recovery, folder, error) &&
           copy_files(copy, folder->data, cln_folder_is_data_file, error) &&
           (!recovery.unclosed_log ||
            copy_files(copy, recovery.unclosed_log, cln_folder_is_log_file, error)) &&
           verify(copy, recovery.sequence, error);
}

gboolean cln_snapshot_take(const char *data_dir, const char *to, ClnSnapshotStats *out,
                           GError **error)
{
    if (!cln_files_is_empty(to))
        return cln_invalid(error, "%s is there already; name a new or an empty folder", to);
    g_autoptr(ClnFolder) folder = cln_folder_new(data_dir, NULL);
    g_autoptr(ClnAdminChannel) server = NULL;
    /* The lock comes before FORMAT is copied, or an upgrade could change the format in between. */
    if (!cln_admin_connect(folder->data, &server, error) ||
        !cln_folder_check_has_data(folder, error) ||
        (!server && !cln_folder_lock_data(folder, error)))
        return FALSE;

    *out = (ClnSnapshotStats){.was_running = server != NULL};
    g_autoptr(GString) list = g_string_new(NULL);
    g_autofree char *list_path = g_build_filename(to, LIST_FILE, NULL);
    const SnapshotCopy copy = {to, list, out};
    /* Creating the first file fails if another snapshot is being taken into the same folder. */
    if (!cln_files_make_folder(to, error) ||
        !copy_file(&copy, folder->data, CLN_FORMAT_FILE, error))
        return FALSE;
    if ((server ? copy_running(&copy, folder, server, error)
                : copy_stopped(&copy, folder, error)) &&
        cln_files_sync_folder(to, error) && cln_files_write(list_path, list->str, error))
        return TRUE;
    cln_files_remove_folder(to);
    return FALSE;
}

/* Restoring */

static gboolean copy_listed(const SnapshotCopy *copy, const char *from, const char *list_path,
                            GError **error)
{
    g_autofree char *list = NULL;
    if (!g_file_get_contents(list_path, &list, NULL, error))
        return FALSE;
    g_auto(GStrv) lines = g_strsplit_set(list, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        if (!**line)
            continue;
        if (!g_regex_match_simple("^[0-9a-f]{64}  \\w[\\w.-]*$", *line, G_REGEX_RAW, 0))
            return cln_fail(error, CLN_ERROR_DAMAGED, "%s is damaged, at %s", list_path,
                            CLN_QUOTE_TEXT(*line));
        const char *name = strrchr(*line, ' ') + 1;
        g_string_truncate(copy->list, 0);
        if (!copy_file(copy, from, name, error))
            return FALSE;
        if (!g_str_has_prefix(copy->list->str, *line))
            return cln_fail(error, CLN_ERROR_DAMAGED,
                            "%s/%s is damaged: its checksum is not the one in " LIST_FILE, from,
                            name);
    }
    return TRUE;
}

/* Without this check, a list that has lost its last lines would silently leave out the log. */
static gboolean check_all_listed(const char *from, const char *to, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(from, error);
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *copy = g_build_filename(to, name, NULL);
        if ((cln_folder_is_data_file(name) || cln_folder_is_log_file(name)) &&
            !g_file_test(copy, G_FILE_TEST_EXISTS))
            return cln_fail(error, CLN_ERROR_DAMAGED, "%s/" LIST_FILE " is damaged: it lacks %s",
                            from, name);
    }
    return names != NULL;
}

/* The list proves only that the files are as they were copied. Version 0.1.0 could copy a damaged
 * file without noticing. */
static gboolean check_readable(const char *from, const char *copy, GError **error)
{
    ClnDb *db = cln_db_open_read_only(copy, &(ClnRecoveryInfo){0}, 0, error);
    gboolean is_readable = db && cln_db_verify(db, NULL, NULL, error);
    if (db)
        cln_db_close(db, NULL);
    if (!is_readable)
        g_prefix_error(error, "%s %s: ", from,
                       error && cln_error_is(*error, CLN_ERROR_DAMAGED) ? "holds damaged data"
                                                                        : "could not be checked");
    return is_readable;
}

gboolean cln_snapshot_check(const char *from, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(from, error);
    if (names && !g_ptr_array_find_with_equal_func(names, LIST_FILE, g_str_equal, NULL))
        return cln_invalid(
            error,
            "%s is not a whole snapshot, nor a continuous backup: it has no " LIST_FILE
            ", and no " CLN_BACKUP_ID_FILE,
            from);
    return names && cln_folder_check_format(from, error);
}

gboolean cln_snapshot_copy_back(const char *from, const char *to, ClnSnapshotStats *out,
                                GError **error)
{
    g_autofree char *list_path = g_build_filename(from, LIST_FILE, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    *out = (ClnSnapshotStats){0};
    return copy_listed(&(SnapshotCopy){to, line, out}, from, list_path, error) &&
           check_all_listed(from, to, error) && check_readable(from, to, error) &&
           cln_recovery_set_log_inside(to, error);
}
