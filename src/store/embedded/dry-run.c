/* A dry run of opening the store and changing its schema, for `colonnade check`. */
#include <errno.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "store/embedded/private.h"
#include "store/embedded/schema/alter.h"
#include "store/embedded/upgrade/upgrade.h"

enum {
    /* A running server can delete a file between the moments when it is listed and opened. */
    OPEN_ATTEMPTS = 10,
};

/* Fails where a real opening would refuse the folders, but neither creates nor locks them. */
static gboolean check_folders(ClnFolder *folder, gboolean is_in_use, GError **error)
{
    g_autofree char *lock = g_build_filename(folder->data, "LOCK", NULL); /* RocksDB's */
    folder->is_new = !cln_folder_has_data(folder);
    return cln_files_check_folder(folder->data, error) &&
           (!access(lock, W_OK) || errno == ENOENT || cln_files_fail(error, "write", lock)) &&
           (folder->is_new || cln_folder_check_format(folder->data, error)) &&
           cln_folder_check_if_new(folder, error) && cln_files_check_folder(folder->log, error) &&
           (is_in_use || !cln_files_is_locked(folder->log) ||
            cln_fail(error, CLN_ERROR_SYSTEM, "%s is in use by another server", folder->log));
}

static ClnEmbedded *open_read_only(const ClnFolder *folder, const ClnEmbeddedOptions *options,
                                   GError **error)
{
    g_auto(ClnRecoveryInfo) recovery = {0};
    if (!cln_recovery_info_read(&recovery, folder, error) ||
        (!cln_files_is_empty(folder->log) && !cln_recovery_check_log(&recovery, folder, error)))
        return NULL;
    return cln_embedded_open_read_only(folder->data, &recovery, options, error);
}

static ClnSchema *try_alter(const ClnFolder *folder, const ClnEmbeddedOptions *options,
                            ClnAlterFunc alter, gpointer data, GError **error)
{
    ClnEmbedded *store = open_read_only(folder, options, error);
    if (!store)
        return NULL;
    ClnSchema *schema = cln_upgrade_check_room(store->db, error)
                            ? cln_embedded_try_alter(store, alter, data, error)
                            : NULL;
    cln_store_close(&store->base, NULL);
    return schema;
}

ClnSchema *cln_embedded_dry_run(const ClnEmbeddedOptions *options, ClnAlterFunc alter,
                                gpointer data, gboolean *out_is_in_use, GError **error)
{
    g_autoptr(ClnFolder) folder = cln_folder_new(options->data_dir, options->log_dir);
    *out_is_in_use = cln_files_is_locked(folder->data);
    if (!check_folders(folder, *out_is_in_use, error))
        return NULL;
    if (folder->is_new) {
        g_autoptr(ClnSchema) empty = cln_schema_new();
        return alter(empty, data, error);
    }

    for (guint left = *out_is_in_use ? OPEN_ATTEMPTS : 1;;) {
        g_autoptr(GError) failure = NULL;
        ClnSchema *schema = try_alter(folder, options, alter, data, &failure);
        if (schema)
            return schema;
        if (!--left || cln_error_is(failure, CLN_ERROR_INVALID)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
}
