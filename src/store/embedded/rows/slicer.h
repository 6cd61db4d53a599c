/* slicer.h: evaluates a slice on a row, and passes the columns that it selects to a sink. One
 * slicer can be run on many rows.
 * Ownership: it borrows its transaction, slice and sink. Threads: the transaction's. */
#pragma once

#include "store/embedded/rows/cursor.h"
#include "store/subcolumns.h"

typedef struct {
    ClnCursor cursor; /* the caller opens each row in it */
    const ClnSlice *slice;
    ClnSink *sink;
    ClnInterval resumed; /* the paths still to read in a resumed slice's first row */

    /* Private. */
    ClnInterval *intervals; /* sorted and disjoint; only a single one can be empty */
    guint n_intervals;
    gint32 left; /* what remains of the slice's count in this row */
    ClnBuffer name;
    ClnBuffer table_row;   /* the prefix of the paths of the current CQL row */
    ClnBuffer column_edge; /* where the slice goes on after a collection that it skips */
    ClnBuffer super_path, super_key, super_name; /* of the current super column */
    ClnNameForm super_form;                      /* the form that @super_name was stored in */
    ClnSubcolumns subcolumns;
} ClnSlicer;

/* From here on, the transaction counts its memory in the slice's reservation. */
void cln_slicer_init(ClnSlicer *slicer, ClnTxn *txn, const ClnSlice *slice, ClnSink *sink);
void cln_slicer_clear(ClnSlicer *slicer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnSlicer, cln_slicer_clear)

/* Slices the cursor's row, whose key is @key. Returns whether the sink wants another row. */
gboolean cln_slicer_run(ClnSlicer *slicer, ClnBytes key, gboolean is_first);

/* The same in steps, for a sink that does not count. cln_slicer_take passes on only what lies in
 * @window, and the windows must come in order. */
gboolean cln_slicer_begin(ClnSlicer *slicer, ClnBytes key);
gboolean cln_slicer_take(ClnSlicer *slicer, ClnInterval window);

/* Whether the slice's count is used up in this row, or the sink skips the rest of the row. */
static inline gboolean cln_slicer_is_row_done(const ClnSlicer *slicer)
{
    return !slicer->left || slicer->sink->skips_row;
}

/* Returns the lowest path in @window that the slice selects, or an absent one. */
ClnBytes cln_slicer_first_path(const ClnSlicer *slicer, ClnInterval window);
