#include "client/cql/wakeup.h"

void cln_wakeup_init(ClnWakeup *wakeup)
{
    g_mutex_init(&wakeup->mutex);
    g_cond_init(&wakeup->cond);
}

void cln_wakeup_clear(ClnWakeup *wakeup)
{
    g_mutex_clear(&wakeup->mutex);
    g_cond_clear(&wakeup->cond);
}

void cln_wakeup_signal(ClnWakeup *wakeup, guint reasons)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wakeup->mutex);
    wakeup->reasons |= reasons;
    g_cond_signal(&wakeup->cond);
}

void cln_wakeup_cancel(ClnWakeup *wakeup)
{
    wakeup->is_cancelled = TRUE;
    cln_wakeup_signal(wakeup, 0);
}

guint cln_wakeup_wait(ClnWakeup *wakeup, guint wanted, guint ms)
{
    gint64 deadline = g_get_monotonic_time() + ms * G_TIME_SPAN_MILLISECOND;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&wakeup->mutex);
    while (!(wakeup->reasons & wanted) && !wakeup->is_cancelled &&
           g_cond_wait_until(&wakeup->cond, &wakeup->mutex, deadline))
        continue;
    guint reasons = wakeup->reasons & wanted;
    wakeup->reasons &= ~wanted;
    return reasons;
}
