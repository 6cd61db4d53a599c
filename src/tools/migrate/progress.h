/* progress.h: how far a part of the work has come, and how long the rest will take: as a status
 * line on a terminal, and elsewhere as a line now and then. All zeros has begun no part. */
#pragma once

#include <glib.h>

typedef struct {
    char *title;
    gint64 began, shown;
    guint64 columns_before;
    gint64 first_time; /* when a share was first known, which is not 0 after a resume */
    double first_share;
} ClnProgress;

/* @columns is the count of all that are done, in this part and before. */
void cln_progress_begin(ClnProgress *progress, const char *title, guint64 columns);

/* @share is negative where it is not known. */
void cln_progress_note(ClnProgress *progress, guint64 columns, double share);

void cln_progress_clear(ClnProgress *progress);
