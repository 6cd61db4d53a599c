#include "store/embedded/log/synced.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "base/files.h"

/* The first line of SYNCED. It has a fixed width, so that it can be overwritten in place. */
typedef struct {
    guint64 sequence, manifest_number, manifest_size, manifest_hash;
} SyncPosition;

#define NUMBER "%020" G_GUINT64_FORMAT
#define LINE_PATTERN "^(\\d{20} ){3}\\d{20}\n"
enum {
    FIELD_SIZE = 21,
    LINE_SIZE = 4 * FIELD_SIZE,
};

static char *format_synced_file(SyncPosition position, const char *log)
{
    return g_strdup_printf(NUMBER " " NUMBER " " NUMBER " " NUMBER "\n%s", position.sequence,
                           position.manifest_number, position.manifest_size, position.manifest_hash,
                           log);
}

static char *synced_file_path(const char *data)
{
    return g_build_filename(data, CLN_SYNCED_FILE, NULL);
}

static char *manifest_path(const char *data, guint64 number)
{
    return g_strdup_printf("%s/MANIFEST-%06" G_GUINT64_FORMAT, data, number);
}

/* Adds the file's bytes from *@at up to @end, or up to its own end, to @hash. */
static gboolean hash_more(const char *path, guint64 *at, guint64 end, XXH64_state_t *hash,
                          GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || cln_files_fail(error, "read", path);
    guint8 chunk[16 * 1024];
    ssize_t len;
    while ((len = pread(fd, chunk, MIN(sizeof chunk, end - *at), (off_t)*at)) > 0) {
        XXH64_update(hash, chunk, (gsize)len);
        *at += (guint64)len;
    }
    gboolean is_read = !len || cln_files_fail(error, "read", path);
    close(fd);
    return is_read;
}

/* Recovery */

/* A missing manifest passes: either RocksDB has replaced it, or RocksDB will report the loss. */
static gboolean check_manifest(const char *data, SyncPosition position, GError **error)
{
    g_autofree char *path = manifest_path(data, position.manifest_number);
    if (!position.manifest_size || !g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    return hash_more(path, &(guint64){0}, position.manifest_size, &hash, error) &&
           (XXH64_digest(&hash) == position.manifest_hash ||
            cln_fail(error, CLN_ERROR_DAMAGED,
                     "%s is damaged: it does not hold the %" G_GUINT64_FORMAT
                     " bytes that were synced; restore a snapshot",
                     path, position.manifest_size));
}

gboolean cln_recovery_info_read(ClnRecoveryInfo *recovery, const ClnFolder *folder, GError **error)
{
    g_autofree char *synced_file = synced_file_path(folder->data), *text = NULL;
    if (!g_file_test(synced_file, G_FILE_TEST_EXISTS))
        return TRUE;
    if (!g_file_get_contents(synced_file, &text, NULL, error))
        return FALSE;
    if (!g_regex_match_simple(LINE_PATTERN, text, G_REGEX_RAW, 0))
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        "%s is damaged; delete it, if the commit log is still in %s", synced_file,
                        folder->log);
    const SyncPosition position = {g_ascii_strtoull(text, NULL, 10),
                                   g_ascii_strtoull(text + FIELD_SIZE, NULL, 10),
                                   g_ascii_strtoull(text + 2 * FIELD_SIZE, NULL, 10),
                                   g_ascii_strtoull(text + 3 * FIELD_SIZE, NULL, 10)};
    g_autofree char *data = g_canonicalize_filename(folder->data, NULL);
    *recovery = (ClnRecoveryInfo){
        TRUE, text[LINE_SIZE] ? g_canonicalize_filename(text + LINE_SIZE, data) : NULL,
        position.sequence};
    return check_manifest(folder->data, position, error) &&
           (!recovery->unclosed_log || g_file_test(recovery->unclosed_log, G_FILE_TEST_IS_DIR) ||
            cln_fail(error, CLN_ERROR_SYSTEM,
                     "the server was not stopped cleanly, and its commit log %s is missing; put "
                     "it back, or delete %s to start without the last writes",
                     recovery->unclosed_log, synced_file));
}

void cln_recovery_info_clear(ClnRecoveryInfo *recovery)
{
    g_clear_pointer(&recovery->unclosed_log, g_free);
}

gboolean cln_recovery_check_log(const ClnRecoveryInfo *recovery, const ClnFolder *folder,
                                GError **error)
{
    g_autofree char *log = g_canonicalize_filename(folder->log, NULL);
    if (recovery->has_synced_file ? !g_strcmp0(recovery->unclosed_log, log) : !folder->is_new)
        return TRUE;
    g_autoptr(GPtrArray) names = cln_files_list(log, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(log, names->pdata[i], NULL);
        struct stat file;
        if (cln_folder_is_log_file(names->pdata[i]) && !stat(path, &file) && file.st_size)
            return cln_fail(error, CLN_ERROR_SYSTEM,
                            "%s was not written with the data in %s, which may be a restored copy; "
                            "move %s away, or put its own data back",
                            path, folder->data, log);
    }
    return names != NULL;
}

