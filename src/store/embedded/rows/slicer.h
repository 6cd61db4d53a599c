/* slicer.h: hands a sink what a slice selects in a row. One slicer serves many rows. */
#pragma once

#include "store/embedded/rows/cursor.h"
#include "store/subcolumns.h"

typedef struct {
    ClnCursor *cursor;
    const ClnSlice *slice;
    ClnSink *sink;
    ClnInterval resumed; /* the paths that are left in the first row */

    /* Private. */
    ClnInterval *intervals; /* in order and apart */
    guint n_intervals;
    gint32 left; /* of the slice's count, in the row at hand */
    ClnBuffer name;
    ClnBuffer table_row; /* what the paths of the CQL row at hand begin with */
    ClnBuffer super_path, super_key, super_name; /* of the super column at hand */
    ClnNameForm super_form;                      /* that its name was stored in */
    ClnSubcolumns subcolumns;
} ClnSlicer;

void cln_slicer_init(ClnSlicer *slicer, ClnCursor *cursor, const ClnSlice *slice, ClnSink *sink);
void cln_slicer_clear(ClnSlicer *slicer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnSlicer, cln_slicer_clear)

/* Slices the cursor's row, whose key is @key. Returns whether to go on to another. */
gboolean cln_slicer_run(ClnSlicer *slicer, ClnBytes key, gboolean is_first);

/* The same in steps, for a sink that does not count: only what is in each @window, in order. */
gboolean cln_slicer_begin(ClnSlicer *slicer, ClnBytes key);
gboolean cln_slicer_take(ClnSlicer *slicer, ClnInterval window);
