/* loop.h: the benchmark's event loop. Every wait runs this loop, so a signal becomes an ordinary
 * error, and the usual error path removes the temporary servers and files. */
#pragma once

#include <glib.h>
#include <uv.h>

/* Times are in nanoseconds, on the clock of uv_hrtime. */
#define CLN_BENCH_SECOND G_GUINT64_CONSTANT(1000000000)

typedef struct {
    uv_loop_t uv;
    int signal; /* the last signal caught, or 0 */

    /* Private. */
    uv_timer_t tick;
    uv_signal_t signals[3];
    gboolean is_interrupted;
} ClnBenchLoop;

/* @loop starts as zeros, and must not move. It catches SIGINT, SIGTERM and SIGHUP until closed. */
gboolean cln_bench_loop_open(ClnBenchLoop *loop, GError **error);
void cln_bench_loop_close(ClnBenchLoop *loop);

/* Runs one iteration, which waits at most 50 ms for events. Fails once after each signal. */
gboolean cln_bench_loop_iterate(ClnBenchLoop *loop, GError **error);

/* Closes a libuv handle that came from g_new, and sets its data to NULL. The loop frees it later.
 */
void cln_bench_handle_free(gpointer handle);
