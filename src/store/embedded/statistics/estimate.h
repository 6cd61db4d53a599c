/* estimate.h: the sizes of a family and of a row, from a sample of their records.
 *
 * It reads a range of keys from both ends. A small range is read whole, so its figures are exact.
 * The middle of a large one is extrapolated from its size in the data files.
 * Threads: that of the transaction, which must be a blocking one. */
#pragma once

#include "store/embedded/rows/txn.h"

/* Gets each row in the sample. @key is that of its header, and @bytes are those of its inline
 * cells. */
typedef void (*ClnSampledRowFunc)(gpointer data, ClnBytes key, guint64 bytes, gboolean has_pages);

typedef struct {
    ClnFamilySize size;  /* its @disk_bytes leave out the blob files */
    guint64 large_bytes; /* the part of @size.data_bytes that is in large values */
} ClnFamilyEstimate;

/* @on_row may be NULL. */
ClnFamilyEstimate cln_estimate_family(ClnTxn *txn, const ClnFamily *family,
                                      ClnSampledRowFunc on_row, gpointer data);

/* The bytes in the names and values of the live columns of the row whose header is @key. */
guint64 cln_estimate_row(ClnTxn *txn, ClnBytes key);
