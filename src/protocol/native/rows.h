/* rows.h: iterates over the rows of a RESULT. It allocates nothing, and the values borrow from the
 * message. */
#pragma once

#include "protocol/native/wire.h"

typedef struct {
    ClnUnpacker in;
    guint columns;         /* at most 65,535; the caller must check that it is as expected */
    guint32 left;          /* rows not yet read */
    ClnBytes paging_state; /* absent on the last page */
} ClnRows;

/* @result is the body of a RESULT, with or without column specs. Fails with CLN_ERROR_MALFORMED if
 * it is not a result of rows, or is truncated. */
gboolean cln_rows_open(ClnRows *rows, ClnBytes result, GError **error);

/* Fills in a value for each column, absent for null. Returns FALSE after the last row. */
gboolean cln_rows_next(ClnRows *rows, ClnBytes *values);
