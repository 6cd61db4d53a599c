/* disk-monitor.h: how long lookups have lately waited for the disk. While the files are in the
 * kernel's page cache, reading them on an event loop is cheaper than a hand-off to a worker thread.
 * Once they are not, workers must read them. All zeros is an idle disk.
 * Threads: any. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

/* Times are monotonic. */
typedef struct {
    _Atomic gint64 busy_until;
    _Atomic gint64 window_start, waited; /* the wait since that start, in microseconds */
} ClnDiskMonitor;

/* Call this right after a lookup that began at @started, on its thread. */
void cln_disk_monitor_record(ClnDiskMonitor *disk, gint64 started);

/* Whether, in the last second, lookups waited for the disk for over 5 ms of a 100 ms window. */
static inline gboolean cln_disk_monitor_is_busy(const ClnDiskMonitor *disk)
{
    return disk->busy_until && g_get_monotonic_time() < disk->busy_until;
}
