#include "store/embedded/maintenance/thread.h"

#include "base/ordered.h"
#include "store/embedded/maintenance/tasks.h"

enum {
    RETRY_AFTER_SECONDS = 5,
    /* The pause after a suggested compaction, as a multiple of its duration. */
    PAUSE_PER_COMPACTION = 10,
};

struct ClnMaintenance {
    ClnEmbedded *store;
    GThread *thread;
    GMutex working; /* held for each pass over the tasks */
    GMutex mutex;
    GCond changed;
    gboolean woken;
    ClnBuffer compact_prefix; /* the suggested compaction; empty if none is pending */
    gint64 compact_after;     /* the end of that pause, in monotonic time */
    gint stopping;
};

gboolean cln_maintenance_finish_tasks(ClnMaintenance *maintenance, GError **error)
{
    for (gboolean progressed = TRUE; progressed && !g_atomic_int_get(&maintenance->stopping);) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->working);
        if (!cln_maintenance_tasks_step(maintenance->store, &maintenance->stopping, &progressed,
                                        error))
            return FALSE;
    }
    return TRUE;
}

/* Waits to be woken or, after a failure, for the time to retry. Returns FALSE to end the thread. */
static gboolean wait_for_work(ClnMaintenance *maintenance, gboolean has_failed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    gint64 retry_at = g_get_monotonic_time() + RETRY_AFTER_SECONDS * G_TIME_SPAN_SECOND;
    while ((has_failed || !maintenance->woken) && !g_atomic_int_get(&maintenance->stopping)) {
        if (!has_failed)
            g_cond_wait(&maintenance->changed, &maintenance->mutex);
        else if (!g_cond_wait_until(&maintenance->changed, &maintenance->mutex, retry_at))
            break;
    }
    maintenance->woken = FALSE;
    return !g_atomic_int_get(&maintenance->stopping);
}

static void compact_suggested(ClnMaintenance *maintenance)
{
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    g_mutex_lock(&maintenance->mutex);
    cln_buffer_set(&from, cln_buffer_bytes(&maintenance->compact_prefix));
    g_mutex_unlock(&maintenance->mutex);
    if (!from.len)
        return;
    cln_buffer_set(&to, cln_buffer_bytes(&from));
    cln_prefix_successor(&to);
    gint64 started = g_get_monotonic_time();
    cln_db_compact(maintenance->store->db, from.data[0],
                   (ClnInterval){cln_bytes_after(cln_buffer_bytes(&from), 1),
                                 cln_bytes_after(cln_buffer_bytes(&to), 1)});
    gint64 now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    maintenance->compact_prefix.len = 0;
    maintenance->compact_after = now + PAUSE_PER_COMPACTION * (now - started);
}

static gpointer run(gpointer data)
{
    ClnMaintenance *maintenance = data;
    gboolean has_failed = FALSE;
    do {
        g_autoptr(GError) error = NULL;
        if (!cln_maintenance_finish_tasks(maintenance, &error) && !has_failed)
            g_warning("background work is held up, and will be tried again: %s", error->message);
        has_failed = error != NULL;
        compact_suggested(maintenance);
    } while (wait_for_work(maintenance, has_failed));
    return NULL;
}

ClnMaintenance *cln_maintenance_start(ClnEmbedded *store)
{
    ClnMaintenance *maintenance = g_new0(ClnMaintenance, 1);
    maintenance->store = store;
    g_mutex_init(&maintenance->working);
    g_mutex_init(&maintenance->mutex);
    g_cond_init(&maintenance->changed);
    maintenance->thread = g_thread_new("maintenance", run, maintenance);
    return maintenance;
}

void cln_maintenance_wake(ClnMaintenance *maintenance)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    maintenance->woken = TRUE;
    g_cond_signal(&maintenance->changed);
}

void cln_maintenance_suggest_compaction(ClnMaintenance *maintenance, ClnBytes prefix)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&maintenance->mutex);
    if (maintenance->compact_prefix.len || g_get_monotonic_time() < maintenance->compact_after)
        return;
    cln_buffer_set(&maintenance->compact_prefix, prefix);
    maintenance->woken = TRUE;
    g_cond_signal(&maintenance->changed);
}

void cln_maintenance_stop(ClnMaintenance *maintenance)
{
    g_atomic_int_set(&maintenance->stopping, TRUE);
    cln_maintenance_wake(maintenance);
    cln_db_interrupt(maintenance->store->db);
    g_thread_join(maintenance->thread);
    g_mutex_clear(&maintenance->working);
    g_mutex_clear(&maintenance->mutex);
    g_cond_clear(&maintenance->changed);
    cln_buffer_clear(&maintenance->compact_prefix);
    g_free(maintenance);
}
