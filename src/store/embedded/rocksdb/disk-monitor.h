/* disk-monitor.h: notices when lookups have to wait for the disk.
 * While the system holds the files in memory, reading them on an event loop is cheaper than handing
 * the call to a worker. Once it does not, the loops must keep off them. Threads: any. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

/* All zeros is a disk that nobody has waited for. */
typedef struct {
    _Atomic gint64 busy_until;
    _Atomic gint64 window_start, waited; /* since then, in microseconds */
} ClnDiskMonitor;

/* For a lookup that the calling thread began at the monotonic time @started, and has finished. */
void cln_disk_record_lookup(ClnDiskMonitor *disk, gint64 started);

/* Whether some lookup has waited for the disk lately. */
gboolean cln_disk_is_busy(const ClnDiskMonitor *disk);
