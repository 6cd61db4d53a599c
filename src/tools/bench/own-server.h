/* own-server.h: this program as a server, with default settings, a free port on loopback and a
 * temporary folder. */
#pragma once

#include "tools/bench/protocol.h"

/* All zeros is one that has not been started. */
typedef struct {
    char *folder;
    GPid pid;
} ClnBenchOwnServer;

/* Serves @target's protocol, and fills in its host, port and pid. The server is to be removed even
 * if this fails. */
gboolean cln_bench_own_server_start(ClnBenchOwnServer *server, ClnBenchLoop *loop,
                                    ClnBenchTarget *target, GError **error);

/* Adds the end of its log to @error's message. */
void cln_bench_own_server_explain(const ClnBenchOwnServer *server, GError *error);

/* Kills it and deletes its folder. */
gboolean cln_bench_own_server_remove(ClnBenchOwnServer *server, GError **error);
