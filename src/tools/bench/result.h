/* result.h: what was measured for one group of clients. Times are in nanoseconds. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    guint clients;
    guint64 calls, elapsed;
    guint64 p50, p99, p999, max;

    /* Each is 0 where it is unknown. CPU is unknown too if several groups ran at once. */
    double server_cpu, client_cpu; /* for each call */
    guint64 server_memory;         /* the peak of the resident bytes that were sampled */
} ClnBenchResult;
