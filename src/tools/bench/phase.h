/* phase.h: runs lanes of calls against a server, checks every reply and measures. */
#pragma once

#include "tools/bench/protocol.h"
#include "tools/bench/result.h"
#include "tools/bench/workload.h"

typedef struct {
    ClnBenchLoop *loop;
    const ClnBenchTarget *target;
    ClnBenchPlan *plan;
    const ClnBenchLane *lanes;
    guint n_lanes;
    double warm_up, seconds; /* neither applies to a fill */
} ClnBenchPhase;

/* Fills in one result for each lane. */
gboolean cln_bench_phase_run(const ClnBenchPhase *phase, ClnBenchResult *results, GError **error);
