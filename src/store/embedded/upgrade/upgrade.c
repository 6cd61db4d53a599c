#include "store/embedded/upgrade/upgrade.h"

#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/upgrade/private.h"

/* Step 1: the copy */

gboolean cln_upgrade_check_room(const ClnDb *db, GError **error)
{
    if (cln_db_has_cf(db, CLN_CF_VALUES))
        return TRUE;
    const char *data = cln_db_folder(db)->data;
    g_autofree char *copy = g_build_filename(data, CLN_UPGRADE_FOLDER, NULL);
    guint64 size = cln_db_disk_bytes(db), needed = size - MIN(cln_files_size(copy), size);
    guint64 available = cln_files_disk_space(data).free;
    g_autofree char *needed_text = g_format_size(needed), *free_text = g_format_size(available);
    return needed <= available ||
           cln_fail(error, CLN_ERROR_SYSTEM,
                    "the upgrade to disk format %d needs %s for its copy of the data, and the disk "
                    "has %s free",
                    CLN_FORMAT_VERSION, needed_text, free_text);
}

static ClnDb *open_old(ClnFolder *folder, GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    if (!cln_recovery_info_read(&recovery, folder, error) ||
        !cln_recovery_check_log(&recovery, folder, error))
        return NULL;
    if (!recovery.has_synced_file)
        recovery.unclosed_log = g_strdup(folder->log);
    return cln_db_open_read_only(folder->data, &recovery, 0, error);
}

/* Returns FALSE. */
static gboolean advise(const ClnFolder *folder, const GError *cause, GError **error)
{
    gboolean is_damage = cln_error_is(cause, CLN_ERROR_DAMAGED);
    return cln_fail(
        error, is_damage ? CLN_ERROR_DAMAGED : CLN_ERROR_SYSTEM,
        "could not upgrade %s: %s. The old files are unchanged. %s To go back to the previous "
        "version, delete the subfolder " CLN_UPGRADE_FOLDER ", if there is one",
        folder->data, cause->message,
        is_damage ? "Restore a snapshot, or copy out the rows that the previous version can read; "
                    "\"colonnade scrub --dry-run\" names the others."
                  : "Make room on the disk, or mend the other cause, and start the server again, "
                    "which resumes the upgrade.");
}

static gboolean make_copy(ClnFolder *folder, const char *to, const ClnEmbeddedOptions *options,
                          GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnDb *old = open_old(folder, &cause);
    if (!old)
        return advise(folder, cause, error);
    /* A copy would lose the large values. */
    gboolean is_mislabelled = cln_db_has_cf(old, CLN_CF_VALUES);
    if (!is_mislabelled && cln_upgrade_check_room(old, &cause)) {
        g_autofree char *size = g_format_size(cln_db_disk_bytes(old));
        g_message("upgrade: copying %s in %s to disk format %d", size, folder->data,
                  CLN_FORMAT_VERSION);
        cln_upgrade_copy(old, to, options, &cause);
    }
    cln_db_close(old, NULL);
    if (is_mislabelled)
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        "%s/" CLN_FORMAT_FILE " says 1, but the data is in a later format; put "
                        "the right number back",
                        folder->data);
    return !cause || advise(folder, cause, error);
}

/* One rename both makes the store one of the new format, and marks this copy as the one to use. */
static gboolean adopt_copy(const ClnFolder *folder, const char *copy, GError **error)
{
    g_autofree char *from = g_build_filename(copy, CLN_FORMAT_FILE, NULL),
                    *to = g_build_filename(folder->data, CLN_FORMAT_FILE, NULL);
    return cln_files_sync_folder(copy, error) &&
           (!rename(from, to) || cln_files_fail(error, "move", from));
}

/* A start that finds the copy adopted has only the folder's word for that, so it checks again. */
static gboolean check_adopted(const char *copy, ClnOpenProgress progress, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (cln_folder_has_entry(copy, CLN_FORMAT_FILE))
        g_set_error_literal(&cause, CLN_ERROR, CLN_ERROR_DAMAGED, "its upgrade never got so far");
    else if (cln_upgrade_check_copy(copy, progress, &cause))
        return TRUE;
    if (!cln_error_is(cause, CLN_ERROR_DAMAGED))
        return cln_fail(error, CLN_ERROR_SYSTEM, "could not check %s: %s", copy, cause->message);
    return cln_fail(error, CLN_ERROR_DAMAGED,
                    "%s is not a complete copy of the data, so nothing was deleted: %s. If the "
                    "data beside it is whole, move it away, and see that " CLN_FORMAT_FILE
                    " has the number of that data's format. Otherwise restore a snapshot",
                    copy, cause->message);
}

