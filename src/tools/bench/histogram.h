/* histogram.h: counts any number of latencies in a fixed 58 kB, each to within 1% of its value.
 * All zeros is an empty histogram. */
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

/* Returns a percentile: for example, 990 for @per_mille gives p99. The result may be up to 1% too
 * high, but is never above the largest value that was added. */
guint64 cln_histogram_quantile(const ClnHistogram *histogram, guint per_mille);
