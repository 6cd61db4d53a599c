#include "store/embedded/backup/plan.h"

#include "base/error.h"
#include "base/time.h"
#include "store/embedded/backup/segment-reader.h"

void cln_restore_plan_clear(ClnRestorePlan *plan)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that plan_in resets the plan */
    g_clear_pointer(&plan->warning, g_free);
}

/* One timeline */

guint cln_timeline_find_segment(const ClnTimeline *timeline, guint64 sequence)
{
    guint index = 0;
    while (index + 1 < timeline->segments->len &&
           cln_timeline_segment(timeline, index + 1).sequence <= sequence)
        index++;
    return index;
}

/* Returns the index of the segment in which the clock passed @time. If the clock was ever set back,
 * that may have happened more than once. A clock that jumps passes it in a long stride, so the
 * shortest is taken. */
static guint find_crossing(const ClnTimeline *timeline, gint64 time, guint *crossings)
{
    guint best = 0;
    gint64 shortest = G_MAXINT64;
    for (guint i = 0; i < timeline->segments->len; i++) {
        gint64 start = cln_timeline_segment(timeline, i).time;
        gint64 end =
            i + 1 < timeline->segments->len ? cln_timeline_segment(timeline, i + 1).time : time;
        if (start >= time || end < time)
            continue;
        ++*crossings;
        if (end - start < shortest) {
            shortest = end - start;
            best = i;
        }
    }
    return best;
}

/* Sets the plan's sequence and time to the last commit up to @until, and the moment that is
 * reached. */
static gboolean read_up_to(ClnRestorePlan *plan, gint64 until, GError **error)
{
    const ClnTimeline *timeline = plan->timeline;
    guint crossings = 0;
    g_auto(ClnSegmentReader) reader = {timeline};
    reader.index = until == CLN_RESTORE_ALL ? timeline->segments->len - 1
                                            : find_crossing(timeline, until, &crossings);
    do {
        if (!cln_segment_reader_step(&reader, error))
            return FALSE;
    } while (!reader.is_at_end && reader.at.time <= until);
    plan->sequence = reader.at.sequence - (reader.commit.data && reader.at.time > until);
    plan->time = MIN(reader.at.time, until);
    if (reader.is_at_end && reader.has_damaged_end)
        plan->warning = g_strdup_printf("the backup's last segment is damaged, or was torn by a "
                                        "loss of power; what came after %s is left out",
                                        CLN_TIME_TEXT(reader.at.time));
    else if (crossings > 1)
        plan->warning =
            g_strdup_printf("the server's clock was set back, and passed %s %u times; check "
                            "that the data is of the right one",
                            CLN_TIME_TEXT(until), crossings);
    return TRUE;
}

/* Leaves @n_bases at 0 if the timeline begins too late, and gives an earlier @time than @until if
 * it ends too early. */
static gboolean plan_in(const ClnTimeline *timeline, gint64 until, ClnRestorePlan *plan,
                        GError **error)
{
    cln_restore_plan_clear(plan);
    *plan = (ClnRestorePlan){timeline};
    if (!timeline->bases->len)
        return TRUE;
    gboolean has_segments = timeline->segments->len > 0;
    if (has_segments && cln_timeline_segment(timeline, 0).time > until)
        return TRUE;
    if (has_segments && !read_up_to(plan, until, error))
        return FALSE;
    /* A copy of the backup may have a base, and not yet the segments that lead to it. */
    ClnBaseName newest = cln_timeline_base(timeline, timeline->bases->len - 1);
    if (newest.sequence > plan->sequence && newest.time <= until) {
        plan->sequence = newest.sequence;
        plan->time = newest.time;
    }
    while (plan->n_bases < timeline->bases->len &&
           cln_timeline_base(timeline, plan->n_bases).sequence <= plan->sequence)
        plan->n_bases++;
    return TRUE;
}

/* Gaps */

/* Reads the segment @index, and the start of the next, but no further than the commit @sequence.
 * Sets *@reached to the time up to which that has worked. */