/* Step 2: deleting the old files */

static gboolean is_old_database_file(const char *name)
{
    return cln_folder_is_data_file(name) || g_str_has_prefix(name, "OPTIONS-") ||
           g_str_has_prefix(name, "LOG") ||
           g_strv_contains((const char *const[]){"IDENTITY", "LOCK", NULL}, name);
}

static gboolean is_synced_file(const char *name)
{
    return g_str_equal(name, CLN_SYNCED_FILE);
}

static gboolean delete_files(const char *folder, gboolean (*is_old)(const char *name),
                             GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(folder, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (is_old(names->pdata[i]) && unlink(path))
            return cln_files_fail(error, "delete", path);
    }
    return names && cln_files_sync_folder(folder, error);
}

/* SYNCED says where the old log is, so it goes after that. */
static gboolean delete_old(const ClnFolder *folder, const char *copy, GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    g_autofree char *to = g_build_filename(folder->data, CLN_UPGRADED_FOLDER, NULL),
                    *socket = g_build_filename(folder->data, "snapshot-socket", NULL);
    unlink(socket); /* version 0.1.0 leaves that if it is killed */
    /* The first two syncs make the adoption durable. */
    return cln_files_sync_folder(folder->data, error) && cln_files_sync_folder(copy, error) &&
           cln_recovery_info_read(&recovery, folder, error) &&
           cln_recovery_check_log(&recovery, folder, error) &&
           (!recovery.unclosed_log ||
            delete_files(recovery.unclosed_log, cln_folder_is_log_file, error)) &&
           delete_files(folder->log, cln_folder_is_log_file, error) &&
           delete_files(folder->data, is_synced_file, error) &&
           delete_files(folder->data, is_old_database_file, error) &&
           cln_files_rename(copy, to, error) && cln_files_sync_folder(folder->data, error);
}

/* Step 3: moving the new files up */

/* Step 2 has left no file with the name of a new one. If there is one, it belongs to live data. */
static gboolean check_names_free(const char *data, const GPtrArray *names, GError **error)
{
    for (guint i = 0; i < names->len; i++) {
        if (cln_folder_has_entry(data, names->pdata[i]))
            return cln_fail(error, CLN_ERROR_SYSTEM,
                            "%s and its subfolder " CLN_UPGRADED_FOLDER " both have a file %s; "
                            "move away the files that are not this server's data",
                            data, (const char *)names->pdata[i]);
    }
    return TRUE;
}

static gboolean move_up(const ClnFolder *folder, GError **error)
{
    g_autofree char *from = g_build_filename(folder->data, CLN_UPGRADED_FOLDER, NULL),
                    *log = g_build_filename(from, "log", NULL);
    g_autoptr(GPtrArray) names = cln_files_list(from, error);
    if (!names || !check_names_free(folder->data, names, error))
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *source = g_build_filename(from, names->pdata[i], NULL),
                        *target = g_build_filename(folder->data, names->pdata[i], NULL);
        if (rename(source, target))
            return cln_files_fail(error, "move", source);
    }
    cln_files_remove_folder(log);
    if (!cln_files_sync_folder(folder->data, error) ||
        (rmdir(from) && !cln_files_fail(error, "delete", from)))
        return FALSE;
    g_message("upgrade: done; the data is in disk format %d", CLN_FORMAT_VERSION);
    return cln_files_sync_folder(folder->data, error);
}

gboolean cln_upgrade_if_needed(const ClnEmbeddedOptions *options, GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(options->data_dir, options->log_dir);
    if (!cln_folder_has_data(folder))
        return TRUE;
    guint version =
        cln_folder_lock_only(folder, error) ? cln_folder_read_format(folder->data, error) : 0;
    if (!version)
        return FALSE;
    g_autofree char *copy = g_build_filename(folder->data, CLN_UPGRADE_FOLDER, NULL);
    if (version < CLN_FORMAT_VERSION)
        return cln_folder_lock_log(folder, error) && make_copy(folder, copy, options, error) &&
               adopt_copy(folder, copy, error) && delete_old(folder, copy, error) &&
               move_up(folder, error);
    if (cln_folder_has_entry(folder->data, CLN_UPGRADE_FOLDER))
        return cln_folder_lock_log(folder, error) &&
               check_adopted(copy, options->progress, error) && delete_old(folder, copy, error) &&
               move_up(folder, error);
    return !cln_folder_has_entry(folder->data, CLN_UPGRADED_FOLDER) || move_up(folder, error);
}
