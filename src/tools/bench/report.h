/* report.h: prints the results to standard output: as a table, a line at a time, or as one JSON
 * object at the end. */
#pragma once

#include "tools/bench/bench.h"
#include "tools/bench/phase.h"

typedef struct {
    const ClnBenchOptions *options; /* these three are borrowed */
    const ClnBenchTarget *target;
    const ClnBenchSetup *setup;
    GArray *results; /* NULL until the report has begun */
} ClnBenchReport;

void cln_bench_report_begin(ClnBenchReport *report);

/* The first result must be the floor's. Fails if standard output cannot be written. */
gboolean cln_bench_report_add(ClnBenchReport *report, const ClnBenchResult *result, GError **error);

/* Frees the results. @failure, if any, is what cut the benchmark short. */
gboolean cln_bench_report_finish(ClnBenchReport *report, const GError *failure, GError **error);
