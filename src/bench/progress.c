#include "bench/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "bench/loop.h"

/* A line that wrapped could not be redrawn, so the terminal is told to cut it short instead. */
#define ERASE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static gboolean is_wanted(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void cln_bench_progress_show(const char *name, const char *stage, double share, guint64 elapsed,
                             const ClnHistogram *latencies)
{
    static const char full[] = "################";
    const int width = sizeof full - 1;
    if (!is_wanted())
        return;
    share = MIN(share, 1);
    fprintf(stderr, ERASE WRAP_OFF "%-14s [%-*.*s] %3.0f%% %8.0f calls/s  p99 %.2f ms  %s" WRAP_ON,
            name, width, (int)(share * width), full, share * 100,
            (double)latencies->count * CLN_BENCH_SECOND / (double)elapsed,
            (double)cln_histogram_quantile(latencies, 990) / 1e6, stage);
}

void cln_bench_progress_clear(void)
{
    if (is_wanted())
        fputs(ERASE, stderr);
}
