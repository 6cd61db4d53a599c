/* phase.h: one measurement. It runs groups of clients against a server, checks every reply, and
 * records latencies, CPU, memory and disk. */
#pragma once

#include "tools/bench/protocol.h"
#include "tools/bench/workload.h"

typedef struct {
    ClnBenchLoop *loop;
    const ClnBenchTarget *target;
    ClnBenchPlan *plan;
    const ClnBenchGroup *groups;
    guint n_groups;
    double warm_up, seconds; /* neither applies to a fill */
} ClnBenchPhase;

/* What was measured for one group of clients. Times are in nanoseconds. */
typedef struct {
    const char *name;
    guint clients;
    guint64 calls, elapsed;
    guint64 p50, p99, p999, max;
    guint64 payload; /* the bytes of the names and the values that were put */

    /* Each is 0 where it is unknown. CPU and @written are unknown too if several groups ran at
     * once. */
    double server_cpu, client_cpu; /* for each call */
    guint64 server_memory;         /* the peak of the resident bytes that were sampled */
    guint64 written;               /* the bytes that the server wrote to storage */
    guint64 disk, peak_disk;       /* the bytes that its files held at the end, and at most */
} ClnBenchResult;

/* Fills in one result for each group. */
gboolean cln_bench_phase_run(const ClnBenchPhase *phase, ClnBenchResult *results, GError **error);
