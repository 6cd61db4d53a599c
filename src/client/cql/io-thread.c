#include "client/cql/io-thread.h"

#include "base/latch.h"
#include "client/cql/dispatcher.h"
#include "net/loop.h"

struct ClnIoThread {
    GThread *thread;
    uv_loop_t uv;
    uv_timer_t tick;
    uv_prepare_t before_poll;
    ClnDispatcher dispatcher;

    /* The inbox, which other threads fill under the mutex. */
    GMutex mutex;
    uv_async_t wakeup;
    GQueue new_groups;
    ClnRing *new_ring;
    gboolean is_stopping;
};

/* A caller always uses the same I/O thread, so that the groups which it starts in one iteration of
 * its own event loop are sent together. */
static ClnIoThread *choose_thread(const ClnRequestGroup *group)
{
    static _Atomic guint callers;
    static _Thread_local guint caller;
    const GPtrArray *threads = group->driver->io_threads;
    if (group->is_internal)
        return threads->pdata[CLN_PRIMARY_IO_THREAD];
    if (!caller)
        caller = ++callers;
    return threads->pdata[caller % threads->len];
}

void cln_request_group_start(ClnRequestGroup *group, void (*done)(gpointer data), gpointer data)
{
    ClnIoThread *io = choose_thread(group);
    group->done = done;
    group->data = data;
    g_mutex_lock(&io->mutex);
    gboolean was_empty = !io->new_groups.length;
    g_queue_push_tail_link(&io->new_groups, &group->link);
    g_mutex_unlock(&io->mutex);
    /* After unlocking, because the thread takes the mutex as soon as it wakes. */
    if (was_empty)
        uv_async_send(&io->wakeup);
}

static void count_down(gpointer latch)
{
    cln_latch_count_down(latch);
}

void cln_request_group_run(ClnRequestGroup *group)
{
    ClnLatch latch;
    cln_latch_init(&latch, 1);
    cln_request_group_start(group, count_down, &latch);
    cln_latch_wait(&latch);
}

void cln_io_thread_set_ring(ClnIoThread *io, ClnRing *ring)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&io->mutex);
    g_clear_pointer(&io->new_ring, cln_ring_unref);
    io->new_ring = cln_ring_ref(ring);
    uv_async_send(&io->wakeup);
}

void cln_io_thread_add_stats(const ClnIoThread *io, ClnDriverStats *stats)
{
    stats->requests += io->dispatcher.requests;
    stats->retries += io->dispatcher.retries;
    stats->unavailable += io->dispatcher.unavailable;
    stats->timed_out += io->dispatcher.timed_out;
}

static void on_wakeup(uv_async_t *wakeup)
{
    ClnIoThread *io = wakeup->loop->data;
    g_mutex_lock(&io->mutex);
    GQueue groups = io->new_groups;
    g_queue_init(&io->new_groups);
    ClnRing *ring = g_steal_pointer(&io->new_ring);
    gboolean is_stopping = io->is_stopping;
    g_mutex_unlock(&io->mutex);

    if (ring)
        cln_dispatcher_set_ring(&io->dispatcher, ring);
    while (groups.head)
        cln_dispatcher_start(&io->dispatcher, g_queue_pop_head_link(&groups)->data);
    if (is_stopping) {
        cln_dispatcher_clear(&io->dispatcher);
        cln_uv_close_handles(&io->uv);
    }
}

static void on_tick(uv_timer_t *timer)
{
    ClnIoThread *io = timer->loop->data;
    cln_dispatcher_tick(&io->dispatcher);
}

/* Flushing just before the loop sleeps sends an iteration's requests to a node in one write. */
static void on_before_poll(uv_prepare_t *prepare)
{
    ClnIoThread *io = prepare->loop->data;
    cln_connection_set_flush(&io->dispatcher.connections);
}

static gpointer run(gpointer uv)
{
    uv_run(uv, UV_RUN_DEFAULT);
    return NULL;
}

ClnIoThread *cln_io_thread_start(ClnDriver *driver, guint index, GError **error)
{
    g_autofree ClnIoThread *io = g_new0(ClnIoThread, 1);
    if (!cln_uv_init(&io->uv, io, error))
        return NULL;
    cln_dispatcher_init(&io->dispatcher, driver, &io->uv, index);
    g_mutex_init(&io->mutex);
    uv_async_init(&io->uv, &io->wakeup, on_wakeup);
    uv_prepare_init(&io->uv, &io->before_poll);
    uv_prepare_start(&io->before_poll, on_before_poll);
    uv_timer_init(&io->uv, &io->tick);
    uv_timer_start(&io->tick, on_tick, CLN_TICK_MS, CLN_TICK_MS);
    io->thread = g_thread_new("driver", run, &io->uv);
    return g_steal_pointer(&io);
}

void cln_io_thread_stop(ClnIoThread *io)
{
    g_mutex_lock(&io->mutex);
    io->is_stopping = TRUE;
    uv_async_send(&io->wakeup);
    g_mutex_unlock(&io->mutex);
    g_thread_join(io->thread);
    uv_loop_close(&io->uv);
    g_mutex_clear(&io->mutex);
    g_free(io);
}
