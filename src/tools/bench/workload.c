#include "tools/bench/workload.h"

enum {
    CLIENTS = 32,
    FEW_CLIENTS = 4, /* where one call can take a server a tenth of a second */
    BATCH = 100,     /* columns in each call that fills a wide row */

    ROW_WIDTH = 5,
    TIMELINES = 100,
    TIMELINE_PAGE = 100,
    COMMENTS = 50, /* per post */
    COMMENT_FIELDS = 4,
    COMMENT_PAGE = 20,
    SENSORS = 10,
    READINGS_A_SECOND = 100,
    DAY_PAGE = 1000,
    EVENTS = 10,         /* in each write to the series */
    BUCKET_WRITES = 100, /* that fill one of its rows */
    WINDOW_PAGE = 10,
    WRITES_BETWEEN_CHECKS = 100,

    /* Rows of the family Sensors. The first ones are for "append". */
    TODAY = SENSORS,
    YESTERDAY = 2 * SENSORS,
};

/* Scales @size, and rounds it to a multiple of @unit that is at least twice @unit. */
static guint64 scaled(guint64 size, double scale, guint unit)
{
    guint64 units = (guint64)((double)size * scale / unit + 0.5);
    return MAX(units, 2) * unit;
}

ClnBenchPlan cln_bench_plan(double scale, guint value_size)
{
    const guint64 uuid_time_of_1970 = G_GUINT64_CONSTANT(122192928000000000);
    gint64 now = g_get_real_time();
    ClnBenchPlan plan = {
        .rows = scaled(1000000, scale, 1),
        .timeline = scaled(10000, scale, BATCH),
        .posts = scaled(2000, scale, 1),
        .fat = scaled(50000, scale, BATCH),
        .queue = scaled(50000, scale, BATCH),
        .day = scaled(24 * 60 * 60 * READINGS_A_SECOND, scale, DAY_PAGE),
        .blobs = scaled(200, scale, 1),
        .window = scaled(1000, scale, 1),
        .value_size = value_size,
        .first_timestamp = now,
        .last_timestamp = now,
        .last_appended = uuid_time_of_1970 + (guint64)now * 10,
    };
    plan.fill_calls[CLN_BENCH_ROWS] = plan.rows;
    plan.fill_calls[CLN_BENCH_SENSORS] = plan.day / BATCH;
    plan.fill_calls[CLN_BENCH_TIMELINES] = TIMELINES * plan.timeline / BATCH;
    plan.fill_calls[CLN_BENCH_QUEUE] = plan.queue / BATCH;
    plan.fill_calls[CLN_BENCH_COMMENTS] = plan.posts * COMMENTS;
    plan.fill_calls[CLN_BENCH_FAT] = plan.fat / BATCH;
    plan.fill_calls[CLN_BENCH_BLOBS] = plan.blobs;
    return plan;
}

static guint64 draw_below(ClnBenchPlan *plan, guint64 limit)
{
    return cln_bench_mix(++plan->draws * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15)) % limit;
}

/* The calls */

/* No two writes share a timestamp, even if the clock is set back. */
static ClnBenchCall put(ClnBenchPlan *plan, ClnBenchFamilyId family, guint64 row, guint64 first,
                        guint count)
{
    gint64 now = g_get_real_time();
    plan->last_timestamp = MAX(now, plan->last_timestamp + 1);
    return (ClnBenchCall){CLN_BENCH_PUT,
                          family,
                          row,
                          .columns = {first, count},
                          .timestamp = plan->last_timestamp,
                          .value_size = plan->value_size};
}

static ClnBenchCall slice(const ClnBenchPlan *plan, ClnBenchFamilyId family, guint64 row,
                          guint64 first, guint count)
{
    return (ClnBenchCall){CLN_BENCH_SLICE,
                          family,
                          row,
                          .columns = {first, count},
                          .timestamp = plan->first_timestamp,
                          .value_size = plan->value_size,
                          .limit = count};
}

static ClnBenchCall in_super_column(guint64 super, ClnBenchCall call)
{
    call.supers = (ClnBenchRange){super, 1};
    return call;
}

