#include "store/embedded/backup/base.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "store/embedded/log/folder.h"

enum {
    CHUNK_SIZE = 256 * 1024,
    /* A sync of a segment may have to wait for all that is unwritten on its disk. */
    BYTES_PER_SYNC = 8 << 20,
};

/* Copying and hashing one file */

typedef struct {
    const char *from, *to; /* @to is NULL if the file is only hashed */
    int in, out;
    ClnCopyProgress progress;
} FileCopy;

static gboolean sync_copy(const FileCopy *copy, GError **error)
{
    return !copy->to || !fdatasync(copy->out) || cln_files_fail(error, "write", copy->to);
}

static char *copy_contents(const FileCopy *copy, GError **error)
{
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_128bits_reset(&hash);
    g_auto(ClnBuffer) buffer = {0};
    guint8 *chunk = cln_buffer_extend(&buffer, CHUNK_SIZE);
    ssize_t len;
    for (guint chunks = 1; (len = read(copy->in, chunk, CHUNK_SIZE)) > 0; chunks++) {
        XXH3_128bits_update(&hash, chunk, (gsize)len);
        if ((copy->to &&
             !cln_files_write_all(copy->out, copy->to, cln_bytes(chunk, (gsize)len), error)) ||
            (chunks % (BYTES_PER_SYNC / CHUNK_SIZE) == 0 && !sync_copy(copy, error)) ||
            !copy->progress.call(copy->progress.data, (gsize)len, copy->to != NULL, error))
            return NULL;
    }
    if (len < 0 ? !cln_files_fail(error, "read", copy->from) : !sync_copy(copy, error))
        return NULL;
    XXH128_hash_t sum = XXH3_128bits_digest(&hash);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", sum.high64,
                           sum.low64);
}

/* Returns the hash in hex, which the caller frees. A copy in the backup is not worth caching. */
static char *copy_file(FileCopy copy, gboolean is_for_backup, GError **error)
{
    copy.in = open(copy.from, O_RDONLY | O_CLOEXEC);
    if (copy.in < 0) {
        cln_files_fail(error, "read", copy.from);
        return NULL;
    }
    copy.out = copy.to ? open(copy.to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    char *hash = !copy.to || copy.out >= 0 || cln_files_fail(error, "write", copy.to)
                     ? copy_contents(&copy, error)
                     : NULL;
    if (is_for_backup)
        posix_fadvise(copy.to ? copy.out : copy.in, 0, 0, POSIX_FADV_DONTNEED);
    if (copy.out >= 0)
        close(copy.out);
    close(copy.in);
    return hash;
}

/* Lists. "files" maps each file's name in the store to its "hash", "size" and "modified". */

static json_t *files_of(const json_t *list)
{
    return json_object_get(list, "files");
}

static guint64 size_of(const json_t *file)
{
    return (guint64)json_integer_value(json_object_get(file, "size"));
}

static char *stored_path(const char *dir, const json_t *file)
{
    return g_build_filename(dir, CLN_BACKUP_FILES_FOLDER, cln_json_get_string(file, "hash"), NULL);
}

static gboolean check_stored(const char *dir, const json_t *file, GError **error)
{
    g_autofree char *path = stored_path(dir, file);
    struct stat stored;
    if (stat(path, &stored))
        return errno == ENOENT ? cln_fail(error, CLN_ERROR_DAMAGED, "%s is missing", path)
                               : cln_files_fail(error, "read", path);
    return (guint64)stored.st_size == size_of(file) ||
           cln_fail(error, CLN_ERROR_DAMAGED, "%s is damaged: it has the wrong size", path);
}

gboolean cln_base_check_files(const char *dir, const json_t *list, GError **error)
{
    const char *name;
    json_t *file;
    json_object_foreach (files_of(list), name, file) {
        if (!check_stored(dir, file, error))
            return FALSE;
    }
    return TRUE;
}

guint64 cln_base_size(const json_t *list)
{
    guint64 size = 0;
    const char *name;
    json_t *file;
    json_object_foreach (files_of(list), name, file)
        size += size_of(file);
    return size;
}

void cln_base_add_stored_names(const json_t *list, GHashTable *names)
{
    const char *name;
    json_t *file;
    json_object_foreach (files_of(list), name, file)
        g_hash_table_add(names, g_strdup(cln_json_get_string(file, "hash")));
}

/* Taking a base */

/* RocksDB never changes a whole file, so one of the same name, size and age is the same. */
static json_t *describe_file(const char *path, json_t *earlier, ClnCopyProgress progress,
                             GError **error)
{
    struct stat status;
    if (stat(path, &status)) {
        cln_files_fail(error, "read", path);
        return NULL;
    }
    json_auto_t *file =
        json_pack("{s:I, s:I, s:O*}", "size", (json_int_t)status.st_size, "modified",
                  (json_int_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec, "hash",
                  json_object_get(earlier, "hash"));
    if (json_equal(file, earlier))
        return json_incref(file);
    g_autofree char *hash = copy_file((FileCopy){path, .progress = progress}, FALSE, error);
    return hash && !json_object_set_new(file, "hash", json_string(hash)) ? json_incref(file) : NULL;
}

/* Every later base would share a damaged copy, so the copy is read back for each. */
static gboolean has_sound_copy(const char *dir, const json_t *file, ClnCopyProgress progress)
{
    g_autofree char *path = stored_path(dir, file);
    g_autofree char *hash = check_stored(dir, file, NULL)
                                ? copy_file((FileCopy){path, .progress = progress}, TRUE, NULL)
                                : NULL;
    if (hash && !g_str_equal(hash, cln_json_get_string(file, "hash")))
        g_warning("%s is damaged, and is copied again", path);
    return !g_strcmp0(hash, cln_json_get_string(file, "hash"));
}

static gboolean store_file(const char *dir, const char *path, const json_t *file,
                           ClnCopyProgress progress, GError **error)
{
    if (has_sound_copy(dir, file, progress))
        return TRUE;
    g_autofree char *whole = stored_path(dir, file),
                    *partial = g_strconcat(whole, CLN_PARTIAL_SUFFIX, NULL);
    unlink(partial);
    g_autofree char *hash = copy_file((FileCopy){path, partial, .progress = progress}, TRUE, error);
    if (hash &&
        (g_str_equal(hash, cln_json_get_string(file, "hash")) ||
         cln_fail(error, CLN_ERROR_DAMAGED, "%s has changed since it was written", path)) &&
        cln_files_rename(partial, whole, error))
        return TRUE;
    unlink(partial);
    return FALSE;
}

json_t *cln_base_store_files(const char *dir, const char *checkpoint, const json_t *previous,
                             ClnCopyProgress progress, GError **error)
{
    g_autofree char *folder = g_build_filename(dir, CLN_BACKUP_FILES_FOLDER, NULL);
    g_autoptr(GPtrArray) names = cln_files_list(checkpoint, error);
    if (!names || !cln_files_make_subfolder(folder, error))
        return NULL;
    json_auto_t *list = json_pack("{s:i, s:{}}", "format", CLN_FORMAT_VERSION, "files");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!cln_folder_is_data_file(name))
            continue;
        g_autofree char *path = g_build_filename(checkpoint, name, NULL);
        json_t *file =
            describe_file(path, json_object_get(files_of(previous), name), progress, error);
        if (json_object_set_new(files_of(list), name, file) ||
            !store_file(dir, path, file, progress, error))
            return NULL;
        if (progress.file_done)
            progress.file_done(progress.data, size_of(file));
    }
    return cln_files_sync_folder(folder, error) ? json_incref(list) : NULL;
}

