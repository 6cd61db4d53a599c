#include "tools/bench/progress.h"

#include "base/status.h"
#include "tools/bench/loop.h"

void cln_bench_progress_show(const char *name, const char *stage, double share, guint64 elapsed,
                             const ClnHistogram *latencies)
{
    g_autofree char *text =
        g_strdup_printf("%8.0f calls/s  p99 %.2f ms  %s",
                        (double)latencies->count * CLN_BENCH_SECOND / (double)elapsed,
                        (double)cln_histogram_quantile(latencies, 990) / 1e6, stage);
    cln_status_show(name, share, text);
}
