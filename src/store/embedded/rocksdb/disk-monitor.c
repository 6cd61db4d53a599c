#include "store/embedded/rocksdb/disk-monitor.h"

#include <sys/resource.h>

enum {
    SLOW_LOOKUP_US = 100,
    /* A few short waits cost less than handing every read to a worker. */
    MAX_WAIT_PER_WINDOW_US = 5000,
    WINDOW_US = G_USEC_PER_SEC / 10,
    STAYS_BUSY_US = G_USEC_PER_SEC,
};

static void record_wait(ClnDiskMonitor *disk, gint64 started, gint64 now)
{
    if (started - disk->window_start > WINDOW_US) {
        disk->window_start = started;
        disk->waited = 0;
    }
    disk->waited += now - started;
    if (disk->waited > MAX_WAIT_PER_WINDOW_US)
        disk->busy_until = now + STAYS_BUSY_US;
}

/* A lookup is also slow if its thread was preempted, so it counts only if the thread read blocks.
 */
void cln_disk_monitor_record(ClnDiskMonitor *disk, gint64 started)
{
    static _Thread_local long blocks_read;
    gint64 now = g_get_monotonic_time();
    struct rusage usage;
    if (now - started < SLOW_LOOKUP_US || getrusage(RUSAGE_THREAD, &usage))
        return;
    if (usage.ru_inblock > blocks_read)
        record_wait(disk, started, now);
    blocks_read = usage.ru_inblock;
}
