#include "net/loop.h"

#include "base/error.h"

enum {
    TICK_MS = 1000,
};

/* What another thread asks of a loop: to continue a connection, to open one, to finish an errand,
 * or else to drain. */
typedef struct {
    ClnConnection *connection;
    const ClnPort *port;
    gboolean is_admitted;
    int fd;
    ClnAsyncRequest *errand;
} Letter;

struct ClnLoop {
    uv_loop_t uv;
    GThread *thread;
    GQueue connections;
    gboolean draining;
    uv_timer_t tick;

    /* What waits for the end of the round. Each has a spare, to collect in while it is run. */
    uv_check_t round_end;
    uv_idle_t busy; /* keeps the loop from sleeping meanwhile */
    GPtrArray *scheduled, *spare_scheduled;
    GPtrArray *gathered, *spare_gathered;
    ClnGroupFunc run_gathered;

    GMutex mutex;
    GArray *letters;
    uv_async_t doorbell;
};

static _Thread_local ClnLoop *current_loop;

static void post(ClnLoop *loop, Letter letter)
{
    /* Ringing under the mutex keeps the loop from ending in between. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->mutex);
    g_array_append_val(loop->letters, letter);
    uv_async_send(&loop->doorbell);
}

/* The end of a round */

static void stay_awake(uv_idle_t *idle G_GNUC_UNUSED)
{
}

void cln_loop_schedule(ClnLoop *loop, ClnConnection *connection)
{
    if (current_loop != loop) {
        post(loop, (Letter){connection});
        return;
    }
    g_ptr_array_add(loop->scheduled, connection);
    uv_idle_start(&loop->busy, stay_awake);
}

void cln_loop_end_errand(ClnLoop *loop, ClnAsyncRequest *errand)
{
    if (current_loop == loop)
        cln_async_request_finish(errand);
    else
        post(loop, (Letter){.errand = errand});
}

void cln_loop_gather(ClnLoop *loop, ClnGroupFunc run, gpointer item)
{
    g_assert(!loop->gathered->len || loop->run_gathered == run);
    loop->run_gathered = run;
    g_ptr_array_add(loop->gathered, item);
    uv_idle_start(&loop->busy, stay_awake);
}

/* Returns what *@list holds, and leaves it empty. */
static GPtrArray *take(GPtrArray **list, GPtrArray **spare)
{
    GPtrArray *taken = *list;
    *list = *spare;
    *spare = taken;
    g_ptr_array_set_size(*list, 0);
    return taken;
}

static void end_round(uv_check_t *check)
{
    ClnLoop *loop = check->loop->data;
    if (!uv_is_active((uv_handle_t *)&loop->busy))
        return;
    GPtrArray *items = take(&loop->gathered, &loop->spare_gathered);
    if (items->len)
        loop->run_gathered(items->pdata, items->len);
    uv_idle_stop(&loop->busy);
    GPtrArray *connections = take(&loop->scheduled, &loop->spare_scheduled);
    for (guint i = 0; i < connections->len; i++)
        cln_connection_continue(connections->pdata[i]);
}

/* Connections come and go. One that closes is forgotten later, so the list is safe to walk. */

static void for_each_connection(ClnLoop *loop, void (*call)(ClnConnection *connection))
{
    for (GList *link = loop->connections.head; link; link = link->next)
        call(link->data);
}

static void close_handle(uv_handle_t *handle, void *unused G_GNUC_UNUSED)
{
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void end_if_drained(ClnLoop *loop)
{
    if (loop->draining && !loop->connections.length)
        uv_walk(&loop->uv, close_handle, NULL);
}

void cln_loop_forget(ClnLoop *loop, GList *link)
{
    g_queue_unlink(&loop->connections, link);
    end_if_drained(loop);
}

static void tick(uv_timer_t *timer)
{
    for_each_connection(timer->loop->data, cln_connection_tick);
}

static void read_letters(uv_async_t *doorbell)
{
    ClnLoop *loop = doorbell->loop->data;
    g_mutex_lock(&loop->mutex);
    gsize count = 0;
    g_autofree Letter *letters = g_array_steal(loop->letters, &count);
    g_mutex_unlock(&loop->mutex);
    for (const Letter *letter = letters; count--; letter++) {
        if (letter->connection) {
            cln_loop_schedule(loop, letter->connection);
        } else if (letter->port) {
            g_queue_push_tail_link(&loop->connections,
                                   cln_connection_open(loop, &loop->uv, letter->fd, letter->port,
                                                       letter->is_admitted));
        } else if (letter->errand) {
            cln_async_request_finish(letter->errand);
        } else {
            loop->draining = TRUE;
            for_each_connection(loop, cln_connection_drain);
            end_if_drained(loop);
        }
    }
}

void cln_loop_adopt(ClnLoop *loop, int fd, const ClnPort *port, gboolean is_admitted)
{
    post(loop, (Letter){NULL, port, is_admitted, fd});
}

void cln_loop_drain(ClnLoop *loop)
{
    post(loop, (Letter){0});
}

/* The thread */

static gpointer run(gpointer data)
{
    current_loop = data;
    uv_run(&current_loop->uv, UV_RUN_DEFAULT);
    return NULL;
}

ClnLoop *cln_loop_start(GError **error)
{
    g_autofree ClnLoop *loop = g_new0(ClnLoop, 1);
    int status = uv_loop_init(&loop->uv);
    if (status) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "cannot start an event loop: %s",
                    uv_strerror(status));
        return NULL;
    }
    loop->uv.data = loop;
    loop->scheduled = g_ptr_array_new();
    loop->spare_scheduled = g_ptr_array_new();
    loop->gathered = g_ptr_array_new();
    loop->spare_gathered = g_ptr_array_new();
    loop->letters = g_array_new(FALSE, FALSE, sizeof(Letter));
    g_mutex_init(&loop->mutex);
    uv_async_init(&loop->uv, &loop->doorbell, read_letters);
    uv_idle_init(&loop->uv, &loop->busy);
    uv_check_init(&loop->uv, &loop->round_end);
    uv_check_start(&loop->round_end, end_round);
    uv_timer_init(&loop->uv, &loop->tick);
    uv_timer_start(&loop->tick, tick, TICK_MS, TICK_MS);
    loop->thread = g_thread_new("loop", run, loop);
    return g_steal_pointer(&loop);
}

void cln_loop_join(ClnLoop *loop)
{
    g_thread_join(loop->thread);
    uv_loop_close(&loop->uv);
    g_ptr_array_unref(loop->scheduled);
    g_ptr_array_unref(loop->spare_scheduled);
    g_ptr_array_unref(loop->gathered);
    g_ptr_array_unref(loop->spare_gathered);
    g_array_unref(loop->letters);
    g_mutex_clear(&loop->mutex);
    g_free(loop);
}
