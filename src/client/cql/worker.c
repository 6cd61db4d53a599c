#include "base/error.h"
#include "client/cql/link.h"

void cln_worker_post(ClnWorker *worker, ClnExchange *exchange)
{
    g_mutex_lock(&worker->mutex);
    gboolean is_first = !worker->posted.length;
    g_queue_push_tail_link(&worker->posted, &exchange->place);
    g_mutex_unlock(&worker->mutex);
    /* Outside the mutex, which is the first thing that the worker wants when it wakes. */
    if (is_first)
        uv_async_send(&worker->doorbell);
}

void cln_worker_set_ring(ClnWorker *worker, ClnRing *ring)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->mutex);
    g_clear_pointer(&worker->posted_ring, cln_ring_unref);
    worker->posted_ring = cln_ring_ref(ring);
    uv_async_send(&worker->doorbell);
}

static void close_all(ClnWorker *worker)
{
    while (worker->links.head)
        cln_link_close(worker->links.head->data);
    uv_close((uv_handle_t *)&worker->tick, NULL);
    uv_close((uv_handle_t *)&worker->round_end, NULL);
    uv_close((uv_handle_t *)&worker->doorbell, NULL);
}

static void take_posted(uv_async_t *doorbell)
{
    ClnWorker *worker = doorbell->loop->data;
    g_mutex_lock(&worker->mutex);
    GQueue posted = worker->posted;
    g_queue_init(&worker->posted);
    ClnRing *ring = g_steal_pointer(&worker->posted_ring);
    gboolean is_stopping = worker->is_stopping;
    g_mutex_unlock(&worker->mutex);

    if (ring) {
        g_clear_pointer(&worker->ring, cln_ring_unref);
        worker->ring = ring;
        cln_pools_connect(worker);
    }
    while (posted.head)
        cln_flights_start(g_queue_pop_head_link(&posted)->data);
    if (is_stopping)
        close_all(worker);
}

/* Each of these removes nothing from its list but what it is given. */
static void tick(uv_timer_t *timer)
{
    ClnWorker *worker = timer->loop->data;
    for (GList *at = worker->exchanges.head, *next; at; at = next) {
        next = at->next;
        cln_flights_expire(at->data);
    }
    for (GList *at = worker->links.head, *next; at; at = next) {
        next = at->next;
        cln_pulse_tick(at->data);
    }
    cln_pools_connect(worker);
}

/* Just before the loop sleeps, so that all which a round has for a node is one write. */
static void end_round(uv_prepare_t *prepare)
{
    ClnWorker *worker = prepare->loop->data;
    while (worker->due.head)
        cln_link_flush(worker->due.head->data);
}

static gpointer run(gpointer data)
{
    ClnWorker *worker = data;
    uv_run(&worker->uv, UV_RUN_DEFAULT);
    return NULL;
}

ClnWorker *cln_worker_start(ClnDriver *driver, guint number, GError **error)
{
    g_autofree ClnWorker *worker = g_new0(ClnWorker, 1);
    int status = uv_loop_init(&worker->uv);
    if (status) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot start an event loop: %s",
                    uv_strerror(status));
        return NULL;
    }
    worker->uv.data = worker;
    worker->driver = driver;
    worker->number = number;
    worker->turn = g_random_int();
    g_mutex_init(&worker->mutex);
    uv_async_init(&worker->uv, &worker->doorbell, take_posted);
    uv_prepare_init(&worker->uv, &worker->round_end);
    uv_prepare_start(&worker->round_end, end_round);
    uv_timer_init(&worker->uv, &worker->tick);
    uv_timer_start(&worker->tick, tick, CLN_TICK_MS, CLN_TICK_MS);
    worker->thread = g_thread_new("driver", run, worker);
    return g_steal_pointer(&worker);
}

void cln_worker_stop(ClnWorker *worker)
{
    g_mutex_lock(&worker->mutex);
    worker->is_stopping = TRUE;
    uv_async_send(&worker->doorbell);
    g_mutex_unlock(&worker->mutex);
    g_thread_join(worker->thread);
    uv_loop_close(&worker->uv);
    g_clear_pointer(&worker->ring, cln_ring_unref);
    cln_buffer_clear(&worker->output);
    g_mutex_clear(&worker->mutex);
    g_free(worker);
}
