/* latch.h: a countdown latch, by which one thread waits for callbacks that run on others. */
#pragma once

#include <glib.h>

typedef struct {
    GMutex mutex;
    GCond is_open;
    gsize count;
} ClnLatch;

static inline void cln_latch_init(ClnLatch *latch, gsize count)
{
    g_mutex_init(&latch->mutex);
    g_cond_init(&latch->is_open);
    latch->count = count;
}

static inline void cln_latch_count_down(ClnLatch *latch)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&latch->mutex);
    if (!--latch->count)
        g_cond_signal(&latch->is_open);
}

/* Waits until the count is zero, and then destroys the latch. */
static inline void cln_latch_wait(ClnLatch *latch)
{
    g_mutex_lock(&latch->mutex);
    while (latch->count)
        g_cond_wait(&latch->is_open, &latch->mutex);
    g_mutex_unlock(&latch->mutex);
    g_cond_clear(&latch->is_open);
    g_mutex_clear(&latch->mutex);
}
