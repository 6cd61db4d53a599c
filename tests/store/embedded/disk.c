/* The functions at the end take the place of the C library's, for RocksDB too. */
#include "disk.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"

enum {
    FOOTER_SIZE = 53,
    READS_PER_STRIDE = 24,
};

static atomic_int syncs, scope, flips_bits;
static atomic_int reads_left; /* before the one that fails, after which it is negative */
static atomic_uint faults;
static atomic_size_t log_limit;
static _Thread_local gboolean is_attempting;

void disk_set_syncing(gboolean is_syncing)
{
    syncs = is_syncing;
}

void disk_limit_log(gsize size)
{
    log_limit = size;
}

guint disk_count_faults(void)
{
    return faults;
}

gboolean attempts_next(Attempts *attempts)
{
    if (attempts->is_over)
        return FALSE;
    if (attempts->scope != FAULTS_NONE) {
        is_attempting = TRUE;
        reads_left = (gint)attempts->reads_before;
        flips_bits = attempts->flips_bits;
        scope = (gint)attempts->scope;
    }
    return TRUE;
}

gboolean attempts_end(Attempts *attempts)
{
    gboolean has_failed = FALSE;
    if (attempts->scope != FAULTS_NONE) {
        scope = FAULTS_NONE;
        is_attempting = FALSE;
        has_failed = reads_left < 0;
    }
    attempts->is_over = !has_failed;
    attempts->reads_before += 1 + attempts->reads_before / READS_PER_STRIDE;
    return has_failed;
}

gboolean attempts_explain(const Attempts *attempts, const GError *error)
{
    return cln_error_is(error, CLN_ERROR_SYSTEM) ||
           (attempts->flips_bits && cln_error_is(error, CLN_ERROR_DAMAGED));
}

gboolean attempts_succeeded(Attempts *attempts, const GError *error)
{
    if (attempts_end(attempts) && error)
        g_assert_true(attempts_explain(attempts, error));
    else
        g_assert_no_error(error);
    return !error;
}

static gboolean is_next_to_fail(void)
{
    FaultScope now = (FaultScope)scope;
    if (now == FAULTS_NONE || now == (is_attempting ? FAULTS_ELSEWHERE : FAULTS_HERE) ||
        atomic_fetch_sub(&reads_left, 1) != 0)
        return FALSE;
    faults++;
    return TRUE;
}

#define DEFINE_NEXT(function)                                                                      \
    static _Atomic(gpointer) found;                                                                \
    if (!found)                                                                                    \
        found = dlsym(RTLD_NEXT, #function);                                                       \
    __typeof__(&(function)) next = (__typeof__(&(function)))found

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

/* This asks the kernel itself. ThreadSanitizer would take a call to the next pread() for a write by
 * our code, and it cannot see the locks under which RocksDB shares the blocks that it has read. */
ssize_t pread(int fd, void *data, size_t len, off_t offset)
{
    ssize_t got = syscall(SYS_pread64, fd, data, len, offset);
    if (got <= 0 || !is_next_to_fail())
        return got;
    if (flips_bits) {
        /* RocksDB can check only the magic number that ends a file's footer; see BUGS.md. */
        ((guint8 *)data)[got == FOOTER_SIZE ? got - 1 : offset % got] ^= 1;
        return got;
    }
    errno = EIO;
    return -1;
}

/* RocksDB does not write with this. */
ssize_t pwrite(int fd, const void *data, size_t len, off_t offset)
{
    DEFINE_NEXT(pwrite);
    gsize limit = log_limit;
    if (!limit || (gsize)offset + len <= limit)
        return next(fd, data, len, offset);
    errno = ENOSPC;
    return -1;
}

/* RocksDB reads its log and its manifest with this. The brackets keep glibc's macro out. */
size_t(fread_unlocked)(void *data, size_t size, size_t count, FILE *file)
{
    DEFINE_NEXT(fread_unlocked);
    if (!is_next_to_fail())
        return next(data, size, count, file);
    errno = EIO;
    return 0;
}

int fsync(int fd)
{
    DEFINE_NEXT(fsync);
    return syncs ? next(fd) : 0;
}

int fdatasync(int fd)
{
    DEFINE_NEXT(fdatasync);
    return syncs ? next(fd) : 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
