/* http.h: serves the status page, /metrics and /healthz over HTTP.
 *
 * It is a ClnProtocol, and does not use an HTTP library, so that TLS, client certificates and
 * limits work the same way on every port. It reads only the first line of a request, and closes the
 * connection after each reply.
 * Threads: a session runs on its connection's event loop, and renders each page on a worker. */
#pragma once

#include "net/connection.h"

/* The listener's data is the ClnMonitor. */
extern const ClnProtocol cln_admin_http_protocol;

/* Initializes the limits of the metrics port. They are separate from those of the data ports, so
 * that too many clients on one side do not lock out the other. */
void cln_admin_http_init_limits(ClnLimits *limits);
