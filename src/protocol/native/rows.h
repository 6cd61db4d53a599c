/* rows.h: walks the rows of a result. It allocates nothing, and what it gives is borrowed. */
#pragma once

#include "protocol/native/wire.h"

typedef struct {
    ClnUnpacker in;
    guint columns;         /* at most 65,535, and whatever the node says: check it */
    guint32 left;          /* rows */
    ClnBytes paging_state; /* absent on the last page */
} ClnRows;

/* @result is from its kind on, with or without the columns' specs. Fails with CLN_ERROR_MALFORMED
 * where it is of another kind, or does not hold all its rows. */
gboolean cln_rows_open(ClnRows *rows, ClnBytes result, GError **error);

/* Fills in a value for each column, absent for null. Returns FALSE after the last row. */
gboolean cln_rows_next(ClnRows *rows, ClnBytes *values);
