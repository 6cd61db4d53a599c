/* feeder.h: hands a sink the rows of a table as columns and super columns. */
#pragma once

#include "model/query.h"
#include "protocol/native/rows.h"
#include "store/cluster/table.h"
#include "store/subcolumns.h"

typedef struct {
    ClnTable *table;
    const ClnSlice *slice; /* without its ranges */
    ClnSink *sink;
    gint32 left; /* of the slice's count, in the row at hand */
    /* It has stopped at a value that has no column name, and the read must fail. */
    gboolean has_met_null_clustering;

    /* Private. */
    gsize supers, cells;  /* so far */
    gboolean is_in_super; /* at hand, and the rest is about it */
    ClnBuffer super_key;  /* as its clustering column has it */
    ClnBuffer super_name; /* as its newest column has it */
    gint64 newest;
    ClnSubcolumns gathering;
} ClnFeeder;

void cln_feeder_clear(ClnFeeder *feeder);

/* How many values each row has in the answer to a CLN_SELECT_CELLS or, for a sink that counts, a
 * CLN_SELECT_NAMES. */
guint cln_feeder_width(const ClnFeeder *feeder);

/* Each returns whether the sink wants more. Between the first and the last come a row's pages, of
 * which no more are needed once nothing is @left. */
gboolean cln_feeder_begin(ClnFeeder *feeder, ClnBytes key);
gboolean cln_feeder_take(ClnFeeder *feeder, ClnRows *page);
gboolean cln_feeder_end(ClnFeeder *feeder);
