/* http.h: /metrics and /healthz, for monitors.
 *
 * This is a protocol of the server's own listeners, not an HTTP library's, so that TLS, client
 * certificates and limits are the same on every port. It reads only a request's first line, and
 * closes after each reply. */
#pragma once

#include "net/connection.h"

/* Its data is a ClnService. */
extern const ClnProtocol cln_monitor_protocol;

/* Limits apart from those of the other ports, so that a crowd on either leaves the other open. */
void cln_monitor_init_limits(ClnLimits *limits);
