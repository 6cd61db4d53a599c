/* bench.h: runs a whole benchmark, from starting its servers to cleaning up after them.
 * Threads: everything in this folder runs on one thread. */
#pragma once

#include "tools/bench/phase.h"

typedef struct {
    ClnBenchTarget target; /* without a host, a temporary server is started */
    GPtrArray *workloads;  /* of ClnBenchWorkload, none twice */
    double scale;
    guint value_size; /* in the family Rows */
    ClnBenchTiming timing;
    /* Whether --runs was given. Each run then has a floor of its own, and JSON lists the runs. */
    gboolean lists_runs;
    guint clients; /* 0 for each workload's own number */
    gboolean as_json;
} ClnBenchOptions;

/* Prints the results to standard output. It forks, so the process must have no other thread.
 * *@signal is set to the signal that interrupted the run, or to 0. */
gboolean cln_bench_run(const ClnBenchOptions *options, int *signal, GError **error);
