/* sizes.h: the estimated sizes of families. An estimate is made only when it is asked for, and is
 * reused for long enough that making them takes at most a hundredth of the time.
 * Ownership: it borrows its store. Threads: any. */
#pragma once

#include "store/embedded/core/state.h"

typedef struct ClnSizes ClnSizes;

ClnSizes *cln_sizes_new(ClnEmbedded *store);
void cln_sizes_free(ClnSizes *sizes);

/* Blocking. As cln_store_estimate_size. */
gboolean cln_sizes_get(ClnSizes *sizes, const ClnFamily *family, ClnFamilySize *out);
