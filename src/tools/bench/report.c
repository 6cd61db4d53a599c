#include "tools/bench/report.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

#include "net/address.h"
#include "tools/bench/error.h"

static const ClnBenchResult *result_at(const ClnBenchReport *report, guint i)
{
    return &g_array_index(report->results, ClnBenchResult, i);
}

static double floor_cpu_of(const ClnBenchReport *report, const ClnBenchResult *result)
{
    return result->floor_cpu > 0 ? result->floor_cpu : result_at(report, 0)->server_cpu;
}

static double cpu_in_floors(const ClnBenchReport *report, const ClnBenchResult *result)
{
    double floor_cpu = floor_cpu_of(report, result);
    return floor_cpu > 0 ? result->server_cpu / floor_cpu : 0;
}

/* Whether its warm-up went on until the figures were steady or the time was up. */
static gboolean awaited_steadiness(const ClnBenchReport *report, const ClnBenchResult *result)
{
    return report->options->timing.max_warm_up > 0 && result->warm_up &&
           result != result_at(report, 0);
}

static double megabytes(guint64 bytes)
{
    return (double)bytes / (1 << 20);
}

static double ratio(guint64 amount, guint64 unit)
{
    return unit ? (double)amount / (double)unit : 0;
}

static gboolean flush(GError **error)
{
    return (!fflush(stdout) && !ferror(stdout)) ||
           cln_bench_fail(error, CLN_BENCH_FAILED, "could not write the results: %s",
                          g_strerror(errno));
}

/* The tables */

static void print_heading(const ClnBenchReport *report)
{
    const ClnBenchEndpoint *endpoint = &report->target->endpoint;
    g_autofree char *address = cln_address_format(endpoint->host, endpoint->port);
    printf("%s, %s %s, scale %g, %g s for each workload\n\n",
           report->options->target.endpoint.host ? address
                                                 : "A temporary Colonnade " PACKAGE_VERSION,
           report->target->protocol->title, report->setup->version, report->options->scale,
           report->options->timing.seconds);
    printf("%-14s %8s %8s %8s %8s %8s %8s %6s %6s\n", "", "calls/s", "p50 ms", "p99 ms", "p99.9 ms",
           "max ms", "CPU us", "F", "MB");
}

/* Prints three significant digits if @max_decimals allows it, or a dash for an unknown figure. */
static void print_figure(double figure, int width, int max_decimals)
{
    int decimals = 3 - (figure >= 1) - (figure >= 10) - (figure >= 100);
    if (figure > 0)
        printf(" %*.*f", width, MIN(decimals, max_decimals), figure);
    else
        printf(" %*s", width, "-");
}

static void print_row(const ClnBenchReport *report, const ClnBenchResult *result)
{
    const guint64 latencies[] = {result->p50, result->p99, result->p999, result->max};
    printf("%-14s", result->name);
    print_figure(cln_bench_result_rate(result), 8, 1);
    for (gsize i = 0; i < G_N_ELEMENTS(latencies); i++)
        print_figure((double)latencies[i] / 1e6, 8, 3);
    print_figure(result->server_cpu / 1e3, 8, 1);
    print_figure(cpu_in_floors(report, result), 6, 1);
    print_figure(megabytes(result->server_memory), 6, 0);
    puts(awaited_steadiness(report, result) && !result->is_steady ? "  not steady" : "");
}

/* Prints the lines that put columns, if anything is known of their use of the disk. */
static void print_disk_table(const ClnBenchReport *report)
{
    gboolean has_begun = FALSE;
    for (guint i = 0; i < report->results->len; i++) {
        const ClnBenchResult *result = result_at(report, i);
        if (!result->payload || (!result->written && !result->disk))
            continue;
        if (!has_begun)
            printf("\n%-14s %12s %12s %10s %8s %8s\n", "", "payload B", "written B", "x payload",
                   "disk MB", "peak MB");
        has_begun = TRUE;
        printf("%-14s", result->name);
        print_figure(ratio(result->payload, result->calls), 12, 0);
        print_figure(ratio(result->written, result->calls), 12, 0);
        print_figure(ratio(result->written, result->payload), 10, 2);
        print_figure(megabytes(result->disk), 8, 1);
        print_figure(megabytes(result->peak_disk), 8, 1);
        putchar('\n');
    }
    if (has_begun)
        puts("\nThe payload is the names and values that a call puts, and written is what the "
             "server\n"
             "wrote to storage for it, in bytes. Disk is what all its files then held.");
}

