/* tally.h: what a command has done so far, and its faults: the columns and families that it had to
 * leave out, or the differences that it found. Threads: one. */
#pragma once

#include <glib.h>

/* How the moment at which a column expires is known. */
typedef enum {
    CLN_LIFE_ENDLESS,
    CLN_LIFE_EXACT,     /* to the second */
    CLN_LIFE_RESTARTED, /* only that it is at most its TTL from now */
    CLN_LIVES,
} ClnLife;

typedef struct {
    gboolean is_comparison; /* faults are then the result, and go to standard output */
    guint64 most_shown;     /* of the faults in rows */

    guint64 rows, columns, faults;
    guint64 expired; /* before they could be written */
    guint64 lives[CLN_LIVES];
    guint64 shown;
} ClnTally;

/* Counts a fault of the schema, and prints it. */
void cln_tally_fault(ClnTally *tally, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints one in a row, unless enough have been. */
void cln_tally_show(ClnTally *tally, const char *fault);
