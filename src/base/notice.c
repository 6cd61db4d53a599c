#include "base/notice.h"

enum {
    MOST_EACH_SECOND = 10,
};

static gboolean has_turn(ClnNotice *kind, guint64 *left_out)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kind->mutex);
    gint64 now = g_get_monotonic_time();
    if (now - kind->since >= G_USEC_PER_SEC) {
        kind->since = now;
        kind->count = 0;
    }
    gboolean is_logged = ++kind->count <= MOST_EACH_SECOND;
    *left_out = kind->left_out;
    kind->left_out = is_logged ? 0 : kind->left_out + 1;
    return is_logged;
}

void cln_notice(ClnNotice *kind, const char *format, ...)
{
    guint64 left_out = 0;
    if (!has_turn(kind, &left_out))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (left_out)
        g_warning("%s (%" G_GUINT64_FORMAT " more like it were not logged)", text, left_out);
    else
        g_warning("%s", text);
}
