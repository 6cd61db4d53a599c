/* workload.h: which calls are made, by how many clients, and on what data. */
#pragma once

#include "tools/bench/data.h"

/* The sizes of the data at the chosen scale, and the state that carries over between calls. */
typedef struct {
    guint64 rows, posts, blobs;                /* numbers of rows */
    guint64 timeline, fat, queue, day, window; /* numbers of columns in one row or super column */
    guint64 fill_calls[CLN_BENCH_FAMILIES];    /* how many calls fill each family */
    guint value_size;                          /* in Rows */
    gint64 first_timestamp, last_timestamp;
    guint64 last_appended; /* the number of the newest column of a sensor or a blob */
    guint64 draws; /* numbers drawn from the random sequence, which is the same in every run */
} ClnBenchPlan;

ClnBenchPlan cln_bench_plan(double scale, guint value_size);

/* What one client of a group has done. Its calls follow each other, so a client that has rows to
 * itself knows exactly what they hold. */
typedef struct {
    guint number;  /* within its group */
    guint64 calls; /* before this one */

    /* These start as zeros, and belong to the group's next(). Times are monotonic microseconds. */
    guint64 writes;
    gint64 written_at;  /* when the last write was sent */
    guint64 old_bucket; /* a row of Series that is no longer written */
    gint64 expired_at;  /* when all of that row has surely expired; 0 if there is no such row */
} ClnBenchHistory;

/* Clients that do the same thing and are reported together. Each has one call in flight. */
typedef struct {
    const char *name;
    guint clients;
    /* Returns the group's call number @n, from 0, which @client will make. */
    ClnBenchCall (*next)(ClnBenchPlan *plan, guint64 n, ClnBenchHistory *client);
    /* A "fill" is a group that writes the data for a workload. It makes the plan's fill_calls for
     * its @family. Other groups run for a fixed time. */
    gboolean is_fill;
    ClnBenchFamilyId family;
    /* Calls per second from each client. With 0, a client sends its next call as soon as it has the
     * reply to the last. */
    guint rate;
} ClnBenchGroup;

enum {
    CLN_BENCH_MAX_GROUPS = 2,
    CLN_BENCH_MAX_FILLS = 3,
    CLN_BENCH_MAX_CLIENTS = 1000, /* in a group */
};

typedef struct {
    const char *summary;
    ClnBenchGroup groups[CLN_BENCH_MAX_GROUPS + 1]; /* run at once; the first names the workload */
    const ClnBenchGroup *fills[CLN_BENCH_MAX_FILLS + 1]; /* must have run before, in this order */
    /* Those that it needs besides the basic ones. If there are any, it runs only when it is named.
     */
    ClnBenchFamilySet families;
    const char *beyond_classic; /* what it uses that the classic API lacks; may be NULL */
} ClnBenchWorkload;

/* Ends with one that has no summary. */
extern const ClnBenchWorkload cln_bench_workloads[];

/* Returns NULL where there is none. Letter case does not matter. */
const ClnBenchWorkload *cln_bench_find_workload(const char *name);
