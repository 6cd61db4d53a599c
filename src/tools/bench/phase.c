#include "tools/bench/phase.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/status.h"
#include "tools/bench/failure.h"
#include "tools/bench/process.h"
#include "tools/bench/progress.h"

#define SURVEY_PERIOD (CLN_BENCH_SECOND / 5)
#define NEVER G_MAXUINT64

typedef struct Run Run;

typedef struct {
    const ClnBenchLane *lane;
    guint64 sent, length, ended;
    ClnHistogram latencies;
} Tally;

typedef struct {
    Run *run;
    Tally *tally;
    guint number; /* in its lane */
    ClnBenchSession *session;
    ClnBenchCall call;
    gboolean is_waiting; /* for the reply to @call */
    /* What its latency counts from. A paced client that has fallen behind sends a call later than
     * that, and the delay is the server's doing, so it must count. */
    guint64 due;
    guint64 sent; /* what its timeout counts from */
} Client;

struct Run {
    const ClnBenchPhase *phase;
    Tally tallies[CLN_BENCH_MOST_LANES];
    Client *clients;
    guint n_clients, n_finished;
    guint64 start, deadline, memory;
    int alarm_fd; /* for pacing, since libuv's timers are only good to a millisecond */
    uv_poll_t *alarm;
    GError *error; /* the first; it ends the run */
};

static void run_clear(Run *run)
{
    for (guint i = 0; i < run->n_clients; i++)
        g_clear_pointer(&run->clients[i].session, cln_bench_session_free);
    g_free(run->clients);
    g_clear_pointer(&run->alarm, cln_bench_handle_free);
    if (run->alarm_fd >= 0)
        close(run->alarm_fd);
    g_clear_error(&run->error);
}

/* Calls */

static gboolean has_more(const Client *client)
{
    const Tally *tally = client->tally;
    return tally->length ? tally->sent < tally->length : client->due < client->run->deadline;
}

static void send_call(Client *client)
{
    Run *run = client->run;
    Tally *tally = client->tally;
    client->call = tally->lane->next(run->phase->plan, tally->sent++, client->number);
    client->is_waiting = TRUE;
    client->sent = tally->lane->mode ? uv_hrtime() : client->due;
    run->phase->target->protocol->send(client->session, &client->call, &run->error);
}