gboolean cln_recovery_check_reached(const ClnRecoveryInfo *recovery, const char *data,
                                    guint64 sequence, GError **error)
{
    const char *log = recovery->unclosed_log;
    if (sequence >= recovery->sequence)
        return TRUE;
    if (!log)
        return cln_fail(error, CLN_ERROR_DAMAGED, "%s lacks writes that were synced", data);
    g_autoptr(GPtrArray) names = cln_files_list(log, error);
    g_autoptr(GString) files = g_string_new(NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (cln_folder_is_log_file(names->pdata[i]))
            g_string_append_printf(files, "%s%s", files->len ? ", " : "", (char *)names->pdata[i]);
    }
    return names && cln_fail(error, CLN_ERROR_DAMAGED,
                             "the commit log in %s (%s) is damaged: it lacks writes that were "
                             "synced; restore a snapshot, or delete %s/" CLN_SYNCED_FILE
                             " to start with the writes before the damage",
                             log, files->len ? files->str : "no file", data);
}

static gboolean write_synced_file(const char *data, const char *log, GError **error)
{
    g_autofree char *path = synced_file_path(data),
                    *text = format_synced_file((SyncPosition){0}, log);
    return cln_files_write(path, text, error);
}

gboolean cln_recovery_set_log_inside(const char *path, GError **error)
{
    return write_synced_file(path, ".", error);
}

/* While the store is open */

struct ClnSyncedFile {
    const ClnFolder *folder;
    int fd;
    SyncPosition position, saved;
    XXH64_state_t manifest_hash;
};

/* Starts tracking the manifest that RocksDB is writing now, from its first byte. */
static gboolean find_manifest(ClnSyncedFile *file, GError **error)
{
    g_autofree char *current = g_build_filename(file->folder->data, "CURRENT", NULL), *name = NULL;
    if (!g_file_get_contents(current, &name, NULL, error))
        return FALSE;
    file->position.manifest_number =
        g_ascii_strtoull(name + strcspn(name, G_CSET_DIGITS), NULL, 10);
    file->position.manifest_size = 0;
    XXH64_reset(&file->manifest_hash, 0);
    return TRUE;
}

ClnSyncedFile *cln_synced_file_open(const ClnFolder *folder, GError **error)
{
    g_autofree char *path = synced_file_path(folder->data);
    /* A log inside the data folder gets a relative path, since that folder may be moved. */
    g_autofree char *parent = g_path_get_dirname(folder->log);
    g_autofree char *log = g_str_equal(parent, folder->data)
                               ? g_path_get_basename(folder->log)
                               : g_canonicalize_filename(folder->log, NULL);
    ClnSyncedFile file = {folder};
    if (!find_manifest(&file, error) || !write_synced_file(folder->data, log, error))
        return NULL;
    file.fd = open(path, O_WRONLY | O_CLOEXEC);
    if (file.fd >= 0)
        return g_memdup2(&file, sizeof file);
    cln_files_fail(error, "write", path);
    return NULL;
}

void cln_synced_file_close(ClnSyncedFile *file)
{
    close(file->fd);
    g_free(file);
}

/* Syncs a file that only grows, unless it still has *@size. A deleted one is no longer needed. */
static gboolean sync_if_grown(const char *path, guint64 *size, GError **error)
{
    struct stat file;
    if (stat(path, &file))
        return errno == ENOENT || cln_files_fail(error, "sync", path);
    if ((guint64)file.st_size == *size)
        return TRUE;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || cln_files_fail(error, "sync", path);
    gboolean is_synced = !fdatasync(fd) || cln_files_fail(error, "sync", path);
    close(fd);
    if (is_synced)
        *size = (guint64)file.st_size;
    return is_synced;
}

static gboolean sync_manifest(ClnSyncedFile *file, GError **error)
{
    SyncPosition *position = &file->position;
    g_autofree char *path = manifest_path(file->folder->data, position->manifest_number);
    /* RocksDB replaces a manifest that has grown large, and truncates one after a failed write. */
    struct stat manifest;
    if (stat(path, &manifest) || (guint64)manifest.st_size < position->manifest_size) {
        if (!find_manifest(file, error))
            return FALSE;
        g_free(path);
        path = manifest_path(file->folder->data, position->manifest_number);
    }
    guint64 size = position->manifest_size;
    gboolean is_synced =
        sync_if_grown(path, &size, error) &&
        (size <= position->manifest_size ||
         hash_more(path, &position->manifest_size, size, &file->manifest_hash, error));
    position->manifest_hash = XXH64_digest(&file->manifest_hash);
    return is_synced;
}

gboolean cln_synced_file_advance(ClnSyncedFile *file, guint64 sequence, GError **error)
{
    if (!sync_manifest(file, error))
        return FALSE;
    file->position.sequence = sequence;
    if (!memcmp(&file->saved, &file->position, sizeof(SyncPosition)))
        return TRUE;
    file->saved = file->position;
    /* An older position is still true, so this write needs no sync, and may fail. */
    g_autofree char *position = format_synced_file(file->position, "");
    if (pwrite(file->fd, position, LINE_SIZE, 0) < 0)
        g_debug("could not save the sync position: %s", g_strerror(errno));
    return TRUE;
}

void cln_synced_file_record_shutdown(ClnSyncedFile *file)
{
    if (ftruncate(file->fd, LINE_SIZE))
        g_debug("could not record the clean shutdown: %s", g_strerror(errno));
}
