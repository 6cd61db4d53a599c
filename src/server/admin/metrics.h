/* metrics.h: renders a service's metrics in Prometheus's text format.
 * Threads: any worker. */
#pragma once

#include "service/service.h"

/* Blocking. Returns text that the caller frees. */
char *cln_metrics_render(ClnService *service);
