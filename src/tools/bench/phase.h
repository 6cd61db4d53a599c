/* phase.h: one measurement. It runs groups of clients against a server, checks every reply, and
 * records latencies, CPU, memory and disk. */
#pragma once

#include "tools/bench/protocol.h"
#include "tools/bench/workload.h"

/* How long groups run, in seconds. A fill has no warm-up, and runs once, until it is done. */
typedef struct {
    double warm_up; /* the length of a pass that is not measured; may be 0 */
    /* If not 0, such passes are repeated until the figures are steady, or for this long. */
    double max_warm_up;
    double seconds; /* of each run */
    guint runs;
} ClnBenchTiming;

typedef struct ClnBenchPhase ClnBenchPhase;
struct ClnBenchPhase {
    ClnBenchLoop *loop;
    const ClnBenchTarget *target;
    ClnBenchPlan *plan;
    const ClnBenchGroup *groups;
    guint n_groups;
    ClnBenchTiming timing;
    const ClnBenchPhase *floor; /* runs before and after each run; may be NULL */
};

/* What was measured for one group of clients in one run. Times are in nanoseconds. */
typedef struct {
    const char *name;
    guint clients;
    guint64 calls, elapsed;
    guint64 p50, p99, p999, max;
    guint64 payload;    /* the bytes of the names and the values that were put */
    guint64 warm_up;    /* how long it took */
    gboolean is_steady; /* as warm-up.h defines it, by the end of the warm-up */
    double floor_cpu;   /* for each call: the mean of the floors around the run, or 0 if none ran */

    /* Each is 0 where it is unknown. CPU and @written are unknown too if several groups ran at
     * once. */
    double server_cpu, client_cpu; /* for each call */
    guint64 server_memory;         /* the peak of the resident bytes that were sampled */
    guint64 written;               /* the bytes that the server wrote to storage */
    guint64 disk, peak_disk;       /* the bytes that its files held at the end, and at most */
} ClnBenchResult;

static inline double cln_bench_result_rate(const ClnBenchResult *result)
{
    return (double)result->calls * CLN_BENCH_SECOND / (double)result->elapsed;
}

/* Appends a ClnBenchResult to @results for each group in each run. */
gboolean cln_bench_phase_run(const ClnBenchPhase *phase, GArray *results, GError **error);
