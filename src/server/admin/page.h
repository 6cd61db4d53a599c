/* page.h: the status page. It is one HTML document with its styles and plots inside, and no script.
 * Threads: any worker. */
#pragma once

#include "server/admin/monitor.h"

/* Blocking. Returns text that the caller frees. */
char *cln_status_page_render(ClnMonitor *monitor);
