#include "tools/bench/loop.h"

#include "tools/bench/error.h"

enum {
    TICK_MS = 50,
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

gboolean cln_bench_loop_open(ClnBenchLoop *loop, GError **error)
{
    static const int caught[G_N_ELEMENTS(loop->signals)] = {SIGINT, SIGTERM, SIGHUP};
    int status = uv_loop_init(&loop->uv);
    if (status)
        return cln_bench_fail(error, CLN_BENCH_FAILED, "could not start an event loop: %s",
                              uv_strerror(status));
    loop->uv.data = loop;
    signal(SIGPIPE, SIG_IGN);
    for (gsize i = 0; i < G_N_ELEMENTS(caught); i++) {
        uv_signal_init(&loop->uv, &loop->signals[i]);
        uv_signal_start(&loop->signals[i], on_signal, caught[i]);
    }
    uv_timer_init(&loop->uv, &loop->tick);
    uv_timer_start(&loop->tick, on_tick, TICK_MS, TICK_MS);
    return TRUE;
}

void cln_bench_loop_close(ClnBenchLoop *loop)
{
    uv_close((uv_handle_t *)&loop->tick, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(loop->signals); i++)
        uv_close((uv_handle_t *)&loop->signals[i], NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_loop_close(&loop->uv);
}

gboolean cln_bench_loop_iterate(ClnBenchLoop *loop, GError **error)
{
    uv_run(&loop->uv, UV_RUN_ONCE);
    if (!loop->is_interrupted)
        return TRUE;
    loop->is_interrupted = FALSE;
    return cln_bench_fail(error, CLN_BENCH_INTERRUPTED, "interrupted");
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
