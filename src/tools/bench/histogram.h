/* histogram.h: any number of durations in a fixed 58 kB, each kept to within 1%.
 * All zeros is an empty one. */
#pragma once

#include <glib.h>

enum {
    CLN_HISTOGRAM_BITS = 7, /* each power of two has 2^7 buckets */
};

typedef struct {
    guint64 count, max;
    guint64 buckets[(64 - CLN_HISTOGRAM_BITS + 1) << CLN_HISTOGRAM_BITS];
} ClnHistogram;

void cln_histogram_add(ClnHistogram *histogram, guint64 value);

/* Returns a value that at least @per_mille thousandths of those added do not exceed. It errs
 * upward, and never past the largest. */
guint64 cln_histogram_quantile(const ClnHistogram *histogram, guint per_mille);
