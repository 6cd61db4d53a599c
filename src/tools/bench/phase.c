#include "tools/bench/phase.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/status-line.h"
#include "tools/bench/error.h"
#include "tools/bench/histogram.h"
#include "tools/bench/process.h"
#include "tools/bench/warm-up.h"

#define CHECK_PERIOD (CLN_BENCH_SECOND / 5)
#define DISK_PERIOD CLN_BENCH_SECOND /* longer, since no reply is read while files are listed */
#define NEVER G_MAXUINT64

typedef struct Run Run;

typedef struct {
    const ClnBenchGroup *group;
    guint64 sent;   /* calls so far */
    guint64 length; /* the calls that a fill makes, or 0 */
    guint64 ended;  /* the time of the last reply */
    guint64 payload;
    ClnHistogram latencies;
} GroupStats;

typedef struct {
    Run *run;
    GroupStats *stats;
    ClnBenchHistory history;
    ClnBenchSession *session;
    ClnBenchCall call;
    gboolean is_waiting; /* for the reply to @call */
    /* The time from which the call's latency counts. A paced client that has fallen behind sends
     * the call later than this. The server caused that delay, so it is part of the latency. */
    guint64 due;
    guint64 sent; /* the time from which the call's timeout counts */
} Client;

struct Run {
    const ClnBenchPhase *phase;
    GroupStats group_stats[CLN_BENCH_MAX_GROUPS];
    Client *clients;
    guint n_clients, n_finished;
    guint64 start, deadline, memory;
    guint64 warm_up; /* how long it took */
    gboolean is_steady;
    guint64 disk, peak_disk, disk_sampled_at;
    int timer_fd; /* for pacing, since libuv's timers are only good to a millisecond */
    uv_poll_t *timer;
    GError *error; /* the first error, which ends the run */
};

static void run_clear(Run *run)
{
    for (guint i = 0; i < run->n_clients; i++)
        g_clear_pointer(&run->clients[i].session, cln_bench_session_free);
    g_free(run->clients);
    g_clear_pointer(&run->timer, cln_bench_handle_free);
    if (run->timer_fd >= 0)
        close(run->timer_fd);
    g_clear_error(&run->error);
}

/* Calls */

static gboolean has_more(const Client *client)
{
    const GroupStats *stats = client->stats;
    return stats->length ? stats->sent < stats->length : client->due < client->run->deadline;
}

static void send_call(Client *client)
{
    Run *run = client->run;
    GroupStats *stats = client->stats;
    client->call = stats->group->next(run->phase->plan, stats->sent++, &client->history);
    client->history.calls++;
    client->is_waiting = TRUE;
    client->sent = stats->group->rate ? uv_hrtime() : client->due;
    run->phase->target->protocol->send(client->session, &client->call, &run->error);
}

