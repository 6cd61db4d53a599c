#include "tools/migrate/progress.h"

#include <stdio.h>

#include "base/status.h"

enum {
    REDRAW_US = G_USEC_PER_SEC / 5,
    LINE_US = 10 * G_USEC_PER_SEC,
};

void cln_progress_begin(ClnProgress *progress, const char *title, guint64 columns)
{
    gint64 now = g_get_monotonic_time();
    g_free(progress->title);
    *progress =
        (ClnProgress){g_strdup(title), now, progress->shown ? progress->shown : now, columns};
}

void cln_progress_note(ClnProgress *progress, guint64 columns, double share)
{
    gint64 now = g_get_monotonic_time();
    if (!progress->first_time && share >= 0) {
        progress->first_time = now;
        progress->first_share = share;
    }
    gboolean is_redrawn = cln_status_is_shown();
    if (now - progress->shown < (is_redrawn ? REDRAW_US : LINE_US))
        return;
    progress->shown = now;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" G_GUINT64_FORMAT " columns, %.0f a second", columns,
                    (double)(columns - progress->columns_before) * G_USEC_PER_SEC /
                        (double)MAX(now - progress->began, 1));
    if (share > progress->first_share && share <= 1) {
        double taken = (double)(now - progress->first_time) / G_USEC_PER_SEC;
        int left = (int)MIN(taken * (1 - share) / (share - progress->first_share) + 1, G_MAXINT);
        g_string_append_printf(text, ", about %d:%02d:%02d left", left / 3600, left / 60 % 60,
                               left % 60);
    }
    if (is_redrawn)
        cln_status_show(progress->title, share, text->str);
    else
        fprintf(stderr, "%s: %s\n", progress->title, text->str);
}

void cln_progress_clear(ClnProgress *progress)
{
    cln_status_clear();
    g_clear_pointer(&progress->title, g_free);
}
