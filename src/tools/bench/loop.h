/* loop.h: the benchmark's one thread. Whatever waits does so by turning this loop, so that a signal
 * becomes an error like any other, and what was started is cleaned up on the way out. */
#pragma once

#include <glib.h>
#include <uv.h>

/* Times are in nanoseconds, on the clock of uv_hrtime. */
#define CLN_BENCH_SECOND G_GUINT64_CONSTANT(1000000000)

typedef struct ClnBenchLoop ClnBenchLoop;

/* Catches SIGINT, SIGTERM and SIGHUP until it is freed. */
ClnBenchLoop *cln_bench_loop_new(GError **error);
void cln_bench_loop_free(ClnBenchLoop *loop);

uv_loop_t *cln_bench_loop_uv(ClnBenchLoop *loop);

/* Handles some events, or returns after a moment without any. Fails once for each signal. */
gboolean cln_bench_loop_turn(ClnBenchLoop *loop, GError **error);

/* The last signal caught, or 0. */
int cln_bench_loop_signal(const ClnBenchLoop *loop);

/* Closes a libuv handle that came from g_new, and frees it later. Its data becomes NULL. */
void cln_bench_handle_free(gpointer handle);
