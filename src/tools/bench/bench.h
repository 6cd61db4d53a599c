/* bench.h: runs a whole benchmark, from starting its servers to cleaning up after them.
 * Threads: everything in this folder runs on one thread. */
#pragma once

#include "tools/bench/protocol.h"
#include "tools/bench/workload.h"

typedef struct {
    ClnBenchTarget target; /* without a host, a temporary server is started */
    GPtrArray *workloads;  /* of ClnBenchWorkload, none twice */
    double scale, warm_up, seconds;
    guint clients; /* 0 for each workload's own number */
    gboolean as_json;
} ClnBenchOptions;

/* Prints the results to standard output. It forks, so the process must have no other thread.
 * *@signal is set to the signal that interrupted the run, or to 0. */
gboolean cln_bench_run(const ClnBenchOptions *options, int *signal, GError **error);
