#include "order.h"

/* Locks */

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex)
{
    gboolean is_taken = REAL(g_mutex_trylock)(mutex);
    if (is_taken)
        __tsan_acquire(mutex);
    return is_taken;
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean is_signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return is_signalled;
}

/* Handing over */

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(queue);
    REAL(g_async_queue_push)(queue, data);
}

gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    gpointer data = REAL(g_async_queue_pop)(queue);
    __tsan_acquire(queue);
    return data;
}

/* The last owner sees all that the others did. */
static _Thread_local GDestroyNotify clear_box;

static void clear_last(gpointer box)
{
    __tsan_acquire(box);
    clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, clear_last);
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

/* Pools of threads. Only one has a sort function. */

typedef struct {
    GFunc run;
    gpointer data;
} Pool;

static GCompareDataFunc compare_tasks;

static void run_in_order(gpointer task, gpointer data)
{
    __tsan_acquire(task);
    Pool *pool = data;
    pool->run(task, pool->data);
    __tsan_release(pool);
}

static int compare_in_order(gconstpointer left, gconstpointer right, gpointer data)
{
    __tsan_acquire((void *)left);
    __tsan_acquire((void *)right);
    int order = compare_tasks(left, right, data);
    __tsan_release((void *)left);
    __tsan_release((void *)right);
    return order;
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError **error)
{
    Pool *pool = g_memdup2(&(Pool){func, user_data}, sizeof(Pool));
    return REAL(g_thread_pool_new)(run_in_order, pool, max_threads, exclusive, error);
}

void g_thread_pool_set_sort_function(GThreadPool *pool, GCompareDataFunc func, gpointer user_data)
{
    compare_tasks = func;
    REAL(g_thread_pool_set_sort_function)(pool, compare_in_order, user_data);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
    __tsan_release(data);
    return REAL(g_thread_pool_push)(pool, data, error);
}

void g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait_)
{
    Pool *ours = pool->user_data;
    g_assert(wait_);
    REAL(g_thread_pool_free)(pool, immediate, wait_);
    __tsan_acquire(ours);
    g_free(ours);
}

/* The driver has a thread for every four cores, and a small machine would never run two. It is weak
 * because tests/client/cql/live.c has its own. */
__attribute__((weak)) guint g_get_num_processors(void)
{
    guint count = REAL(g_get_num_processors)();
    return g_getenv("TEST_MANY_CORES") ? MAX(count, 8) : count;
}
