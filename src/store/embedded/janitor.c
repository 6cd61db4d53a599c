#include "store/embedded/janitor.h"

#include "base/ordered.h"
#include "store/embedded/chores.h"

enum {
    RETRY_AFTER_SECONDS = 5,
    REST_PER_TIDYING = 10, /* times as long as it took */
};

struct ClnJanitor {
    ClnEmbedded *store;
    GThread *thread;
    GMutex working; /* one chore at a time */
    GMutex mutex;
    GCond changed;
    gboolean woken;
    ClnBuffer untidy;  /* a prefix, which stays until it is compacted */
    gint64 tidy_after; /* in monotonic time */
    gint stopping;
};

gboolean cln_janitor_finish(ClnJanitor *janitor, GError **error)
{
    for (gboolean progressed = TRUE; progressed && !g_atomic_int_get(&janitor->stopping);) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->working);
        if (!cln_chores_advance(janitor->store, &janitor->stopping, &progressed, error))
            return FALSE;
    }
    return TRUE;
}

/* Returns FALSE when it is time to end. */
static gboolean rest(ClnJanitor *janitor, gboolean has_failed)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->mutex);
    gint64 retry_at = g_get_monotonic_time() + RETRY_AFTER_SECONDS * G_TIME_SPAN_SECOND;
    while ((has_failed || !janitor->woken) && !g_atomic_int_get(&janitor->stopping)) {
        if (!has_failed)
            g_cond_wait(&janitor->changed, &janitor->mutex);
        else if (!g_cond_wait_until(&janitor->changed, &janitor->mutex, retry_at))
            break;
    }
    janitor->woken = FALSE;
    return !g_atomic_int_get(&janitor->stopping);
}

static void tidy(ClnJanitor *janitor)
{
    g_auto(ClnBuffer) from = {0};
    g_auto(ClnBuffer) to = {0};
    g_mutex_lock(&janitor->mutex);
    cln_buffer_set(&from, cln_buffer_bytes(&janitor->untidy));
    g_mutex_unlock(&janitor->mutex);
    if (!from.len)
        return;
    cln_buffer_set(&to, cln_buffer_bytes(&from));
    cln_ordered_skip_past(&to);
    gint64 started = g_get_monotonic_time();
    cln_db_compact(janitor->store->db, from.data[0],
                   (ClnSpan){cln_bytes_after(cln_buffer_bytes(&from), 1),
                             cln_bytes_after(cln_buffer_bytes(&to), 1)});
    gint64 now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->mutex);
    janitor->untidy.len = 0;
    janitor->tidy_after = now + REST_PER_TIDYING * (now - started);
}

static gpointer run(gpointer data)
{
    ClnJanitor *janitor = data;
    gboolean has_failed = FALSE;
    do {
        g_autoptr(GError) error = NULL;
        if (!cln_janitor_finish(janitor, &error) && !has_failed)
            g_warning("background work is held up, and will be tried again: %s", error->message);
        has_failed = error != NULL;
        tidy(janitor);
    } while (rest(janitor, has_failed));
    return NULL;
}

ClnJanitor *cln_janitor_start(ClnEmbedded *store)
{
    ClnJanitor *janitor = g_new0(ClnJanitor, 1);
    janitor->store = store;
    g_mutex_init(&janitor->working);
    g_mutex_init(&janitor->mutex);
    g_cond_init(&janitor->changed);
    janitor->thread = g_thread_new("janitor", run, janitor);
    return janitor;
}

void cln_janitor_wake(ClnJanitor *janitor)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->mutex);
    janitor->woken = TRUE;
    g_cond_signal(&janitor->changed);
}

void cln_janitor_tidy(ClnJanitor *janitor, ClnBytes prefix)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->mutex);
    if (janitor->untidy.len || g_get_monotonic_time() < janitor->tidy_after)
        return;
    cln_buffer_set(&janitor->untidy, prefix);
    janitor->woken = TRUE;
    g_cond_signal(&janitor->changed);
}

void cln_janitor_stop(ClnJanitor *janitor)
{
    g_atomic_int_set(&janitor->stopping, TRUE);
    cln_janitor_wake(janitor);
    cln_db_interrupt(janitor->store->db);
    g_thread_join(janitor->thread);
    g_mutex_clear(&janitor->working);
    g_mutex_clear(&janitor->mutex);
    g_cond_clear(&janitor->changed);
    cln_buffer_clear(&janitor->untidy);
    g_free(janitor);
}
