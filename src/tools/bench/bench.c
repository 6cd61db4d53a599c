#include "tools/bench/bench.h"

#include "tools/bench/failure.h"
#include "tools/bench/null-server.h"
#include "tools/bench/own-server.h"
#include "tools/bench/phase.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"

typedef struct {
    const ClnBenchOptions *options;
    ClnBenchLoop *loop;
    ClnBenchTarget floor, target;
    ClnBenchOwnServer own;
    ClnBenchSetup setup;
    ClnBenchPlan plan;
    ClnBenchReport *report;
    GHashTable *filled; /* the lanes that have run */
} Bench;

static gboolean prepare(Bench *bench, GError **error)
{
    ClnBenchTarget *target = &bench->target;
    if (!target->endpoint.host &&
        !cln_bench_own_server_start(&bench->own, bench->loop, target, error))
        return FALSE;
    if (target->pid && !cln_bench_process_cpu(target->pid, &(guint64){0}, error))
        return FALSE;
    g_autoptr(ClnBenchSession) session = cln_bench_session_open(bench->loop, target, error);
    return session && target->protocol->prepare(session, &bench->setup, error);
}

/* Measuring */

static gboolean measure(Bench *bench, const ClnBenchTarget *target, const ClnBenchLane *lanes,
                        guint count, GError **error)
{
    const ClnBenchPhase phase = {bench->loop,
                                 target,
                                 &bench->plan,
                                 lanes,
                                 count,
                                 bench->options->warm_up,
                                 bench->options->seconds};
    ClnBenchResult results[CLN_BENCH_MOST_LANES];
    gboolean is_done = cln_bench_phase_run(&phase, results, error);
    for (guint i = 0; is_done && i < count; i++)
        is_done = cln_bench_report_add(bench->report, &results[i], error);
    return is_done;
}

static gboolean measure_floor(Bench *bench, GError **error)
{
    ClnBenchLane lane = cln_bench_find_workload("write")->lanes[0];
    lane.name = "floor";
    bench->floor.endpoint.timeout = bench->target.endpoint.timeout;
    return measure(bench, &bench->floor, &lane, 1, error);
}

static gboolean measure_workload(Bench *bench, ClnBenchWorkload workload, GError **error)
{
    for (const ClnBenchLane *const *fill = workload.fills; *fill; fill++) {
        if (g_hash_table_add(bench->filled, (gpointer)*fill) &&
            !measure(bench, &bench->target, *fill, 1, error))
            return FALSE;
    }
    guint count = 0;
    for (; workload.lanes[count].name; count++) {
        if (bench->options->clients && !workload.lanes[count].mode)
            workload.lanes[count].clients = bench->options->clients;
    }
    return measure(bench, &bench->target, workload.lanes, count, error);
}

static gboolean measure_all(Bench *bench, GError **error)
{
    const GPtrArray *workloads = bench->options->workloads;
    bench->plan = cln_bench_plan(bench->options->scale);
    bench->report = cln_bench_report_new(bench->options, &bench->target, &bench->setup);
    gboolean is_done = measure_floor(bench, error);
    for (guint i = 0; is_done && i < workloads->len; i++)
        is_done = measure_workload(bench, *(const ClnBenchWorkload *)workloads->pdata[i], error);
    return is_done;
}

/* Cleaning up */

static gboolean drop_keyspace(Bench *bench, GError **error)
{
    g_autoptr(ClnBenchSession) session = cln_bench_session_open(bench->loop, &bench->target, error);
    if (session && bench->target.protocol->drop_keyspace(session, error))
        return TRUE;
    g_prefix_error(error, "could not drop the keyspace " CLN_BENCH_KEYSPACE ": ");
    return FALSE;
}

/* Takes *@next. The first failure decides the code, and each is told. */
static void gather(GError **failure, GError **next)
{
    if (*failure && *next) {
        g_prefix_error(next, "%s\n", (*failure)->message);
        (*next)->domain = (*failure)->domain;
        (*next)->code = (*failure)->code;
        g_clear_error(failure);
    }
    if (*next)
        *failure = g_steal_pointer(next);
}

static void clean_up(Bench *bench, GError **failure)
{
    GError *next = NULL;
    if (bench->report && !cln_bench_report_finish(bench->report, *failure, *failure ? NULL : &next))
        gather(failure, &next);
    if (bench->own.folder && (cln_bench_failed_as(*failure, CLN_BENCH_NO_ANSWER) ||
                              cln_bench_failed_as(*failure, CLN_BENCH_REFUSED)))
        cln_bench_own_server_explain(&bench->own, *failure);
    if (bench->setup.owns_keyspace && !drop_keyspace(bench, &next))
        gather(failure, &next);
    if (!cln_bench_own_server_remove(&bench->own, &next))
        gather(failure, &next);
}

gboolean cln_bench_run(const ClnBenchOptions *options, int *signal, GError **error)
{
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    Bench bench = {options, .target = options->target, .filled = filled};
    GError *failure = NULL;
    *signal = 0;
    /* The fork comes first, so that the child has no handler or socket of the parent's. */
    if (cln_bench_null_server_start(&bench.floor, &failure))
        bench.loop = cln_bench_loop_new(&failure);
    if (bench.loop) {
        if (prepare(&bench, &failure))
            measure_all(&bench, &failure);
        clean_up(&bench, &failure);
        *signal = cln_bench_loop_signal(bench.loop);
        cln_bench_loop_free(bench.loop);
    }
    cln_bench_process_end(&bench.floor.pid);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
