/* stats.h: what a command has done so far. A "problem" is a column or a family that the command had
 * to leave out or, for verify, a difference that it found.
 * Threads: only the command's main thread. */
#pragma once

#include <glib.h>

typedef struct {
    gboolean is_comparison; /* for verify, whose problems go to standard output */
    guint64 max_shown;      /* how many problems with columns to print */

    guint64 rows, columns, problems;
    guint64 expired;          /* columns that expired before they could be written */
    guint64 inexact_expiries; /* columns that were given their whole TTL again */
    guint64 shown;
} ClnMoveStats;

/* Counts and prints a problem with the schema. These are always printed. */
void cln_move_stats_report(ClnMoveStats *stats, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints a problem with a column, unless max_shown have been printed. Does not count it. */
void cln_move_stats_show(ClnMoveStats *stats, const char *problem);
