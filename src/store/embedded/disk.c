#include "store/embedded/disk.h"

#include <sys/resource.h>

enum {
    SLOW_LOOKUP_US = 100,
    STAYS_BUSY_US = G_USEC_PER_SEC,
};

/* A lookup is also slow when its thread was preempted, so the count of blocks read decides. */
void cln_disk_note_lookup(ClnDisk *disk, gint64 started)
{
    static _Thread_local long blocks_read;
    gint64 now = g_get_monotonic_time();
    struct rusage usage;
    if (now - started < SLOW_LOOKUP_US || getrusage(RUSAGE_THREAD, &usage))
        return;
    if (usage.ru_inblock > blocks_read)
        disk->busy_until = now + STAYS_BUSY_US;
    blocks_read = usage.ru_inblock;
}

gboolean cln_disk_is_busy(const ClnDisk *disk)
{
    return disk->busy_until && g_get_monotonic_time() < disk->busy_until;
}
