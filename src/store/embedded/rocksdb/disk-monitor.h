/* disk-monitor.h: detects that lookups are waiting for the disk. While the files are in the
 * kernel's page cache, reading them on an event loop is cheaper than a hand-off to a worker thread.
 * Once they are not, the event loops must stop reading them. Threads: any. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

/* It starts as all zeros. */
typedef struct {
    _Atomic gint64 busy_until;
    _Atomic gint64 window_start, waited; /* the wait since that start, in microseconds */
} ClnDiskMonitor;

/* Call this right after a lookup, on its thread. @started is its start, in monotonic time. */
void cln_disk_record_lookup(ClnDiskMonitor *disk, gint64 started);

/* Whether, within the last second, lookups have waited for more than 5 ms in 100. */
gboolean cln_disk_is_busy(const ClnDiskMonitor *disk);
