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

ClnBenchPlan cln_bench_plan(double scale)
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
    return (ClnBenchCall){CLN_BENCH_PUT, family, row, .columns = {first, count},
                          .timestamp = plan->last_timestamp};
}

static ClnBenchCall slice(const ClnBenchPlan *plan, ClnBenchFamilyId family, guint64 row,
                          guint64 first, guint count)
{
    return (ClnBenchCall){
        CLN_BENCH_SLICE, family, row, .columns = {first, count}, .timestamp = plan->first_timestamp,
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
#define NEXT ClnBenchPlan *plan, guint64 n G_GNUC_UNUSED, guint client G_GNUC_UNUSED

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
    static ClnBenchCall (*const tenths[])(ClnBenchPlan *, guint64, guint) = {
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
    return put(plan, CLN_BENCH_SENSORS, TODAY + client, ++plan->last_appended, 1);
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
