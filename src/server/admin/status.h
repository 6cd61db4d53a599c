/* status.h: gathers a server's status, as the JSON that docs/monitoring.md describes.
 * Threads: any worker. The call blocks. */
#pragma once

#include <jansson.h>

#include "server/admin/monitor.h"

typedef enum {
    CLN_STATUS_PUBLIC, /* without row keys and clients' addresses */
    CLN_STATUS_FULL,
} ClnStatusDetail;

/* The caller frees the result. */
json_t *cln_status_gather(ClnMonitor *monitor, ClnStatusDetail detail);