static void print_ending(const ClnBenchReport *report)
{
    puts("\nCPU is the server's for each call, in microseconds and as a multiple of the floor's "
         "(F).\n"
         "The floor is a server that only reads and writes its socket. MB is resident memory.");
    if (!report->target->pid)
        puts("For the CPU, memory and writes of a server on this machine, give its --pid.");
    if (!report->target->data_dir)
        puts("For the disk that it holds, give its --data-dir.");
    print_disk_table(report);
}

/* JSON */

/* A figure of 0 is unknown. */
static void set_figure(json_t *object, const char *name, double figure)
{
    json_object_set_new(object, name, figure > 0 ? json_real(figure) : json_null());
}

static json_t *result_json(const ClnBenchReport *report, const ClnBenchResult *result)
{
    json_t *object = json_object();
    json_object_set_new(object, "clients", json_integer(result->clients));
    json_object_set_new(object, "calls", json_integer((json_int_t)result->calls));
    set_figure(object, "seconds", (double)result->elapsed / CLN_BENCH_SECOND);
    set_figure(object, "calls_per_second", cln_bench_result_rate(result));
    set_figure(object, "p50_us", (double)result->p50 / 1e3);
    set_figure(object, "p99_us", (double)result->p99 / 1e3);
    set_figure(object, "p999_us", (double)result->p999 / 1e3);
    set_figure(object, "max_us", (double)result->max / 1e3);
    set_figure(object, "server_cpu_us", result->server_cpu / 1e3);
    set_figure(object, "server_cpu_floors", cpu_in_floors(report, result));
    set_figure(object, "floor_cpu_us", floor_cpu_of(report, result) / 1e3);
    set_figure(object, "server_memory_mb", megabytes(result->server_memory));
    set_figure(object, "client_cpu_us", result->client_cpu / 1e3);
    json_object_set_new(object, "payload_bytes", json_integer((json_int_t)result->payload));
    set_figure(object, "written_bytes_per_call", ratio(result->written, result->calls));
    set_figure(object, "write_amplification", ratio(result->written, result->payload));
    set_figure(object, "disk_mb", megabytes(result->disk));
    set_figure(object, "peak_disk_mb", megabytes(result->peak_disk));
    set_figure(object, "warm_up_seconds", (double)result->warm_up / CLN_BENCH_SECOND);
    json_object_set_new(object, "steady",
                        awaited_steadiness(report, result) ? json_boolean(result->is_steady)
                                                           : json_null());
    return object;
}

static void add_result(const ClnBenchReport *report, const ClnBenchResult *result, json_t *results)
{
    if (!report->options->lists_runs) {
        json_object_set_new(results, result->name, result_json(report, result));
        return;
    }
    if (!json_object_get(results, result->name))
        json_object_set_new(results, result->name, json_array());
    json_array_append_new(json_object_get(results, result->name), result_json(report, result));
}

static void print_json(const ClnBenchReport *report, const GError *failure)
{
    json_auto_t *object = json_object();
    json_object_set_new(object, "colonnade", json_string(PACKAGE_VERSION));
    json_object_set_new(object, "api", json_string(report->target->protocol->name));
    json_object_set_new(object, "api_version", json_string(report->setup->version));
    json_object_set_new(object, "scale", json_real(report->options->scale));
    json_t *results = json_object();
    for (guint i = 0; i < report->results->len; i++)
        add_result(report, result_at(report, i), results);
    json_object_set_new(object, "results", results);
    if (failure) {
        g_autofree char *message = g_utf8_make_valid(failure->message, -1);
        json_object_set_new(object, "error", json_string(message));
    }
    g_autofree char *text = json_dumps(object, JSON_INDENT(2));
    puts(text);
}

/* The report */

void cln_bench_report_begin(ClnBenchReport *report)
{
    report->results = g_array_new(FALSE, FALSE, sizeof(ClnBenchResult));
    if (!report->options->as_json)
        print_heading(report);
}

gboolean cln_bench_report_add(ClnBenchReport *report, const ClnBenchResult *result, GError **error)
{
    g_array_append_vals(report->results, result, 1);
    if (!report->options->as_json)
        print_row(report, result_at(report, report->results->len - 1));
    return flush(error);
}

gboolean cln_bench_report_finish(ClnBenchReport *report, const GError *failure, GError **error)
{
    if (report->options->as_json)
        print_json(report, failure);
    else if (!failure)
        print_ending(report);
    g_array_unref(report->results);
    return flush(error);
}
