#include "store/embedded/log/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

/* In a snapshot the log lies beside the data, and RocksDB must not take it for its own. */
#define LOG_PREFIX "commits-"

ClnFolder *cln_folder_new_at(const char *data, const char *log)
{
    ClnFolder folder = {g_strdup(data), g_strdup(log), .locks = {-1, -1}};
    return g_memdup2(&folder, sizeof folder);
}

ClnFolder *cln_folder_new(const char *data_dir, const char *log_dir)
{
    g_autofree char *data = g_build_filename(data_dir, "colonnade", NULL);
    g_autofree char *log = log_dir ? g_build_filename(log_dir, "colonnade-log", NULL)
                                   : g_build_filename(data, "log", NULL);
    return cln_folder_new_at(data, log);
}

void cln_folder_free(ClnFolder *folder)
{
    for (gsize i = 0; i < G_N_ELEMENTS(folder->locks); i++) {
        if (folder->locks[i] >= 0)
            close(folder->locks[i]);
    }
    g_free(folder->data);
    g_free(folder->log);
    g_free(folder);
}

static gboolean lock(const char *path, int *fd, GError **error)
{
    if (!cln_files_make_folder(path, error))
        return FALSE;
    *fd = access(path, W_OK | X_OK) ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd < 0)
        return cln_files_fail(error, "write to", path);
    if (!flock(*fd, LOCK_EX | LOCK_NB))
        return TRUE;
    if (errno == EWOULDBLOCK)
        return cln_fail(error, CLN_ERROR_SYSTEM, "%s is in use by another server", path);
    return cln_files_fail(error, "lock", path);
}

/* An entry that cannot be examined may be there, and whoever uses it reports the cause. */
gboolean cln_folder_has_entry(const char *path, const char *name)
{
    g_autofree char *entry = g_build_filename(path, name, NULL);
    return !access(entry, F_OK) || (errno != ENOENT && errno != ENOTDIR);
}

gboolean cln_folder_has_data(const ClnFolder *folder)
{
    return cln_folder_has_entry(folder->data, CLN_FORMAT_FILE);
}

gboolean cln_folder_lock_only(ClnFolder *folder, GError **error)
{
    return lock(folder->data, &folder->locks[0], error);
}

gboolean cln_folder_lock_data(ClnFolder *folder, GError **error)
{
    if (!cln_folder_lock_only(folder, error))
        return FALSE;
    folder->is_new = !cln_folder_has_data(folder);
    return folder->is_new || cln_folder_check_format(folder->data, error);
}

gboolean cln_folder_lock_log(ClnFolder *folder, GError **error)
{
    return lock(folder->log, &folder->locks[1], error);
}

gboolean cln_folder_check_has_data(const ClnFolder *folder, GError **error)
{
    g_autofree char *data_dir = g_path_get_dirname(folder->data);
    return cln_folder_has_data(folder) ||
           cln_invalid(error, "%s holds no data; name the server's --config or --data-dir",
                       data_dir);
}

guint cln_folder_read_format(const char *path, GError **error)
{
    g_autofree char *file = g_build_filename(path, CLN_FORMAT_FILE, NULL), *text = NULL;
    guint64 version = 0;
    if (!g_file_get_contents(file, &text, NULL, error))
        return 0;
    if (!g_ascii_string_to_unsigned(g_strstrip(text), 10, 1, G_MAXUINT32, &version, NULL))
        return cln_fail(error, CLN_ERROR_DAMAGED, "%s is damaged: it holds no format's number",
                        file);
    if (version > CLN_FORMAT_VERSION)
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "%s is in format %u, and this version reads up to format %d; use the newer "
                        "version that wrote it",
                        path, (guint)version, CLN_FORMAT_VERSION);
    return (guint)version;
}

static gboolean has_upgrade_folder(const char *path)
{
    return cln_folder_has_entry(path, CLN_UPGRADE_FOLDER) ||
           cln_folder_has_entry(path, CLN_UPGRADED_FOLDER);
}

gboolean cln_folder_check_format(const char *path, GError **error)
{
    guint version = cln_folder_read_format(path, error);
    if (version == CLN_FORMAT_VERSION && has_upgrade_folder(path))
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "the upgrade of %s did not finish; start the server, which finishes it",
                        path);
    return version > 0;
}

gboolean cln_folder_check_upgraded(const ClnFolder *folder, GError **error)
{
    guint version = cln_folder_read_format(folder->data, error);
    if (version && version < CLN_FORMAT_VERSION)
        return cln_invalid(error,
                           "%s is in format %u, which this version does not change; start the "
                           "server, which upgrades it",
                           folder->data, version);
    return version && cln_folder_check_format(folder->data, error);
}

gboolean cln_folder_check_if_new(const ClnFolder *folder, GError **error)
{
    if (!folder->is_new)
        return TRUE;
    if (cln_folder_has_entry(folder->data, CLN_RESTORE_FOLDER))
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "a restore did not finish; run it again, or empty %s to start without data",
                        folder->data);
    /* Each of these is made only after FORMAT. Guessing the format could skip an upgrade. */
    if (cln_folder_has_entry(folder->data, CLN_SYNCED_FILE) || has_upgrade_folder(folder->data))
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        "%s/" CLN_FORMAT_FILE " is missing; restore a snapshot, or write the "
                        "number of the data's format to that file (this version's is %d)",
                        folder->data, CLN_FORMAT_VERSION);
    return TRUE;
}

gboolean cln_folder_write_format(const ClnFolder *folder, GError **error)
{
    g_autofree char *file = g_build_filename(folder->data, CLN_FORMAT_FILE, NULL);
    return cln_files_write(file, G_STRINGIFY(CLN_FORMAT_VERSION) "\n", error);
}

char *cln_folder_log_file_path(const char *log, guint64 number)
{
    return g_strdup_printf("%s/" LOG_PREFIX "%06" G_GUINT64_FORMAT ".log", log, number);
}

/* The number in a name such as "000012.log", or 0. */
static guint64 number_of_log(const char *name)
{
    gsize digits = strspn(name, G_CSET_DIGITS);
    return g_str_equal(name + digits, ".log") ? g_ascii_strtoull(name, NULL, 10) : 0;
}

guint64 cln_folder_log_file_number(const char *name)
{
    return g_str_has_prefix(name, LOG_PREFIX) ? number_of_log(name + strlen(LOG_PREFIX)) : 0;
}

gboolean cln_folder_is_log_file(const char *name)
{
    return cln_folder_log_file_number(name) || number_of_log(name);
}

gboolean cln_folder_is_data_file(const char *name)
{
    return g_str_has_suffix(name, ".sst") || g_str_has_suffix(name, ".blob") ||
           g_str_has_prefix(name, "MANIFEST-") || g_str_equal(name, "CURRENT");
}
