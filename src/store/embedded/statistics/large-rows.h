/* large-rows.h: finds the largest rows without reading them all.
 *
 * A large row has taken many bytes of writes, so writes nominate their rows in proportion to their
 * size. So do the samples of estimate.h. Nominated rows are measured in the background, and the
 * keys of the largest are stored, to outlast a restart. No result of a request depends on any of
 * this. Ownership: it borrows its store. Threads: any. */
#pragma once

#include "store/embedded/core/state.h"

typedef struct ClnLargeRows ClnLargeRows;

ClnLargeRows *cln_large_rows_load(ClnEmbedded *store, ClnTxn *txn);
void cln_large_rows_free(ClnLargeRows *rows);

/* Says that @bytes were written to @row, which has pages or large values. */
void cln_large_rows_count_write(ClnLargeRows *rows, const ClnRow *row, gsize bytes);

/* A ClnSampledRowFunc. */
void cln_large_rows_offer(gpointer data, ClnBytes key, guint64 bytes, gboolean has_pages);

/* Blocking. Measures nominated rows for a few milliseconds. Call it every few seconds. */
gboolean cln_large_rows_update(ClnLargeRows *rows, GError **error);

/* Blocking. Appends to @out, as cln_store_list_rows does. */
void cln_large_rows_list(ClnLargeRows *rows, const ClnSchema *schema, GArray *out);
