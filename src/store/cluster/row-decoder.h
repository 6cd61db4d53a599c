/* row-decoder.h: turns pages of CQL rows into the columns or super columns of a family's row, and
 * passes those to a sink. Threads: one at a time. */
#pragma once

#include "model/query.h"
#include "protocol/native/rows.h"
#include "store/cluster/table.h"
#include "store/subcolumns.h"

/* The caller sets the first three members, which are borrowed, and zeroes the rest. */
typedef struct {
    ClnTable *table;
    const ClnSlice *slice; /* its ranges are not used */
    ClnSink *sink;
    gint32 left; /* how many more columns or super columns the current row may have */
    /* The decoder has stopped at a value that has no column name, and the read must fail. */
    gboolean has_met_null_clustering;
    GError *error; /* set if it has stopped for lack of memory */

    /* Private. */
    gsize supers, cells;  /* decoded so far */
    gboolean is_in_super; /* the members below describe the super column being collected */
    ClnBuffer super_key;  /* its value in the clustering column */
    ClnBuffer super_name; /* its name, as it was written with its newest subcolumn */
    gint64 newest_timestamp;
    ClnSubcolumns subcolumns;
} ClnRowDecoder;

void cln_row_decoder_clear(ClnRowDecoder *decoder);

/* Returns how many values each CQL row must have. The rows are the result of CLN_SELECT_CELLS or,
 * if the sink only counts, of CLN_SELECT_NAMES. */
guint cln_row_decoder_width(const ClnRowDecoder *decoder);

/* For each row key, call begin, then add_page until the pages run out or @left is 0, and then end.
 * Each returns whether the sink wants more. */
gboolean cln_row_decoder_begin(ClnRowDecoder *decoder, ClnBytes key);
gboolean cln_row_decoder_add_page(ClnRowDecoder *decoder, ClnRows *page);
gboolean cln_row_decoder_end(ClnRowDecoder *decoder);
