#include "net/loop.h"

#include <stdatomic.h>
#include <uv.h>

#include "base/error.h"

enum {
    TICK_MS = 1000,
    REPLIES_PER_BATCH = 16,
};

typedef struct {
    ClnTaskFunc run;
    gpointer data;
    gboolean is_deferred;
} Task;

/* New entries go in @filling while those in @taken are being run. */
typedef struct {
    ClnBuffer filling, taken;
} DoubleBuffer;

struct ClnLoop {
    uv_loop_t uv;
    GThread *thread;
    guint number;
    GQueue members;
    gboolean is_draining;
    uv_timer_t tick;
    ClnBuffer spares[REPLIES_PER_BATCH];
    guint n_spares;

    /* The work for the end of this iteration. */
    uv_check_t iteration_end;
    uv_idle_t busy;        /* active while there is such work, so that the loop does not sleep */
    DoubleBuffer deferred; /* of Task */
    DoubleBuffer group;    /* of pointers */
    ClnGroupFunc run_group;
    Task replies[REPLIES_PER_BATCH];
    guint n_replies;

    GMutex mutex;
    DoubleBuffer inbox; /* of Task, which other threads add under the mutex */
    uv_async_t wakeup;
};

static _Thread_local ClnLoop *current_loop;

/* Swaps the buffers, and returns how many entries of @size are now in @taken. */
static gsize take(DoubleBuffer *buffer, gsize size)
{
    ClnBuffer filled = buffer->filling;
    buffer->filling = buffer->taken;
    buffer->filling.len = 0;
    buffer->taken = filled;
    return filled.len / size;
}

static void double_buffer_clear(DoubleBuffer *buffer)
{
    cln_buffer_clear(&buffer->filling);
    cln_buffer_clear(&buffer->taken);
}

/* Tasks */

