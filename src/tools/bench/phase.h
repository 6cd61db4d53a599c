/* phase.h: one measurement. It runs groups of clients against a server, checks every reply, and
 * records latencies, CPU and memory. */
#pragma once

#include "tools/bench/protocol.h"
#include "tools/bench/result.h"
#include "tools/bench/workload.h"

typedef struct {
    ClnBenchLoop *loop;
    const ClnBenchTarget *target;
    ClnBenchPlan *plan;
    const ClnBenchGroup *groups;
    guint n_groups;
    double warm_up, seconds; /* neither applies to a fill */
} ClnBenchPhase;

/* Fills in one result for each group. */
gboolean cln_bench_phase_run(const ClnBenchPhase *phase, ClnBenchResult *results, GError **error);
