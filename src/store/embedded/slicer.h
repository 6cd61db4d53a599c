/* slicer.h: hands a sink what a slice selects in a row. One slicer serves many rows. */
#pragma once

#include "store/embedded/cursor.h"

typedef struct {
    ClnCursor *cursor;
    const ClnSlice *slice;
    ClnSink *sink;

    /* Private. */
    ClnSpan *spans; /* in order and apart */
    guint n_spans;
    ClnBuffer name;
    ClnBuffer super_path, super_key, super_name; /* of the super column at hand */
    ClnNameForm super_form;                      /* that its name was stored in */
    ClnBuffer columns;                           /* its ClnColumns, without their addresses */
    ClnBuffer contents;                          /* their names and values */
} ClnSlicer;

void cln_slicer_init(ClnSlicer *slicer, ClnCursor *cursor, const ClnSlice *slice, ClnSink *sink);
void cln_slicer_clear(ClnSlicer *slicer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnSlicer, cln_slicer_clear)

/* Slices the cursor's row, whose key is @key. Returns whether to go on to another. */
gboolean cln_slicer_run(ClnSlicer *slicer, ClnBytes key);
