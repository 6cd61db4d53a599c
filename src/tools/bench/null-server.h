/* null-server.h: a process that acknowledges each write unread. What it uses for a call, one read
 * and one write on a socket, is the floor: no server on this machine can use much less. */
#pragma once

#include "tools/bench/protocol.h"

/* Forks, so there must be no other thread. Fills in all of @target but its timeout. The caller
 * ends the process with cln_bench_process_end. */
gboolean cln_bench_null_server_start(ClnBenchTarget *target, GError **error);
