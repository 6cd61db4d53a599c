#include "store/embedded/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"

/* Holds the log's path, or nothing where the log is with the data, since that may be moved. */
static char *note_path(const ClnFolder *folder)
{
    return g_build_filename(folder->data, "OPEN-LOG", NULL);
}

static gboolean lock(const char *path, int *fd, GError **error)
{
    if (g_mkdir_with_parents(path, 0700) || access(path, W_OK | X_OK) ||
        (*fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return cln_fail(error, CLN_ERROR_SYSTEM, "cannot write to %s: %s", path, g_strerror(errno));
    if (!flock(*fd, LOCK_EX | LOCK_NB))
        return TRUE;
    if (errno == EWOULDBLOCK)
        return cln_fail(error, CLN_ERROR_SYSTEM, "%s is in use by another server", path);
    return cln_fail(error, CLN_ERROR_SYSTEM, "cannot lock %s: %s", path, g_strerror(errno));
}

static gboolean find_former_log(ClnFolder *folder, GError **error)
{
    g_autofree char *note = note_path(folder), *text = NULL;
    if (!g_file_test(note, G_FILE_TEST_EXISTS))
        return TRUE;
    if (!g_file_get_contents(note, &text, NULL, error))
        return FALSE;
    const char *former = *text ? text : folder->data;
    if (!g_file_test(former, G_FILE_TEST_IS_DIR))
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "the server was not stopped cleanly, and its commit log %s is missing; put "
                        "it back, or delete %s to start without the last writes",
                        former, note);
    if (!g_str_equal(former, folder->log))
        folder->former_log = g_strdup(former);
    return TRUE;
}

ClnFolder *cln_folder_claim(const char *data_dir, const char *log_dir, GError **error)
{
    g_autoptr(ClnFolder) folder = g_new0(ClnFolder, 1);
    folder->locks[0] = folder->locks[1] = -1;
    folder->data = g_build_filename(data_dir, "colonnade", NULL);
    folder->log =
        log_dir ? g_build_filename(log_dir, "colonnade-log", NULL) : g_strdup(folder->data);
    if (!lock(folder->data, &folder->locks[0], error) || !find_former_log(folder, error) ||
        (log_dir && !lock(folder->log, &folder->locks[1], error)))
        return NULL;
    return g_steal_pointer(&folder);
}

void cln_folder_release(ClnFolder *folder)
{
    for (gsize i = 0; i < G_N_ELEMENTS(folder->locks); i++) {
        if (folder->locks[i] >= 0)
            close(folder->locks[i]);
    }
    g_free(folder->data);
    g_free(folder->log);
    g_free(folder->former_log);
    g_free(folder);
}

gboolean cln_folder_open_log(const ClnFolder *folder, GError **error)
{
    g_autofree char *note = note_path(folder);
    const char *text = g_str_equal(folder->log, folder->data) ? "" : folder->log;
    return g_file_set_contents_full(
        note, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

void cln_folder_close_log(const ClnFolder *folder)
{
    g_autofree char *note = note_path(folder);
    unlink(note);
}
