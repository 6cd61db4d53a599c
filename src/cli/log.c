#include "cli/log.h"

#include "base/escape.h"

static void write_line(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                       gpointer data G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO))
        return;
    const char *label = level & G_LOG_LEVEL_WARNING ? "warning: " : "error: ";
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    g_autofree char *line = cln_escape_plain(message);
    fprintf(stderr, "%s %s%s\n", time, level & G_LOG_LEVEL_MESSAGE ? "" : label, line);
}

void cln_log_start(void)
{
    g_log_set_default_handler(write_line, NULL);
}
