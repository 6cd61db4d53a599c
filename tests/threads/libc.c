/* ThreadSanitizer sees closedir() close a descriptor, but not opendir() open it. It would take that
 * for a race with whoever had the number before. */
#include <dirent.h>
#include <fcntl.h>
#include <stddef.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's is reserved */
DIR *opendir(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? NULL : fdopendir(fd);
}
