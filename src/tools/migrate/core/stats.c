#include "tools/migrate/core/stats.h"

#include <stdio.h>

#include "base/status-line.h"

static void print(const ClnMoveStats *stats, const char *problem)
{
    cln_status_line_clear();
    if (stats->is_comparison) {
        puts(problem);
        fflush(stdout);
    } else {
        fprintf(stderr, "colonnade: left out %s\n", problem);
    }
}

void cln_move_stats_report(ClnMoveStats *stats, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    stats->problems++;
    print(stats, problem);
}

void cln_move_stats_show(ClnMoveStats *stats, const char *problem)
{
    if (stats->shown++ < stats->max_shown)
        print(stats, problem);
}