/* Sends the paced clients' calls that are due, and sets the timer for the next one. */
static void send_due_calls(Run *run)
{
    guint64 now = uv_hrtime(), next = 0; /* 0 disarms the timer */
    for (Client *client = run->clients; client < run->clients + run->n_clients && !run->error;
         client++) {
        if (!client->stats->group->rate || client->is_waiting || !has_more(client))
            continue;
        if (client->due <= now)
            send_call(client);
        else if (!next || client->due < next)
            next = client->due;
    }
    const struct itimerspec when = {
        .it_value = {(time_t)(next / CLN_BENCH_SECOND), (long)(next % CLN_BENCH_SECOND)}};
    timerfd_settime(run->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

/* The timerfd is not read: setting it again clears its expiry. */
static void on_timer(uv_poll_t *timer, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    send_due_calls(timer->data);
}

static void schedule_next_call(Client *client, guint64 paced_due)
{
    gboolean is_paced = client->stats->group->rate > 0;
    client->due = is_paced ? paced_due : uv_hrtime();
    if (!has_more(client)) {
        client->due = NEVER;
        client->run->n_finished++;
    } else if (is_paced) {
        send_due_calls(client->run);
    } else {
        send_call(client);
    }
}

static guint64 period_of(const ClnBenchGroup *group)
{
    return group->rate ? CLN_BENCH_SECOND / group->rate : 0;
}

static void on_input(gpointer data)
{
    Client *client = data;
    Run *run = client->run;
    guint64 now = uv_hrtime();
    if (run->error)
        return;
    if (client->session->connection.error) {
        run->error = g_error_copy(client->session->connection.error);
    } else if (!client->is_waiting) {
        g_set_error(&run->error, CLN_BENCH_ERROR, CLN_BENCH_WRONG, "a reply came to no call");
    } else if (run->phase->target->protocol->receive(client->session, &client->call, &run->error)) {
        client->is_waiting = FALSE;
        client->stats->ended = now;
        client->stats->payload += cln_bench_payload(&client->call);
        cln_histogram_add(&client->stats->latencies, now - client->due);
        schedule_next_call(client, client->due + period_of(client->stats->group));
    }
}

/* A pass: every client starts, and goes on until the time is up or the fill is done */

static void sample_disk(Run *run, guint64 now)
{
    const char *folder = run->phase->target->data_dir;
    run->disk = folder ? cln_bench_disk_usage(folder) : 0;
    run->peak_disk = MAX(run->peak_disk, run->disk);
    run->disk_sampled_at = now;
}

/* Looks for calls that have timed out, samples the memory and the disk, and updates the status
 * line. */
static void check_progress(Run *run, const char *stage, guint64 now)
{
    for (const Client *client = run->clients; client < run->clients + run->n_clients && !run->error;
         client++) {
        if (client->is_waiting)
            cln_bench_connection_check(&client->session->connection, client->sent, &run->error);
    }
    guint64 memory =
        run->phase->target->pid ? cln_bench_process_memory(run->phase->target->pid) : 0;
    run->memory = MAX(run->memory, memory);
    if (now - run->disk_sampled_at >= DISK_PERIOD || run->n_finished == run->n_clients)
        sample_disk(run, now);

    const GroupStats *stats = &run->group_stats[0];
    double share = stats->length
                       ? (double)stats->latencies.count / (double)stats->length
                       : (double)(now - run->start) / (double)(run->deadline - run->start);
    double rate = (double)stats->latencies.count * CLN_BENCH_SECOND / (double)(now - run->start);
    double p99_ms = (double)cln_histogram_quantile(&stats->latencies, 990) / 1e6;
    g_autofree char *text = g_strdup_printf("%8.0f calls/s  p99 %.2f ms  %s", rate, p99_ms, stage);
    cln_status_line_show(stats->group->name, share, text);
}

static gboolean make_pass(Run *run, const char *stage, double seconds, GError **error)
{
    for (guint i = 0; i < run->phase->n_groups; i++) {
        memset(&run->group_stats[i].latencies, 0, sizeof(ClnHistogram));
        run->group_stats[i].payload = 0;
    }
    run->n_finished = 0;
    run->memory = run->peak_disk = 0;
    run->start = run->disk_sampled_at = uv_hrtime();
    run->deadline = run->start + (guint64)(seconds * CLN_BENCH_SECOND);
    for (guint i = 0; i < run->n_clients && !run->error; i++) {
        Client *client = &run->clients[i];
        /* Paced clients take turns, evenly spaced. */
        const ClnBenchGroup *group = client->stats->group;
        schedule_next_call(client,
                           run->start + period_of(group) * client->history.number / group->clients);
    }

    for (guint64 checked = run->start; !run->error && run->n_finished < run->n_clients;) {
        /* A separate error, because the iteration's callbacks may set run->error. */
        GError *interruption = NULL;
        if (!cln_bench_loop_iterate(run->phase->loop, &interruption)) {
            g_clear_error(&run->error);
            run->error = interruption;
        }
        guint64 now = uv_hrtime();
        if (now - checked >= CHECK_PERIOD || run->n_finished == run->n_clients)
            check_progress(run, stage, checked = now);
    }
    cln_status_line_clear();
    if (!run->error)
        return TRUE;
    g_propagate_error(error, g_error_copy(run->error));
    return FALSE;
}

/* A phase: connecting, the warm-up and the measured runs */

static gboolean add_client(Run *run, GroupStats *stats, guint number, GError **error)
{
    const ClnBenchTarget *target = run->phase->target;
    Client *client = &run->clients[run->n_clients++];
    *client = (Client){run,
                       stats,
                       {number},
                       cln_bench_session_open(run->phase->loop, target, error),
                       .due = NEVER};
    if (!client->session ||
        (target->protocol->handshake && !target->protocol->handshake(client->session, error)))
        return FALSE;
    client->session->connection.on_input = on_input;
    client->session->connection.data = client;
    return TRUE;
}

static gboolean add_clients(Run *run, GError **error)
{
    const ClnBenchPhase *phase = run->phase;
    guint total = 0;
    for (guint i = 0; i < phase->n_groups; i++)
        total += phase->groups[i].clients;
    g_assert(total && phase->n_groups <= CLN_BENCH_MAX_GROUPS);
    run->clients = g_new0(Client, total);
    for (guint i = 0; i < phase->n_groups; i++) {
        GroupStats *stats = &run->group_stats[i];
        stats->group = &phase->groups[i];
        stats->length = stats->group->is_fill ? phase->plan->fill_calls[stats->group->family] : 0;
        for (guint number = 0; number < stats->group->clients; number++) {
            if (!add_client(run, stats, number, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean add_timer(Run *run, GError **error)
{
    run->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (run->timer_fd < 0)
        return cln_bench_fail(error, CLN_BENCH_FAILED, "could not make a timer: %s",
                              g_strerror(errno));
    run->timer = g_new(uv_poll_t, 1);
    uv_poll_init(&run->phase->loop->uv, run->timer, run->timer_fd);
    run->timer->data = run;
    uv_poll_start(run->timer, UV_READABLE, on_timer);
    return TRUE;
}

/* Totals since the processes started. */
typedef struct {
    guint64 server_cpu, client_cpu, written;
} Usage;

static gboolean read_usage(const ClnBenchTarget *target, Usage *out, GError **error)
{
    *out = (Usage){.written = target->pid ? cln_bench_process_written(target->pid) : 0};
    return cln_bench_process_cpu(getpid(), &out->client_cpu, error) &&
           (!target->pid ||
            cln_bench_process_cpu_with_children(target->pid, &out->server_cpu, error));
}

static ClnBenchResult summarize_group(const Run *run, const GroupStats *stats)
{
    const ClnHistogram *latencies = &stats->latencies;
    guint64 ended = stats->length ? stats->ended : MAX(stats->ended, run->deadline);
    return (ClnBenchResult){
        .name = stats->group->name,
        .clients = stats->group->clients,
        .calls = latencies->count,
        .elapsed = ended - run->start,
        .p50 = cln_histogram_quantile(latencies, 500),
        .p99 = cln_histogram_quantile(latencies, 990),
        .p999 = cln_histogram_quantile(latencies, 999),
        .max = latencies->max,
        .payload = stats->payload,
        .warm_up = run->warm_up,
        .is_steady = run->is_steady,
        .server_memory = run->memory,
        .disk = run->disk,
        .peak_disk = run->peak_disk,
    };
}

/* Sets the figures that a result has only if its group ran alone. */
static void charge_server(const Run *run, const Usage *before, const Usage *after,
                          ClnBenchResult *result)
{
    if (run->phase->n_groups > 1 || !result->calls)
        return;
    /* The CPU of a child that has ended is rounded down, so the total can fall a little. */
    guint64 cpu = after->server_cpu - MIN(before->server_cpu, after->server_cpu);
    result->server_cpu = (double)cpu / (double)result->calls;
    result->written = after->written - MIN(before->written, after->written);
}

static gboolean warm_up(Run *run, GError **error)
{
    const ClnBenchPhase *phase = run->phase;
    guint64 start = uv_hrtime(), limit = (guint64)(phase->timing.max_warm_up * CLN_BENCH_SECOND);
    ClnBenchWarmUp passes = {0};
    do {
        Usage before, after;
        if (!read_usage(phase->target, &before, error) ||
            !make_pass(run, "warming up", phase->timing.warm_up, error) ||
            !read_usage(phase->target, &after, error))
            return FALSE;
        /* Where there are two groups, the first is paced, so its rate says nothing. */
        ClnBenchResult result = summarize_group(run, &run->group_stats[phase->n_groups - 1]);
        charge_server(run, &before, &after, &result);
        run->is_steady =
            cln_bench_warm_up_add(&passes, cln_bench_result_rate(&result), result.server_cpu);
        run->warm_up = uv_hrtime() - start;
    } while (!run->is_steady && run->warm_up < limit);
    return TRUE;
}

/* The phase's own clients stay connected, and idle. */
static gboolean measure_floor(const ClnBenchPhase *phase, double *out_cpu, GError **error)
{
    if (!phase->floor)
        return TRUE;
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(ClnBenchResult));
    if (!cln_bench_phase_run(phase->floor, results, error))
        return FALSE;
    *out_cpu = g_array_index(results, ClnBenchResult, 0).server_cpu;
    return TRUE;
}

/* *@floor_cpu is that of the floor before the run, and is set to that of the one after it. */
static gboolean measure_run(Run *run, double *floor_cpu, GArray *results, GError **error)
{
    const ClnBenchPhase *phase = run->phase;
    double floor_before = *floor_cpu;
    Usage before, after, after_floor;
    if (!read_usage(phase->target, &before, error) ||
        !make_pass(run, "", phase->timing.seconds, error) ||
        !read_usage(phase->target, &after, error) || !measure_floor(phase, floor_cpu, error) ||
        !read_usage(phase->target, &after_floor, error))
        return FALSE;
    for (guint i = 0; i < phase->n_groups; i++) {
        ClnBenchResult result = summarize_group(run, &run->group_stats[i]);
        /* A server catches up on its background work while the floor runs, and that must not be
         * free. But a fill can be so short that earlier workloads' work would outweigh its own. */
        charge_server(run, &before, phase->groups[0].is_fill ? &after : &after_floor, &result);
        if (phase->n_groups == 1 && result.calls)
            result.client_cpu =
                (double)(after.client_cpu - before.client_cpu) / (double)result.calls;
        result.floor_cpu = (floor_before + *floor_cpu) / 2;
        g_array_append_val(results, result);
    }
    return TRUE;
}

static gboolean measure(Run *run, GArray *results, GError **error)
{
    const ClnBenchPhase *phase = run->phase;
    gboolean is_fill = phase->groups[0].is_fill;
    double floor_cpu = 0;
    gboolean is_done = add_timer(run, error) && add_clients(run, error) &&
                       (is_fill || phase->timing.warm_up <= 0 || warm_up(run, error)) &&
                       measure_floor(phase, &floor_cpu, error);
    for (guint i = 0; is_done && i < (is_fill ? 1 : phase->timing.runs); i++)
        is_done = measure_run(run, &floor_cpu, results, error);
    if (!is_done)
        g_prefix_error(error, "%s: ", phase->groups[0].name);
    return is_done;
}

gboolean cln_bench_phase_run(const ClnBenchPhase *phase, GArray *results, GError **error)
{
    Run run = {phase};
    gboolean is_done = measure(&run, results, error);
    run_clear(&run);
    return is_done;
}