static ClnBenchCall from_first_name(ClnBenchCall call)
{
    call.has_start = TRUE;
    return call;
}

/* The parameters of a group's next(). Most groups need only some of them. */
#define NEXT ClnBenchPlan *plan, guint64 n G_GNUC_UNUSED, ClnBenchHistory *client G_GNUC_UNUSED

static ClnBenchCall fill_row(NEXT)
{
    return put(plan, CLN_BENCH_ROWS, n, 0, ROW_WIDTH);
}

static ClnBenchCall write_row(NEXT)
{
    return fill_row(plan, draw_below(plan, plan->rows), client);
}

static ClnBenchCall read_row(NEXT)
{
    ClnBenchCall call = slice(plan, CLN_BENCH_ROWS, draw_below(plan, plan->rows), 0, ROW_WIDTH);
    call.limit = 100;
    return call;
}

static ClnBenchCall append(NEXT)
{
    return put(plan, CLN_BENCH_SENSORS, n % SENSORS, ++plan->last_appended, 1);
}

static ClnBenchCall fill_timeline(NEXT)
{
    return put(plan, CLN_BENCH_TIMELINES, n % TIMELINES, n / TIMELINES * BATCH + 1, BATCH);
}

static ClnBenchCall read_timeline(NEXT)
{
    guint64 row = draw_below(plan, TIMELINES);
    guint64 newest = TIMELINE_PAGE + draw_below(plan, plan->timeline - TIMELINE_PAGE);
    ClnBenchCall call =
        from_first_name(slice(plan, CLN_BENCH_TIMELINES, row, newest, TIMELINE_PAGE));
    call.is_reversed = TRUE;
    return call;
}

static ClnBenchCall fill_comment(NEXT)
{
    return in_super_column(n % COMMENTS + 1,
                           put(plan, CLN_BENCH_COMMENTS, n / COMMENTS, 0, COMMENT_FIELDS));
}

static ClnBenchCall read_comments(NEXT)
{
    ClnBenchCall call =
        slice(plan, CLN_BENCH_COMMENTS, draw_below(plan, plan->posts), 0, COMMENT_FIELDS);
    call.verb = CLN_BENCH_SLICE_SUPERS;
    call.supers = (ClnBenchRange){COMMENTS, COMMENT_PAGE};
    call.limit = COMMENT_PAGE;
    call.is_reversed = TRUE;
    return call;
}

static ClnBenchCall fill_fat(NEXT)
{
    return in_super_column(1, put(plan, CLN_BENCH_FAT, 0, n * BATCH + 1, BATCH));
}

static ClnBenchCall read_subcolumn(NEXT)
{
    return in_super_column(
        1, from_first_name(slice(plan, CLN_BENCH_FAT, 0, 1 + draw_below(plan, plan->fat), 1)));
}

static ClnBenchCall fill_queue(NEXT)
{
    return put(plan, CLN_BENCH_QUEUE, 0, n * BATCH + 1, BATCH);
}

/* Deletes every column of the queue but the last. */
static ClnBenchCall drain_queue(NEXT)
{
    ClnBenchCall call = fill_queue(plan, n, client);
    call.verb = CLN_BENCH_DELETE;
    call.columns.count -= n + 1 == plan->fill_calls[CLN_BENCH_QUEUE];
    return call;
}

static ClnBenchCall read_queue(NEXT)
{
    return slice(plan, CLN_BENCH_QUEUE, 0, plan->queue, 1);
}

static ClnBenchCall mix(NEXT)
{
    static ClnBenchCall (*const tenths[])(ClnBenchPlan *, guint64, ClnBenchHistory *) = {
        read_row,  read_row,  read_row, read_row,      write_row,
        write_row, write_row, append,   read_timeline, read_comments,
    };
    return tenths[draw_below(plan, G_N_ELEMENTS(tenths))](plan, n, client);
}

static ClnBenchCall fill_day(NEXT)
{
    return put(plan, CLN_BENCH_SENSORS, YESTERDAY, n * BATCH + 1, BATCH);
}

