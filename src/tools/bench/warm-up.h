/* warm-up.h: decides whether a server's figures have become steady, from the last few passes of a
 * warm-up. */
#pragma once

#include <glib.h>

enum {
    CLN_BENCH_STEADY_PASSES = 3,
    CLN_BENCH_STEADY_PERCENT = 10,
};

/* All zeros is a warm-up that has had no pass. */
typedef struct {
    double rates[CLN_BENCH_STEADY_PASSES], costs[CLN_BENCH_STEADY_PASSES];
    guint passes;
} ClnBenchWarmUp;

/* Records a pass, with its calls a second and the server's CPU for a call, or 0 if that is unknown.
 * Returns whether the figures are steady: over the last CLN_BENCH_STEADY_PASSES passes, the highest
 * of each figure is at most CLN_BENCH_STEADY_PERCENT above the lowest. */
gboolean cln_bench_warm_up_add(ClnBenchWarmUp *warm_up, double rate, double cost);
