#include "tools/bench/histogram.h"

enum {
    STEPS = 1 << CLN_HISTOGRAM_BITS,
};

/* A bucket's number works like a floating-point number. The exponent is how far @value must be
 * shifted right to fit in 8 bits, and the mantissa is the bits that remain. */
static gsize bucket_of(guint64 value)
{
    gsize shift = 63 - CLN_HISTOGRAM_BITS - (gsize)__builtin_clzll(value | STEPS);
    return shift * STEPS + (value >> shift);
}

static guint64 top_of(gsize bucket)
{
    gsize shift = MAX(bucket / STEPS, 1) - 1;
    return ((guint64)(bucket - shift * STEPS + 1) << shift) - 1;
}

void cln_histogram_add(ClnHistogram *histogram, guint64 value)
{
    histogram->buckets[bucket_of(value)]++;
    histogram->count++;
    histogram->max = MAX(histogram->max, value);
}

guint64 cln_histogram_quantile(const ClnHistogram *histogram, guint per_mille)
{
    guint64 rank = (histogram->count * per_mille + 999) / 1000;
    gsize bucket = 0;
    for (guint64 seen = histogram->buckets[0]; seen < rank;)
        seen += histogram->buckets[++bucket];
    return MIN(top_of(bucket), histogram->max);
}
