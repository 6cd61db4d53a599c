/* plan.h: finds what a restore has to take from a backup, or says why it cannot.
 * Threads: any. Every call blocks. */
#pragma once

#include "store/embedded/backup/layout.h"

/* In place of a time: as far as the backup goes. */
#define CLN_RESTORE_ALL G_MAXINT64

typedef struct {
    const ClnTimeline *timeline;
    guint64 sequence; /* of the last commit to restore */
    gint64 time;      /* the moment that this gives */
    guint n_bases;    /* so many of the timeline's first bases are early enough; at least 1 */
    char *warning;    /* may be NULL */
} ClnRestorePlan;

void cln_restore_plan_clear(ClnRestorePlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnRestorePlan, cln_restore_plan_clear)

/* @plan starts as all zeros, and borrows from @timelines. */
gboolean cln_restore_plan_make(const GPtrArray *timelines, gint64 until, ClnRestorePlan *plan,
                               GError **error);

/* The moments from one time to another, all of which can be restored. */
typedef struct {
    gint64 from, to;
} ClnRestoreSpan;

/* Appends to an array of those. It finds the gaps that the segments' names and sizes show. */
void cln_timeline_add_spans(const ClnTimeline *timeline, GArray *spans);

/* Returns the index of the segment from which the commits after @sequence are read. */
guint cln_timeline_find_segment(const ClnTimeline *timeline, guint64 sequence);

/* Refuses a plan if the segments' names and sizes show a gap in the commits after @sequence. */
gboolean cln_restore_plan_check(const ClnRestorePlan *plan, guint64 sequence, GError **error);
