#include "store/embedded/maintenance/syncer.h"

#include "base/latch.h"
#include "store/methods.h"

typedef struct {
    ClnWrite *write;
    ClnWriteDoneFunc done;
    gpointer data;
} SyncWaiter;

struct ClnSyncer {
    ClnDb *db;
    gint64 period_us;
    GThread *thread;
    GMutex mutex;
    GCond wanted;
    GArray *waiters;
    gboolean stopping;
};

/* Waits for a request or for @deadline. Returns the waiters (maybe none), or NULL to stop. */
static GArray *await_next_sync(ClnSyncer *syncer, gint64 deadline)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&syncer->mutex);
    while (!syncer->waiters->len && !syncer->stopping &&
           g_cond_wait_until(&syncer->wanted, &syncer->mutex, deadline))
        continue;
    if (syncer->stopping && !syncer->waiters->len)
        return NULL;
    GArray *waiters = syncer->waiters;
    syncer->waiters = g_array_new(FALSE, FALSE, sizeof(SyncWaiter));
    return waiters;
}

static gpointer run(gpointer data)
{
    ClnSyncer *syncer = data;
    for (gint64 started = g_get_monotonic_time();;) {
        g_autoptr(GArray) waiters = await_next_sync(syncer, started + syncer->period_us);
        if (!waiters)
            return NULL;
        started = g_get_monotonic_time();
        g_autoptr(GError) error = NULL;
        cln_db_sync(syncer->db, &error);
        for (guint i = 0; i < waiters->len; i++) {
            const SyncWaiter *waiter = &g_array_index(waiters, SyncWaiter, i);
            waiter->write->error = error ? g_error_copy(error) : NULL;
            waiter->done(waiter->write, waiter->data);
        }
        if (!error)
            cln_db_apply_workarounds(syncer->db);
    }
}

ClnSyncer *cln_syncer_start(ClnDb *db, guint period_ms)
{
    ClnSyncer *syncer = g_new0(ClnSyncer, 1);
    syncer->db = db;
    syncer->period_us = period_ms * G_TIME_SPAN_MILLISECOND;
    syncer->waiters = g_array_new(FALSE, FALSE, sizeof(SyncWaiter));
    g_mutex_init(&syncer->mutex);
    g_cond_init(&syncer->wanted);
    syncer->thread = g_thread_new("syncer", run, syncer);
    return syncer;
}

void cln_syncer_stop(ClnSyncer *syncer)
{
    g_mutex_lock(&syncer->mutex);
    syncer->stopping = TRUE;
    g_cond_signal(&syncer->wanted);
    g_mutex_unlock(&syncer->mutex);
    g_thread_join(syncer->thread);
    g_mutex_clear(&syncer->mutex);
    g_cond_clear(&syncer->wanted);
    g_array_unref(syncer->waiters);
    g_free(syncer);
}

void cln_syncer_request(ClnSyncer *syncer, ClnWrite *write, ClnWriteDoneFunc done, gpointer data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&syncer->mutex);
    g_array_append_vals(syncer->waiters, &(SyncWaiter){write, done, data}, 1);
    if (syncer->waiters->len == 1)
        g_cond_signal(&syncer->wanted);
}

gboolean cln_syncer_wait(ClnSyncer *syncer, GError **error)
{
    ClnWrite nothing = {0};
    ClnLatch latch;
    cln_latch_init(&latch, 1);
    cln_syncer_request(syncer, &nothing, cln_write_count_down, &latch);
    cln_latch_wait(&latch);
    if (nothing.error)
        g_propagate_error(error, nothing.error);
    return !nothing.error;
}
