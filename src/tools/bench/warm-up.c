#include "tools/bench/warm-up.h"

static gboolean are_close(const double *figures)
{
    double lowest = figures[0], highest = figures[0];
    for (guint i = 1; i < CLN_BENCH_STEADY_PASSES; i++) {
        lowest = MIN(lowest, figures[i]);
        highest = MAX(highest, figures[i]);
    }
    return highest * 100 <= lowest * (100 + CLN_BENCH_STEADY_PERCENT);
}

gboolean cln_bench_warm_up_add(ClnBenchWarmUp *warm_up, double rate, double cost)
{
    guint oldest = warm_up->passes++ % CLN_BENCH_STEADY_PASSES;
    warm_up->rates[oldest] = rate;
    warm_up->costs[oldest] = cost;
    return warm_up->passes >= CLN_BENCH_STEADY_PASSES && are_close(warm_up->rates) &&
           are_close(warm_up->costs);
}
