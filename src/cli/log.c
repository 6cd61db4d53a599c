#include "cli/log.h"

#include <glib.h>
#include <stdio.h>

static void write_lines(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                        gpointer data G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    const char *label = level & G_LOG_LEVEL_WARNING ? "warning: " : "error: ";
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++)
        fprintf(stderr, "%s %s%s\n", time, level & G_LOG_LEVEL_MESSAGE ? "" : label, *line);
}

void cln_log_start(void)
{
    g_log_set_default_handler(write_lines, NULL);
}