static ClnBenchCall read_day(NEXT)
{
    return from_first_name(
        slice(plan, CLN_BENCH_SENSORS, YESTERDAY, n * DAY_PAGE % plan->day + 1, DAY_PAGE));
}

static ClnBenchCall take_reading(NEXT)
{
    return put(plan, CLN_BENCH_SENSORS, TODAY + client->number, ++plan->last_appended, 1);
}

static ClnBenchCall fill_blob(NEXT)
{
    return put(plan, CLN_BENCH_BLOBS, n, CLN_BENCH_BLOB, 1);
}

static ClnBenchCall write_blob(NEXT)
{
    return fill_blob(plan, draw_below(plan, plan->blobs), client);
}

static ClnBenchCall write_tag(NEXT)
{
    return put(plan, CLN_BENCH_BLOBS, draw_below(plan, plan->blobs), ++plan->last_appended, 1);
}

static ClnBenchCall read_blob(NEXT)
{
    return from_first_name(
        slice(plan, CLN_BENCH_BLOBS, draw_below(plan, plan->blobs), CLN_BENCH_BLOB, 1));
}

/* In "series" and "trim", each client has rows to itself, and now and then reads one to check it.
 * Columns are numbered from the run's first timestamp, to follow those of any earlier run. */

/* Checks come after an even number of writes, and the first one early. */
static gboolean is_time_to_check(const ClnBenchHistory *client)
{
    return client->calls % (WRITES_BETWEEN_CHECKS + 1) == 2;
}

static guint64 bucket_row(const ClnBenchHistory *client, guint64 bucket)
{
    return bucket * CLN_BENCH_MAX_CLIENTS + client->number;
}

/* The slice of the events of the client's write number @write. */
static ClnBenchCall read_events(const ClnBenchPlan *plan, const ClnBenchHistory *client,
                                guint64 write)
{
    return from_first_name(slice(plan, CLN_BENCH_SERIES, bucket_row(client, write / BUCKET_WRITES),
                                 (guint64)plan->first_timestamp + write * EVENTS, EVENTS));
}

/* Reads a bucket that must have expired or, if none is due, the events that were just written.
 * Servers count a TTL in whole seconds, so each of the two allows for one second. */
static ClnBenchCall check_series(const ClnBenchPlan *plan, ClnBenchHistory *client)
{
    gint64 now = g_get_monotonic_time();
    if (client->expired_at && now >= client->expired_at) {
        ClnBenchCall call = read_events(plan, client, client->old_bucket * BUCKET_WRITES);
        call.columns.count = 0;
        client->expired_at = 0;
        return call;
    }
    if (!client->expired_at && client->writes >= BUCKET_WRITES) {
        client->old_bucket = client->writes / BUCKET_WRITES - 1;
        client->expired_at = now + (CLN_BENCH_TTL + 1) * G_TIME_SPAN_SECOND;
    }
    ClnBenchCall call = read_events(plan, client, client->writes - 1);
    call.expires = client->written_at + (CLN_BENCH_TTL - 1) * G_TIME_SPAN_SECOND;
    return call;
}

static ClnBenchCall extend_series(NEXT)
{
    if (is_time_to_check(client))
        return check_series(plan, client);
    ClnBenchCall events = read_events(plan, client, client->writes++);
    client->written_at = g_get_monotonic_time();
    return put(plan, CLN_BENCH_SERIES, events.row, events.columns.first, EVENTS);
}

/* Appends a column and trims the row to its window, in turn. A check reads the start of the row. */
static ClnBenchCall append_and_trim(NEXT)
{
    guint64 appended = (client->writes + 1) / 2, kept = MIN(appended, plan->window);
    guint64 end = (guint64)plan->first_timestamp + appended;
    if (is_time_to_check(client)) {
        ClnBenchCall call = slice(plan, CLN_BENCH_TRIMMED, client->number, end - kept,
                                  (guint)MIN(kept, WINDOW_PAGE));
        call.limit = WINDOW_PAGE;
        return call;
    }
    if (client->writes++ % 2 == 0)
        return put(plan, CLN_BENCH_TRIMMED, client->number, end, 1);
    ClnBenchCall call = put(plan, CLN_BENCH_TRIMMED, client->number, end - kept, 1);
    call.verb = CLN_BENCH_TRIM;
    return call;
}