static gboolean read_across(const ClnTimeline *timeline, guint index, guint64 sequence,
                            gint64 *reached, GError **error)
{
    g_auto(ClnSegmentReader) reader = {timeline, index};
    gboolean is_read = TRUE;
    while (is_read && !reader.is_at_end && reader.at.sequence < sequence &&
           !(reader.index > index && reader.file && reader.whole_size))
        is_read = cln_segment_reader_step(&reader, error);
    *reached = reader.at.time;
    return is_read;
}

gboolean cln_restore_plan_check(const ClnRestorePlan *plan, guint64 sequence, GError **error)
{
    const ClnTimeline *timeline = plan->timeline;
    guint first = cln_timeline_find_segment(timeline, sequence);
    if (cln_timeline_segment(timeline, first).sequence > sequence)
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        "the backup has a gap up to %s: the first segments of %s are missing",
                        CLN_TIME_TEXT(cln_timeline_segment(timeline, first).time), timeline->path);
    for (guint i = first;
         i < timeline->segments->len && cln_timeline_segment(timeline, i).sequence < plan->sequence;
         i++) {
        /* Missing segments are no gap if they had no commit. */
        if (!cln_timeline_seems_whole_at(timeline, i) &&
            !read_across(timeline, i, plan->sequence, &(gint64){0}, error))
            return FALSE;
    }
    return TRUE;
}

/* Adds what can be restored from the segments that begin with @first, and reach the time @end. */
static void add_span(const ClnTimeline *timeline, ClnSegmentName first, gint64 end, GArray *spans)
{
    for (guint i = 0; i < timeline->bases->len; i++) {
        ClnBaseName base = cln_timeline_base(timeline, i);
        gint64 start = MAX(base.time, first.time);
        if (base.sequence >= first.sequence && start <= end) {
            g_array_append_vals(spans, &(ClnRestoreSpan){start, end}, 1);
            return;
        }
    }
}

void cln_timeline_add_spans(const ClnTimeline *timeline, GArray *spans)
{
    for (guint first = 0, i = 0; i < timeline->segments->len; i++) {
        gboolean is_last = i + 1 == timeline->segments->len;
        gint64 end = 0;
        if ((!is_last && cln_timeline_seems_whole_at(timeline, i)) ||
            (read_across(timeline, i, G_MAXUINT64, &end, NULL) && !is_last))
            continue;
        add_span(timeline, cln_timeline_segment(timeline, first), end, spans);
        first = i + 1;
    }
}

/* Choosing the timeline */

/* @next_start is that of the first later timeline that has a base, or G_MAXINT64. */
static gboolean refuse_too_late(gint64 until, gint64 end, gint64 next_start, GError **error)
{
    if (next_start < G_MAXINT64)
        return cln_invalid(error, "the backup has a gap from %s to %s; choose a time outside it",
                           CLN_TIME_TEXT(end), CLN_TIME_TEXT(next_start));
    return cln_invalid(
        error, "the backup does not reach %s: it ends at %s; to get all of it, leave out --until",
        CLN_TIME_TEXT(until), CLN_TIME_TEXT(end));
}

gboolean cln_restore_plan_make(const GPtrArray *timelines, gint64 until, ClnRestorePlan *plan,
                               GError **error)
{
    gint64 next_start = G_MAXINT64;
    for (guint i = timelines->len; i--;) {
        const ClnTimeline *timeline = timelines->pdata[i];
        if (!plan_in(timeline, until, plan, error))
            return FALSE;
        if (!plan->n_bases) {
            next_start = MIN(next_start, cln_timeline_start(timeline));
            continue;
        }
        if (until == CLN_RESTORE_ALL && i + 1 < timelines->len)
            plan->warning = g_strdup_printf("the backup has a gap from %s on: the server ran after "
                                            "that, but did not finish copying its data files",
                                            CLN_TIME_TEXT(plan->time));
        return until == CLN_RESTORE_ALL || plan->time == until ||
               refuse_too_late(until, plan->time, next_start, error);
    }
    if (next_start == G_MAXINT64)
        return cln_invalid(
            error, "the backup holds no data: the server did not finish copying its data files");
    return cln_invalid(error, "the backup does not reach back to %s: it begins at %s",
                       CLN_TIME_TEXT(until), CLN_TIME_TEXT(next_start));
}
