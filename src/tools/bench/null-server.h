/* null-server.h: a process that acknowledges every request as a write, without parsing it. A call
 * costs it only one read and one write on a socket. That cost is the "floor": no real server on
 * this machine can use much less CPU for a call. */
#pragma once

#include "tools/bench/protocol.h"

/* It forks, so the process must have no other thread. Fills in all of @target but its timeout. The
 * caller ends the process with cln_bench_process_end. */
gboolean cln_bench_null_server_start(ClnBenchTarget *target, GError **error);
