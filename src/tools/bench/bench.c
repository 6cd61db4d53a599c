#include "tools/bench/bench.h"

#include "tools/bench/error.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"

/* The most that the floor between two runs takes. */
#define SHORT_FLOOR_SECONDS 0.5

typedef struct {
    const ClnBenchOptions *options;
    ClnBenchLoop loop;
    ClnBenchTarget floor, target;
    ClnBenchTempServer temp_server;
    ClnBenchSetup setup;
    ClnBenchPlan plan;
    ClnBenchPlan floor_plan; /* the same for every value size, so that F is too */
    ClnBenchGroup floor_group;
    ClnBenchReport report;
    GHashTable *filled; /* the set of fills that have already run */
} Bench;

static gboolean prepare(Bench *bench, GError **error)
{
    ClnBenchTarget *target = &bench->target;
    const GPtrArray *workloads = bench->options->workloads;
    target->families = CLN_BENCH_BASIC_FAMILIES;
    for (guint i = 0; i < workloads->len; i++)
        target->families |= ((const ClnBenchWorkload *)workloads->pdata[i])->families;
    if (!target->endpoint.host &&
        !cln_bench_temp_server_start(&bench->temp_server, &bench->loop, target, error))
        return FALSE;
    if (target->pid && !cln_bench_process_cpu(target->pid, &(guint64){0}, error))
        return FALSE;
    g_autoptr(ClnBenchSession) session = cln_bench_session_open(&bench->loop, target, error);
    return session && target->protocol->prepare(session, &bench->setup, error);
}

/* Measuring */

static gboolean run_and_report(Bench *bench, const ClnBenchPhase *phase, GError **error)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(ClnBenchResult));
    gboolean is_done = cln_bench_phase_run(phase, results, error);
    for (guint i = 0; is_done && i < results->len; i++)
        is_done =
            cln_bench_report_add(&bench->report, &g_array_index(results, ClnBenchResult, i), error);
    return is_done;
}

static ClnBenchPhase floor_phase(Bench *bench, double warm_up, double seconds)
{
    return (ClnBenchPhase){&bench->loop,
                           &bench->floor,
                           &bench->floor_plan,
                           &bench->floor_group,
                           1,
                           .timing = {.warm_up = warm_up, .seconds = seconds, .runs = 1}};
}

static gboolean measure_floor(Bench *bench, GError **error)
{
    const ClnBenchTiming *timing = &bench->options->timing;
    bench->floor.endpoint.timeout = bench->target.endpoint.timeout;
    bench->floor_plan = cln_bench_plan(bench->options->scale, CLN_BENCH_VALUE_SIZE);
    bench->floor_group = cln_bench_find_workload("write")->groups[0];
    bench->floor_group.name = "floor";
    const ClnBenchPhase phase = floor_phase(bench, timing->warm_up, timing->seconds);
    return run_and_report(bench, &phase, error);
}

static gboolean measure(Bench *bench, const ClnBenchGroup *groups, guint count, GError **error)
{
    const ClnBenchOptions *options = bench->options;
    const ClnBenchPhase floor =
        floor_phase(bench, 0, MIN(options->timing.seconds, SHORT_FLOOR_SECONDS));
    const ClnBenchPhase phase = {&bench->loop,
                                 &bench->target,
                                 &bench->plan,
                                 groups,
                                 count,
                                 options->timing,
                                 .floor = options->lists_runs ? &floor : NULL};
    return run_and_report(bench, &phase, error);
}

static gboolean measure_fill(Bench *bench, ClnBenchGroup fill, GError **error)
{
    if (cln_bench_has_family(bench->target.protocol->append_only, fill.family))
        fill.clients = 1;
    return measure(bench, &fill, 1, error);
}

static gboolean measure_workload(Bench *bench, ClnBenchWorkload workload, GError **error)
{
    for (const ClnBenchGroup *const *fill = workload.fills; *fill; fill++) {
        if (g_hash_table_add(bench->filled, (gpointer)*fill) && !measure_fill(bench, **fill, error))
            return FALSE;
    }
    guint count = 0;
    for (; workload.groups[count].name; count++) {
        if (bench->options->clients && !workload.groups[count].rate)
            workload.groups[count].clients = bench->options->clients;
    }
    return measure(bench, workload.groups, count, error);
}

static gboolean measure_all(Bench *bench, GError **error)
{
    const GPtrArray *workloads = bench->options->workloads;
    bench->plan = cln_bench_plan(bench->options->scale, bench->options->value_size);
    bench->report = (ClnBenchReport){bench->options, &bench->target, &bench->setup};
    cln_bench_report_begin(&bench->report);
    gboolean is_done = measure_floor(bench, error);
    for (guint i = 0; is_done && i < workloads->len; i++)
        is_done = measure_workload(bench, *(const ClnBenchWorkload *)workloads->pdata[i], error);
    return is_done;
}

/* Cleaning up */

static gboolean drop_keyspace(Bench *bench, GError **error)
{
    g_autoptr(ClnBenchSession) session =
        cln_bench_session_open(&bench->loop, &bench->target, error);
    if (session && bench->target.protocol->drop_keyspace(session, error))
        return TRUE;
    g_prefix_error(error, "could not drop the keyspace " CLN_BENCH_KEYSPACE ": ");
    return FALSE;
}

/* Moves *@next into *@failure. If both are set, the result has the first one's code and both
 * messages. */
static void combine_errors(GError **failure, GError **next)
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
    if (bench->report.results &&
        !cln_bench_report_finish(&bench->report, *failure, *failure ? NULL : &next))
        combine_errors(failure, &next);
    if (bench->temp_server.folder && (cln_bench_error_is(*failure, CLN_BENCH_NO_ANSWER) ||
                                      cln_bench_error_is(*failure, CLN_BENCH_REFUSED)))
        cln_bench_temp_server_explain(&bench->temp_server, *failure);
    if (bench->setup.owns_keyspace && !drop_keyspace(bench, &next))
        combine_errors(failure, &next);
    if (!cln_bench_temp_server_remove(&bench->temp_server, &next))
        combine_errors(failure, &next);
}

gboolean cln_bench_run(const ClnBenchOptions *options, int *signal, GError **error)
{
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    Bench bench = {options, .target = options->target, .filled = filled};
    GError *failure = NULL;
    *signal = 0;
    /* The fork comes first, so that the child has no handler or socket of the parent's. */
    if (cln_bench_null_server_start(&bench.floor, &failure) &&
        cln_bench_loop_open(&bench.loop, &failure)) {
        if (prepare(&bench, &failure))
            measure_all(&bench, &failure);
        clean_up(&bench, &failure);
        *signal = bench.loop.signal;
        cln_bench_loop_close(&bench.loop);
    }
    cln_bench_process_end(&bench.floor.pid);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
