/* Preloaded into a server, this stands between it and the files under $DISK_ROOT.
 *
 * It appends to $DISK_CONTROL/journal what each sync has made durable, from which
 * support/disk.py works out what a loss of power would leave. While $DISK_CONTROL/full exists the
 * disk has no room, and while $DISK_CONTROL/sync-fails does, a sync fails with the errno in it. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum {
    BLOCK_SIZE = 4096,
};

static const char *root, *control;
static int control_fd = -1, journal_fd = -1;

__attribute__((constructor)) static void start(void)
{
    root = getenv("DISK_ROOT");
    control = getenv("DISK_CONTROL");
    if (!root || !control)
        abort();
    control_fd = open(control, O_RDONLY | O_CLOEXEC);
    journal_fd = openat(control_fd, "journal", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

static bool is_ours(const char *path)
{
    return root && !strncmp(path, root, strlen(root));
}

static bool find_path(int fd, char found[PATH_MAX])
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t len = readlink(link, found, PATH_MAX - 1);
    found[len < 0 ? 0 : len] = '\0';
    return is_ours(found);
}

/* A full disk */

static bool is_full(void)
{
    return !faccessat(control_fd, "full", F_OK, 0);
}

/* A file can still fill its last block, so a record may be cut short. */
static size_t room_for(int fd, size_t len)
{
    char path[PATH_MAX];
    struct stat file;
    if (!is_full() || !find_path(fd, path) || fstat(fd, &file))
        return len;
    size_t room = (size_t)(-file.st_size & (BLOCK_SIZE - 1));
    return len < room ? len : room;
}

static int fail_with(int cause)
{
    errno = cause;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

ssize_t write(int fd, const void *data, size_t len)
{
    size_t room = room_for(fd, len);
    return len && !room ? fail_with(ENOSPC) : NEXT(write)(fd, data, room);
}

int statvfs(const char *path, struct statvfs *out)
{
    int status = NEXT(statvfs)(path, out);
    if (!status && is_ours(path) && is_full())
        out->f_bfree = out->f_bavail = 0;
    return status;
}

int statvfs64(const char *path, struct statvfs64 *out)
{
    return statvfs(path, (struct statvfs *)out);
}

/* Syncs */

static int sync_failure(void)
{
    char text[8] = "";
    int fd = openat(control_fd, "sync-fails", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t len = read(fd, text, sizeof text - 1);
    close(fd);
    return len > 0 ? (int)strtol(text, NULL, 10) : 0;
}

/* What is there before a sync is durable after it. */
static char *describe(int fd, const char *path)
{
    char *text = NULL;
    size_t len = 0;
    struct stat file;
    FILE *out = open_memstream(&text, &len);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        fprintf(out, "named\t%s/%s\t\n", path, entry->d_name);
    if (folder)
        closedir(folder);
    else if (!fstat(fd, &file))
        fprintf(out, "synced\t%s\t%lld\n", path, (long long)file.st_size);
    fclose(out);
    return text;
}

static void note(const char *text)
{
    if (NEXT(write)(journal_fd, text, strlen(text)) < 0)
        abort();
}

int fsync(int fd)
{
    char path[PATH_MAX];
    if (!find_path(fd, path))
        return NEXT(fsync)(fd);
    int cause = sync_failure();
    if (cause)
        return fail_with(cause);
    char *text = describe(fd, path);
    int status = NEXT(fsync)(fd);
    if (!status)
        note(text);
    free(text);
    return status;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

/* Noted first, since a kill may come in between. The reader looks whether it happened. */
int rename(const char *from, const char *to)
{
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "renamed\t%s\t%s\n", from, to);
    if (is_ours(from))
        note(text);
    return NEXT(rename)(from, to);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