static void post(ClnLoop *loop, Task task)
{
    /* The mutex is held during the wakeup too, so that the loop cannot end in between. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&loop->mutex);
    cln_buffer_append(&loop->inbox.filling, cln_bytes(&task, sizeof task));
    uv_async_send(&loop->wakeup);
}

static void stay_awake(uv_idle_t *idle G_GNUC_UNUSED)
{
}

void cln_loop_execute(ClnLoop *loop, ClnTaskFunc task, gpointer data)
{
    if (current_loop == loop)
        task(data);
    else
        post(loop, (Task){task, data});
}

void cln_loop_defer(ClnLoop *loop, ClnTaskFunc task, gpointer data)
{
    Task deferred = {task, data, .is_deferred = TRUE};
    if (current_loop != loop) {
        post(loop, deferred);
        return;
    }
    cln_buffer_append(&loop->deferred.filling, cln_bytes(&deferred, sizeof deferred));
    uv_idle_start(&loop->busy, stay_awake);
}

void cln_loop_add_to_group(ClnLoop *loop, ClnGroupFunc run, gpointer item)
{
    g_assert(!loop->group.filling.len || loop->run_group == run);
    loop->run_group = run;
    cln_buffer_append(&loop->group.filling, cln_bytes(&item, sizeof item));
    uv_idle_start(&loop->busy, stay_awake);
}

static void send_replies(ClnLoop *loop)
{
    for (guint i = 0; i < loop->n_replies; i++)
        loop->replies[i].run(loop->replies[i].data);
    loop->n_replies = 0;
}

void cln_loop_batch_reply(ClnLoop *loop, ClnTaskFunc task, gpointer data)
{
    loop->replies[loop->n_replies++] = (Task){task, data};
    if (loop->n_replies == REPLIES_PER_BATCH)
        send_replies(loop);
}

static void on_wakeup(uv_async_t *wakeup)
{
    ClnLoop *loop = wakeup->loop->data;
    g_mutex_lock(&loop->mutex);
    gsize count = take(&loop->inbox, sizeof(Task));
    g_mutex_unlock(&loop->mutex);
    for (const Task *task = (gpointer)loop->inbox.taken.data; count--; task++) {
        if (task->is_deferred)
            cln_loop_defer(loop, task->run, task->data);
        else
            task->run(task->data);
    }
}

static void on_iteration_end(uv_check_t *check)
{
    ClnLoop *loop = check->loop->data;
    send_replies(loop);
    if (!uv_is_active((uv_handle_t *)&loop->busy))
        return;
    gsize count = take(&loop->group, sizeof(gpointer));
    if (count)
        loop->run_group((gpointer)loop->group.taken.data, (guint)count);
    if (!loop->group.filling.len)
        uv_idle_stop(&loop->busy);
    count = take(&loop->deferred, sizeof(Task));
    for (const Task *task = (gpointer)loop->deferred.taken.data; count--; task++)
        task->run(task->data);
}

/* The spare buffers */

void cln_loop_keep_buffer(ClnLoop *loop, ClnBuffer *buffer)
{
    if (loop->n_spares < G_N_ELEMENTS(loop->spares))
        loop->spares[loop->n_spares++] =
            (ClnBuffer){g_steal_pointer(&buffer->data), 0, buffer->capacity};
    cln_buffer_clear(buffer);
}

ClnBuffer cln_loop_take_buffer(ClnLoop *loop)
{
    return current_loop == loop && loop->n_spares ? loop->spares[--loop->n_spares] : (ClnBuffer){0};
}

/* Members */

static void end_if_drained(ClnLoop *loop)
{
    if (loop->is_draining && !loop->members.length)
        cln_uv_close_handles(&loop->uv);
}

void cln_loop_add_member(ClnLoop *loop, ClnLoopMember *member)
{
    g_queue_push_tail_link(&loop->members, &member->link);
}

void cln_loop_remove_member(ClnLoop *loop, ClnLoopMember *member)
{
    g_queue_unlink(&loop->members, &member->link);
    end_if_drained(loop);
}

static void on_tick(uv_timer_t *timer)
{
    const ClnLoop *loop = timer->loop->data;
    for (GList *link = loop->members.head; link; link = link->next)
        ((ClnLoopMember *)link)->tick(link->data);
}

static void drain(gpointer data)
{
    ClnLoop *loop = data;
    loop->is_draining = TRUE;
    for (GList *link = loop->members.head; link; link = link->next)
        ((ClnLoopMember *)link)->drain(link->data);
    end_if_drained(loop);
}

void cln_loop_drain(ClnLoop *loop)
{
    post(loop, (Task){drain, loop});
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
    static atomic_uint n_started;
    g_autofree ClnLoop *loop = g_new0(ClnLoop, 1);
    loop->number = n_started++;
    if (!cln_uv_init(&loop->uv, loop, error))
        return NULL;
    g_mutex_init(&loop->mutex);
    uv_async_init(&loop->uv, &loop->wakeup, on_wakeup);
    uv_idle_init(&loop->uv, &loop->busy);
    uv_check_init(&loop->uv, &loop->iteration_end);
    uv_check_start(&loop->iteration_end, on_iteration_end);
    uv_timer_init(&loop->uv, &loop->tick);
    uv_timer_start(&loop->tick, on_tick, TICK_MS, TICK_MS);
    loop->thread = g_thread_new("loop", run, loop);
    return g_steal_pointer(&loop);
}

void cln_loop_join(ClnLoop *loop)
{
    g_thread_join(loop->thread);
    uv_loop_close(&loop->uv);
    while (loop->n_spares)
        cln_buffer_clear(&loop->spares[--loop->n_spares]);
    double_buffer_clear(&loop->deferred);
    double_buffer_clear(&loop->group);
    double_buffer_clear(&loop->inbox);
    g_mutex_clear(&loop->mutex);
    g_free(loop);
}

uv_loop_t *cln_loop_uv(ClnLoop *loop)
{
    return &loop->uv;
}

guint cln_loop_number(const ClnLoop *loop)
{
    return loop->number;
}

/* Any libuv loop */

gboolean cln_uv_init(uv_loop_t *uv, gpointer data, GError **error)
{
    int status = uv_loop_init(uv);
    uv->data = data;
    return !status ||
           cln_fail(error, CLN_ERROR_SYSTEM, "cannot start an event loop: %s", uv_strerror(status));
}

static void close_handle(uv_handle_t *handle, void *unused G_GNUC_UNUSED)
{
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void cln_uv_close_handles(uv_loop_t *uv)
{
    uv_walk(uv, close_handle, NULL);
}