gboolean cln_base_publish(const char *timeline_path, ClnBaseName name, const json_t *list,
                          GError **error)
{
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    name.checksum = XXH3_64bits(text, strlen(text));
    g_autofree char *path = cln_base_path(timeline_path, name);
    g_autofree char *partial = g_build_filename(timeline_path, "base" CLN_PARTIAL_SUFFIX, NULL);
    int fd = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return cln_files_fail(error, "write", partial);
    gboolean is_written = cln_files_write_all(fd, partial, cln_bytes_of(text), error) &&
                          (!fdatasync(fd) || cln_files_fail(error, "write", partial));
    close(fd);
    return is_written && cln_files_rename(partial, path, error) &&
           cln_files_sync_folder(timeline_path, error);
}

/* Restoring a base */

/* No name may lead out of its folder. */
static gboolean is_well_formed(const json_t *list)
{
    const char *name;
    json_t *file;
    json_object_foreach (files_of(list), name, file) {
        const char *hash = cln_json_get_string(file, "hash");
        if (!cln_folder_is_data_file(name) || strchr(name, '/') || !hash || !*hash ||
            hash[strspn(hash, "0123456789abcdef")])
            return FALSE;
    }
    return json_object_size(files_of(list)) && json_is_integer(json_object_get(list, "format"));
}

json_t *cln_base_read(const char *timeline_path, ClnBaseName name, GError **error)
{
    g_autofree char *path = cln_base_path(timeline_path, name), *text = NULL;
    gsize len = 0;
    if (!g_file_get_contents(path, &text, &len, error))
        return NULL;
    json_auto_t *list =
        XXH3_64bits(text, len) == name.checksum ? json_loadb(text, len, 0, NULL) : NULL;
    if (is_well_formed(list))
        return json_incref(list);
    g_set_error(error, CLN_ERROR, CLN_ERROR_DAMAGED, "%s is damaged", path);
    return NULL;
}

gboolean cln_base_restore(const char *dir, const json_t *list, const char *to,
                          ClnCopyProgress progress, GError **error)
{
    g_autofree char *format_path = g_build_filename(to, CLN_FORMAT_FILE, NULL);
    g_autofree char *format = g_strdup_printf("%" JSON_INTEGER_FORMAT "\n",
                                              json_integer_value(json_object_get(list, "format")));
    if (!cln_files_write(format_path, format, error) || !cln_folder_check_format(to, error) ||
        !cln_base_check_files(dir, list, error))
        return FALSE;
    const char *name;
    json_t *file;
    json_object_foreach (files_of(list), name, file) {
        g_autofree char *from = stored_path(dir, file), *path = g_build_filename(to, name, NULL);
        g_autofree char *hash =
            copy_file((FileCopy){from, path, .progress = progress}, FALSE, error);
        if (!hash)
            return FALSE;
        if (!g_str_equal(hash, cln_json_get_string(file, "hash")))
            return cln_fail(error, CLN_ERROR_DAMAGED,
                            "%s is damaged: its contents have another hash", from);
    }
    return cln_files_sync_folder(to, error);
}