/* The tables */

static const ClnBenchGroup rows = {"fill-rows", CLIENTS, fill_row, TRUE, CLN_BENCH_ROWS};
static const ClnBenchGroup timelines = {"fill-timelines", CLIENTS, fill_timeline, TRUE,
                                        CLN_BENCH_TIMELINES};
static const ClnBenchGroup comments = {"fill-comments", CLIENTS, fill_comment, TRUE,
                                       CLN_BENCH_COMMENTS};
static const ClnBenchGroup fat = {"fill-fat", CLIENTS, fill_fat, TRUE, CLN_BENCH_FAT};
static const ClnBenchGroup queue = {"fill-queue", CLIENTS, fill_queue, TRUE, CLN_BENCH_QUEUE};
static const ClnBenchGroup drained = {"drain-queue", CLIENTS, drain_queue, TRUE, CLN_BENCH_QUEUE};
static const ClnBenchGroup day = {"fill-day", CLIENTS, fill_day, TRUE, CLN_BENCH_SENSORS};
static const ClnBenchGroup blobs = {"fill-blobs", FEW_CLIENTS, fill_blob, TRUE, CLN_BENCH_BLOBS};

const ClnBenchWorkload cln_bench_workloads[] = {
    {"5 columns of 34 bytes into one of 1,000,000 rows", {{"write", CLIENTS, write_row}}, {&rows}},
    {"one of those rows", {{"read", CLIENTS, read_row}}, {&rows}},
    {"one TimeUUID column onto one of 10 rows", {{"append", CLIENTS, append}}},
    {"100 of a row's 10,000 columns, backward",
     {{"timeline", CLIENTS, read_timeline}},
     {&timelines}},
    {"the newest 20 super columns, of 4 columns each",
     {{"comments", CLIENTS, read_comments}},
     {&comments}},
    {"one of a super column's 50,000 columns",
     {{"subcolumn", FEW_CLIENTS, read_subcolumn}},
     {&fat}},
    {"the first live column behind 49,999 deleted",
     {{"queue", FEW_CLIENTS, read_queue}},
     {&queue, &drained}},
    {"40% read, 30% write, 10% each append, timeline and comments",
     {{"mixed", CLIENTS, mix}},
     {&rows, &timelines, &comments}},
    {"10 sensors at 100 readings a second, while whole days are read",
     {{"feed", SENSORS, take_reading, .rate = READINGS_A_SECOND}, {"feed-days", 1, read_day}},
     {&day}},
    {"a value of 1 MB into one of 200 rows",
     {{"blob-write", FEW_CLIENTS, write_blob}},
     {&blobs},
     1U << CLN_BENCH_BLOBS},
    {"a new column of 34 bytes beside one of those values",
     {{"blob-tag", FEW_CLIENTS, write_tag}},
     {&blobs},
     1U << CLN_BENCH_BLOBS},
    {"one of those values",
     {{"blob-read", FEW_CLIENTS, read_blob}},
     {&blobs},
     1U << CLN_BENCH_BLOBS},
    {"10 columns of 1,000 bytes that expire in 2 seconds",
     {{"series", FEW_CLIENTS, extend_series}},
     .families = 1U << CLN_BENCH_SERIES,
     .beyond_classic = "TTLs"},
    {"in turn, an append and a delete of all but the last 1,000",
     {{"trim", FEW_CLIENTS, append_and_trim}},
     .families = 1U << CLN_BENCH_TRIMMED,
     .beyond_classic = "range deletes"},
    {NULL},
};

const ClnBenchWorkload *cln_bench_find_workload(const char *name)
{
    for (const ClnBenchWorkload *workload = cln_bench_workloads; workload->summary; workload++) {
        if (!g_ascii_strcasecmp(workload->groups[0].name, name))
            return workload;
    }
    return NULL;
}
