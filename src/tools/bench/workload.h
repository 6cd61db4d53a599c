/* workload.h: which calls are made, by how many clients, and on what data. */
#pragma once

#include "tools/bench/data.h"

/* The size of the data, and what carries over from one call to the next. */
typedef struct {
    guint64 rows, timeline, posts, fat, queue, day;
    gint64 first_timestamp, last_timestamp;
    guint64 moment; /* the name last appended */
    guint64 draws;  /* from the random sequence, which is the same in every run */
} ClnBenchPlan;

ClnBenchPlan cln_bench_plan(double scale);

/* Clients that do the same thing and are reported together. Each has one call in flight. */
typedef struct {
    const char *name;
    guint clients;
    /* Returns the lane's call number @n, from 0, which its client number @client will make. */
    ClnBenchCall (*next)(ClnBenchPlan *plan, guint64 n, guint client);
    /* A fill makes this many calls. Other lanes go on for a time. */
    guint64 (*length)(const ClnBenchPlan *plan);
    /* Calls a second from each client, or 0 for each as soon as the last is answered. */
    guint mode;
} ClnBenchLane;

enum {
    CLN_BENCH_MOST_LANES = 2,
    CLN_BENCH_MOST_FILLS = 3,
};

typedef struct {
    const char *summary;
    ClnBenchLane lanes[CLN_BENCH_MOST_LANES + 1]; /* run at once; the first names the workload */
    const ClnBenchLane *fills[CLN_BENCH_MOST_FILLS + 1]; /* must have run before, in this order */
} ClnBenchWorkload;

/* Ends with one that has no summary. */
extern const ClnBenchWorkload cln_bench_workloads[];

/* Returns NULL where there is none. Letter case does not matter. */
const ClnBenchWorkload *cln_bench_find_workload(const char *name);
