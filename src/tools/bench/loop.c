#include "tools/bench/loop.h"

#include "tools/bench/error.h"

enum {
    TICK_MS = 50,
};

static const int caught[] = {SIGINT, SIGTERM, SIGHUP};

struct ClnBenchLoop {
    uv_loop_t uv;
    uv_timer_t tick;
    uv_signal_t signals[G_N_ELEMENTS(caught)];
    int signal;
    gboolean is_interrupted;
};

static void on_signal(uv_signal_t *handle, int number)
{
    ClnBenchLoop *loop = handle->loop->data;
    loop->signal = number;
    loop->is_interrupted = TRUE;
}

/* libuv would otherwise go on to wait for the next tick, within the same iteration. */
static void on_tick(uv_timer_t *tick)
{
    uv_stop(tick->loop);
}

ClnBenchLoop *cln_bench_loop_new(GError **error)
{
    g_autofree ClnBenchLoop *loop = g_new0(ClnBenchLoop, 1);
    int status = uv_loop_init(&loop->uv);
    if (status) {
        g_set_error(error, CLN_BENCH_ERROR, CLN_BENCH_FAILED, "could not start an event loop: %s",
                    uv_strerror(status));
        return NULL;
    }
    loop->uv.data = loop;
    signal(SIGPIPE, SIG_IGN);
    for (gsize i = 0; i < G_N_ELEMENTS(caught); i++) {
        uv_signal_init(&loop->uv, &loop->signals[i]);
        uv_signal_start(&loop->signals[i], on_signal, caught[i]);
    }
    uv_timer_init(&loop->uv, &loop->tick);
    uv_timer_start(&loop->tick, on_tick, TICK_MS, TICK_MS);
    return g_steal_pointer(&loop);
}

void cln_bench_loop_free(ClnBenchLoop *loop)
{
    uv_close((uv_handle_t *)&loop->tick, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(caught); i++)
        uv_close((uv_handle_t *)&loop->signals[i], NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_loop_close(&loop->uv);
    g_free(loop);
}

uv_loop_t *cln_bench_loop_uv(ClnBenchLoop *loop)
{
    return &loop->uv;
}

gboolean cln_bench_loop_iterate(ClnBenchLoop *loop, GError **error)
{
    uv_run(&loop->uv, UV_RUN_ONCE);
    if (!loop->is_interrupted)
        return TRUE;
    loop->is_interrupted = FALSE;
    return cln_bench_fail(error, CLN_BENCH_INTERRUPTED, "interrupted");
}

int cln_bench_loop_signal(const ClnBenchLoop *loop)
{
    return loop->signal;
}

static void on_closed(uv_handle_t *handle)
{
    g_free(handle);
}

void cln_bench_handle_free(gpointer handle)
{
    ((uv_handle_t *)handle)->data = NULL;
    uv_close(handle, on_closed);
}
