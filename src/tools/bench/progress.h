/* progress.h: how far a phase has come, as a status line. */
#pragma once

#include "tools/bench/histogram.h"

/* @share runs from 0 to 1, and @elapsed is in nanoseconds. */
void cln_bench_progress_show(const char *name, const char *stage, double share, guint64 elapsed,
                             const ClnHistogram *latencies);
