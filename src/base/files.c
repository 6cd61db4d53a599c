#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"

enum {
    CHUNK_SIZE = 1024 * 1024,
    DATA_SHARE = 8, /* one descriptor in this many is for data files */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

gboolean cln_files_fail(GError **error, const char *verb, const char *path)
{
    int cause = errno;
    g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot %s %s: %s", verb, path,
                g_strerror(cause));
    errno = cause;
    return FALSE;
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* Returns NULL at the end, where errno is 0, and for an error. */
static const char *next_entry(DIR *dir, gboolean only_files)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(dir);
        struct stat file;
        if (!entry)
            return NULL;
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, ".."))
            continue;
        if (!only_files)
            return entry->d_name;
        gboolean exists = !fstatat(dirfd(dir), entry->d_name, &file, 0);
        if (!exists && errno != ENOENT)
            return NULL;
        if (exists && S_ISREG(file.st_mode))
            return entry->d_name;
    }
}

static GPtrArray *list(const char *folder, gboolean only_files, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(DIR) dir = opendir(folder);
    for (const char *name; dir && (name = next_entry(dir, only_files));)
        g_ptr_array_add(names, g_strdup(name));
    if (!dir || errno) {
        cln_files_fail(error, "read", folder);
        return NULL;
    }
    g_ptr_array_sort(names, compare_names);
    return g_steal_pointer(&names);
}

GPtrArray *cln_files_list(const char *folder, GError **error)
{
    return list(folder, TRUE, error);
}

GPtrArray *cln_files_list_entries(const char *folder, GError **error)
{
    return list(folder, FALSE, error);
}

static guint64 add_sizes(const char *folder, GHashTable *left_out, gboolean only_unshared)
{
    g_autoptr(GPtrArray) names = cln_files_list(folder, NULL);
    guint64 size = 0;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        struct stat file;
        if (!(left_out && g_hash_table_contains(left_out, names->pdata[i])) && !stat(path, &file) &&
            !(only_unshared && file.st_nlink > 1))
            size += (guint64)file.st_size;
    }
    return size;
}

guint64 cln_files_size(const char *folder)
{
    return add_sizes(folder, NULL, FALSE);
}

guint64 cln_files_size_except(const char *folder, GHashTable *left_out)
{
    return add_sizes(folder, left_out, FALSE);
}

guint64 cln_files_unshared_size(const char *folder)
{
    return add_sizes(folder, NULL, TRUE);
}

gboolean cln_files_is_empty(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    return dir ? !g_dir_read_name(dir) : !g_file_test(folder, G_FILE_TEST_EXISTS);
}

gboolean cln_files_make_subfolder(const char *folder, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    return (!mkdir(folder, 0700) || errno == EEXIST || cln_files_fail(error, "write to", folder)) &&
           cln_files_sync_folder(parent, error);
}

gboolean cln_files_make_folder(const char *folder, GError **error)
{
    if (g_file_test(folder, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return cln_files_make_folder(parent, error) && cln_files_make_subfolder(path, error);
}

gboolean cln_files_check_folder(const char *folder, GError **error)
{
    /* The trailing slash makes access() fail if the path is a file. */
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *inside = g_strconcat(path, "/", NULL);
    if (!access(inside, W_OK | X_OK))
        return TRUE;
    int cause = errno;
    /* A dangling symbolic link is not missing: mkdir would fail on it. */
    gboolean is_missing = cause == ENOENT && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    g_autofree char *parent = g_path_get_dirname(path);
    errno = cause;
    return is_missing ? cln_files_check_folder(parent, error)
                      : cln_files_fail(error, "write to", path);
}

gboolean cln_files_is_locked(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    gboolean is_locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return is_locked;
}

void cln_files_remove_files(const char *folder)
{
    g_autoptr(GPtrArray) names = cln_files_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        unlink(path);
    }
}

void cln_files_remove_folder(const char *folder)
{
    cln_files_remove_files(folder);
    rmdir(folder);
}

gboolean cln_files_chown_folder(const char *folder, const char *like, GError **error)
{
    struct stat owner;
    if (stat(like, &owner))
        return cln_files_fail(error, "read", like);
    if (geteuid() != 0)
        return TRUE;
    g_autoptr(GPtrArray) names = cln_files_list(folder, error);
    if (!names)
        return FALSE;
    g_ptr_array_add(names, g_strdup("."));
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (lchown(path, owner.st_uid, owner.st_gid))
            return cln_files_fail(error, "change the owner of", path);
    }
    return TRUE;
}

gboolean cln_files_sync_folder(const char *folder, GError **error)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    gboolean synced = (fd >= 0 && !fsync(fd)) || cln_files_fail(error, "sync", folder);
    if (fd >= 0)
        close(fd);
    return synced;
}

gboolean cln_files_write(const char *path, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, &cause) ||
           cln_fail(error, CLN_ERROR_SYSTEM, "%s", cause->message);
}

gboolean cln_files_rename(const char *from, const char *to, GError **error)
{
    return !rename(from, to) || cln_files_fail(error, "rename", from);
}

gboolean cln_files_write_all(int fd, const char *path, ClnBytes bytes, GError **error)
{
    while (bytes.len) {
        ssize_t written = write(fd, bytes.data, bytes.len);
        if (written < 0)
            return cln_files_fail(error, "write", path);
        bytes = cln_bytes_after(bytes, (gsize)written);
    }
    return TRUE;
}

typedef struct {
    FILE *stream;
    const char *path;
} OpenFile;

static gboolean copy(OpenFile in, OpenFile out, GChecksum *sum, guint64 *bytes, GError **error)
{
    if (fchmod(fileno(out.stream), 0600))
        return cln_files_fail(error, "write", out.path);
    g_autofree guint8 *chunk = g_malloc(CHUNK_SIZE);
    for (gsize len; (len = fread(chunk, 1, CHUNK_SIZE, in.stream)); *bytes += len) {
        g_checksum_update(sum, chunk, (gssize)len);
        if (fwrite(chunk, 1, len, out.stream) != len)
            return cln_files_fail(error, "write", out.path);
    }
    if (ferror(in.stream))
        return cln_files_fail(error, "read", in.path);
    return !(fflush(out.stream) || fsync(fileno(out.stream))) ||
           cln_files_fail(error, "write", out.path);
}

char *cln_files_copy(const char *from, const char *to, guint64 *bytes, GError **error)
{
    g_autoptr(FILE) in = fopen(from, "re");
    g_autoptr(FILE) out = in ? fopen(to, "wxe") : NULL;
    if (!out) {
        cln_files_fail(error, in ? "write" : "read", in ? to : from);
        return NULL;
    }
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    if (copy((OpenFile){in, from}, (OpenFile){out, to}, sum, bytes, error))
        return g_strdup(g_checksum_get_string(sum));
    unlink(to);
    return NULL;
}

void cln_files_raise_limit(void)
{
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

guint cln_files_reserved_for_data(void)
{
    return (guint)(sysconf(_SC_OPEN_MAX) / DATA_SHARE);
}

ClnDiskSpace cln_files_disk_space(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk))
        return (ClnDiskSpace){0};
    return (ClnDiskSpace){(guint64)disk.f_blocks * disk.f_frsize,
                          (guint64)disk.f_bavail * disk.f_frsize};
}
