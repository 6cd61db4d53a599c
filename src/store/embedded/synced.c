#include "store/embedded/synced.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "base/files.h"

/* The note's first line has a fixed width, so that it can be replaced in place. */
typedef struct {
    guint64 sequence, manifest_number, manifest_size, manifest_hash;
} Line;

#define NUMBER "%020" G_GUINT64_FORMAT
#define LINE_PATTERN "^(\\d{20} ){3}\\d{20}\n"
enum {
    FIELD_SIZE = 21,
    LINE_SIZE = 4 * FIELD_SIZE,
};

static char *format_note(Line line, const char *log)
{
    return g_strdup_printf(NUMBER " " NUMBER " " NUMBER " " NUMBER "\n%s", line.sequence,
                           line.manifest_number, line.manifest_size, line.manifest_hash, log);
}

static char *note_path(const char *data)
{
    return g_build_filename(data, CLN_SYNCED_FILE, NULL);
}

static char *manifest_path(const char *data, guint64 number)
{
    return g_strdup_printf("%s/MANIFEST-%06" G_GUINT64_FORMAT, data, number);
}

/* Adds the file's bytes from *@at up to @end to @hash, as far as they are there. */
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

/* The last run */

/* One that is gone has been replaced, or else RocksDB will miss it. */
static gboolean check_manifest(const char *data, Line line, GError **error)
{
    g_autofree char *path = manifest_path(data, line.manifest_number);
    if (!line.manifest_size || !g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    return hash_more(path, &(guint64){0}, line.manifest_size, &hash, error) &&
           (XXH64_digest(&hash) == line.manifest_hash ||
            cln_fail(error, CLN_ERROR_SYSTEM,
                     "%s is damaged: it does not hold the %" G_GUINT64_FORMAT
                     " bytes that were synced; restore a snapshot",
                     path, line.manifest_size));
}

gboolean cln_last_run_read(ClnLastRun *run, const ClnFolder *folder, GError **error)
{
    g_autofree char *note = note_path(folder->data), *text = NULL;
    if (!g_file_test(note, G_FILE_TEST_EXISTS))
        return TRUE;
    if (!g_file_get_contents(note, &text, NULL, error))
        return FALSE;
    if (!g_regex_match_simple(LINE_PATTERN, text, G_REGEX_RAW, 0))
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "%s is damaged; delete it, if the commit log is still in %s", note,
                        folder->log);
    const Line line = {g_ascii_strtoull(text, NULL, 10),
                       g_ascii_strtoull(text + FIELD_SIZE, NULL, 10),
                       g_ascii_strtoull(text + 2 * FIELD_SIZE, NULL, 10),
                       g_ascii_strtoull(text + 3 * FIELD_SIZE, NULL, 10)};
    g_autofree char *data = g_canonicalize_filename(folder->data, NULL);
    *run =
        (ClnLastRun){TRUE, text[LINE_SIZE] ? g_canonicalize_filename(text + LINE_SIZE, data) : NULL,
                     line.sequence};
    return check_manifest(folder->data, line, error) &&
           (!run->left_log || g_file_test(run->left_log, G_FILE_TEST_IS_DIR) ||
            cln_fail(error, CLN_ERROR_SYSTEM,
                     "the server was not stopped cleanly, and its commit log %s is missing; put "
                     "it back, or delete %s to start without the last writes",
                     run->left_log, note));
}

void cln_last_run_clear(ClnLastRun *run)
{
    g_clear_pointer(&run->left_log, g_free);
}

