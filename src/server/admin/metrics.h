/* metrics.h: the state of a service in Prometheus's text format. */
#pragma once

#include "service/service.h"

/* Blocking. Returns text that the caller frees. */
char *cln_metrics_render(ClnService *service);
