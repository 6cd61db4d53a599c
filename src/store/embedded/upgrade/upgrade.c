#include "store/embedded/upgrade/upgrade.h"

#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/upgrade/private.h"

/* Step 1: the copy */

static ClnDb *open_old(ClnFolder *folder, GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    if (!cln_recovery_info_read(&recovery, folder, error) ||
        !cln_recovery_check_log(&recovery, folder, error))
        return NULL;
    if (!recovery.has_synced_file)
        recovery.unclosed_log = g_strdup(folder->log);
    return cln_db_open_read_only(folder->data, &recovery, error);
}

static gboolean make_copy(ClnFolder *folder, const ClnEmbeddedOptions *options, GError **error)
{
    ClnDb *old = open_old(folder, error);
    if (!old)
        return FALSE;
    g_autofree char *to = g_build_filename(folder->data, CLN_UPGRADE_FOLDER, NULL),
                    *size = g_format_size(cln_db_disk_bytes(old));
    g_message("upgrade: copying %s in %s to disk format %d", size, folder->data,
              CLN_FORMAT_VERSION);
    gboolean is_copied = cln_upgrade_copy(old, to, options, error);
    cln_db_close(old, NULL);
    if (!is_copied)
        g_prefix_error(
            error, "the upgrade of %s stopped, and has not changed the old files: ", folder->data);
    return is_copied && cln_folder_write_format(folder, error);
}

/* Step 2: deleting the old files */

static gboolean is_old_database_file(const char *name)
{
    return cln_folder_is_data_file(name) || g_str_has_prefix(name, "OPTIONS-") ||
           g_str_has_prefix(name, "LOG");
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
static gboolean delete_old(const ClnFolder *folder, GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    g_autofree char *from = g_build_filename(folder->data, CLN_UPGRADE_FOLDER, NULL),
                    *to = g_build_filename(folder->data, CLN_UPGRADED_FOLDER, NULL);
    return cln_recovery_info_read(&recovery, folder, error) &&
           (!recovery.unclosed_log ||
            delete_files(recovery.unclosed_log, cln_folder_is_log_file, error)) &&
           delete_files(folder->log, cln_folder_is_log_file, error) &&
           delete_files(folder->data, is_synced_file, error) &&
           delete_files(folder->data, is_old_database_file, error) &&
           (!rename(from, to) || cln_files_fail(error, "rename", from)) &&
           cln_files_sync_folder(folder->data, error);
}

/* Step 3: moving the new files up */

static gboolean move_up(const ClnFolder *folder, GError **error)
{
    g_autofree char *from = g_build_filename(folder->data, CLN_UPGRADED_FOLDER, NULL),
                    *log = g_build_filename(from, "log", NULL);
    g_autoptr(GPtrArray) names = cln_files_list(from, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *source = g_build_filename(from, names->pdata[i], NULL),
                        *target = g_build_filename(folder->data, names->pdata[i], NULL);
        if (rename(source, target))
            return cln_files_fail(error, "move", source);
    }
    cln_files_remove_folder(log);
    if (!names || !cln_files_sync_folder(folder->data, error) ||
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
    if (version == CLN_FORMAT_VERSION && cln_folder_check_format(folder->data, NULL))
        return TRUE;
    return cln_folder_lock_log(folder, error) &&
           (version == CLN_FORMAT_VERSION || make_copy(folder, options, error)) &&
           (!cln_folder_has_subfolder(folder->data, CLN_UPGRADE_FOLDER) ||
            delete_old(folder, error)) &&
           move_up(folder, error);
}