gboolean cln_last_run_check_log(const ClnLastRun *run, const ClnFolder *folder, GError **error)
{
    g_autofree char *log = g_canonicalize_filename(folder->log, NULL);
    if (!run->is_noted || !g_strcmp0(run->left_log, log))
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

static gboolean write_note(const char *data, const char *log, GError **error)
{
    g_autofree char *path = note_path(data), *text = format_note((Line){0}, log);
    return cln_files_write(path, text, error);
}

gboolean cln_last_run_leave_log(const char *path, GError **error)
{
    return write_note(path, ".", error);
}

/* This run */

struct ClnSynced {
    const ClnFolder *folder;
    int note;
    Line line, noted;
    XXH64_state_t manifest_hash;
    GHashTable *sizes; /* up to which the log's files are synced, by name */
};

static GHashTable *sizes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Starts over, with the manifest that RocksDB is writing now. */
static gboolean find_manifest(ClnSynced *synced, GError **error)
{
    g_autofree char *current = g_build_filename(synced->folder->data, "CURRENT", NULL),
                    *name = NULL;
    if (!g_file_get_contents(current, &name, NULL, error))
        return FALSE;
    synced->line.manifest_number = g_ascii_strtoull(name + strcspn(name, G_CSET_DIGITS), NULL, 10);
    synced->line.manifest_size = 0;
    XXH64_reset(&synced->manifest_hash, 0);
    return TRUE;
}

ClnSynced *cln_synced_begin(const ClnFolder *folder, GError **error)
{
    g_autofree char *note = note_path(folder->data);
    /* A log inside the data's folder is noted from there, since that may be moved. */
    g_autofree char *parent = g_path_get_dirname(folder->log);
    g_autofree char *log = g_str_equal(parent, folder->data)
                               ? g_path_get_basename(folder->log)
                               : g_canonicalize_filename(folder->log, NULL);
    ClnSynced synced = {folder};
    if (!find_manifest(&synced, error) || !write_note(folder->data, log, error))
        return NULL;
    synced.note = open(note, O_WRONLY | O_CLOEXEC);
    if (synced.note < 0) {
        cln_files_fail(error, "write", note);
        return NULL;
    }
    synced.sizes = sizes_new();
    return g_memdup2(&synced, sizeof synced);
}

void cln_synced_free(ClnSynced *synced)
{
    close(synced->note);
    g_hash_table_unref(synced->sizes);
    g_free(synced);
}

/* These files only grow. One that has gone was no longer needed. */
static gboolean sync_growth(const char *path, guint64 *size, GError **error)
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

static gboolean sync_new_names(const ClnSynced *synced, const GPtrArray *names, GError **error)
{
    for (guint i = 0; i < names->len; i++) {
        if (!g_hash_table_contains(synced->sizes, names->pdata[i]))
            return cln_files_sync_folder(synced->folder->log, error);
    }
    return TRUE;
}

/* The names and then the oldest first, so that a loss of power meanwhile leaves no hole. */
static gboolean sync_log(ClnSynced *synced, GError **error)
{
    g_autoptr(GPtrArray) names = cln_files_list(synced->folder->log, error);
    if (!names || !sync_new_names(synced, names, error))
        return FALSE;
    g_autoptr(GHashTable) sizes = sizes_new();
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(synced->folder->log, name, NULL);
        guint64 size = GPOINTER_TO_SIZE(g_hash_table_lookup(synced->sizes, name));
        if (!sync_growth(path, &size, error))
            return FALSE;
        g_hash_table_insert(sizes, g_strdup(name), GSIZE_TO_POINTER(size));
    }
    g_hash_table_unref(synced->sizes);
    synced->sizes = g_steal_pointer(&sizes);
    return TRUE;
}

static gboolean sync_manifest(ClnSynced *synced, GError **error)
{
    Line *line = &synced->line;
    g_autofree char *path = manifest_path(synced->folder->data, line->manifest_number);
    /* RocksDB replaces a manifest that has grown large, and cuts one whose write has failed. */
    struct stat file;
    if (stat(path, &file) || (guint64)file.st_size < line->manifest_size) {
        if (!find_manifest(synced, error))
            return FALSE;
        g_free(path);
        path = manifest_path(synced->folder->data, line->manifest_number);
    }
    guint64 size = line->manifest_size;
    gboolean is_synced = sync_growth(path, &size, error) &&
                         (size <= line->manifest_size || hash_more(path, &line->manifest_size, size,
                                                                   &synced->manifest_hash, error));
    line->manifest_hash = XXH64_digest(&synced->manifest_hash);
    return is_synced;
}

gboolean cln_synced_advance(ClnSynced *synced, guint64 sequence, GError **error)
{
    if (!sync_log(synced, error) || !sync_manifest(synced, error))
        return FALSE;
    synced->line.sequence = sequence;
    return TRUE;
}

void cln_synced_note(ClnSynced *synced)
{
    if (!memcmp(&synced->noted, &synced->line, sizeof(Line)))
        return;
    synced->noted = synced->line;
    /* Any older line is true as well, so this needs no sync, and may fail. */
    g_autofree char *line = format_note(synced->line, "");
    if (pwrite(synced->note, line, LINE_SIZE, 0) < 0)
        g_debug("could not note a sync: %s", g_strerror(errno));
}

/* RocksDB keeps a log that it does not need, if a flush was under way when the last one began. */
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

void cln_synced_end(ClnSynced *synced)
{
    if (!remove_log(synced->folder->log) || ftruncate(synced->note, LINE_SIZE))
        g_debug("could not note the end: %s", g_strerror(errno));
}