/* Sends what is due from the paced clients, and sets the alarm for what is not. */
static void keep_pace(Run *run)
{
    guint64 now = uv_hrtime(), next = 0; /* which turns the alarm off */
    for (Client *client = run->clients; client < run->clients + run->n_clients && !run->error;
         client++) {
        if (!client->tally->lane->mode || client->is_waiting || !has_more(client))
            continue;
        if (client->due <= now)
            send_call(client);
        else if (!next || client->due < next)
            next = client->due;
    }
    const struct itimerspec when = {
        .it_value = {(time_t)(next / CLN_BENCH_SECOND), (long)(next % CLN_BENCH_SECOND)}};
    timerfd_settime(run->alarm_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

/* Setting the alarm again is what quiets it. */
static void on_alarm(uv_poll_t *alarm, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED)
{
    keep_pace(alarm->data);
}

static void go_on(Client *client, guint64 paced_due)
{
    gboolean is_paced = client->tally->lane->mode > 0;
    client->due = is_paced ? paced_due : uv_hrtime();
    if (!has_more(client)) {
        client->due = NEVER;
        client->run->n_finished++;
    } else if (is_paced) {
        keep_pace(client->run);
    } else {
        send_call(client);
    }
}

static guint64 period_of(const ClnBenchLane *lane)
{
    return lane->mode ? CLN_BENCH_SECOND / lane->mode : 0;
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
        client->tally->ended = now;
        cln_histogram_add(&client->tally->latencies, now - client->due);
        go_on(client, client->due + period_of(client->tally->lane));
    }
}

/* A pass: every client starts, and goes on until the time is up or the fill is done */

static void survey(Run *run, const char *stage, guint64 now)
{
    for (const Client *client = run->clients; client < run->clients + run->n_clients && !run->error;
         client++) {
        if (client->is_waiting)
            cln_bench_connection_check(&client->session->connection, client->sent, &run->error);
    }
    guint64 memory =
        run->phase->target->pid ? cln_bench_process_memory(run->phase->target->pid) : 0;
    run->memory = MAX(run->memory, memory);

    const Tally *tally = &run->tallies[0];
    double share = tally->length
                       ? (double)tally->latencies.count / (double)tally->length
                       : (double)(now - run->start) / (double)(run->deadline - run->start);
    cln_bench_progress_show(tally->lane->name, stage, share, now - run->start, &tally->latencies);
}

static gboolean make_pass(Run *run, const char *stage, double seconds, GError **error)
{
    for (guint i = 0; i < run->phase->n_lanes; i++)
        memset(&run->tallies[i].latencies, 0, sizeof(ClnHistogram));
    run->n_finished = 0;
    run->memory = 0;
    run->start = uv_hrtime();
    run->deadline = run->start + (guint64)(seconds * CLN_BENCH_SECOND);
    for (guint i = 0; i < run->n_clients && !run->error; i++) {
        Client *client = &run->clients[i];
        /* Paced clients take turns, evenly spaced. */
        const ClnBenchLane *lane = client->tally->lane;
        go_on(client, run->start + period_of(lane) * client->number / lane->clients);
    }

    for (guint64 surveyed = run->start; !run->error && run->n_finished < run->n_clients;) {
        /* Not into the run's error, which the turn's events may set. */
        GError *interruption = NULL;
        if (!cln_bench_loop_turn(run->phase->loop, &interruption)) {
            g_clear_error(&run->error);
            run->error = interruption;
        }
        guint64 now = uv_hrtime();
        if (now - surveyed >= SURVEY_PERIOD || run->n_finished == run->n_clients)
            survey(run, stage, surveyed = now);
    }
    cln_status_clear();
    if (!run->error)
        return TRUE;
    g_propagate_error(error, g_error_copy(run->error));
    return FALSE;
}

/* The whole */

static gboolean add_client(Run *run, Tally *tally, guint number, GError **error)
{
    const ClnBenchTarget *target = run->phase->target;
    Client *client = &run->clients[run->n_clients++];
    *client = (Client){run, tally, number, cln_bench_session_open(run->phase->loop, target, error),
                       .due = NEVER};
    if (!client->session || !target->protocol->greet(client->session, error))
        return FALSE;
    client->session->connection.on_input = on_input;
    client->session->connection.data = client;
    return TRUE;
}

static gboolean add_clients(Run *run, GError **error)
{
    const ClnBenchPhase *phase = run->phase;
    guint total = 0;
    for (guint i = 0; i < phase->n_lanes; i++)
        total += phase->lanes[i].clients;
    g_assert(total && phase->n_lanes <= CLN_BENCH_MOST_LANES);
    run->clients = g_new0(Client, total);
    for (guint i = 0; i < phase->n_lanes; i++) {
        Tally *tally = &run->tallies[i];
        tally->lane = &phase->lanes[i];
        tally->length = tally->lane->length ? tally->lane->length(phase->plan) : 0;
        for (guint number = 0; number < tally->lane->clients; number++) {
            if (!add_client(run, tally, number, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean add_alarm(Run *run, GError **error)
{
    run->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (run->alarm_fd < 0)
        return cln_bench_fail(error, CLN_BENCH_FAILED, "could not make a timer: %s",
                              g_strerror(errno));
    run->alarm = g_new(uv_poll_t, 1);
    uv_poll_init(cln_bench_loop_uv(run->phase->loop), run->alarm, run->alarm_fd);
    run->alarm->data = run;
    uv_poll_start(run->alarm, UV_READABLE, on_alarm);
    return TRUE;
}

typedef struct {
    guint64 server, client;
} Cpu;

static gboolean read_cpu(const ClnBenchTarget *target, Cpu *out, GError **error)
{
    *out = (Cpu){0};
    return cln_bench_process_cpu(getpid(), &out->client, error) &&
           (!target->pid || cln_bench_process_cpu(target->pid, &out->server, error));
}

static ClnBenchResult sum_up(const Run *run, const Tally *tally)
{
    const ClnHistogram *latencies = &tally->latencies;
    guint64 ended = tally->length ? tally->ended : MAX(tally->ended, run->deadline);
    return (ClnBenchResult){
        .name = tally->lane->name,
        .clients = tally->lane->clients,
        .calls = latencies->count,
        .elapsed = ended - run->start,
        .p50 = cln_histogram_quantile(latencies, 500),
        .p99 = cln_histogram_quantile(latencies, 990),
        .p999 = cln_histogram_quantile(latencies, 999),
        .max = latencies->max,
        .server_memory = run->memory,
    };
}

static gboolean measure(Run *run, ClnBenchResult *results, GError **error)
{
    const ClnBenchPhase *phase = run->phase;
    Cpu before, after;
    gboolean warms_up = phase->warm_up > 0 && !phase->lanes[0].length;
    if (!add_alarm(run, error) || !add_clients(run, error) ||
        (warms_up && !make_pass(run, "warming up", phase->warm_up, error)) ||
        !read_cpu(phase->target, &before, error) || !make_pass(run, "", phase->seconds, error) ||
        !read_cpu(phase->target, &after, error)) {
        g_prefix_error(error, "%s: ", phase->lanes[0].name);
        return FALSE;
    }
    for (guint i = 0; i < phase->n_lanes; i++)
        results[i] = sum_up(run, &run->tallies[i]);
    if (phase->n_lanes == 1 && results->calls) {
        results->server_cpu = (double)(after.server - before.server) / (double)results->calls;
        results->client_cpu = (double)(after.client - before.client) / (double)results->calls;
    }
    return TRUE;
}

gboolean cln_bench_phase_run(const ClnBenchPhase *phase, ClnBenchResult *results, GError **error)
{
    Run run = {phase};
    gboolean is_done = measure(&run, results, error);
    run_clear(&run);
    return is_done;
}
