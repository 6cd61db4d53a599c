#include "base/status-line.h"

#include <stdio.h>
#include <unistd.h>

/* A line that wrapped could not be redrawn, so the terminal is told to cut it short instead. */
#define ERASE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

gboolean cln_status_line_is_shown(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void cln_status_line_show(const char *title, double fraction, const char *text)
{
    static const char full[] = "################";
    const int width = sizeof full - 1;
    char bar[sizeof full + 16] = "";
    if (!cln_status_line_is_shown())
        return;
    fraction = MIN(fraction, 1);
    if (fraction >= 0)
        g_snprintf(bar, sizeof bar, "[%-*.*s] %3.0f%% ", width, (int)(fraction * width), full,
                   fraction * 100);
    fprintf(stderr, ERASE WRAP_OFF "%-14s %s%s" WRAP_ON, title, bar, text);
}

void cln_status_line_clear(void)
{
    if (cln_status_line_is_shown())
        fputs(ERASE, stderr);
}
