#include "base/throttled-log.h"

enum {
    MAX_PER_SECOND = 10,
};

static gboolean may_log(ClnLogThrottle *throttle, guint64 *suppressed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&throttle->mutex);
    gint64 now = g_get_monotonic_time();
    if (now - throttle->window_start >= G_USEC_PER_SEC) {
        throttle->window_start = now;
        throttle->count = 0;
    }
    gboolean is_logged = ++throttle->count <= MAX_PER_SECOND;
    *suppressed = throttle->suppressed;
    throttle->suppressed = is_logged ? 0 : throttle->suppressed + 1;
    return is_logged;
}

void cln_warn_throttled(ClnLogThrottle *throttle, const char *format, ...)
{
    guint64 suppressed = 0;
    if (!may_log(throttle, &suppressed))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (suppressed)
        g_warning("%s (%" G_GUINT64_FORMAT " more like it were not logged)", text, suppressed);
    else
        g_warning("%s", text);
}
