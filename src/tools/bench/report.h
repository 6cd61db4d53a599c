/* report.h: results on standard output, as a table that grows or as JSON at the end. */
#pragma once

#include "tools/bench/bench.h"
#include "tools/bench/result.h"

typedef struct ClnBenchReport ClnBenchReport;

/* Borrows all three. */
ClnBenchReport *cln_bench_report_new(const ClnBenchOptions *options, const ClnBenchTarget *target,
                                     const ClnBenchSetup *setup);

/* The first result must be the floor's. Fails if standard output cannot be written. */
gboolean cln_bench_report_add(ClnBenchReport *report, const ClnBenchResult *result, GError **error);

/* Frees the report. @failure, if any, is what cut the benchmark short. */
gboolean cln_bench_report_finish(ClnBenchReport *report, const GError *failure, GError **error);
