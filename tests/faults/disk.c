/* Preloaded into a server, this stands between it and the files under $DISK_ROOT.
 *
 * It appends to $DISK_CONTROL/journal what each sync has made durable, from which
 * support/disk.py works out what a loss of power would leave. While $DISK_CONTROL/full exists the
 * disk has no room, and while $DISK_CONTROL/sync-fails does, a sync fails with the errno in it.
 * While $DISK_CONTROL/stalled exists, writes to table files wait, and for $DISK_CONTROL/hung all
 * do. While $DISK_CONTROL/nearly-full exists, the disk claims to have only 64 KB free.
 *
 * $DISK_FAULT may be "CALLS N ERRNO PATTERN", such as "write,sync 3 28 *.log". Then the Nth of
 * those calls on a path that matches fails with that errno, or for 0 the process dies before it. */
#undef _FORTIFY_SOURCE /* it defines some of the same functions */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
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
    LITTLE_ROOM = 64 * 1024,
    STALL_US = 5000,
    AT_END = -1,
};

static const char *root, *control;
static int control_fd = -1, journal_fd = -1;

static struct {
    char calls[128], pattern[128];
    atomic_long countdown;
    int cause;
} fault;

static void parse_fault(const char *text)
{
    char count[16], cause[16];
    if (sscanf(text, "%127s %15s %15s %127s", fault.calls, count, cause, fault.pattern) != 4)
        abort();
    fault.cause = (int)strtol(cause, NULL, 10);
    fault.countdown = strtol(count, NULL, 10);
}

__attribute__((constructor)) static void start(void)
{
    root = getenv("DISK_ROOT");
    control = getenv("DISK_CONTROL");
    if (!root || !control)
        abort();
    control_fd = open(control, O_RDONLY | O_CLOEXEC);
    journal_fd = openat(control_fd, "journal", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    const char *text = getenv("DISK_FAULT");
    if (text)
        parse_fault(text);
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

static void note(const char *text)
{
    if (NEXT(write)(journal_fd, text, strlen(text)) < 0)
        abort();
}

/* The fault at the Nth call */

/* Returns whether this call is to fail, and then sets errno. */
static bool strikes(const char *call, const char *path)
{
    if (fault.countdown <= 0 || !is_ours(path) || !strstr(fault.calls, call) ||
        fnmatch(fault.pattern, path, 0) || --fault.countdown)
        return false;
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "struck\t%s\t%s\n", path, call);
    note(text);
    if (!fault.cause)
        raise(SIGKILL);
    errno = fault.cause;
    return true;
}

static bool strikes_file(const char *call, int fd)
{
    char path[PATH_MAX];
    return fault.countdown > 0 && find_path(fd, path) && strikes(call, path);
}

/* A disk that is full, or stalled */

static bool is_set(const char *condition)
{
    return !faccessat(control_fd, condition, F_OK, 0);
}

/* A file can still fill its last block, so a record may be cut short. */
static size_t room_for(int fd, off_t at, size_t len)
{
    char path[PATH_MAX];
    struct stat file;
    if (!is_set("full") || !find_path(fd, path) || fstat(fd, &file))
        return len;
    off_t end = file.st_size + (-file.st_size & (BLOCK_SIZE - 1));
    size_t room = (size_t)(end - (at == AT_END || at > file.st_size ? file.st_size : at));
    return len < room ? len : room;
}

static void wait_while_stalled(int fd)
{
    char path[PATH_MAX];
    while ((is_set("stalled") && find_path(fd, path) && !fnmatch("*.sst", path, 0)) ||
           (is_set("hung") && find_path(fd, path)))
        usleep(STALL_US);
}

static int fail_with(int cause)
{
    errno = cause;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

ssize_t write(int fd, const void *data, size_t len)
{
    if (strikes_file("write", fd))
        return -1;
    wait_while_stalled(fd);
    size_t room = room_for(fd, AT_END, len);
    return len && !room ? fail_with(ENOSPC) : NEXT(write)(fd, data, room);
}

ssize_t pwrite(int fd, const void *data, size_t len, off_t at)
{
    if (strikes_file("write", fd))
        return -1;
    size_t room = room_for(fd, at, len);
    return len && !room ? fail_with(ENOSPC) : NEXT(pwrite)(fd, data, room, at);
}

int statvfs(const char *path, struct statvfs *out)
{
    int status = NEXT(statvfs)(path, out);
    if (!status && is_ours(path) && (is_set("full") || is_set("nearly-full")))
        out->f_bfree = out->f_bavail = is_set("full") ? 0 : LITTLE_ROOM / out->f_frsize;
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
    /* After opendir(), ThreadSanitizer would remember an earlier descriptor of the same number. */
    int folder_fd = NEXT(open)(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = folder_fd < 0 ? NULL : fdopendir(folder_fd);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        fprintf(out, "named\t%s/%s\t\n", path, entry->d_name);
    if (folder)
        closedir(folder);
    else if (!fstat(fd, &file))
        fprintf(out, "synced\t%s\t%lld\n", path, (long long)file.st_size);
    fclose(out);
    return text;
}

int fsync(int fd)
{
    char path[PATH_MAX];
    if (!find_path(fd, path))
        return NEXT(fsync)(fd);
    int cause = strikes("sync", path) ? errno : sync_failure();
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
    if (strikes("rename", from))
        return -1;
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "renamed\t%s\t%s\n", from, to);
    if (is_ours(from))
        note(text);
    return NEXT(rename)(from, to);
}

/* Calls that only the fault at the Nth call changes. ThreadSanitizer would take them for calls by
 * our code, and it cannot see the locks under which libraries share a descriptor. */
#ifndef __SANITIZE_THREAD__

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return strikes("open", path) ? -1 : NEXT(open)(path, flags, mode);
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

FILE *fopen(const char *path, const char *mode)
{
    return strikes("open", path) ? NULL : NEXT(fopen)(path, mode);
}

DIR *opendir(const char *path)
{
    return strikes("open", path) ? NULL : NEXT(opendir)(path);
}

ssize_t read(int fd, void *data, size_t len)
{
    return strikes_file("read", fd) ? -1 : NEXT(read)(fd, data, len);
}

ssize_t pread(int fd, void *data, size_t len, off_t at)
{
    return strikes_file("read", fd) ? -1 : NEXT(pread)(fd, data, len, at);
}

ssize_t pread64(int fd, void *data, size_t len, off64_t at)
{
    return strikes_file("read", fd) ? -1 : NEXT(pread64)(fd, data, len, at);
}

int unlink(const char *path)
{
    return strikes("remove", path) ? -1 : NEXT(unlink)(path);
}

int rmdir(const char *path)
{
    return strikes("remove", path) ? -1 : NEXT(rmdir)(path);
}

#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
