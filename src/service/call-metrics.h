/* call-metrics.h: call counts, error counts and latency histograms, for each method and family.
 * Threads: any. Each thread records into a shard of its own, so threads do not contend. */
#pragma once

#include "model/schema.h"

enum {
    CLN_LATENCY_BUCKETS = 16,
};

/* The upper bounds of the latency buckets, in microseconds. */
extern const gint64 cln_latency_bounds[CLN_LATENCY_BUCKETS];

typedef enum {
    CLN_CALL_SERVED,
    CLN_CALL_REFUSED, /* the caller's fault */
    CLN_CALL_FAILED,  /* the server's */
    CLN_CALL_OUTCOMES,
} ClnCallOutcome;

/* The labels of a time series. @keyspace and @family are empty if the call named no existing
 * family, or more than one. */
typedef struct {
    const char *api, *method; /* static */
    const char *keyspace, *family;
} ClnCallKind;

typedef struct {
    ClnCallKind kind;
    guint64 outcomes[CLN_CALL_OUTCOMES];
    /* Not cumulative; a call slower than the last bound is in none. */
    guint64 buckets[CLN_LATENCY_BUCKETS];
    guint64 microseconds;
} ClnCallStats;

void cln_call_stats_free(ClnCallStats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnCallStats, cln_call_stats_free)

/* The number of calls, whatever their outcome. */
guint64 cln_call_stats_count(const ClnCallStats *stats);

/* Adds the counts of @stats to @sum. */
void cln_call_stats_add(ClnCallStats *sum, const ClnCallStats *stats);

typedef struct ClnCallMetrics ClnCallMetrics;

/* The metrics must outlive every thread that records into them. */
ClnCallMetrics *cln_call_metrics_new(void);
void cln_call_metrics_free(ClnCallMetrics *metrics);

void cln_call_metrics_record(ClnCallMetrics *metrics, const ClnCallKind *kind,
                             ClnCallOutcome outcome, gint64 microseconds);

/* Sums the shards. Returns a ClnCallStats for each ClnCallKind, sorted, in a list that the caller
 * frees. The statistics of families that are no longer in @schema are discarded. */
GList *cln_call_metrics_read(ClnCallMetrics *metrics, const ClnSchema *schema);
