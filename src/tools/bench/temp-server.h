/* temp-server.h: runs `colonnade serve` as a child process, with default settings, a free port on
 * loopback and a temporary data folder. */
#pragma once

#include "tools/bench/protocol.h"

/* All zeros is one that has not been started. */
typedef struct {
    char *folder;
    GPid pid;
} ClnBenchTempServer;

/* Serves @target's protocol, and fills in its host, port and pid. The caller removes the server
 * even if this fails. */
gboolean cln_bench_temp_server_start(ClnBenchTempServer *server, ClnBenchLoop *loop,
                                     ClnBenchTarget *target, GError **error);

/* Appends the last lines of the server's log to @error's message. */
void cln_bench_temp_server_explain(const ClnBenchTempServer *server, GError *error);

/* Kills the server and deletes its folder. */
gboolean cln_bench_temp_server_remove(ClnBenchTempServer *server, GError **error);
