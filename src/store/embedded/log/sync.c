#include "store/embedded/log/sync.h"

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
    if (!recovery->has_synced_file || !g_strcmp0(recovery->unclosed_log, log))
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

/* Syncing */

struct ClnLogSync {
    const ClnFolder *folder;
    int synced_file;
    SyncPosition position, saved;
    XXH64_state_t manifest_hash;
    GHashTable *sizes; /* the synced size of each log file, by name */
};

static GHashTable *sizes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Starts tracking the manifest that RocksDB is writing now, from its first byte. */
static gboolean find_manifest(ClnLogSync *log_sync, GError **error)
{
    g_autofree char *current = g_build_filename(log_sync->folder->data, "CURRENT", NULL),
                    *name = NULL;
    if (!g_file_get_contents(current, &name, NULL, error))
        return FALSE;
    log_sync->position.manifest_number =
        g_ascii_strtoull(name + strcspn(name, G_CSET_DIGITS), NULL, 10);
    log_sync->position.manifest_size = 0;
    XXH64_reset(&log_sync->manifest_hash, 0);
    return TRUE;
}

ClnLogSync *cln_log_sync_begin(const ClnFolder *folder, GError **error)
{
    g_autofree char *synced_file = synced_file_path(folder->data);
    /* A log inside the data folder gets a relative path, since that folder may be moved. */
    g_autofree char *parent = g_path_get_dirname(folder->log);
    g_autofree char *log = g_str_equal(parent, folder->data)
                               ? g_path_get_basename(folder->log)
                               : g_canonicalize_filename(folder->log, NULL);
    ClnLogSync log_sync = {folder};
    if (!find_manifest(&log_sync, error) || !write_synced_file(folder->data, log, error))
        return NULL;
    log_sync.synced_file = open(synced_file, O_WRONLY | O_CLOEXEC);
    if (log_sync.synced_file < 0) {
        cln_files_fail(error, "write", synced_file);
        return NULL;
    }
    log_sync.sizes = sizes_new();
    return g_memdup2(&log_sync, sizeof log_sync);
}

void cln_log_sync_free(ClnLogSync *log_sync)
{
    close(log_sync->synced_file);
    g_hash_table_unref(log_sync->sizes);
    g_free(log_sync);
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

static gboolean sync_new_names(const ClnLogSync *log_sync, const GPtrArray *names, GError **error)
{
    for (guint i = 0; i < names->len; i++) {
        if (!g_hash_table_contains(log_sync->sizes, names->pdata[i]))
            return cln_files_sync_folder(log_sync->folder->log, error);
    }
    return TRUE;
}

/* Syncs the folder's entries, and then the files from the oldest on, so that a loss of power in
 * between leaves no hole in the log. */
static gboolean sync_log(ClnLogSync *log_sync, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(log_sync->folder->log, error);
    if (!names || !sync_new_names(log_sync, names, error))
        return FALSE;
    g_autoptr(GHashTable) sizes = sizes_new();
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(log_sync->folder->log, name, NULL);
        guint64 size = GPOINTER_TO_SIZE(g_hash_table_lookup(log_sync->sizes, name));
        if (!sync_if_grown(path, &size, error))
            return FALSE;
        g_hash_table_insert(sizes, g_strdup(name), GSIZE_TO_POINTER(size));
    }
    g_hash_table_unref(log_sync->sizes);
    log_sync->sizes = g_steal_pointer(&sizes);
    return TRUE;
}

static gboolean sync_manifest(ClnLogSync *log_sync, GError **error)
{
    SyncPosition *position = &log_sync->position;
    g_autofree char *path = manifest_path(log_sync->folder->data, position->manifest_number);
    /* RocksDB replaces a manifest that has grown large, and truncates one after a failed write. */
    struct stat file;
    if (stat(path, &file) || (guint64)file.st_size < position->manifest_size) {
        if (!find_manifest(log_sync, error))
            return FALSE;
        g_free(path);
        path = manifest_path(log_sync->folder->data, position->manifest_number);
    }
    guint64 size = position->manifest_size;
    gboolean is_synced =
        sync_if_grown(path, &size, error) &&
        (size <= position->manifest_size ||
         hash_more(path, &position->manifest_size, size, &log_sync->manifest_hash, error));
    position->manifest_hash = XXH64_digest(&log_sync->manifest_hash);
    return is_synced;
}

gboolean cln_log_sync_run(ClnLogSync *log_sync, guint64 sequence, GError **error)
{
    if (!sync_log(log_sync, error) || !sync_manifest(log_sync, error))
        return FALSE;
    log_sync->position.sequence = sequence;
    return TRUE;
}

void cln_log_sync_save_position(ClnLogSync *log_sync)
{
    if (!memcmp(&log_sync->saved, &log_sync->position, sizeof(SyncPosition)))
        return;
    log_sync->saved = log_sync->position;
    /* An older position is still true, so this write needs no sync, and may fail. */
    g_autofree char *position = format_synced_file(log_sync->position, "");
    if (pwrite(log_sync->synced_file, position, LINE_SIZE, 0) < 0)
        g_debug("could not save the sync position: %s", g_strerror(errno));
}

/* RocksDB keeps an obsolete log file if a flush was under way when the last flush began. */
static gboolean remove_log(const char *log)
{
    g_autoptr(GPtrArray) names = cln_files_list(log, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(log, names->pdata[i], NULL);
        if (cln_folder_is_log_file(names->pdata[i]) && unlink(path))
            return FALSE;
    }
    return names && cln_files_sync_folder(log, NULL);
}

void cln_log_sync_end(ClnLogSync *log_sync)
{
    if (!remove_log(log_sync->folder->log) || ftruncate(log_sync->synced_file, LINE_SIZE))
        g_debug("could not record the clean shutdown: %s", g_strerror(errno));
}
